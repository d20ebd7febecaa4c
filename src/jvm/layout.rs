//! How a project is built and tested, as its own build has it. Paths inside the project are relative to it.

use serde::{Deserialize, Serialize};

/// In an option, it stands for the folder that the project lies in.
pub const TREE: &str = "{tree}";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// Each after those that it depends on. There is at least one.
    pub modules: Vec<Module>,
    /// The index of the module whose tests patchdeck's own JVMs run.
    pub tested: usize,
    /// What the build runs on the compiled sources, in order.
    pub programs: Vec<Program>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Module {
    pub main: Javac,
    pub test: Javac,
    pub test_jvm: TestJvm,
}

/// The JVM that runs a module's tests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TestJvm {
    pub working_dir: String,
    pub classpath: Vec<String>,
    /// The jars of JUnit that the project needs in place of patchdeck's own, or beside them.
    pub junit: Vec<String>,
    /// They come after the options that every JVM gets.
    pub options: Vec<String>,
}

/// A step of the build that runs the project's own code.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub class: String,
    pub arguments: Vec<String>,
    /// Each system property, as `name=value`.
    pub properties: Vec<String>,
    /// The folder that it fills.
    pub output: String,
}

/// One call of javac. It has no output where a module lacks such sources.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Javac {
    pub output: String,
    /// All but its output, its classpath and its sources.
    pub options: Vec<String>,
    pub classpath: Vec<String>,
    /// The folders from which it takes a new source too.
    pub roots: Vec<String>,
    pub files: Vec<String>,
}

impl Layout {
    pub fn of_one(module: Module) -> Self {
        Self { modules: vec![module], tested: 0, programs: Vec::new() }
    }

    pub fn tested_module(&self) -> &Module {
        &self.modules[self.tested]
    }

    /// The calls for the main sources.
    pub fn main_calls(&self) -> impl Iterator<Item = &Javac> {
        self.modules.iter().map(|module| &module.main).filter(|call| !call.output.is_empty())
    }

    pub fn test_calls(&self) -> impl Iterator<Item = &Javac> {
        self.modules.iter().map(|module| &module.test).filter(|call| !call.output.is_empty())
    }

    pub fn main_files(&self) -> impl Iterator<Item = &String> {
        self.main_calls().flat_map(|call| &call.files)
    }

    /// The folders of all classes.
    pub fn outputs(&self) -> impl Iterator<Item = &String> {
        self.main_calls().chain(self.test_calls()).map(|call| &call.output)
    }

    /// The value that the first call for main sources gives to an option.
    pub fn main_option(&self, name: &str) -> Option<&str> {
        self.main_calls().find_map(|call| call.option(name))
    }

    /// The jars and folders outside the project that its builds and tests read.
    pub fn libraries(&self) -> impl Iterator<Item = &str> {
        let calls = self.main_calls().chain(self.test_calls());
        let to_compile = calls.flat_map(|call| call.classpath.iter().chain(&call.options));
        let jvm = &self.tested_module().test_jvm;
        let paths = to_compile.chain(&jvm.classpath).chain(&jvm.junit).flat_map(|word| word.split(':'));
        let agents = jvm.options.iter().filter_map(|option| option.strip_prefix("-javaagent:")?.split('=').next());
        paths.chain(agents).filter(|path| path.starts_with('/') && path.ends_with(".jar"))
    }
}

impl Javac {
    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().skip_while(|option| *option != name).nth(1).map(String::as_str)
    }
}
