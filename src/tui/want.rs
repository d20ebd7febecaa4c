//! What a loader is asked for, and what it gives back.

use super::cursor::Spot;
use super::doc::Doc;
use super::doc::diff::DiffView;
use super::load::{CaseRequest, Files, LoadedCase, LoadedDetail};
use super::pages::{Content, Page, Topic};

/// Asking for the same again does nothing, so `version` changes whenever the files may have.
#[derive(Clone, PartialEq)]
pub enum Want {
    Detail { spot: Spot, view: DiffView, version: String },
    Case(CaseRequest),
    Page { page: &'static Page, topic: Topic, version: i64 },
}

pub enum Loaded {
    Detail(Box<LoadedDetail>),
    Case(Box<LoadedCase>),
    Page { page: &'static Page, topic: Box<Topic>, doc: Doc },
}

impl Want {
    pub fn load(&self, files: &mut Files) -> Loaded {
        match self {
            Self::Detail { spot, view, .. } => Loaded::Detail(Box::new(files.detail(spot, *view))),
            Self::Case(request) => Loaded::Case(Box::new(files.case(request))),
            Self::Page { page, topic, .. } => {
                let doc = match page.content {
                    Content::Files(read) | Content::GrowingFile(read) => Doc::or_error(read(files, topic)),
                    Content::Summary(_) | Content::List(_) => Doc::default(),
                };
                Loaded::Page { page, topic: Box::new(topic.clone()), doc }
            }
        }
    }
}
