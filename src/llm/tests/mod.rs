//! Each provider against a loopback server, and the two that need none.

mod faults;
mod local;
mod replies;
mod requests;
mod support;
