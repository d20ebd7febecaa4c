//! The compile and trigger rungs, as a lab's script would climb them with Defects4J's own commands.

use crate::defects4j::Checkout;

/// A script must end a hang somehow. In seconds.
const TRIGGER_LIMIT: &str = "30";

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
}
