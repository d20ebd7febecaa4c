//! Calls to models: the conversation, the spending limits and the tries.

mod budget;
mod caller;
mod conversation;

pub use budget::worst_case;
pub use caller::{Caller, Refused};
pub use conversation::as_earlier_answer;
