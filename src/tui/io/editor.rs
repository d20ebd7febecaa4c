//! Running the user's editor on a temporary file.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::terminal::Terminal;
use crate::tui::doc::code::file_name;
use crate::tui::state::EditJob;

/// The editors that take `+LINE` before the file.
#[rustfmt::skip]
const PLUS_LINE: [&str; 24] = [
    "vi", "vim", "nvim", "gvim", "mvim", "nvi", "vis", "editor", "sensible-editor", "nano", "pico", "emacs",
    "emacsclient", "mg", "micro", "kak", "joe", "jed", "ne", "mcedit", "gedit", "geany", "bbedit", "hx",
];

/// Returns the file as the editor saved it.
pub fn edit(terminal: &mut Terminal, job: &EditJob) -> Result<Vec<u8>> {
    // In a folder of its own it keeps its name, by which an editor knows a Java class.
    let dir = tempfile::Builder::new().prefix("patchdeck-").tempdir()?;
    let path = dir.path().join(&job.file_name);
    fs::write(&path, &job.bytes)?;

    let chosen = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| env::var(name).ok()).find(|it| !it.is_empty());
    let editor = chosen.unwrap_or_else(|| "vi".to_owned());
    let mut command = Command::new("sh");
    command.arg("-c").arg(format!("{editor} {}", arguments(&editor, job.line))).arg("sh").arg(&path);
    command.env("PATCHDECK_LINE", job.line.to_string());

    let status = terminal.lend(|| command.status())?.context("cannot run sh")?;
    ensure!(status.success(), "the editor `{editor}` failed ({status}), so nothing was sent; $EDITOR names another");
    Ok(fs::read(&path)?)
}

/// For a shell, in which `$1` is the file. An editor that is not known gets the file alone.
fn arguments(editor: &str, line: usize) -> String {
    let for_program = |word: &str| {
        let program = file_name(word.trim_matches(['"', '\''])).split('.').next()?;
        match program {
            "code" | "code-insiders" | "codium" | "cursor" => Some(format!("--goto \"$1:{line}\"")),
            "subl" | "zed" | "helix" => Some(format!("\"$1:{line}\"")),
            "idea" | "kate" | "mate" => Some(format!("--line {line} \"$1\"")),
            _ => PLUS_LINE.contains(&program).then(|| format!("+{line} \"$1\"")),
        }
    };
    editor.split_whitespace().next().and_then(for_program).unwrap_or_else(|| "\"$1\"".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_editor_is_told_the_line_in_its_own_way() {
        let told = ["/usr/bin/vim.tiny -n", "code --wait", "subl -w", "sh editor"].map(|editor| arguments(editor, 7));
        assert_eq!(told, [r#"+7 "$1""#, r#"--goto "$1:7""#, r#""$1:7""#, r#""$1""#]);
    }
}
