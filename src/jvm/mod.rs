//! Java: finding it, and the warm JVM, whose sources are embedded from `java/`.

mod cache;
mod jars;
mod jdk;
mod server;
mod test_run;
mod toolchain;

pub use cache::Cache;
pub use jars::Jars;
pub use jdk::Jdk;
pub use server::{Build, End, Javac, Jvm};
pub use test_run::{Target, TestRun, started_test};
pub use toolchain::{TIME_ZONE, Toolchain};
