//! The tests that run the real binary: one module for each topic.

mod agents;
mod apply;
mod arms;
mod audit;
mod benchmarks;
mod calls;
mod cockpit;
mod crash;
mod demo;
mod history;
mod import;
mod imports;
mod ladder;
mod layers;
mod less_work;
mod machine;
mod outcomes;
mod real_model;
mod refute;
mod setup;
mod steering;
mod submit;
mod support;
mod tools;
