//! Replies made of whole methods: each replaces the method of the same signature, or is added beside them.

mod home;
mod listings;
mod members;
mod merge;

pub use listings::{declares_something, patch, proposals, unapplied};
