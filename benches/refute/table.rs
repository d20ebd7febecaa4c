//! The figures, for each source and project.

use std::collections::BTreeMap;

use crate::measure::Measured;

pub fn print(rows: usize, measured: &[Measured]) {
    println!("{} of {rows} rows are plausible here\n", measured.len());
    println!("| | overfitting, refuted | correct, refuted | hold on plain | median CPU, s |");
    println!("| --- | --: | --: | --: | --: |");
    print_groups(measured, |it| &it.row.source);
    print_groups(measured, |it| it.row.bug_id.rsplit_once('-').map_or("", |(project, _)| project));
    print_line("all", &Vec::from_iter(measured));

    let with_rgt: Vec<&Measured> = measured.iter().filter(|it| !is_correct(it) && it.row.rgt.is_some()).collect();
    let ours = share(&with_rgt, |it| it.found.is_some());
    let theirs = share(&with_rgt, |it| it.row.rgt == Some(true));
    println!("\nOf the overfitting rows that RGT was run on, refute has {ours}, and RGT {theirs}.");

    for one in measured {
        match &one.found {
            Some(found) if one.holds_on_plain == Some(false) => println!("not on plain: {} {}", one.row.id, found.file),
            Some(found) if is_correct(one) => println!("labelled correct: {} {}", one.row.id, found.file),
            _ => {}
        }
    }
}

fn is_correct(measured: &Measured) -> bool {
    measured.row.label == "correct"
}

fn print_groups(measured: &[Measured], group_of: impl Fn(&Measured) -> &str) {
    let mut groups: BTreeMap<&str, Vec<&Measured>> = BTreeMap::new();
    for one in measured {
        groups.entry(group_of(one)).or_default().push(one);
    }
    groups.iter().for_each(|(name, members)| print_line(name, members));
}

fn print_line(name: &str, members: &[&Measured]) {
    let those = |holds: fn(&Measured) -> bool| Vec::from_iter(members.iter().copied().filter(|it| holds(it)));
    let is_refuted = |it: &Measured| it.found.is_some();
    let caught = share(&those(|it| !is_correct(it)), is_refuted);
    let false_alarms = share(&those(is_correct), is_refuted);
    let holding = share(&those(is_refuted), |it| it.holds_on_plain == Some(true));

    let mut costs: Vec<f64> = members.iter().map(|it| it.cpu_seconds).collect();
    costs.sort_by(f64::total_cmp);
    let median = costs.get(costs.len() / 2).copied().unwrap_or(f64::NAN);
    println!("| {name} | {caught} | {false_alarms} | {holding} | {median:.1} |");
}

fn share(members: &[&Measured], holds: impl Fn(&Measured) -> bool) -> String {
    let count = members.iter().filter(|it| holds(it)).count();
    match members.len() {
        0 => "none".to_owned(),
        all => format!("{count} of {all} ({:.0}%)", 100.0 * count as f64 / all as f64),
    }
}
