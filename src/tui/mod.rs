//! The cockpit. It needs the experiment folder alone, and any number can watch one run.
//!
//! A module imports only from those listed after it:
//!
//! | module | job |
//! | --- | --- |
//! | `app` | the loop: a message comes in, the state changes, a frame goes out |
//! | `io` | the terminal, the editor, and the threads that read and write the folder |
//! | `update` | what each key and message does to the state |
//! | `view` | where the panes are, and drawing them |
//! | `panes` | the texts of the panes that follow the live board |
//! | `state` | all that the cockpit knows |
//! | `want` | what a loader is asked for, and what it gives back |
//! | `pages` | the pages that cover the screen, one file each |
//! | `load` | reading a round or a candidate from the folder |
//! | `cursor`, `work` | a place in the run; words for what an engine is doing |
//! | `keys` | the actions, and the keys bound to them |
//! | `screen` | the names of the screens and their panes |
//! | `doc` | text with inks: rows, diffs, and a pager over them |
//! | `style` | inks, signs and themes |

mod app;
mod cursor;
mod doc;
mod io;
mod keys;
mod load;
mod pages;
mod panes;
mod screen;
mod state;
mod style;
mod update;
mod view;
mod want;
mod work;

pub use app::{Options, run};
pub use io::Launcher;
pub use screen::Screen;

#[cfg(test)]
mod tests;
