//! What the topics share: a small experiment, a model server on loopback, and a terminal.

pub mod cache;
pub mod ladder;
pub mod model;
pub mod pty;
pub mod tiny;
