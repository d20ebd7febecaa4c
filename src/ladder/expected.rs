//! What one test rung must show on one runner, and what a run lacks of that. No process runs here.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::failure::{Failure, TestFailure};
use crate::jvm::{End, TestRun};
use crate::record::{Rung, TestId};

/// How often each name occurs. Two cases can have one name.
type Tally = BTreeMap<TestId, u32>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Expected {
    /// The cases that passed in the controls, and must pass again.
    passing: Tally,
    /// The cases that failed there, and count against no patch.
    excused: Tally,
    /// How many tests each class skipped, where the runner does not say which.
    skips: Tally,
    /// The tests whose cases are counted and not named: their names vary, or the runner names no failing case.
    unnamed: BTreeSet<TestId>,
    /// The version under test is the measure itself, so that whatever it fails outside `passing` is excused.
    is_learning: bool,
    /// How many cases a run starts.
    pub cases: u32,
}

impl Expected {
    /// For the run from which a rung is learnt. No trigger may fail, and each must pass at least `least` cases.
    pub fn learning(triggers: &[TestId], least: u32) -> Self {
        Self {
            passing: triggers.iter().map(|trigger| (trigger.clone(), least)).collect(),
            unnamed: triggers.iter().cloned().collect(),
            is_learning: true,
            ..Self::default()
        }
    }

    /// From a run of the controls. `repeat` is a second one, by which to tell names that vary.
    pub fn learnt(run: &TestRun, repeat: Option<&TestRun>) -> Self {
        let failed: BTreeSet<&TestId> = run.failures.iter().map(|failure| &failure.test).collect();
        let repeated: Option<BTreeSet<&TestId>> = repeat.map(|repeat| repeat.started.iter().collect());
        let is_unnamed = |case: &&TestId| {
            let test = case.without_parameters();
            test != **case && (failed.contains(&test) || repeated.as_ref().is_some_and(|names| !names.contains(case)))
        };
        let naming = Self {
            unnamed: run.started.iter().filter(is_unnamed).map(TestId::without_parameters).collect(),
            ..Self::default()
        };
        Self {
            passing: naming.passed(run),
            excused: naming.tally(run.failures.iter().map(|failure| &failure.test)),
            skips: skips_by_class(run),
            cases: run.started.len() as u32,
            ..naming
        }
    }

    /// Where no fix is known: every case of the triggers that the buggy version starts, and at least one of each.
    pub fn all_cases_of(triggers: &[TestId], run: &TestRun) -> Self {
        let naming = Self { unnamed: triggers.iter().cloned().collect(), ..Self::default() };
        let mut passing = subtract(naming.tally(&run.started), &naming.tally(&run.skipped));
        for trigger in triggers {
            passing.entry(trigger.clone()).or_insert(1);
        }
        Self { cases: passing.values().sum(), passing, ..naming }
    }

    /// Adds what another run demands, of tests that this one has left out.
    pub fn with(mut self, other: &Self) -> Self {
        self.passing.extend(other.passing.clone());
        self.unnamed.extend(other.unnamed.clone());
        self.cases += other.cases;
        self
    }

