//! How things look: inks, the signs for states, and the themes that give inks their colours.

mod abilities;
pub mod glyphs;
mod ink;
mod theme;

pub use abilities::Abilities;
#[cfg(test)]
pub use abilities::Depth;
pub use ink::Ink;
pub use theme::{Theme, Themes};
