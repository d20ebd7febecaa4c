//! The dispatcher decides what an engine does next. It is a state machine from events to actions, with no I/O and
//! no clock.

mod machine;
mod messages;
#[cfg(test)]
mod tests;

pub use machine::Dispatcher;
pub use messages::{Action, Capacity, Ending, Event, JobId, Next, Opening, Phase, Reason, Switch};
