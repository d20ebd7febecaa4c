//! What the topics share: a small experiment, a model server on loopback, and a terminal.

pub mod model;
pub mod pty;
pub mod tiny;
