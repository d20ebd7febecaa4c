//! New lines in the place of old ones, and how several such changes to one file go together.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::refusal::Refusal;

/// Either side may have no lines.
#[derive(Clone, Debug, PartialEq)]
pub struct Splice {
    pub old: Range<usize>,
    pub new: Vec<String>,
}

impl Splice {
    /// Only the lines that differ once `trim` has been at them, so that the others keep their bytes.
    pub fn narrowed(&self, file: &[impl AsRef<str>], trim: fn(&str) -> &str) -> Vec<Self> {
        let old: Vec<&str> = file[self.old.clone()].iter().map(|line| trim(line.as_ref())).collect();
        let new: Vec<&str> = self.new.iter().map(|line| trim(line)).collect();

        let mut at = self.old.start;
        let mut parts = Vec::new();
        for op in capture_diff_slices(Algorithm::Myers, &old, &new) {
            let end = at + op.old_range().len();
            if op.tag() != DiffTag::Equal {
                parts.push(Self { old: at..end, new: self.new[op.new_range()].to_vec() });
            }
            at = end;
        }
        parts
    }

    fn collides_with(&self, next: &Self) -> bool {
        self.old.end > next.old.start || self.old == next.old
    }
}

/// Sorts the splices of a file. Where two collide, one must change nothing, or the same as the other.
pub fn in_order(path: &str, file: &[impl AsRef<str>], mut splices: Vec<Splice>) -> Result<Vec<Splice>, Refusal> {
    splices.sort_by_key(|splice| (splice.old.start, splice.old.end));

    let mut ordered: Vec<Splice> = Vec::new();
    for splice in splices {
        let Some(last) = ordered.last_mut().filter(|last| last.collides_with(&splice)) else {
            ordered.push(splice);
            continue;
        };
        let earlier_effect = last.narrowed(file, str::trim);
        let later_effect = splice.narrowed(file, str::trim);
        if earlier_effect.is_empty() {
            *last = splice;
        } else if !later_effect.is_empty() && later_effect != earlier_effect {
            return Err(Refusal::rejected(format!(
                "Two edits change line {} of {path} in different ways. Send one patch, against the original file.",
                splice.old.start + 1
            )));
        }
    }
    Ok(ordered)
}
