//! Our end of `PATCHDECK_TEST`. The command writes a line into a pipe, and waits for a file with the answer.
//!
//! The sandbox shows the folder read-only, so an agent cannot have an answer written anywhere else.

use std::fs::{self, File, Permissions};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use rustix::fs::{Mode, OFlags};

use crate::record::{ToolOutcome, is_safe_name};
use crate::{process, store};

pub const COMMAND: &str = "test";
/// A pipe holds no more.
const MOST_BYTES: u64 = 64 << 10;

pub struct TestRequests {
    dir: PathBuf,
    pipe: File,
}

pub struct TestRequest {
    name: String,
    pub tests: Vec<String>,
}

impl TestRequests {
    pub fn open(dir: &Path) -> Result<Self> {
        store::replace(&dir.join(COMMAND), include_bytes!("test.sh"))?;
        fs::set_permissions(dir.join(COMMAND), Permissions::from_mode(0o755))?;
        let mut make_pipe = Command::new("mkfifo");
        make_pipe.arg(dir.join("requests"));
        process::output(make_pipe, Duration::from_secs(60), "mkfifo")?;

        // With a writer of our own, the pipe does not end between two requests.
        let flags = OFlags::RDWR | OFlags::NONBLOCK | OFlags::CLOEXEC;
        Ok(Self { dir: dir.to_owned(), pipe: rustix::fs::open(dir.join("requests"), flags, Mode::empty())?.into() })
    }

    /// Those that have come since the last time.
    pub fn take(&self) -> Vec<TestRequest> {
        let mut bytes = Vec::new();
        // It ends in the error that says that the pipe is empty.
        let _ = (&self.pipe).take(MOST_BYTES).read_to_end(&mut bytes);
        let request = |line: &str| {
            let mut words = line.split_whitespace().map(String::from);
            Some(TestRequest { name: words.next().filter(|name| is_safe_name(name))?, tests: words.collect() })
        };
        String::from_utf8_lossy(&bytes).lines().filter_map(request).collect()
    }

    pub fn answer(&self, request: &TestRequest, outcome: ToolOutcome, report: &str) -> Result<()> {
        let exit_code = match outcome {
            ToolOutcome::TestsPassed => 0,
            ToolOutcome::TestsFailed => 1,
            _ => 2,
        };
        store::replace(&self.dir.join("answers").join(&request.name), format!("{exit_code}\n{report}\n").as_bytes())
    }
}
