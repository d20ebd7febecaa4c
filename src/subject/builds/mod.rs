//! The build tools. A source of bugs says which one its projects use.

mod cases;
mod defects4j;
mod diagnosis;
mod gradle;
mod javac;
mod maven;
mod of_project;
mod survey;
mod test_classes;
mod tool;

pub use defects4j::Defects4jBuild;
pub use javac::{BrokenTests, libraries, tests_to_leave_out};
pub use of_project::{ProjectBuild, tool_of};
pub use test_classes::{TestClass, test_classes_in};
