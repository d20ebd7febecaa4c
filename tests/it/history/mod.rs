//! From a git history to receipts. `tests/history/make` plants two bugs, among commits that only look like fixes.

mod build_tools;
mod git;
mod memory;
mod support;
