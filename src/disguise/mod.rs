//! A project under other names. `own_names` finds those to hide, `aliases` chooses new ones, and `swap` rewrites text.

mod aliases;
mod own_names;
mod parts;
mod swap;
#[cfg(test)]
mod tests;
mod thesaurus;

pub use own_names::OwnNames;
pub use swap::Disguise;
