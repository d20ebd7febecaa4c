//! Reading from the folder what the panes and pages show. It runs on a loader's thread.

mod blindfold;
mod case;
mod conversation;
mod detail;
mod files;
mod triggers;

pub use blindfold::Blindfold;
pub use case::{Case, CaseRequest, LoadedCase};
pub use conversation::purpose;
pub use detail::{Detail, LoadedDetail, SourceFile};
pub use files::Files;
pub use triggers::trigger_method;
