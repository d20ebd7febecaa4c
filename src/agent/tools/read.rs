//! The tool `read`.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::named;
use super::project::{ProjectFiles, ToolResult, fitting, tidy};

const MOST_LINES: usize = 300;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Read {
    path: Option<String>,
    start_line: Option<usize>,
    end_line: Option<usize>,
    name: Option<String>,
}

impl Read {
    pub fn run(&self, project: &ProjectFiles) -> ToolResult {
        // Some models fill in every argument, with blanks.
        let name = self.name.as_deref().filter(|name| !name.trim().is_empty());
        match (name, &self.path) {
            (Some(name), path) => {
                let within = path.as_ref().and_then(|path| project.file(path).ok());
                named::read(project, name, within, MOST_LINES)
            }
            (None, Some(folder)) if !project.under(folder).is_empty() => Ok(Ok(list(project, folder))),
            (None, Some(path)) => {
                project.file(path).map_or_else(|why| Ok(Err(why)), |file| self.lines_of(project, file))
            }
            (None, None) => Ok(Err("Give `path`, or the `name` of a class or method.".to_owned())),
        }
    }

    fn lines_of(&self, project: &ProjectFiles, path: &str) -> ToolResult {
        let Some(text) = project.text(path)? else { return Ok(Err(format!("{path} is not text, or is too large."))) };
        let total = text.lines().count();
        let first = self.start_line.unwrap_or(1).max(1);
        let last = self.end_line.filter(|line| *line > 0).unwrap_or(total).min(total);
        if total == 0 {
            return Ok(Ok(format!("{path} is empty.")));
        }
        if first > last {
            return Ok(Err(format!("{path} has lines 1 to {total}. Give `start_line` and `end_line` among them.")));
        }

        let (lines, taken) = fitting(named::numbered(&text, first, last), MOST_LINES);
        let next = first + taken;
        let more = if next <= last { format!("To read on, give start_line {next}.") } else { String::new() };
        Ok(Ok(format!("{path}, lines {first} to {} of {total}:\n{lines}{more}", next - 1)))
    }
}

fn list<'a>(project: &'a ProjectFiles, folder: &str) -> String {
    let name_in_folder = |path: &'a str| {
        let inside = path[tidy(folder).len()..].trim_start_matches('/');
        inside.split_inclusive('/').next().unwrap_or(inside)
    };
    let names: BTreeSet<&str> = project.under(folder).into_iter().map(name_in_folder).collect();
    let (listed, taken) = fitting(names.iter().map(|name| name.to_string()), MOST_LINES);
    if taken < names.len() { format!("{listed}and {} more", names.len() - taken) } else { listed }
}
