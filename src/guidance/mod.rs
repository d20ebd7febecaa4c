//! The parts of guidance: what an arm may tell the model besides the shared context. Nothing here does I/O.
//!
//! A new part is a file that implements [`Part`], and its lines in this one.

mod advice;
mod ochiai;
mod part;
mod progress;
mod reading;
mod runtime_values;

pub use part::{Evidence, FirstRound, History, Part, Passage};

crate::record::words! {
    /// A part of an arm's guidance. Each is also a template variable.
    Guidance {
        Ochiai = "ochiai",
        Advice = "advice",
        Progress = "progress",
        RuntimeValues = "runtime_values",
    }
}

impl Guidance {
    pub const ALL: &[Self] = &[Self::Ochiai, Self::Advice, Self::Progress, Self::RuntimeValues];

    pub fn part(self) -> &'static dyn Part {
        match self {
            Self::Ochiai => &ochiai::Ochiai,
            Self::Advice => &advice::Advice,
            Self::Progress => &progress::Progress,
            Self::RuntimeValues => &runtime_values::RuntimeValues,
        }
    }

    pub fn is_in_first_round(self) -> bool {
        !matches!(self.part().first_round(), FirstRound::Nothing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_has_every_part_that_the_settings_take() {
        let schema = schemars::schema_for!(Guidance);
        assert_eq!(schema.get("enum"), Some(&serde_json::json!(Guidance::ALL)));
    }
}
