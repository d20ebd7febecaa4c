//! An external agent: any program, run on a copy of the buggy version.

mod command;
mod files;
mod network;
mod session;
mod test_requests;
mod tree;
mod usage;
mod view;

pub use command::Agent;
pub use network::relay;
pub use session::{Ended, Session, SessionEvents};
pub use usage::Verdict;
