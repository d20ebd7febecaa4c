//! The engine: it takes bugs through their trials, and leaves a receipt for every round.

mod bug_task;
mod calls;
mod dispatcher;
mod experiment;
mod judge;
mod one_off;
mod open_bug;
mod progress;
mod prompter;
mod pulse;
mod shift;
pub mod survey;
mod trial;

pub use calls::worst_case;
pub use dispatcher::{Ending, RunOptions, check, default_jobs, run};
pub use experiment::Experiment;
pub use one_off::{Submission, controls, prompt_for, revalidate, submit};
pub use shift::{Note, Shift};
