//! Where bugs come from, how their projects are built, and their checkouts in the cache.

mod bug_source;
mod build;
mod builds;
mod checkout;
mod defects4j;
mod facts;
mod git;
mod mining;
mod mirror;
mod open;
mod probe;
mod roles;
mod scrub;
mod sources;
mod vault;

pub use bug_source::Oracle;
pub use build::{Built, MissingTool, NoTriggers, NotBuilt, Selection, Unbuildable};
pub use checkout::{Checkout, OnWait};
pub use git::Commit;
pub use mining::{History, Miner};
pub use mirror::Mirror;
pub use open::Subject;
pub use probe::Finding;
