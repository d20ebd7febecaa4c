//! Surefire's XML reports.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::jvm::End;
use crate::store;
use crate::subject::builds::cases::{Case, test_id};

#[derive(Deserialize)]
struct Suite {
    #[serde(default)]
    testcase: Vec<TestCase>,
}

/// One that passed at a later try has only a `flakyFailure`, and so counts as passed.
#[derive(Deserialize)]
struct TestCase {
    #[serde(rename = "@classname", default)]
    class: String,
    #[serde(rename = "@name", default)]
    name: String,
    #[serde(default)]
    failure: Vec<Thrown>,
    #[serde(default)]
    error: Vec<Thrown>,
    skipped: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Thrown {
    #[serde(rename = "$text", default)]
    trace: String,
}

/// A run that did not finish may have left half a report, which is passed over.
pub fn read(tree: &Path, dirs: &[String], end: End) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for dir in dirs.iter().map(|dir| tree.join(dir)) {
        let mut names = store::list(&dir)?;
        names.retain(|name| name.starts_with("TEST-") && name.ends_with(".xml"));
        for name in names {
            match cases_of(&String::from_utf8_lossy(&fs::read(dir.join(&name))?)) {
                Err(_) if end != End::Finished => {}
                found => cases.extend(found.with_context(|| format!("cannot read Surefire's report {name}"))?),
            }
        }
    }
    Ok(cases)
}

fn cases_of(xml: &str) -> Result<Vec<Case>> {
    let suite: Suite = quick_xml::de::from_str(xml)?;
    let case = |case: TestCase| Case {
        test: test_id(&case.class, &case.name),
        trace: case.failure.into_iter().chain(case.error).next().map(|thrown| thrown.trace),
    };
    Ok(suite.testcase.into_iter().filter(|case| case.skipped.is_none()).map(case).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_passes_fails_or_is_left_out() {
        let xml = r#"<?xml version="1.0" encoding="UTF-8"?>
            <testsuite name="a.T"><properties><property name="x" value="y"/></properties>
              <testcase name="good" classname="a.T"><system-out><![CDATA[<failure>]]></system-out></testcase>
              <testcase name="bad{int}[2]" classname="a.T$In"><failure>expected: &lt;1&gt;</failure></testcase>
              <testcase name="a.T" classname="a.T"><error><![CDATA[boom]]></error></testcase>
              <testcase name="mute" classname="a.T"><error/></testcase>
              <testcase name="off" classname="a.T"><skipped message="no"/></testcase>
              <testcase name="late" classname="a.T"><flakyFailure>once</flakyFailure></testcase>
            </testsuite>"#;
        let cases = cases_of(xml).unwrap();
        let read: Vec<_> = cases.iter().map(|case| (case.test.as_str(), case.trace.as_deref())).collect();
        let expected = [
            ("a.T::good", None),
            ("a.T$In::bad[2]", Some("expected: <1>")),
            ("a.T", Some("boom")),
            ("a.T::mute", Some("")),
            ("a.T::late", None),
        ];
        assert_eq!(read, expected);
    }
}
