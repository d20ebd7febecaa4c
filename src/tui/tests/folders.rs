//! Experiment folders with sources, prompts and patches, for the cockpit to show.

use crate::board::fixture::{Fixture, receipt, trial};
use crate::patch::{FileChange, Patch};
use crate::record::*;
use crate::store::paths;

pub const FILE: &str = "src/Numbers.java";
pub const SOURCE: &str = "class Numbers {
    /** Reads a hexadecimal number. */
    static Number parse(String text) {
        check(text);
        text = text.trim();
        int digits = text.length() - 2;
        if (digits > 8) {
            return Long.decode(text);
        }
        return Integer.decode(text);
    }
}
";
const TEST: &str =
    "class NumbersTest {\n    void big() {\n        assertEquals(2147483648L, parse(\"0x80000000\"));\n    }\n}\n";

pub fn patch(condition: &str) -> Patch {
    patch_to(SOURCE, &SOURCE.replace("digits > 8", condition))
}

pub fn patch_to(before: &str, after: &str) -> Patch {
    let change = FileChange { path: FILE.into(), before: Some(before.into()), after: Some(after.into()) };
    Patch { changes: vec![change], repairs: Vec::new() }
}

pub fn prompt(fixture: &Fixture, key: &RoundKey) {
    let mut messages = vec![Message::user(format!("# Fix {}\nGuidance of {}.", key.bug_id, key.arm))];
    for _ in 1..key.round {
        messages.push(Message::assistant("A patch."));
        messages.push(Message::user("Your patch compiled, but a trigger fails."));
    }
    fixture.folder.write_json(&paths::prompt(key), &messages).unwrap();
}

/// A round whose patch changes the condition in `SOURCE`.
pub fn round(fixture: &Fixture, key: &RoundKey, condition: &str, stop: Option<Rung>) {
    round_of(fixture, key, &patch(condition), stop);
}

pub fn round_of(fixture: &Fixture, key: &RoundKey, patch: &Patch, stop: Option<Rung>) {
    let folder = &fixture.folder;
    prompt(fixture, key);
    folder
        .write_json(&paths::reply(key), &Reply::written("Eight digits may overflow.".into(), Origin::Scripted))
        .unwrap();
    folder.write(&paths::patch(key), &patch.diff()).unwrap();
    let mut receipt = Receipt {
        model: Some("secret-model".into()),
        patch_file: Some(paths::patch(key)),
        patch_hash: Some(crate::text::sha256(patch.diff())),
        tokens_hash: Some(patch.tokens_hash()),
        rationale: format!("As {} suggests, eight digits may overflow.", key.arm),
        prompt_sections: vec![PromptSection {
            name: "code_context".into(),
            source: "coverage".into(),
            bytes: 812,
            oracle: false,
        }],
        ..receipt(key, stop)
    };
    if let (Some(rung), Some(record)) = (stop, receipt.rungs.last_mut()) {
        receipt.failure_summary = "NumbersTest::big\nNumberFormatException: \"80000000\"".into();
        let path = paths::log(&key.bug_id, &key.stem(), rung);
        let noise = "noise\n".repeat(60);
        folder.write(&path, format!("{noise}--- NumbersTest::big\n\tat Numbers.parse\n{noise}").as_bytes()).unwrap();
        record.log_file = Some(path);
    }
    fixture.commit(&receipt);
}

/// Lang-1 has three finished trials and two distinct plausible patches, Lang-10 an error, and Cli-5 nothing yet.
pub fn experiment() -> Fixture {
    let fixture = Fixture::new(&["Lang-1", "Lang-10", "Cli-5"]);
    for bug in ["Lang-1", "Lang-10"].map(BugId::new) {
        fixture.folder.write(&paths::original(&bug, FILE), SOURCE.as_bytes()).unwrap();
        fixture.folder.write(&paths::original(&bug, "NumbersTest.java"), TEST.as_bytes()).unwrap();
        fixture.folder.write(&paths::fix(&bug), &patch("digits > 8 || text.charAt(2) > '7'").diff()).unwrap();
        fixture.prepare(bug.as_str(), |record| {
            record.triggers = vec![TestId::new("NumbersTest::big")];
            record.trigger_files = vec!["NumbersTest.java".into()];
            record.report_url = Some("https://bugs.example/1".into());
        });
    }
    round(&fixture, &trial("Lang-1", "vanilla").round(1, 1), "digits > 9", Some(Rung::Trigger));
    round(&fixture, &trial("Lang-1", "vanilla").round(1, 2), "digits >= 8", None);
    round(
        &fixture,
        &trial("Lang-1", "ochiai").round(1, 1),
        "digits > 8 || text.equals(\"0x80000000\") /* ochiai */",
        None,
    );
    round(&fixture, &trial("Lang-1", "diagnostic_advice").round(1, 1), "digits  >=  8", None);
    fixture.halt(&trial("Lang-10", "ochiai"), HaltCause::Error, "the provider answered 503");
    fixture
}
