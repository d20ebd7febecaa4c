//! The event logs: each engine appends to its own, and anyone reads them all.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{Folder, paths};
use crate::record::{Event, EventKind};

/// One engine's log. The file appears with the first event.
pub struct EventLog {
    path: PathBuf,
    writer: Mutex<()>,
}

impl EventLog {
    pub fn new(folder: &Folder, engine: &str) -> Self {
        Self { path: folder.path(paths::EVENTS).join(format!("{engine}.jsonl")), writer: Mutex::new(()) }
    }

    pub fn append(&self, kind: EventKind) -> Result<()> {
        let _writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        let is_spending = matches!(kind, EventKind::Reserved { .. } | EventKind::Spent { .. });
        let mut line = serde_json::to_vec(&Event { at: Timestamp::now(), kind })?;
        line.push(b'\n');
        // Opened for each event, because NFS shows a write to other hosts once the file is closed.
        let append = || {
            self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut file = File::options().create(true).append(true).open(&self.path)?;
            let length = file.metadata()?.len();
            file.write_all(&line).inspect_err(|_| drop(file.set_len(length)))?;
            if is_spending { file.sync_data() } else { Ok(()) }
        };
        append().with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// Follows every engine's log.
#[derive(Debug, Default)]
pub struct EventReader {
    offsets: HashMap<String, u64>,
}

impl EventReader {
    /// The events since the last call, oldest first. A line without its end is left for later.
    pub fn read_new(&mut self, folder: &Folder) -> Result<Vec<Event>> {
        let mut events = Vec::new();
        let mut offsets = self.offsets.clone();
        for name in folder.list(paths::EVENTS)?.into_iter().filter(|name| name.ends_with(".jsonl")) {
            let path = folder.path(paths::EVENTS).join(&name);
            let offset = offsets.entry(name).or_default();
            let mut file =
                BufReader::new(File::open(&path).with_context(|| format!("cannot read {}", path.display()))?);
            file.seek(SeekFrom::Start(*offset))?;
            let mut line = Vec::new();
            while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
                let event = serde_json::from_slice::<Event>(&line)
                    .with_context(|| format!("{} is damaged at byte {offset}; remove that line", path.display()))?;
                events.push(event);
                *offset += line.len() as u64;
                line.clear();
            }
        }
        self.offsets = offsets;
        events.sort_by_key(|event| event.at);
        Ok(events)
    }
}
