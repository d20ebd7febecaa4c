//! The engine: it takes bugs through their trials, and leaves a receipt for every round.
//!
//! The dispatcher decides what to start, the executor starts it on a thread, and the worker does it.

mod active_bug;
mod attempt;
mod calls;
mod commands;
mod context;
mod disguising;
mod dispatcher;
mod executor;
mod experiment;
mod heartbeat;
mod job;
mod jobs_default;
mod judging;
mod lanes;
mod notice;
mod prepare;
mod prompter;
mod publish;
mod receipt;
mod refuting;
mod results;
mod reuse;
mod role;
mod round;
mod solver;
pub mod survey;
mod switches;
mod worker;

pub use calls::worst_case;
pub use commands::{RunOptions, check, controls, first_prompt, refute, revalidate, run, submit};
pub use dispatcher::Ending;
pub use executor::Summary;
pub use experiment::Experiment;
pub use job::GivenPatch;
pub use jobs_default::default_jobs;
pub use notice::Notice;
pub use refuting::due as due_for_refuting;
pub use role::{Batch, Suspects};
