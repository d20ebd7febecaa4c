//! Reading a file that an agent wrote. It may swap any part of the path for a link at any moment.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use rustix::fs::{Mode, OFlags, open, openat};

/// `None` unless `path` leads from `root`, through no link, to a plain file of at most `most_bytes`.
pub fn read_inside(root: &Path, path: &str, most_bytes: u64) -> Option<Vec<u8>> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let mut opened = open(root, flags, Mode::empty()).ok()?;
    for name in path.split('/') {
        opened = openat(&opened, name, flags, Mode::empty()).ok()?;
    }

    let file = File::from(opened);
    file.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() <= most_bytes)?;
    let mut bytes = Vec::new();
    file.take(most_bytes).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
