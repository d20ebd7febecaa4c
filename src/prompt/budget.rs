//! Shares `guidance_tokens` among the parts of an arm's guidance.

use std::collections::BTreeMap;

use crate::guidance::{Evidence, FirstRound, Guidance, History, Passage};
use crate::text::estimate_tokens;

/// The first round's guidance, in the order of `parts`; or why it cannot be had.
pub fn first_guidance(
    parts: &[Guidance],
    evidence: &Evidence,
    tokens: usize,
) -> Result<Vec<(Guidance, Passage)>, String> {
    let mut budget = Budget { tokens };
    let mut passages = BTreeMap::new();
    let mut fitted = Vec::new();
    for &kind in parts {
        match kind.part().first_round() {
            FirstRound::Nothing => {}
            FirstRound::Short(write) => drop(passages.insert(kind, budget.take_lines(&write(evidence)).into())),
            FirstRound::Fitted(write) => fitted.push((kind, write)),
        }
    }

    // Each gets an equal share of what is left, which includes what those before it did not use.
    for (done, (kind, write)) in fitted.iter().enumerate() {
        let passage = write(evidence, budget.share(fitted.len() - done))?;
        budget.spend(&passage.text);
        passages.insert(*kind, passage);
    }

    if !passages.is_empty() && passages.values().all(|passage| passage.text.is_empty()) {
        return Err("its guidance is empty: nothing was found to say, or guidance_tokens is too small".into());
    }
    Ok(parts.iter().filter_map(|kind| passages.remove_entry(kind)).collect())
}

/// A later round's guidance. Whatever the order of `parts`, those that speak only in later rounds come first.
pub fn follow_up_guidance(parts: &[Guidance], history: &History, tokens: usize) -> Vec<(Guidance, String)> {
    let mut parts = parts.to_vec();
    parts.sort_by_key(|kind| kind.is_in_first_round());

    let mut budget = Budget { tokens };
    parts.into_iter().map(|kind| (kind, budget.take_lines(&kind.part().follow_up(history)))).collect()
}

/// The tokens that are left. A text costs one more than its own, for the line break after it.
struct Budget {
    tokens: usize,
}

impl Budget {
    fn share(&self, sharers: usize) -> usize {
        (self.tokens / sharers).saturating_sub(1)
    }

    fn spend(&mut self, text: &str) {
        self.tokens = self.tokens.saturating_sub(estimate_tokens(text) + 1);
    }

    /// As many whole lines as fit.
    fn take_lines(&mut self, text: &str) -> String {
        let mut taken = Vec::new();
        for line in text.lines() {
            if estimate_tokens(line) >= self.tokens {
                break;
            }
            self.spend(line);
            taken.push(line);
        }
        taken.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HANG: &str = "A trigger test did not finish in time.";

    /// The tokens of each part, where the ranking takes 10 and the values take all that they are given.
    fn sizes(parts: &[Guidance], tokens: usize) -> Result<Vec<usize>, String> {
        let evidence = Evidence {
            triggers: &[],
            failure_summary: HANG,
            code_context: "",
            ranking: &|share| Ok("rank".repeat(share.min(10)).into()),
            runtime_values: &|share| Ok("x=1;".repeat(share).into()),
        };
        let passages = first_guidance(parts, &evidence, tokens)?;
        Ok(passages.iter().map(|(_, passage)| estimate_tokens(&passage.text)).collect())
    }

    #[test]
    fn short_parts_are_served_first_and_the_others_share_the_rest() {
        use Guidance::{Advice, Ochiai, Progress, RuntimeValues};
        let advice = sizes(&[Advice], 1000).unwrap()[0];
        assert_eq!(sizes(&[RuntimeValues, Progress, Advice], 1000).unwrap(), [998 - advice, advice]);
        assert_eq!(sizes(&[RuntimeValues, Ochiai], 1000).unwrap(), [499, 10]);
        assert_eq!(sizes(&[Ochiai, RuntimeValues], 1000).unwrap(), [10, 988]);
        assert!(sizes(&[Advice], advice).unwrap_err().contains("its guidance is empty"));
    }

    #[test]
    fn a_follow_up_has_progress_before_advice_and_no_advice_twice() {
        let after = |baseline| {
            let history = History { baseline, earlier: &[], last: HANG };
            follow_up_guidance(&[Guidance::Advice, Guidance::Progress], &history, 1000)
        };
        let new = after("1 trigger test fails.");
        assert!(new[0].1.starts_with("- Timeout") && new[1].1.starts_with("- The test does not end"), "{new:?}");
        assert_eq!(after(HANG)[1], (Guidance::Advice, String::new()));
    }
}
