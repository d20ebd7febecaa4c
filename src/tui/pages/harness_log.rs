//! The end of the log that the engines write, followed as it grows.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result};

use super::page::{Content, Page, Topic};
use crate::tui::doc::{Anchor, Doc};
use crate::tui::keys::Place;
use crate::tui::load::Files;
use crate::tui::style::Ink;

pub const PAGE: Page = Page {
    name: "harness_log",
    keys: "L",
    place: Place::RUN,
    help: "the harness's own log, as it grows",
    tabs: &[],
    content: Content::GrowingFile(read),
};

/// The page shows between one and two such blocks. Its start moves a block at a time, so that a reader keeps their place.
const BLOCK_BYTES: u64 = 256 << 10;

fn read(files: &mut Files, _: &Topic) -> Result<Doc> {
    let path = files.folder.engine_log()?;
    let log = match tail(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };

    let shown_path = path.strip_prefix(files.folder.root()).unwrap_or(&path);
    let mut doc = Doc { anchor: Anchor::End, ..Doc::titled(format!("Harness log ─ {}", shown_path.display())) };
    log.lines().for_each(|line| doc.line(line, ink_of(line)));
    Ok(if log.is_empty() { doc.saying("No engine has logged anything here yet.", Ink::Dim) } else { doc })
}

fn tail(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    let start = (file.metadata()?.len() / BLOCK_BYTES).saturating_sub(1) * BLOCK_BYTES;
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;

    let skipped = if start > 0 { "…" } else { "" };
    Ok(format!("{skipped}{}", String::from_utf8_lossy(&bytes)))
}

fn ink_of(line: &str) -> Ink {
    let level = |word: &str| match word {
        "ERROR" | "error:" => Some(Ink::Error),
        "WARN" | "warning:" => Some(Ink::Warn),
        "DEBUG" | "TRACE" => Some(Ink::Dim),
        _ => None,
    };
    line.split_whitespace().take(3).find_map(level).unwrap_or(Ink::Text)
}
