//! The arguments, locals and results of the methods in context, as the triggers run on the buggy version.

use super::part::{FirstRound, Part};

pub struct RuntimeValues;

impl Part for RuntimeValues {
    fn source(&self) -> String {
        "the triggers on the buggy version".into()
    }

    fn follows_context(&self) -> bool {
        true
    }

    fn first_round(&self) -> FirstRound {
        FirstRound::Fitted(|evidence, tokens| (evidence.runtime_values)(tokens))
    }
}
