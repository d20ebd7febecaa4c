//! Calls to models: the conversation, the limits on calls in flight and on spending, and the tries.

mod amount;
mod blocking;
mod budget;
mod caller;
mod conversation;
mod ledger;
mod refused;
mod slots;
mod streaks;
mod worst_case;

pub use caller::{Caller, shared_concurrency};
pub use conversation::{Conversation, as_earlier_answer};
pub use refused::{Refused, TooLong};
pub use worst_case::worst_case;

#[cfg(test)]
mod tests;
