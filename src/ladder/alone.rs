//! A second look at a regression that spares a large suite its second run: the failing classes run alone, with the
//! patch and without it.

use std::time::Duration;

use anyhow::Result;

use crate::failure::Failure;
use crate::jvm::{End, TestRun};
use crate::record::{Runner, TestId};
use crate::subject::Selection;
use crate::text::count;
use crate::workspace::{JvmNeed, Workspace};

/// Two runs of more classes than this save little.
const MOST_CLASSES: usize = 10;

/// A line for the log, if each failing test fails again with the patch that `warm` holds, and passes without it.
/// Anything less proves nothing, since a test may need the classes that ran before it.
pub fn confirm(workspace: &mut Workspace, fault: &Failure, limit: Duration) -> Result<Option<String>> {
    let Failure::Regression { failures } = fault else { return Ok(None) };
    let tests: Vec<TestId> = failures.iter().map(|failure| failure.test.without_parameters()).collect();
    let mut classes: Vec<String> = tests.iter().map(|test| test.class().to_owned()).collect();
    classes.dedup();
    if classes.len() > MOST_CLASSES {
        return Ok(None);
    }

    let selection = Selection::Relevant { classes: &classes, skipped: &[] };
    let patched = workspace.test(Runner::Warm, selection, JvmNeed::New, limit, &mut |_| ())?;
    if !tests.iter().all(|test| has_failed(&patched, test)) {
        return Ok(None);
    }
    let unpatched = workspace.test_unpatched(selection, limit)?;
    if !tests.iter().all(|test| has_passed(&unpatched, test)) {
        return Ok(None);
    }
    let failing = count(tests.len(), "failing test");
    Ok(Some(format!("Run again apart from the suite, the {failing} failed with the patch and passed without it.\n")))
}

fn has_failed(run: &TestRun, test: &TestId) -> bool {
    run.failures_of(test).next().is_some()
}

fn has_passed(run: &TestRun, test: &TestId) -> bool {
    let is_among = |cases: &[TestId]| cases.iter().any(|case| case.without_parameters() == *test);
    run.end == End::Finished && is_among(&run.started) && !is_among(&run.skipped) && !has_failed(run, test)
}
