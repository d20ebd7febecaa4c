//! Seeded property tests: a damaged diff gives the intended file or a refusal, and no bytes cause a panic.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use super::refusal::Refusal;
use super::*;
use crate::record::ApplyStatus;
use crate::text;

const PATH: &str = "src/A.java";

/// Few and alike, so that files repeat themselves and hunks fit several places.
const COMMON_LINES: [&str; 12] = [
    "",
    "}",
    "    }",
    "    return null;",
    "\treturn null;",
    "    i++;",
    "    // note",
    " * doc",
    "--i;",
    "++i;",
    "    if (x) {",
    "    s = \"é\";",
];

const FRAGMENTS: [&str; 36] = [
    "\n",
    "\n",
    "\n",
    "\r\n",
    " ",
    "-",
    "+",
    "- ",
    "é",
    "a;",
    "}",
    "{",
    "@@",
    "@@ -1,2 +1,2 @@\n",
    "@@ -0,0 +1 @@\n",
    "@@ -4294967295,0 +0 @@\n",
    "--- ",
    "+++ ",
    "src/A.java",
    "/dev/null",
    "\"\\",
    "```",
    "```diff\n",
    "<think>",
    "</think>",
    "<<<<<<< SEARCH\n",
    "=======\n",
    ">>>>>>> REPLACE\n",
    "*** Update File: A.java\n",
    "*** End Patch\n",
    "diff --git a/src/A.java b/src/A.java\n",
    "\\ No newline at end of file\n",
    "void f() {",
    "class A {",
    "...",
    "\n-a;\n",
];

