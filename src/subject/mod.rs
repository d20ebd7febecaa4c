//! Where bugs come from, how their projects are built, and their checkouts in the cache.

mod bug_source;
mod build;
mod builds;
mod checkout;
mod defects4j;
mod facts;
mod mirror;
mod open;
mod scrub;
mod sources;
mod vault;

pub use bug_source::Oracle;
pub use build::{Built, NotBuilt, Selection, Unbuildable};
pub use checkout::{Checkout, OnWait};
pub use mirror::Mirror;
pub use open::Subject;
