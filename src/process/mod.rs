//! Child processes that never outlive patchdeck, with deadlines and bounded output.

mod capture;
mod child;
mod deadline;
mod run;
mod sandbox;
mod stop;

pub use capture::{Capture, read_lines};
pub use child::{Child, find_program, hide_environment, spawn};
pub use deadline::{Deadline, TICK};
pub use run::{Finished, Line, output, run, run_watching};
pub use sandbox::Sandbox;
pub use stop::{Cancellation, Stopped, check_stop, is_stopping, stop, stop_on_signals};
