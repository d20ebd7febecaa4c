//! The messages sent to a model, and their ledger. It knows nothing but the text that it is handed.

mod budget;
mod message;
mod template;

pub use budget::{first_guidance, follow_up_guidance};
pub use message::{CODE_CONTEXT, Disclosure, Ingredients, Prompt, first, follow_up};
pub use template::{guidance, templates};
