//! How a project is built and tested, as its own build has it. Paths inside the project are relative to it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub main: Javac,
    pub test: Javac,
    pub test_classpath: Vec<String>,
    /// For a JVM that runs tests, after the options that every JVM gets.
    pub jvm_options: Vec<String>,
    /// What the build runs on the compiled sources, in order.
    pub programs: Vec<Program>,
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

/// One call of javac.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Javac {
    pub output: String,
    /// All but the paths.
    pub options: Vec<String>,
    pub classpath: Vec<String>,
    pub files: Vec<String>,
}

impl Javac {
    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().skip_while(|option| *option != name).nth(1).map(String::as_str)
    }
}
