//! Goes through a reply block by block, and hands each stretch to the reader of its format.

use super::blocks::{self, Block};
use super::parts::Scan;
use super::scanner::Scanner;
use super::{bare_code, envelope, line_shape, mentions, search_replace, thoughts, unified};
use crate::patch::refusal::Refusal;

pub fn scan(reply: &str) -> Scan {
    let mut scanner = Scanner::default();
    let stripped = thoughts::strip(reply);
    let blocks = blocks::split(&stripped.answer);
    for block in &blocks {
        read_block(block, &mut scanner);
    }
    if stripped.ends_in_thought {
        scanner.refuse(Refusal::truncated("it ends inside its reasoning"));
    }
    scanner.finish(blocks.last().is_some_and(|block| block.label.is_some()))
}

fn read_block(block: &Block, scanner: &mut Scanner) {
    if block.had_stray_fence {
        scanner.repair("ignored a fence inside an edit");
    }
    if let Some(path) = block.label.and_then(mentions::path_in) {
        scanner.name_files(vec![path.to_owned()]);
    }

    let lines = &block.lines;
    if (0..lines.len()).any(|at| unified::starts_any_edit(&lines[at..])) {
        read_edits(block, scanner);
    } else if block.label.is_none() {
        bare_code::read(lines, scanner);
    } else if is_headless_diff(block) {
        unified::read_headless(block, scanner);
    } else {
        scanner.add_listing(lines);
        if block.is_labelled_diff() && block.ends_reply {
            scanner.refuse(Refusal::truncated("its diff has only begun"));
        }
    }
}

/// Whatever its label, a fence whose lines all have the marks of a diff is one.
fn is_headless_diff(block: &Block) -> bool {
    let mut lines = block.lines.iter();
    if block.is_labelled_diff() {
        return lines.any(|line| line.starts_with(['+', '-']));
    }
    lines.clone().all(|line| line_shape::may_be_in_hunk(line)) && lines.any(|line| line_shape::is_change(line))
}

fn read_edits(block: &Block, scanner: &mut Scanner) {
    let mut at = 0;
    while let Some(&line) = block.lines.get(at) {
        at = if envelope::starts(line) {
            envelope::read(block, at, scanner)
        } else if search_replace::starts(line) {
            search_replace::read(block, at, scanner)
        } else if unified::starts(&block.lines[at..]) {
            unified::read(block, at, scanner)
        } else {
            scanner.add_prose(line);
            at + 1
        };
    }
}
