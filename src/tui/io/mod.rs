//! The terminal, the editor, the clipboard, and the threads that read and write the folder.

pub mod clipboard;
pub mod editor;
mod escapes;
mod loader;
mod pace;
mod terminal;
mod wake;
pub mod watchers;
mod writer;

pub use loader::Loader;
pub use pace::{Frame, Pace};
pub use terminal::Terminal;
pub use wake::Wake;
pub use writer::{Launcher, Writer};
