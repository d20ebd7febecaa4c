//! Calls against a loopback server.

mod concurrency;
mod limits;
mod support;
mod tries;
