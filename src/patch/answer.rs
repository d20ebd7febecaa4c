//! Tells the edits that a reply means from its drafts and quotations, by what it says between them.

use super::read::cues::{self, Introduction, Link};
use super::read::{Part, Scan};
use super::refusal::Refusal;

pub struct Answer<'a> {
    /// Never empty.
    pub parts: Vec<&'a Part>,
    /// The listings that stand beside the answer, and are neither part of it nor a draft.
    pub other_listings: Vec<&'a Part>,
    /// Set where `parts` may not all be meant.
    pub doubt: Option<Refusal>,
    pub repairs: Vec<String>,
}

/// How the proposal before the one in hand was put forward.
#[derive(Clone, Copy)]
struct Previous {
    at: usize,
    introduction: Introduction,
}

impl<'a> Answer<'a> {
    /// `proposals` are the indexes of the parts that would change something.
    pub fn choose(scan: &'a Scan, proposals: &[usize]) -> Result<Self, Refusal> {
        let mut answer = Self { parts: Vec::new(), other_listings: Vec::new(), doubt: None, repairs: Vec::new() };
        let mut previous: Option<Previous> = None;
        for (at, part) in scan.parts.iter().enumerate() {
            if !proposals.contains(&at) {
                answer.other_listings.push(part);
                continue;
            }

            let since = previous.map_or(0, |previous| previous.at + 1);
            let prose: Vec<&str> = scan.parts[since..=at].iter().map(|part| part.intro.as_str()).collect();
            if at > 0 && cues::announces_final_answer(&part.intro) {
                answer.start_afresh();
            } else if let Some(previous) = previous {
                answer.follow(previous.introduction, &prose);
            }

            let introduction = cues::introduction(&part.intro);
            match introduction {
                Introduction::EarlierPatch => answer.note("left out a quotation of an earlier patch"),
                Introduction::OldCode if part.listing().is_some() && proposals.len() > 1 => {
                    answer.note("left out a quotation of the old code");
                }
                Introduction::Tentative if !answer.parts.is_empty() => answer.add_doubtful(part),
                _ => answer.parts.push(part),
            }
            previous = Some(Previous { at, introduction });
        }

        let after_last = previous.filter(|last| last.introduction != Introduction::EarlierPatch);
        let closing = after_last.map(|last| scan.prose_after(last.at)).unwrap_or_default();
        if answer.parts.is_empty() || cues::takes_back(closing) {
            return Err(Refusal::rejected(
                "The reply takes back an edit, or only quotes an earlier one. Send the one patch that you mean, \
                 whole, against the original files.",
            ));
        }
        if answer.parts.len() > 1 && cues::offers_choice(&scan.parts[0].intro, closing) {
            answer.doubt = Some(two_readings());
        }
        Ok(answer)
    }

    /// Acts on what the prose between two proposals says of the first.
    fn follow(&mut self, previous: Introduction, prose: &[&str]) {
        let is_one_thing = |only: &Part| only.is_one_change() || cues::withdraws_whole_patch(&prose.concat());
        let is_doubtful = match (previous, cues::link(prose)) {
            (Introduction::EarlierPatch, _) => cues::keeps_earlier_patch(&prose.concat()),
            (Introduction::OldCode, _) if self.parts.is_empty() => false,
            // Of several edits, the prose may take back one or all.
            (_, Link::Withdraws) if matches!(self.parts[..], [only] if is_one_thing(only)) => {
                self.parts.clear();
                self.note("left out an edit that the reply withdrew");
                false
            }
            (_, Link::Withdraws | Link::Wavers) => true,
            (Introduction::Tentative, Link::Silent) => true,
            (_, Link::Adds | Link::Silent) => false,
        };
        if is_doubtful {
            self.doubt = Some(two_readings());
        }
    }

    fn start_afresh(&mut self) {
        if !self.parts.is_empty() {
            self.note("left out the drafts before the final answer");
        }
        self.parts.clear();
        self.other_listings.clear();
        self.doubt = None;
    }

    fn add_doubtful(&mut self, part: &'a Part) {
        self.parts.push(part);
        self.doubt = Some(two_readings());
    }

    fn note(&mut self, repair: &str) {
        self.repairs.push(repair.to_owned());
        self.repairs.dedup();
    }
}

fn two_readings() -> Refusal {
    Refusal::rejected(
        "The reply has several edits, and it is not clear whether all are meant. Send only the final patch, whole, \
         against the original files, with no drafts, alternatives or earlier patches.",
    )
}
