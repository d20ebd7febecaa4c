//! Finding the source of a bug's triggers.

use std::ops::Range;

use super::files::Files;
use crate::java;
use crate::record::{BugRecord, TestId};

/// A bug may have hundreds of triggers, and each is looked for in every file.
const MOST_TRIGGERS: usize = 20;

impl Files {
    pub fn trigger_files(&self, bug: &BugRecord) -> Vec<String> {
        bug.trigger_files.iter().filter_map(|file| self.original(&bug.bug_id, file)).collect()
    }

    /// The source of the triggers' methods, one after the other.
    pub fn trigger_source(&self, bug: &BugRecord) -> String {
        let files = self.trigger_files(bug);
        let methods = bug.triggers.iter().take(MOST_TRIGGERS).filter_map(|test| trigger_method(test, &files));
        methods.flat_map(|(file, lines)| file.split_inclusive('\n').take(lines.end).skip(lines.start)).collect()
    }
}

/// The source file of a trigger, and the lines of its method there, from 0.
pub fn trigger_method<'a>(test: &TestId, files: &'a [String]) -> Option<(&'a str, Range<usize>)> {
    let named = |file: &'a String| {
        let methods = java::methods(file).into_iter().filter(|method| Some(&*method.name) == test.method());
        methods.map(move |method| (file, method))
    };
    // An inherited test is declared in another class.
    let (file, method) = files.iter().flat_map(named).min_by_key(|(_, method)| method.class != test.class())?;
    Some((file, (method.first_line as usize).saturating_sub(1)..method.last_line as usize))
}
