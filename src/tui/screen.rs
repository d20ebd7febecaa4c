//! The two screens, and the panes of each.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    Run,
    Review,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pane {
    Manifest,
    Prompt,
    Diff,
    Ladder,
    Receipt,
    AgainstFix,
    Candidate,
    Fix,
    Notes,
    Counterexample,
    /// Covers either screen while a page is open.
    Page,
}

impl Screen {
    /// In the order of their numbers.
    pub fn panes(self) -> &'static [Pane] {
        match self {
            Self::Run => &[Pane::Manifest, Pane::Prompt, Pane::Diff, Pane::Ladder, Pane::Receipt],
            Self::Review => &[Pane::AgainstFix, Pane::Candidate, Pane::Fix, Pane::Notes, Pane::Counterexample],
        }
    }
}

impl Pane {
    pub fn name(self) -> &'static str {
        match self {
            Self::Manifest => "1 Manifest",
            Self::Prompt => "2 Prompt",
            Self::Diff => "3 Diff",
            Self::Ladder => "4 Ladder",
            Self::Receipt => "5 Receipt",
            Self::AgainstFix => "1 Candidate (+) against the fix (−)",
            Self::Candidate => "2 Candidate's patch",
            Self::Fix => "3 Developer's fix",
            Self::Notes => "4 Notes",
            Self::Counterexample => "5 Counterexample",
            Self::Page => "",
        }
    }
}
