//! Reports of small experiments whose figures are worked out by hand.

mod counting;
mod formats;
mod several;
mod support;
