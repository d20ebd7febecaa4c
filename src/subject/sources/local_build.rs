//! Which build a local project gets, and what earlier builds have left in its folder.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::config::{BuildTool, SubjectSettings};
use crate::subject::builds::tool_of;
use crate::text;

/// javac finds these with no classpath.
const ALWAYS_THERE: [&str; 10] =
    ["java.", "jdk.", "sun.", "com.sun.", "org.ietf.", "org.w3c.", "org.xml.", "junit.", "org.junit.", "org.hamcrest."];
/// The JDK's share of `javax`.
const JAVAX: [&str; 18] = [
    "accessibility",
    "annotation.processing",
    "crypto",
    "imageio",
    "lang",
    "management",
    "naming",
    "net",
    "print",
    "rmi",
    "script",
    "security",
    "smartcardio",
    "sound",
    "sql",
    "swing",
    "tools",
    "xml",
];
/// What Maven and Gradle leave. It may be compiled from the fixed version.
const OLD_CLASSES: [&str; 3] = ["target/classes", "target/test-classes", "build/classes"];

/// A project that javac can build as the settings describe it stays with javac, whatever build files it has.
pub fn local_tool(settings: &SubjectSettings, root: &Path) -> BuildTool {
    match tool_of(settings, root) {
        _ if settings.build.is_none() && settings.build_command.is_empty() && needs_no_tool(settings, root) => {
            BuildTool::Javac
        }
        tool => tool,
    }
}

/// Whether its folders are there, and its sources import only each other, the JDK and JUnit 3 or 4.
fn needs_no_tool(settings: &SubjectSettings, root: &Path) -> bool {
    let folders: Vec<PathBuf> =
        settings.sources.iter().chain(&settings.tests).map(|folder| root.join(folder)).collect();
    let is_own = |name: &str| {
        let package: PathBuf = name.split('.').take_while(|part| part.starts_with(char::is_lowercase)).collect();
        folders.iter().any(|folder| folder.join(&package).is_dir())
    };
    let is_there = |name: &str| match name.strip_prefix("javax.") {
        Some(rest) => JAVAX.iter().any(|start| rest.starts_with(start)) || is_own(name),
        None if name.starts_with("org.junit.jupiter.") => false,
        None => ALWAYS_THERE.iter().any(|start| name.starts_with(start)) || is_own(name),
    };
    let imports_nothing_else = |file: &Path| {
        let bytes = fs::read(file).unwrap_or_default();
        let source = text::decode(&bytes);
        source
            .lines()
            .filter_map(|line| line.strip_prefix("import "))
            .all(|name| is_there(name.trim_start_matches("static ")))
    };
    let files = folders.iter().flat_map(WalkDir::new).flatten().map(walkdir::DirEntry::into_path);
    let mut sources = files.filter(|file| file.extension().is_some_and(|end| end == "java"));
    folders.iter().all(|folder| folder.is_dir()) && sources.all(|file| imports_nothing_else(&file))
}

/// The folders that may hold classes of the fixed version.
pub fn old_builds(settings: &SubjectSettings, root: &Path) -> Vec<PathBuf> {
    if settings.build == Some(BuildTool::Javac) {
        let is_on_classpath = |folder: &PathBuf| settings.classpath.iter().any(|it| root.join(it).starts_with(folder));
        return OLD_CLASSES.iter().map(|folder| root.join(folder)).filter(|folder| !is_on_classpath(folder)).collect();
    }
    let is_searched = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || (entry.file_type().is_dir() && !["src", ".git"].iter().any(|name| entry.file_name() == *name))
    };
    let folders = WalkDir::new(root).into_iter().filter_entry(is_searched).flatten().map(walkdir::DirEntry::into_path);
    let modules = folders.filter(|dir| dir == root || ["src", "pom.xml"].iter().any(|name| dir.join(name).exists()));
    let name = if settings.build == Some(BuildTool::Maven) { "target" } else { "build" };
    let outputs = modules.flat_map(|dir| [dir.join(name), dir.join(".gradle")]);
    outputs.filter(|dir| dir.is_dir() && !dir.join("src").exists()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pom_counts_only_where_javac_would_not_do() {
        let root = tempfile::tempdir().unwrap();
        let tool_with = |import: &str| {
            for (path, text) in
                [("pom.xml", ""), ("src/main/java/a/A.java", import), ("src/test/java/a/ATest.java", "")]
            {
                crate::store::replace(&root.path().join(path), text.as_bytes()).unwrap();
            }
            local_tool(&SubjectSettings::default(), root.path())
        };
        for plain in
            ["import a.B;", "import static org.junit.Assert.*;", "import javax.xml.X;", "import com.sun.net.X;"]
        {
            assert_eq!(tool_with(plain), BuildTool::Javac, "{plain}");
        }
        for library in ["import javax.inject.Inject;", "import org.junit.jupiter.api.Test;", "import org.slf4j.Logger;"]
        {
            assert_eq!(tool_with(library), BuildTool::Maven, "{library}");
        }
    }
}
