//! Each counterexample under Defects4J's own commands, with no part of patchdeck.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use crate::defects4j::Checkout;
use crate::measure::{Found, Measured};

/// `measured` is of one bug. Nothing runs if it has been checked.
pub fn check(dir: &Path, measured: &mut [Measured]) {
    let Some(refuted) = measured.iter().find(|it| it.found.is_some() && it.holds_on_plain.is_none()) else { return };
    let bug = refuted.row.bug_id.clone();
    let checkout = Checkout::new(&bug, 'b');
    let fix = fs::read(dir.join(format!("bugs/{bug}/fix.diff"))).unwrap();

    // Several patches of a bug often have one test, under several names.
    let mut passes_on_fix = HashMap::new();
    for one in measured {
        let Some(found) = &one.found else { continue };
        let source = fs::read_to_string(dir.join(&found.file)).unwrap();
        let class_name = Path::new(&found.file).file_stem().unwrap().to_str().unwrap();
        let on_fix = *passes_on_fix
            .entry(source.replace(class_name, ""))
            .or_insert_with(|| checkout.failures(&fix, found, &source) == Some(0));
        one.holds_on_plain = Some(on_fix && checkout.failures(one.row.patch.as_bytes(), found, &source) == Some(1));
    }
}

impl Checkout {
    /// How many tests fail with the diff applied; `None` where the test did not run.
    fn failures(&self, diff: &[u8], found: &Found, source: &str) -> Option<usize> {
        let file = self.dir().join(self.test_dir()).join(found.test.split("::").next()?.replace('.', "/") + ".java");
        fs::create_dir_all(file.parent()?).unwrap();
        fs::write(&file, source).unwrap();

        let tested = self.with_patch(diff, || self.run("timeout", &["300", "defects4j", "test", "-t", &found.test]));
        fs::remove_file(file).unwrap();

        let has_run = fs::read_to_string(self.dir().join("all_tests")).ok()?.contains("testCounterexample(");
        let said = String::from_utf8_lossy(&tested.stdout);
        said.lines().next()?.strip_prefix("Failing tests: ")?.parse().ok().filter(|_| has_run)
    }

    fn test_dir(&self) -> String {
        let properties = fs::read_to_string(self.dir().join("defects4j.build.properties")).unwrap();
        properties.lines().find_map(|line| line.strip_prefix("d4j.dir.src.tests=")).unwrap().to_owned()
    }
}
