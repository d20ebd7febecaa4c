//! `full = "warm"`: which test classes a patch can affect. No process runs here.
//!
//! The controls record what each class uses and leaves behind on the reference version, where it passes. A class that
//! uses nothing in which a patch differs from that version, and that finds what it found there, passes again.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::expected::Expected;
use crate::jvm::{Changes, ClassRun, Leftovers, TestRun};
use crate::workspace::JvmNeed;

/// The optimising compiler pays off in a test class that runs for longer than this.
const LONG_CLASS: Duration = Duration::from_secs(4);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WarmSuite {
    pub expected: Expected,
    /// In the order of the suite.
    pub classes: Vec<ClassRun>,
    /// How the reference version differs from the buggy one.
    pub of_reference: Changes,
}

/// Some test classes that stand for a whole rung, as long as they pass and leave what they left in the controls.
pub struct Subset {
    pub classes: Vec<String>,
    pub expected: Expected,
    pub need: JvmNeed,
    /// How many classes the rung has.
    out_of: usize,
    /// What the affected classes left in the controls.
    leftovers: BTreeMap<String, Leftovers>,
}

impl WarmSuite {
    pub fn names(&self) -> Vec<String> {
        self.classes.iter().map(|class| class.name.clone()).collect()
    }

    /// Of the classes of a rung, in their order. `always` holds those of the triggers. `None` where all must run.
    pub fn subset(&self, rung: &[String], of_patch: &Changes, always: &BTreeSet<&str>) -> Option<Subset> {
        let recorded: BTreeMap<&String, &ClassRun> = self.classes.iter().map(|class| (&class.name, class)).collect();
        let mut chosen: Vec<&ClassRun> = Vec::new();
        let mut leftovers = BTreeMap::new();
        let mut is_in_doubt = false;
        for name in rung {
            let class = *recorded.get(name)?;
            let is_affected = always.contains(name.as_str())
                || of_patch.reach(&class.footprint)
                || self.of_reference.reach(&class.footprint);
            // What this one leaves cannot be compared, so every later class may find something new.
            is_in_doubt |= is_affected && class.leftovers == Leftovers::Unseen;
            if is_affected && !is_in_doubt {
                leftovers.insert(name.clone(), class.leftovers.clone());
            }
            if is_affected || is_in_doubt || class.leftovers != Leftovers::Nothing {
                chosen.push(class);
            }
        }
        (chosen.len() < rung.len()).then(|| Subset {
            expected: self.expected.limited_to(chosen.iter().flat_map(|class| &class.cases)),
            classes: chosen.iter().map(|class| class.name.clone()).collect(),
            need: jvm_for(&chosen),
            out_of: rung.len(),
            leftovers,
        })
    }
}

fn jvm_for(classes: &[&ClassRun]) -> JvmNeed {
    let times = classes.iter().map(|class| class.took);
    let in_long_classes: Duration = times.clone().filter(|took| *took > LONG_CLASS).sum();
    let would_spoil = classes.iter().any(|class| class.leftovers == Leftovers::Unseen);
    if in_long_classes * 2 > times.sum() {
        JvmNeed::Optimising
    } else if would_spoil {
        JvmNeed::New
    } else {
        JvmNeed::Unspoiled
    }
}

impl Subset {
    pub fn describe(&self) -> String {
        format!("{} of {} test classes ran: the patch cannot affect the others.", self.classes.len(), self.out_of)
    }

    /// Whether the classes that were left out would have found what they found in the controls.
    pub fn has_left_as_before(&self, run: &TestRun) -> bool {
        run.classes.iter().all(|class| self.leftovers.get(&class.name).is_none_or(|left| *left == class.leftovers))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jvm::Footprint;

    fn class(name: &str, parts: &[i32], leftovers: Leftovers) -> ClassRun {
        let footprint = Footprint(parts.to_vec());
        ClassRun { name: name.into(), cases: Vec::new(), footprint, leftovers, took: Duration::from_secs(1) }
    }

    fn subset(of_patch: &Changes) -> Option<Subset> {
        let classes = vec![
            class("trigger", &[], Leftovers::Nothing),
            class("of the fix", &[1], Leftovers::Nothing),
            class("writes", &[2], Leftovers::Digest("file".into())),
            class("idle", &[3], Leftovers::Nothing),
            class("sets a policy", &[4], Leftovers::Unseen),
            class("last", &[5], Leftovers::Nothing),
        ];
        let suite = WarmSuite { expected: Expected::default(), classes, of_reference: Changes::Parts([1].into()) };
        suite.subset(&suite.names(), of_patch, &["trigger"].into())
    }

    #[test]
    fn the_affected_classes_run_with_those_that_leave_something() {
        let chosen = |part: i32| subset(&Changes::Parts([part].into())).unwrap().classes.join(", ");
        assert_eq!(chosen(9), "trigger, of the fix, writes, sets a policy");
        assert_eq!(chosen(3), "trigger, of the fix, writes, idle, sets a policy");
        assert_eq!(chosen(4), "trigger, of the fix, writes, sets a policy, last");
        assert!(subset(&Changes::Anything).is_none());
    }

    #[test]
    fn a_subset_gets_the_cheapest_jvm_that_will_do() {
        let short = class("short", &[], Leftovers::Nothing);
        let long = ClassRun { took: Duration::from_secs(5), ..short.clone() };
        assert_eq!(jvm_for(&[&short; 9]), JvmNeed::Unspoiled);
        assert_eq!(jvm_for(&[&short, &class("spoils", &[], Leftovers::Unseen)]), JvmNeed::New);
        assert_eq!(jvm_for(&[&short, &long]), JvmNeed::Optimising);
        assert_eq!(jvm_for(&[&[&short; 6][..], &[&long]].concat()), JvmNeed::Unspoiled);
    }

    #[test]
    fn an_affected_class_must_leave_what_it_did() {
        let subset = subset(&Changes::Parts([2].into())).unwrap();
        let holds = |name, leftovers| {
            subset.has_left_as_before(&TestRun { classes: vec![class(name, &[], leftovers)], ..TestRun::default() })
        };
        assert!(holds("writes", Leftovers::Digest("file".into())));
        assert!(!holds("writes", Leftovers::Nothing));
        assert!(!holds("trigger", Leftovers::Unseen));
    }
}
