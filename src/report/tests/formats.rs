//! What each format makes of a report.

use serde_json::{Value, json};

use super::support::*;
use crate::board::fixture::{Fixture, receipt, trial};
use crate::record::*;
use crate::report::{Format, Report};

const HOSTILE: &str = "=1+1 <script>x</script> | \\input{/etc/passwd} 100% [a](http://b) *c*\n\x1b[2J日";

fn hostile() -> Fixture {
    let fixture = experiment(&["Lang-1"], TWO_ARMS);
    let key = trial("Lang-1", "vanilla").round(1, 1);
    fixture.folder.write(&crate::store::paths::patch(&key), format!("@@\n+{HOSTILE}").as_bytes()).unwrap();
    let receipt = Receipt {
        origin: Origin::Model,
        model: Some(HOSTILE.into()),
        rationale: HOSTILE.into(),
        patch_file: Some(crate::store::paths::patch(&key)),
        fault_location: FaultLocation::Method,
        versions: Versions { defects4j: Some("3.0.1".into()), ..Versions::default() },
        ..receipt(&key, None)
    };
    fixture.commit(&receipt);
    fixture
        .folder
        .publish_review(&Review { note: HOSTILE.into(), ..review(&receipt, "ann", Verdict::Unsure) })
        .unwrap();
    fixture.halt(&trial("Lang-1", "ochiai"), HaltCause::Error, HOSTILE);
    fixture
}

#[test]
fn text_stays_text_in_every_format() {
    let fixture = hostile();
    let [markdown, latex, html, sheet] =
        [Format::Markdown, Format::Latex, Format::Html, Format::Csv].map(|format| render(&fixture, format, None));
    assert!(markdown.contains(r"\<script\>x\</script\> \| \\input{/etc/passwd} 100% \[a\](http\://b) \*c\* �"));
    assert!(
        latex.contains(r"\textbar{} \textbackslash{}input\{") && latex.contains(r"100\% {[}a]") && latex.is_ascii()
    );
    assert!(!latex.contains(r"\input") && !html.contains("<script"));
    assert!(html.contains("<ins>+=1+1 &lt;script&gt;") && html.contains("ann: unsure (blind): =1+1 &lt;script"));
    let cells: Vec<_> = csv::Reader::from_reader(sheet.as_bytes()).into_records().map(Result::unwrap).collect();
    assert!(cells.iter().flatten().all(|cell| !cell.starts_with('=')) && sheet.contains("'=1+1"));
    assert!(![markdown, latex, html, sheet].concat().contains('\x1b'));
}

#[test]
fn every_table_states_the_setting() {
    let fixture = hostile();
    let report = Report::of(&fixture.folder).unwrap();
    for table in report.tables.iter().filter(|table| !table.rows.is_empty()) {
        assert!(table.rows.iter().all(|row| row.len() == table.columns.len()));
        for format in Format::ALL {
            let text = format.render(&report, Some(table.name)).unwrap();
            assert!(["=1+1", "method", "3.0.1"].iter().all(|part| text.contains(part)), "{} as {format}", table.name);
        }
    }
    let whole: Value = serde_json::from_str(&Format::Json.render(&report, None).unwrap()).unwrap();
    assert_eq!(
        whole["tables"]["arms"]["rows"][0],
        json!({ "arm": "vanilla", "tried": 1, "plausible": 1, "correct_min": 0, "correct_max": 1, "incorrect": 0,
                "unsure": 1, "not_reviewed": 0, "not_finished": 0 })
    );
}

#[test]
fn the_terminal_report_opens_with_the_answer() {
    let fixture = experiment(&["Lang-1", "Lang-2"], TWO_ARMS);
    play(&fixture, &trial("Lang-1", "vanilla"), "xx");
    assert!(render(&fixture, Format::Markdown, None).starts_with("## Bugs by arm\n"));
    assert!(render(&fixture, Format::Markdown, None).contains("nothing to compare yet"));

    play(&fixture, &trial("Lang-1", "ochiai"), "P");
    let text = render(&fixture, Format::Markdown, None);
    let opening = "\
## Bugs fixed, of the 1 that every arm finished

| arm     | bugs | plausible | correct | only this one |
| ------- | ---: | --------: | ------: | ------------: |
| vanilla |    1 |         0 |       0 |             0 |
| ochiai  |    1 |         1 |     0–1 |             1 |

ochiai leads, with a plausible patch for 1 of 1 bug; the arms differ on too few bugs for a conclusion.
";
    assert!(text.starts_with(opening), "{text}");
    assert_eq!(text.matches("fault_location").count(), 1);
    assert!(!text.contains("None.") && !text.contains("Halted"));
}
