//! The whole suite, as a lab's script would run it.

use crate::defects4j::Checkout;

/// In seconds.
const SUITE_LIMIT: &str = "900";

impl Checkout {
    /// `None` where the suite did not end.
    pub fn failing_tests(&self) -> Option<Vec<String>> {
        let tested = self.run("timeout", &[SUITE_LIMIT, "defects4j", "test"]);
        let said = String::from_utf8_lossy(&tested.stdout);
        let names = said.lines().filter_map(|line| line.strip_prefix("  - ")).map(String::from);
        tested.status.success().then(|| names.collect())
    }
}
