//! The canonical diff: git's format, byte for byte what the files hold, with three lines of context.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices, group_diff_ops};

use super::file_change::FileChange;
use super::read::{Counts, ranges};

const CONTEXT_LINES: usize = 3;
const NO_NEWLINE: &[u8] = b"\\ No newline at end of file\n";

fn lines(bytes: Option<&[u8]>) -> Vec<&[u8]> {
    bytes.unwrap_or_default().split_inclusive(|&byte| byte == b'\n').collect()
}

pub fn changed_lines(change: &FileChange) -> usize {
    let ops = capture_diff_slices(Algorithm::Myers, &lines(change.before.as_deref()), &lines(change.after.as_deref()));
    ops.iter().filter(|op| op.tag() != DiffTag::Equal).map(|op| op.old_range().len() + op.new_range().len()).sum()
}

pub fn write(change: &FileChange) -> Vec<u8> {
    let old = lines(change.before.as_deref());
    let new = lines(change.after.as_deref());
    let mut out = header(change).into_bytes();

    // The start of the new lines is counted here, so that it never rests on the index of an empty range.
    let mut written = Counts { old: 0, new: 0 };
    for group in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT_LINES) {
        let old_start = group.iter().map(DiffOp::old_range).find(|range| !range.is_empty()).map_or(0, |it| it.start);
        let new_start = old_start + written.new - written.old;
        let old_count: usize = group.iter().map(|op| op.old_range().len()).sum();
        let new_count: usize = group.iter().map(|op| op.new_range().len()).sum();
        out.extend(format!("@@ -{} +{} @@\n", range(old_start, old_count), range(new_start, new_count)).bytes());
        written = Counts { old: written.old + old_count, new: written.new + new_count };

        for op in group {
            if op.tag() == DiffTag::Equal {
                mark(b' ', &old, op.old_range(), &mut out);
            } else {
                mark(b'-', &old, op.old_range(), &mut out);
                mark(b'+', &new, op.new_range(), &mut out);
            }
        }
    }
    out
}

fn header(FileChange { path, before, after }: &FileChange) -> String {
    let mode = match (before, after) {
        (None, _) => "new file mode 100644\n",
        (_, None) => "deleted file mode 100644\n",
        _ => "",
    };
    let banner = format!("diff --git a/{path} b/{path}\n{mode}");
    if before.as_deref().unwrap_or_default() == after.as_deref().unwrap_or_default() {
        return banner;
    }

    // A tab tells `patch` where a name with spaces ends.
    let end = if path.contains(' ') { "\t" } else { "" };
    let name = |side: &str, file: &Option<Vec<u8>>| match file {
        Some(_) => format!("{side}/{path}{end}"),
        None => "/dev/null".to_owned(),
    };
    format!("{banner}--- {}\n+++ {}\n", name("a", before), name("b", after))
}

fn range(start: usize, count: usize) -> String {
    format!("{},{count}", start + usize::from(count > 0))
}

fn mark(sign: u8, lines: &[&[u8]], range: Range<usize>, out: &mut Vec<u8>) {
    for line in &lines[range] {
        out.push(sign);
        out.extend(*line);
        if !line.ends_with(b"\n") {
            out.push(b'\n');
            out.extend(NO_NEWLINE);
        }
    }
}

pub fn read(diff: &[u8], original: &dyn Fn(&str) -> Option<Vec<u8>>) -> Result<Vec<FileChange>> {
    let all = lines(Some(diff));
    all.chunk_by(|_, next| !next.starts_with(b"diff --git ")).map(|file| read_file(file, original)).collect()
}

fn read_file(diff: &[&[u8]], original: &dyn Fn(&str) -> Option<Vec<u8>>) -> Result<FileChange> {
    let path = diff.first().and_then(|line| path(line)).context("not a canonical diff: no `diff --git` line")?;
    ensure!(path.split('/').all(|part| !matches!(part, "" | "..")), "the diff names {path}, outside the project");
    let (header, hunks) = diff.split_at(diff.iter().position(|line| line.starts_with(b"@@")).unwrap_or(diff.len()));
    let says = |words: &[u8]| header.iter().any(|line| line.starts_with(words));
    let before = if says(b"new file ") {
        None
    } else {
        Some(original(path).with_context(|| format!("the original of {path} is missing"))?)
    };
    let after = patched(&lines(before.as_deref()), hunks).with_context(|| format!("the diff does not fit {path}"))?;
    Ok(FileChange { path: path.to_owned(), before, after: (!says(b"deleted file ")).then_some(after) })
}

/// The name that `diff --git a/NAME b/NAME` has twice.
fn path(line: &[u8]) -> Option<&str> {
    let names = std::str::from_utf8(line).ok()?.strip_prefix("diff --git a/")?.strip_suffix('\n')?;
    let (old, new) = names.split_at_checked(names.len().checked_sub(3)? / 2)?;
    (new.strip_prefix(" b/") == Some(old)).then_some(old)
}

fn patched(old: &[&[u8]], hunks: &[&[u8]]) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    let mut next = 0;
    for hunk in hunks.chunk_by(|_, line| !line.starts_with(b"@@")) {
        let header = String::from_utf8_lossy(hunk[0]);
        let ranges = ranges(&header);
        let (start, counts) = ranges.old_start.zip(ranges.counts).context("a hunk has no ranges")?;
        let start = start.saturating_sub(usize::from(counts.old > 0));
        out.extend(old.get(next..start).context("a hunk is out of place")?.concat());
        next = start;

        let mut written = 0;
        for (at, line) in hunk.iter().enumerate().skip(1).filter(|(_, line)| **line != NO_NEWLINE) {
            let unended = hunk.get(at + 1) == Some(&NO_NEWLINE);
            let Some((&sign @ (b' ' | b'-' | b'+'), text)) = line[..line.len() - usize::from(unended)].split_first()
            else {
                bail!("a line of a hunk has no mark");
            };
            if sign != b'+' {
                ensure!(old.get(next) == Some(&text), "line {} differs", next + 1);
                next += 1;
            }
            if sign != b'-' {
                out.extend(text);
                written += 1;
            }
        }
        ensure!(Counts { old: next - start, new: written } == counts, "a hunk is cut off");
    }
    out.extend(old[next..].concat());
    Ok(out)
}