    /// For a run that starts only these cases.
    pub fn limited_to<'a>(&self, cases: impl IntoIterator<Item = &'a TestId>) -> Self {
        let started = self.tally(cases);
        let at_most = |(name, &count): (&TestId, &u32)| (name.clone(), count.min(times(&self.passing, name)));
        Self { passing: started.iter().map(at_most).collect(), cases: started.values().sum(), ..self.clone() }
    }

    /// Whether this runner's run shows what `plain`'s does: as many cases, and no other failing test.
    pub fn agrees_with(&self, plain: &Self) -> bool {
        self.cases >= plain.cases && self.failing_beyond(plain).is_none()
    }

    /// Also excuses the tests that only `plain` fails, so that both runners judge a patch alike.
    pub fn excusing_as(mut self, plain: &Self) -> Self {
        for test in plain.excused_methods().difference(&self.excused_methods()) {
            self.passing.retain(|case, _| case.without_parameters() != *test);
            self.unnamed.insert(test.clone());
            self.excused.insert(test.clone(), 1);
        }
        self
    }

    /// A test that fails here, and not on `plain`.
    pub fn failing_beyond(&self, plain: &Self) -> Option<TestId> {
        self.excused_methods().difference(&plain.excused_methods()).next().cloned()
    }

    pub fn excused(&self) -> impl Iterator<Item = &TestId> {
        self.excused.keys()
    }

    /// The failures of a run that count against a patch.
    pub fn counting<'a>(&self, run: &'a TestRun) -> Vec<&'a TestFailure> {
        if run.failures.is_empty() {
            return Vec::new();
        }
        let started = self.tally(&run.started);
        let passed = self.passed(run);
        let failed = self.tally(run.failures.iter().map(|failure| &failure.test));
        let counts = |name: &TestId| match self.excused.get(name) {
            _ if self.is_learning => self.passing.contains_key(name),
            None => true,
            // An excuse covers its own case. Where siblings bear the same name, as many must pass as before.
            Some(_) if started.contains_key(name) => times(&passed, name) < times(&self.passing, name),
            Some(&excused) => times(&failed, name) > excused,
        };
        run.failures.iter().filter(|failure| counts(&self.name(&failure.test))).collect()
    }

    /// Why a run does not pass, if it does not.
    pub fn fault_of(&self, run: &TestRun, rung: Rung) -> Option<Failure> {
        let regression = rung != Rung::Trigger;
        let test = run.started.last().map(TestId::without_parameters);
        let failures: Vec<TestFailure> = self.counting(run).into_iter().cloned().collect();
        match run.end {
            End::TimedOut => Some(Failure::Timeout { regression, test }),
            End::Exited => Some(Failure::Exit { regression, test }),
            End::Finished if failures.is_empty() => {
                let tests = self.missing(run);
                (!tests.is_empty()).then_some(Failure::NotRun { regression, tests })
            }
            End::Finished if regression => Some(Failure::Regression { failures }),
            End::Finished => {
                let triggers: BTreeSet<TestId> = self.passing.keys().map(TestId::without_parameters).collect();
                Some(Failure::Triggers { failures, total: triggers.len() })
            }
        }
    }

    /// What should have passed, and was skipped or never started.
    fn missing(&self, run: &TestRun) -> Vec<TestId> {
        let unseen = subtract(self.passing.clone(), &self.passed(run));
        let skipped = if self.is_learning { Tally::new() } else { subtract(skips_by_class(run), &self.skips) };
        unseen.into_keys().chain(skipped.into_keys()).collect()
    }

    fn passed(&self, run: &TestRun) -> Tally {
        let not_passed = run.failures.iter().map(|failure| &failure.test).chain(&run.skipped);
        subtract(self.tally(&run.started), &self.tally(not_passed))
    }

    fn excused_methods(&self) -> BTreeSet<TestId> {
        self.excused.keys().map(TestId::without_parameters).collect()
    }

    fn name(&self, case: &TestId) -> TestId {
        let test = case.without_parameters();
        if self.unnamed.contains(&test) { test } else { case.clone() }
    }

    fn tally<'a>(&self, cases: impl IntoIterator<Item = &'a TestId>) -> Tally {
        let mut tally = Tally::new();
        for case in cases {
            *tally.entry(self.name(case)).or_default() += 1;
        }
        tally
    }
}

/// Whether some case is named by more than its index, so that its name may vary from run to run.
pub fn has_worded_cases(run: &TestRun) -> bool {
    let label = |case: &TestId| case.as_str().split_once('[').map(|(_, label)| label.to_owned());
    run.started.iter().filter_map(label).any(|label| label.contains(|c: char| !c.is_ascii_digit() && !"[]".contains(c)))
}

fn skips_by_class(run: &TestRun) -> Tally {
    Expected::default().tally(run.skipped.iter().filter(|test| test.method().is_none()))
}

fn times(tally: &Tally, name: &TestId) -> u32 {
    tally.get(name).copied().unwrap_or(0)
}

