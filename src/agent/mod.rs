//! What agents work with: the tools of a model, and the tree and the sandbox of an external program.
//!
//! Nothing here is given the developer's fix. The engine runs the tests that an agent asks for.

mod external;
mod test_names;
mod tools;

pub use external::{Agent, Ended, Session, SessionEvents, Verdict, relay};
pub use test_names::find_tests;
pub use tools::{Action, MOST_RESULT_BYTES, ProjectFiles, is_call_as_text, specs};
