//! Copying. No terminal says whether it took an OSC 52, so the text goes into a file as well.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use base64::Engine;

use super::terminal::Terminal;
use crate::tui::state::Clipping;

/// Returns the file, which only its owner can read.
pub fn copy(terminal: &Terminal, clipping: &Clipping) -> Result<PathBuf> {
    // OSC 52 reaches the clipboard of the machine that one sits at, through SSH too.
    terminal.write(&format!("\x1b]52;c;{}\x07", base64::engine::general_purpose::STANDARD.encode(&clipping.text)))?;
    save(clipping).context("the text went to the terminal's clipboard, but no file could be written for it")
}

fn save(clipping: &Clipping) -> Result<PathBuf> {
    let prefix = format!("patchdeck-{}-", clipping.name);
    let mut file = tempfile::Builder::new().prefix(&prefix).suffix(".txt").tempfile()?;
    file.write_all(clipping.text.as_bytes())?;
    Ok(file.keep()?.1)
}
