//! The files that tools can see. A path is only ever looked up in their list, so none leads anywhere else.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::disguise::Disguise;
use crate::java;
use crate::text::{self, clip, closest};

/// Of one result, give or take a line.
pub const MOST_RESULT_BYTES: usize = 16_000;
/// A longer file is data.
const MOST_FILE_BYTES: u64 = 4 << 20;
const MOST_NAMED: usize = 10;

/// The inner error is a wrong call, explained for the model. The outer one is the machine's.
pub type ToolResult = Result<Result<String, String>>;

pub struct ProjectFiles {
    root: PathBuf,
    /// Relative, and none behind a link.
    files: Vec<String>,
    has_comments: bool,
    /// Paths and texts are seen through it.
    disguise: Arc<Disguise>,
}

impl ProjectFiles {
    pub fn new(root: &Path, files: Vec<String>, has_comments: bool) -> Self {
        Self { root: root.to_owned(), files, has_comments, disguise: Arc::default() }
    }

    pub fn under_disguise(self, disguise: &Arc<Disguise>) -> Self {
        let mut files: Vec<String> = self.files.iter().map(|path| disguise.swap(path)).collect();
        // The order of the real names would tell of them.
        files.sort_by(|a, b| Path::new(a).cmp(Path::new(b)));
        Self { files, disguise: Arc::clone(disguise), ..self }
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(String::as_str)
    }

    /// `None` for a file that is no text. `path` is one of [`Self::files`].
    pub(super) fn text(&self, path: &str) -> Result<Option<String>> {
        let file = self.root.join(self.disguise.swap(path));
        let unreadable = || format!("cannot read {}", file.display());
        if fs::metadata(&file).with_context(unreadable)?.len() > MOST_FILE_BYTES {
            return Ok(None);
        }
        let bytes = fs::read(&file).with_context(unreadable)?;
        if bytes.contains(&0) {
            return Ok(None);
        }
        let text = text::decode(&bytes);
        let is_whole = self.has_comments || !path.ends_with(".java");
        Ok(Some(self.disguise.swap(&if is_whole { text } else { java::without_comments(&text).into() })))
    }

    /// The files in a folder, at any depth.
    pub(super) fn under(&self, folder: &str) -> Vec<&str> {
        let folder = tidy(folder);
        let is_inside = |path: &&str| path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'));
        self.files().filter(|path| folder.is_empty() || is_inside(path)).collect()
    }

    /// The file at this path, or else the only one whose path ends so.
    pub(super) fn file(&self, path: &str) -> Result<&str, String> {
        let path = tidy(path);
        if let Some(exact) = self.files().find(|file| *file == path) {
            return Ok(exact);
        }
        let ending = format!("/{path}");
        match self.files().filter(|file| file.ends_with(&ending)).take(MOST_NAMED).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            [] => Err(self.missing(path)),
            ref several => Err(format!("Several files end in {path}. Choose one:\n{}", several.join("\n"))),
        }
    }

    fn missing(&self, path: &str) -> String {
        let name = |path| -> &str { str::rsplit(path, '/').next().unwrap_or(path) };
        let guess = closest(&clip(name(path), 200), self.files().map(name));
        let hint = match self.files().find(|file| Some(name(file)) == guess) {
            Some(file) => format!("Did you mean {file}?"),
            None => "Paths start at the top of the project, and stay inside it. Read `.` to list it.".to_owned(),
        };
        format!("The project has no file or folder {}. {hint}", clip(path, 300))
    }
}

/// `""` for the top.
pub(super) fn tidy(path: &str) -> &str {
    let path = path.trim().trim_start_matches("./").trim_end_matches('/');
    if path == "." { "" } else { path }
}

/// As many of the lines as fit a result, and how many those are.
pub(super) fn fitting(lines: impl IntoIterator<Item = String>, most_lines: usize) -> (String, usize) {
    let mut text = String::new();
    let mut taken = 0;
    for line in lines.into_iter().take(most_lines) {
        if text.len() > MOST_RESULT_BYTES {
            break;
        }
        text.extend([&clip(&line, 500), "\n"]);
        taken += 1;
    }
    (text, taken)
}