fn config() -> ProptestConfig {
    ProptestConfig { cases: 800, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn read(before: &[u8], reply: &[u8], options: Options) -> Reading {
    let root = TempDir::new().unwrap();
    std::fs::create_dir(root.path().join("src")).unwrap();
    std::fs::write(root.path().join(PATH), before).unwrap();
    apply(&Tree::open(root.path(), &["src".to_owned()], "UTF-8").unwrap(), reply, options).unwrap()
}

fn change(before: &[u8], after: &[u8]) -> Patch {
    let change = FileChange { path: PATH.to_owned(), before: Some(before.to_vec()), after: Some(after.to_vec()) };
    Patch { changes: vec![change], repairs: Vec::new() }
}

fn result(before: &[u8], reply: &[u8]) -> Result<Vec<u8>, Refusal> {
    let mut patch = read(before, reply, Options::default()).result?;
    Ok(patch.changes.pop().and_then(|change| change.after).unwrap_or_else(|| before.to_vec()))
}

fn line() -> impl Strategy<Value = String> {
    prop_oneof![select(&COMMON_LINES[..]).prop_map(str::to_owned), (0..40).prop_map(|n| format!("    call({n});"))]
}

/// Two files with the same line ending and encoding, of which the second is the first with some lines changed.
fn files() -> impl Strategy<Value = (Vec<u8>, Vec<u8>)> {
    let fate = prop_oneof![8 => Just(None), 1 => prop::collection::vec(line(), 0..3).prop_map(Some)];
    (prop::collection::vec((line(), fate), 1..40), any::<[bool; 4]>()).prop_map(
        |(lines, [crlf, latin1, ended, ends])| {
            let ending = if crlf { "\r\n" } else { "\n" };
            let bytes = |lines: Vec<String>, ended: bool| {
                let text = format!("// ü{ending}{}{}", lines.join(ending), if ended { ending } else { "" });
                if latin1 { text.chars().map(|c| c as u8).collect() } else { text.into_bytes() }
            };
            let after =
                lines.iter().flat_map(|(line, fate)| fate.clone().unwrap_or_else(|| vec![line.clone()])).collect();
            (bytes(lines.into_iter().map(|(line, _)| line).collect(), ended), bytes(after, ends))
        },
    )
}

/// Does to a diff, as UTF-8 with line feeds, some of what models do.
fn damaged(diff: &[u8], seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let [counts, bare, spaces, blanks, name, fence, thoughts, rationale, unended] = [(); 9].map(|()| random.bool());
    let mut lines = Vec::new();
    for line in text::decode(diff).lines().skip(1) {
        let is_header = line.contains(PATH);
        lines.push(match line.chars().next() {
            _ if is_header && name => line.replace("a/src/", "").replace("b/src/", "fixed_"),
            Some('@') if bare => "@@".to_owned(),
            Some('@') if counts => {
                format!("{},{} +1,{} @@", line.split(',').next().unwrap(), random.u8(1..9), random.u8(1..9))
            }
            Some(' ') if blanks && line == " " => String::new(),
            Some(' ' | '-') if spaces && !is_header && random.bool() => format!("{} ", line.replace("    ", "  ")),
            _ => line.to_owned(),
        });
    }
    let mut reply = lines.join("\n") + "\n";
    if fence {
        reply = format!("The fix:\n```diff\n{reply}```\n");
    }
    if thoughts {
        reply = format!("<think>\n@@\n-// ü\n+draft;\n</think>\n{reply}");
    }
    if rationale {
        reply += "\n- The call was wrong.\n- Now it is right.\n";
    }
    reply.truncate(reply.len() - usize::from(unended));
    reply
}

fn without_blank_lines(bytes: &[u8]) -> Vec<String> {
    text::decode(bytes).lines().filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

fn code(bytes: &[u8]) -> Vec<String> {
    without_blank_lines(bytes).iter().map(|line| line.trim().to_owned()).collect()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn an_exact_diff_gives_the_second_file((before, after) in files()) {
        prop_assert_eq!(result(&before, &change(&before, &after).diff()), Ok(after));
    }

    #[test]
    fn a_damaged_diff_gives_the_second_file_or_a_refusal((before, after) in files(), seed: u64) {
        let reply = damaged(&change(&before, &after).diff(), seed);
        if let Ok(patched) = result(&before, reply.as_bytes()) {
            prop_assert_eq!(text::decode(&patched), text::decode(&after), "{}", reply);
            prop_assert_eq!(patched, after);
        }
    }

    #[test]
    fn a_diff_without_its_blank_context_gives_the_same_code_or_a_refusal((before, after) in files()) {
        let diff = change(&before, &after).diff();
        let lines = diff.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
        if let Ok(patched) = result(&before, &lines.collect::<Vec<_>>().concat()) {
            prop_assert_eq!(code(&patched), code(&after));
        }
    }

    #[test]
    fn a_canonical_diff_reads_back_whatever_the_bytes(
        before in prop::collection::vec(select(&b"\n\n\r-+@\\ a\xe9"[..]), 0..80),
        after in prop::collection::vec(select(&b"\n\n\r-+@\\ a\xe9"[..]), 0..80),
    ) {
        let patch = change(&before, &after);
        prop_assert_eq!(Patch::from_canonical(&patch.diff(), |_| Some(before.clone())).unwrap(), patch);
    }

    #[test]
    fn no_bytes_cause_a_panic(
        parts in prop::collection::vec(prop_oneof![
            9 => select(&FRAGMENTS[..]).prop_map(|part| part.as_bytes().to_vec()),
            1 => prop::collection::vec(any::<u8>(), 0..4),
        ], 0..40),
        methods: bool,
    ) {
        let before = b"class A {\nvoid f() {\na;\n\n}\n}";
        let reply = parts.concat();
        let _ = Patch::from_canonical(&reply, |_| Some(before.to_vec()));
        match read(before, &reply, Options { methods, ..Options::default() }).result {
            Ok(patch) => prop_assert!(patch.changes.iter().all(|change| change.path.starts_with("src/"))),
            Err(refusal) => prop_assert!(!refusal.message.is_empty()),
        }
    }
}

#[test]
fn damage_alone_is_no_reason_to_refuse() {
    let before: String = (0..30).map(|n| format!("    call({n});\n\n")).collect();
    let after = before.replace("call(7)", "other()").replace("    call(20);\n", "");
    let diff = change(before.as_bytes(), after.as_bytes()).diff();
    for seed in 0..200 {
        let reply = damaged(&diff, seed);
        assert_eq!(result(before.as_bytes(), reply.as_bytes()), Ok(after.clone().into_bytes()), "{reply}");
    }
}

#[test]
fn the_rationale_is_what_is_not_the_patch() {
    let reply = b"<think>hm</think>\nFirst.\n```diff\n@@\n-a;\n+b;\n```\n- Second one.\n";
    assert_eq!(read(b"a;\n", reply, Options::default()).rationale, "First.\n- Second one.");
}

#[test]
fn a_reply_at_its_token_limit_counts_only_if_the_patch_ended_long_before() {
    let status = |tail: &str| {
        let reply = format!("```diff\n@@\n-a;\n+b;\n```\n{tail}");
        let options = Options { truncated: true, ..Options::default() };
        read(b"a;\n", reply.as_bytes(), options).result.err().map(|refusal| refusal.status)
    };
    assert_eq!(status("And in the other file"), Some(ApplyStatus::Truncated));
    assert_eq!(status(&"This is why. ".repeat(20)), None);
}

#[test]
fn hashes_tell_bytes_from_tokens() {
    let [plain, styled, other] =
        [&b"f(1);\n"[..], b"f( 1 ); // why\n", b"f(2);\n"].map(|after| change(b"f(0);\n", after));
    assert_ne!(plain.result_hash(), styled.result_hash());
    assert_eq!(plain.tokens_hash(), styled.tokens_hash());
    assert_ne!(plain.tokens_hash(), other.tokens_hash());
    assert_eq!((plain.changed_lines(), plain.reversed()), (2, change(b"f(1);\n", b"f(0);\n")));
}

#[test]
fn a_new_class_may_not_stand_in_for_a_test_or_for_junit() {
    let root = TempDir::new().unwrap();
    std::fs::create_dir_all(root.path().join("test/p")).unwrap();
    std::fs::create_dir_all(root.path().join("src/p")).unwrap();
    std::fs::write(root.path().join("test/p/ATest.java"), "").unwrap();
    let mut tree = Tree::open(root.path(), &["src".to_owned()], "UTF-8").unwrap();
    tree.protect(&["test".to_owned()]);
    for path in ["src/p/ATest.java", "p/ATest.java", "src/org/junit/Assert.java", "docs/A.java"] {
        assert_eq!(resolve::fresh(&tree, path).unwrap_err().status, ApplyStatus::Forbidden, "{path}");
    }
    assert_eq!(resolve::fresh(&tree, "b/p/B.java").unwrap(), "src/p/B.java");
}

/// What a hunk for a method with comments comes to.
fn with_options(hunk: &str, options: Options) -> Result<String, String> {
    let dir = tempfile::tempdir().unwrap();
    let source =
        "class A {\n    int f(int n) {\n        // Twice.\n        n *= 2; // see A-1\n        return n;\n    }\n}\n";
    std::fs::write(dir.path().join("A.java"), source).unwrap();
    let tree = Tree::open(dir.path(), &[String::new()], "UTF-8").unwrap();
    let reply = format!("--- a/A.java\n+++ b/A.java\n@@\n{hunk}");
    let patch = apply(&tree, reply.as_bytes(), options).unwrap().result.map_err(|refusal| refusal.message)?;
    Ok(String::from_utf8(patch.changes[0].after.clone().unwrap()).unwrap())
}

#[test]
fn a_model_that_saw_no_comments_need_not_quote_them() {
    let hunk = "     int f(int n) {\n-        n *= 2;\n+        n *= 3;\n         return n;\n";
    let after = with_options(hunk, Options { hides_comments: true, ..Options::default() }).unwrap();
    assert!(after.contains("// Twice.\n        n *= 3;\n        return n;"), "{after}");
}

#[test]
fn a_hunk_that_fits_nowhere_is_answered_with_the_lines_that_it_meant() {
    let hunk = "     int f(int m) {\n-        m = m * 2;\n+        m *= 3;\n         return m;\n";
    let refusal = |quotes_file| with_options(hunk, Options { quotes_file, ..Options::default() }).unwrap_err();
    assert!(
        refusal(true)
            .contains("From line 1 on, the file reads:\n```\nclass A {\n    int f(int n) {\n        // Twice.")
    );
    assert!(refusal(true).starts_with(&refusal(false)) && !refusal(false).contains("Twice"));
}
