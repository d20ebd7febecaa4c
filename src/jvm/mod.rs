//! Java: finding it, and the warm JVM, whose sources are embedded from `java/`.

mod cache;
mod event;
mod footprint;
mod jars;
mod jdk;
mod layout;
mod own_classes;
mod request;
mod server;
mod test_run;
mod toolchain;

pub use cache::Cache;
pub use event::{CallValues, Event, MethodUse};
pub use footprint::{Changes, Footprint};
pub use jars::Jars;
pub use jdk::Jdk;
pub use layout::{Javac, Layout, Module, Program, TREE, TestJvm};
pub use request::{Recording, Request, Search};
pub use server::{Condition, Died, End, Jvm, Threw};
pub use test_run::{ClassRun, Leftovers, Target, TestRun};
pub use toolchain::{TIME_ZONE, Toolchain};
