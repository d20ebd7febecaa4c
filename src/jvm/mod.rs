//! Java: finding it, and the warm JVM, whose sources are embedded from `java/`.

mod cache;
mod event;
mod jars;
mod jdk;
mod layout;
mod request;
mod server;
mod test_run;
mod toolchain;

pub use cache::Cache;
pub use event::{CallValues, Event, MethodUse};
pub use jars::Jars;
pub use jdk::Jdk;
pub use layout::{Javac, Layout};
pub use request::{Request, Source};
pub use server::{Condition, Died, End, Jvm, Threw, Tuning};
pub use test_run::{Target, TestRun};
pub use toolchain::{TIME_ZONE, Toolchain};
