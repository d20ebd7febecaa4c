//! The most suspicious lines by Ochiai score, and the source of their methods.

use super::part::{FirstRound, Part};

pub struct Ochiai;

impl Part for Ochiai {
    fn source(&self) -> String {
        "coverage per test".into()
    }

    fn follows_context(&self) -> bool {
        true
    }

    fn first_round(&self) -> FirstRound {
        FirstRound::Fitted(|evidence, tokens| (evidence.ranking)(tokens))
    }
}
