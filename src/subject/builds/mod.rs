//! The build tools. A source of bugs says which one its projects use.

mod defects4j;
mod javac;

pub use defects4j::Defects4jBuild;
pub use javac::JavacBuild;
