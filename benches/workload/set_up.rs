//! What it costs to set a bug up, against one checkout, one compile and one `defects4j test`.

use crate::contender::{json_files, patchdeck_in};
use crate::cost::Cost;
use crate::defects4j::Checkout;

pub fn compare(bugs: &[String]) {
    println!("{:<20} {:>9} {:>9} {:>7} {:>7}  outcome", "bug", "script s", "ours s", "clock", "CPU");
    let mut ratios: Vec<f64> = bugs.iter().filter_map(|bug| compare_on(bug)).collect();
    ratios.sort_by(f64::total_cmp);
    if let Some(median) = ratios.get(ratios.len() / 2) {
        println!("{} of {} bugs reproduce; the median ratio by the clock is {median:.2}", ratios.len(), bugs.len());
    }
}

/// The ratio by the clock, if the bug reproduces.
fn compare_on(bug: &str) -> Option<f64> {
    let scratch = tempfile::tempdir().unwrap();
    let mut command = patchdeck_in(scratch.path(), "", bug);
    let (ours, output) = Cost::of(|| command.args(["controls", "experiment"]).output().unwrap());
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
        println!("{bug:<20} {:>9} {:>9.1}  {}", "", ours.clock, said.split_whitespace().collect::<Vec<_>>().join(" "));
        return None;
    }

    let (script, _) = Cost::of(|| {
        let checkout = Checkout::new(bug, 'f');
        checkout.compiles().then(|| checkout.failing_tests())
    });
    let record = json_files(&scratch.path().join("experiment/bugs")).into_iter().find(|it| it["runner"].is_string())?;
    let ratio = ours.clock / script.clock;
    println!(
        "{bug:<20} {:>9.1} {:>9.1} {ratio:>6.2}× {:>6.2}×  {} {}",
        script.clock,
        ours.clock,
        ours.cpu / script.cpu,
        record["runner"].as_str()?,
        record["runner_note"].as_str().unwrap_or_default()
    );
    Some(ratio)
}
