//! The baseline: Defects4J's own commands, as a lab's script would use them.

use crate::defects4j::Checkout;

/// A script must end a hang somehow. In seconds.
const TRIGGER_LIMIT: &str = "30";
const SUITE_LIMIT: &str = "900";

impl Checkout {
    pub fn compiles(&self) -> bool {
        self.run("defects4j", &["compile"]).status.success()
    }

    pub fn triggers(&self) -> Vec<String> {
        let listed = self.run("defects4j", &["export", "-p", "tests.trigger"]).stdout;
        String::from_utf8_lossy(&listed).lines().map(String::from).collect()
    }

    pub fn passes(&self, trigger: &str) -> bool {
        let tested = self.run("timeout", &[TRIGGER_LIMIT, "defects4j", "test", "-t", trigger]);
        tested.stdout.starts_with(b"Failing tests: 0")
    }

    /// `None` where the suite did not end.
    pub fn failing_tests(&self) -> Option<Vec<String>> {
        let tested = self.run("timeout", &[SUITE_LIMIT, "defects4j", "test"]);
        let said = String::from_utf8_lossy(&tested.stdout);
        let names = said.lines().filter_map(|line| line.strip_prefix("  - ")).map(String::from);
        tested.status.success().then(|| names.collect())
    }
}
