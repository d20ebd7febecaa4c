//! The cockpit without its threads and terminal: keys go in, and screens and effects come out.

mod bindings;
mod desk;
mod editing;
mod folders;
mod refuting;
mod reviewing;
mod running;
mod screens;
mod watching;
