//! The plain data that an experiment folder holds. Nothing here does I/O.

/// Declares an enum of plain words, each spelled the same in JSON, in settings and on screen.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $word)] $variant),+
        }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}
pub(crate) use words;

mod agent;
mod attempt;
mod bug;
mod call;
mod context;
mod day;
mod event;
mod ids;
mod live;
mod outcome;
mod receipt;
mod refutation;
mod tool;
mod trajectory;
mod verdict;

pub use agent::*;
pub use attempt::*;
pub use bug::*;
pub use call::*;
pub use context::*;
pub use day::*;
pub use event::*;
pub use ids::*;
pub use live::*;
pub use outcome::*;
pub use receipt::*;
pub use refutation::*;
pub use tool::*;
pub use trajectory::*;
pub use verdict::*;

/// The version of the experiment folder's format.
pub const FORMAT: u32 = 1;
