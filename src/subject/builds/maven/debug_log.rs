//! What `mvn -X` says of a build from nothing: each call of javac, and how Surefire starts its JVM.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;
use walkdir::WalkDir;

use crate::config::BuildTool;
use crate::jvm::{Javac, Module, TestJvm};
use crate::subject::build::InstalledTool;
use crate::subject::builds::survey::{Surveyed, relative};

/// javac's options that patchdeck gives itself, or that make a named module. Each has one value.
const REPLACED_OPTIONS: [&str; 10] = [
    "-d",
    "-classpath",
    "-sourcepath",
    "--module-path",
    "--module-version",
    "--patch-module",
    "--add-reads",
    "--add-modules",
    "--module-source-path",
    "--upgrade-module-path",
];
/// Maven passes its own options on to the tests.
const OWN_PROPERTIES: [&str; 5] =
    ["test", "failIfNoTests", "trimStackTrace", "maven.test.failure.ignore", "style.color"];
/// It stands for a space inside a path, while a command line is split at the others.
const INNER_SPACE: &str = "\0";

#[derive(Default)]
pub struct DebugLog {
    home: Option<String>,
    repository: Option<String>,
    executions: Vec<Execution>,
}

/// One goal of one module.
struct Execution {
    /// As `compiler:testCompile`, or `surefire:test`.
    goal: String,
    module: String,
    parameters: BTreeMap<String, String>,
    /// The rest of its debugging lines.
    lines: Vec<String>,
}

impl DebugLog {
    pub fn read(&mut self, line: &str) {
        static GOAL: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^\[INFO\] --- (?:maven-)?([\w.-]+?)(?:-plugin)?:[^: ]+:(\S+) .*@ (\S+) ---").unwrap()
        });
        if let Some(found) = GOAL.captures(line) {
            let goal = format!("{}:{}", &found[1], &found[2]);
            self.executions.push(Execution {
                goal,
                module: found[3].into(),
                parameters: BTreeMap::new(),
                lines: Vec::new(),
            });
        } else if let Some(home) = line.strip_prefix("Maven home: ") {
            self.home.get_or_insert(home.to_owned());
        } else if let Some(repository) = line.strip_prefix("[DEBUG] Using local repository at ") {
            self.repository.get_or_insert(repository.to_owned());
        } else if let Some((execution, text)) = self.executions.last_mut().zip(line.strip_prefix("[DEBUG] ")) {
            execution.read(text);
        }
    }

    pub fn has_started(&self) -> bool {
        self.home.is_some()
    }

    pub fn finish(self, tree: &Path) -> Result<(InstalledTool, Vec<Surveyed>)> {
        let home = self.home.as_ref().context("Maven did not say where it is installed")?;
        let repository = self.repository.as_ref().context("Maven did not say where its local repository is")?;
        let of_modules = self.executions.chunk_by(|a, b| a.module == b.module);
        let with_spaces = [&*tree.to_string_lossy(), repository].map(String::from);
        let modules = of_modules.filter_map(|executions| module(executions, &with_spaces)).collect();

        let report_dirs = self.executions.iter().filter_map(|it| it.parameters.get("reportsDirectory"));
        let mut report_dirs: Vec<String> = report_dirs.map(|dir| relative(dir, tree)).collect();
        report_dirs.retain(|dir| !dir.is_empty() && Path::new(dir).is_relative() && !dir.contains(".."));
        report_dirs.dedup();
        Ok((
            InstalledTool { kind: BuildTool::Maven, home: home.into(), repository: tree.join(repository), report_dirs },
            modules,
        ))
    }
}

/// Of several executions of a goal, as for a multi-release jar, the first is taken.
fn module(executions: &[Execution], with_spaces: &[String]) -> Option<Surveyed> {
    let running = |goal: &'static str| executions.iter().filter(move |it| it.goal == goal);
    let build_dir = executions.iter().find_map(|it| it.parameters.get("buildDirectory"))?.clone();
    let javac = |goal| running(goal).find_map(|it| it.javac(with_spaces)).unwrap_or_default();
    let main = javac("compiler:compile");
    let test = javac("compiler:testCompile");

    let surefire = running("surefire:test").next();
    let test_jvm = surefire.map(|it| it.test_jvm(&test)).unwrap_or_default();
    let spare_jars = surefire.iter().flat_map(|it| it.classpath("provider classpath:")).map(PathBuf::from).collect();
    Some(Surveyed { module: Module { main, test, test_jvm }, build_dir, spare_jars })
}

impl Execution {
    fn read(&mut self, text: &str) {
        if !self.goal.starts_with("compiler:") && self.goal != "surefire:test" {
            return;
        }
        let parameter = text.strip_prefix("  (f) ").or(text.strip_prefix("  (s) ")).and_then(|it| it.split_once(" = "));
        match parameter {
            Some((name, value)) => drop(self.parameters.insert(name.to_owned(), value.to_owned())),
            None => self.lines.push(text.to_owned()),
        }
    }

    fn parameter(&self, name: &str) -> &str {
        self.parameters.get(name).map_or("", String::as_str)
    }

