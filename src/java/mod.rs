//! Reading Java source: its tokens, and where its types, fields and methods are.

mod outline;
mod tokens;

pub use outline::*;
pub use tokens::tokens;
