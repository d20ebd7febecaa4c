//! Where the methods of a Java file are. Parsing is most of the cost of a diff, and a bug's diffs share their files.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::java::{self, Method};

const REMEMBERED_FILES: usize = 8;

#[derive(Default)]
pub struct Outlines {
    /// Each source with its methods, the newest first.
    recent: VecDeque<(String, Rc<[Method]>)>,
}

impl Outlines {
    pub fn methods(&mut self, source: &str) -> Rc<[Method]> {
        if let Some((_, methods)) = self.recent.iter().find(|(known, _)| known == source) {
            return Rc::clone(methods);
        }
        let methods: Rc<[Method]> = java::methods(source).into();
        self.recent.push_front((source.to_owned(), Rc::clone(&methods)));
        self.recent.truncate(REMEMBERED_FILES);
        methods
    }
}
