//! The baseline: Defects4J's own commands, as a careful script would use them.

use std::fs;
use std::path::Path;
use std::time::Instant;

use crate::defects4j::Checkout;

/// Seconds to reject each diff in one reused, built checkout: an incremental `defects4j compile`,
/// then `defects4j test -t` on each trigger up to the first that fails.
pub fn seconds<'a>(bug: &str, diffs: impl Iterator<Item = &'a Path>) -> Vec<f64> {
    let checkout = Checkout::new(bug, 'b');
    assert!(checkout.compiles(), "{bug} does not compile");
    let triggers = checkout.triggers();

    let time = |diff: &Path| {
        let began = Instant::now();
        if checkout.compiles() && triggers.iter().all(|trigger| checkout.passes(trigger)) {
            println!("  {bug}: by hand, an incremental build lets {} past the triggers", diff.display());
        }
        began.elapsed().as_secs_f64()
    };
    diffs.map(|diff| checkout.with_patch(&fs::read(diff).unwrap(), || time(diff))).collect()
}
