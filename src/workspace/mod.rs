//! Workspaces: built copies of a buggy version, in which patches are built and tested. They hold no oracle.

mod copy;
mod plain;
mod pool;
mod programs;
mod queue;
mod runner;
mod stale;
mod warm;

pub use copy::Workspace;
pub use pool::{Lease, WorkspacePool};
pub use runner::JvmNeed;
