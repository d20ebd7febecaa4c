//! The tool `grep`.

use regex::RegexBuilder;
use serde::Deserialize;

use super::project::{ProjectFiles, ToolResult, fitting};
use crate::text::clip;

const MOST_MATCHES: usize = 80;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grep {
    pattern: String,
    path: Option<String>,
}

impl Grep {
    pub fn run(&self, project: &ProjectFiles) -> ToolResult {
        let pattern = match RegexBuilder::new(&self.pattern).size_limit(1 << 22).build() {
            Ok(pattern) => pattern,
            Err(error) => {
                let error = clip(&error.to_string(), 500).into_owned();
                return Ok(Err(format!(
                    "{error}\nPut a backslash before each of ( ) [ ] {{ }} . * + ? that is meant as text."
                )));
            }
        };
        let mut files = match self.files(project) {
            Ok(files) => files,
            Err(why) => return Ok(Err(why)),
        };
        // Where there are too many matches, those in the code count most.
        files.sort_by_key(|path| !path.ends_with(".java"));

        let mut matches = Vec::new();
        let mut total = 0;
        for path in files {
            let text = project.text(path)?.unwrap_or_default();
            for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| pattern.is_match(line)) {
                total += 1;
                matches.extend((total <= MOST_MATCHES).then(|| format!("{path}:{number}: {}", clip(line.trim(), 200))));
            }
        }
        Ok(Ok(match fitting(matches, MOST_MATCHES) {
            (_, 0) => "No line matches.".to_owned(),
            (text, taken) if taken < total => {
                format!("{text}and {} more. Narrow `pattern`, or give `path`.", total - taken)
            }
            (text, _) => text,
        }))
    }

    fn files<'a>(&self, project: &'a ProjectFiles) -> Result<Vec<&'a str>, String> {
        let path = self.path.as_deref().unwrap_or_default();
        let (folder, ending) =
            path.split_once('*').map_or((path, ""), |(folder, rest)| (folder, rest.trim_start_matches(['*', '/'])));
        let mut files = project.under(folder);
        if files.is_empty() {
            return Ok(vec![project.file(path)?]);
        }
        files.retain(|file| file.ends_with(ending));
        Ok(files)
    }
}
