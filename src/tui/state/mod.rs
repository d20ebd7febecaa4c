//! All that the cockpit knows. `update` changes it and `view` draws it; neither does I/O.

mod cockpit;
mod dialog;
mod effect;
mod filter;
mod manifest;
mod triage;

pub use cockpit::{OpenPage, State};
pub use dialog::{Answer, Dialog, PendingVerdict, Purpose, Question};
pub use effect::{Clipping, Destination, EditJob, EditKind, Effect, Write};
pub use manifest::Order;
pub use triage::Draft;