    /// The indented lines below a heading.
    fn list(&self, heading: &str) -> Vec<String> {
        let below = self.lines.iter().skip_while(|line| *line != heading).skip(1);
        below.map_while(|line| line.strip_prefix(' ')).map(|item| item.trim().to_owned()).collect()
    }

    /// One that Surefire prints on a line, with two spaces between its entries.
    fn classpath(&self, heading: &str) -> Vec<String> {
        let entries = self.lines.iter().find_map(|line| line.strip_prefix(heading)).unwrap_or_default();
        entries.split("  ").map(str::trim).filter(|entry| !entry.is_empty()).map(String::from).collect()
    }

    /// `None` where it compiled nothing. `with_spaces` are paths that may hold some.
    fn javac(&self, with_spaces: &[String]) -> Option<Javac> {
        let line = self.lines.iter().skip_while(|line| *line != "Command line options:").nth(1)?;
        let line =
            with_spaces.iter().fold(line.clone(), |line, path| line.replace(path, &path.replace(' ', INNER_SPACE)));
        let mut words = line.split_whitespace().map(|word| word.replace(INNER_SPACE, " "));

        let mut call = Javac { roots: self.list("Source roots:"), ..Javac::default() };
        while let Some(word) = words.next() {
            let value = if REPLACED_OPTIONS.contains(&word.as_str()) { words.next() } else { None };
            match (word.as_str(), value) {
                ("-d", Some(output)) => call.output = output,
                ("-classpath" | "--module-path", Some(path)) => {
                    call.classpath.extend(path.split(':').filter(|entry| !entry.is_empty()).map(String::from));
                }
                (_, Some(_)) => {}
                (_, None) => call.options.push(word),
            }
        }
        call.files = compiled_files(&call);
        Some(call)
    }

    fn test_jvm(&self, test: &Javac) -> TestJvm {
        let mut options = Vec::from_iter((self.parameter("enableAssertions") != "false").then(|| "-ea".to_owned()));
        // A property that is filled in late, as JaCoCo's is, stays empty.
        let of_pom = shlex::split(self.parameter("argLine")).unwrap_or_default();
        options.extend(of_pom.into_iter().filter(|word| !word.starts_with("@{") && !word.starts_with("${")));

        let properties = self
            .lines
            .iter()
            .filter_map(|line| line.strip_prefix("Setting system property [")?.strip_suffix(']')?.split_once("]=["));
        let of_project = properties.filter(|(name, _)| !OWN_PROPERTIES.contains(name) && !name.ends_with(".skip"));
        options.extend(of_project.map(|(name, value)| format!("-D{name}={value}")));

        let listed = ["test classpath:", "test modulepath:"].map(|heading| self.classpath(heading)).concat();
        TestJvm {
            working_dir: self.parameter("workingDirectory").to_owned(),
            classpath: if listed.is_empty() { test.classpath.clone() } else { listed },
            junit: Vec::new(),
            options,
        }
    }
}

/// The sources below its roots, but for those that its own annotation processors write.
fn compiled_files(call: &Javac) -> Vec<String> {
    let roots = call.roots.iter().filter(|root| Some(root.as_str()) != call.option("-s"));
    let entries = roots.flat_map(|root| WalkDir::new(root).sort_by_file_name()).flatten();
    let files = entries.filter_map(|entry| entry.into_path().into_os_string().into_string().ok());
    files.filter(|file| file.ends_with(".java")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_named_module_in_a_folder_with_a_space_is_compiled_on_the_classpath() {
        let text = "Maven home: /mvn
[DEBUG] Using local repository at /my repo
[INFO] --- compiler:3.13.0:compile (default-compile) @ core ---
[DEBUG]   (f) buildDirectory = /a b/core/target
[DEBUG] Command line options:
[DEBUG] -d /a b/core/target/classes -classpath /a b/core/target/classes: --module-path /my repo/x.jar -g --release 11
[INFO] --- surefire:3.2.5:test (default-test) @ core ---
[DEBUG]   (s) argLine = @{argLine} --add-opens java.base/java.lang=ALL-UNNAMED \"-Dk=a b\"
[DEBUG]   (s) reportsDirectory = /a b/core/target/surefire-reports
[DEBUG] Setting system property [test]=[none]
[DEBUG] Setting system property [mode]=[x]
[DEBUG] test classpath:  /a b/core/target/classes
[DEBUG] test modulepath:  /my repo/x.jar";
        let mut log = DebugLog::default();
        text.lines().for_each(|line| log.read(line));
        let (tool, modules) = log.finish(Path::new("/a b")).unwrap();

        let Module { main, test_jvm, .. } = &modules[0].module;
        assert_eq!(tool.report_dirs, ["core/target/surefire-reports"]);
        assert_eq!(main.options, ["-g", "--release", "11"]);
        assert_eq!(main.classpath, ["/a b/core/target/classes", "/my repo/x.jar"]);
        assert_eq!(test_jvm.classpath, main.classpath);
        assert_eq!(test_jvm.options, ["-ea", "--add-opens", "java.base/java.lang=ALL-UNNAMED", "-Dk=a b", "-Dmode=x"]);
    }
}
