//! Reading a git repository, which is never written to.

mod change;
mod repository;

pub use change::{Change, write_version};
pub use repository::{Commit, Repository, Version};