fn subtract(mut tally: Tally, other: &Tally) -> Tally {
    tally.retain(|name, count| {
        *count = count.saturating_sub(times(other, name));
        *count > 0
    });
    tally
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(started: &str, failed: &str) -> TestRun {
        let failure = |test| TestFailure { test: TestId::new(test), trace: "boom".into() };
        TestRun {
            started: started.split_whitespace().map(TestId::new).collect(),
            failures: failed.split_whitespace().map(failure).collect(),
            ..TestRun::default()
        }
    }

    fn skipping(skipped: &str, run: TestRun) -> TestRun {
        TestRun { skipped: skipped.split_whitespace().map(TestId::new).collect(), ..run }
    }

    fn fault(expected: &Expected, run: &TestRun) -> String {
        match expected.fault_of(run, Rung::Full) {
            None => "pass".to_owned(),
            Some(Failure::Regression { failures }) => format!("fails {}", failures[0].test),
            Some(Failure::NotRun { tests, .. }) => format!("lacks {}", tests[0]),
            Some(other) => format!("{other:?}"),
        }
    }

    #[test]
    fn no_failures_is_not_enough_to_pass() {
        let all = "A::a B::b Env::e";
        let expected = Expected::learnt(&run(all, "Env::e"), None);
        assert_eq!(fault(&expected, &run(all, "Env::e")), "pass");
        assert_eq!(fault(&expected, &run("A::a B::b", "")), "pass");
        assert_eq!(fault(&expected, &run("A::a", "")), "lacks B::b");
        assert_eq!(fault(&expected, &skipping("B::b", run(all, ""))), "lacks B::b");
        assert!(fault(&expected, &TestRun { end: End::Exited, ..run(all, "") }).starts_with("Exit"));
    }

    #[test]
    fn a_test_that_the_controls_skipped_need_not_pass() {
        for skipped in ["A::b", "A"] {
            let control = skipping(skipped, run("A::a A::b", ""));
            assert_eq!(fault(&Expected::learnt(&control, None), &control), "pass");
        }
        let counted_once = Expected::learnt(&skipping("A", run("A::a A::b", "")), None);
        assert_eq!(fault(&counted_once, &skipping("A A", run("A::a A::b", ""))), "lacks A");
    }

    #[test]
    fn an_excuse_covers_one_case_and_never_its_siblings() {
        let cases = "A::a[x] A::a[y]";
        let named = Expected::learnt(&run(cases, "A::a[x]"), None);
        assert_eq!(fault(&named, &run(cases, "A::a[x] A::a[x]")), "pass");
        assert_eq!(fault(&named, &run(cases, "A::a[y]")), "fails A::a[y]");
        assert_eq!(fault(&named, &run("A::a[x] A::a[z]", "")), "lacks A::a[y]");

        let unnamed = Expected::learnt(&run(cases, "A::a"), None);
        assert_eq!(fault(&unnamed, &run(cases, "A::a")), "pass");
        assert_eq!(fault(&unnamed, &run(cases, "")), "pass");
        assert_eq!(fault(&unnamed, &run(cases, "A::a A::a")), "fails A::a");
    }

    #[test]
    fn cases_whose_names_vary_are_counted() {
        let first = run("A::a[@1f] A::a[@2e] B::b[km]", "");
        assert!(has_worded_cases(&first) && !has_worded_cases(&run("A::a[0] A::b", "")));
        let expected = Expected::learnt(&first, Some(&run("A::a[@3d] A::a[@4c] B::b[km]", "")));
        assert_eq!(fault(&expected, &run("A::a[@5b] A::a[@6a] B::b[km]", "")), "pass");
        assert_eq!(fault(&expected, &run("A::a[@5b] B::b[km]", "")), "lacks A::a");
        assert_eq!(fault(&expected, &run("A::a[@5b] A::a[@6a] B::b[cm]", "")), "lacks B::b[km]");
    }

    #[test]
    fn a_failing_class_does_not_excuse_its_tests_that_passed() {
        let expected = Expected::learnt(&run("A::a", "A"), None);
        assert_eq!(fault(&expected, &run("", "A")), "lacks A::a");
    }

    #[test]
    fn what_only_plain_fails_is_excused_on_warm_too() {
        let plain = Expected::learnt(&run("A::a A::b", "A::b"), None);
        let warm = Expected::learnt(&run("A::a A::b", ""), None);
        assert!(warm.agrees_with(&plain) && !plain.agrees_with(&warm));
        assert_eq!(fault(&warm.excusing_as(&plain), &run("A::a A::b", "A::b")), "pass");
    }
}
