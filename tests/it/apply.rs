//! `debug apply`, on the cases in `tests/patches` and on bytes that a text file would not keep.
//!
//! Every reply is applied to a copy of `input`. The replies of one folder must all leave the files in its `expected`,
//! where `NAME.deleted` stands for a deleted file. A reply in `refused` must change nothing, and be told each line of
//! its `.expected` file. Replies whose name starts with `method` are read with `--methods`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;
use walkdir::WalkDir;

type Files = BTreeMap<String, Vec<u8>>;

fn cases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/patches")
}

fn read(root: &Path) -> Files {
    let files = WalkDir::new(root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let name = |path: &Path| path.strip_prefix(root).unwrap().to_str().unwrap().to_owned();
    files.map(|entry| (name(entry.path()), fs::read(entry.path()).unwrap())).collect()
}

fn tree(files: &Files) -> TempDir {
    let root = TempDir::new().unwrap();
    for (name, bytes) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    root
}

fn file_of(bytes: &[u8]) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    file
}

fn apply(root: &Path, reply: &Path) -> Output {
    let methods = reply.file_name().unwrap().to_str().unwrap().starts_with("method");
    let mut command = Command::new(env!("CARGO_BIN_EXE_patchdeck"));
    command.args(["debug", "apply", "--root"]).arg(root).arg(reply).args(methods.then_some("--methods"));
    command.output().unwrap()
}

fn replies(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "reply")).collect()
}

/// What is wrong with applying `reply`, and with giving the diff that it prints to `git apply`.
fn fault(input: &Files, reply: &Path, expected: &Files) -> Option<String> {
    let root = tree(input);
    let output = apply(root.path(), reply);
    let (diff, said) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    if !output.status.success() || read(root.path()) != *expected {
        return Some(format!("{}: {said}{diff}", reply.display()));
    }
    let root = tree(input);
    let canonical = file_of(&output.stdout);
    let mut git = Command::new("git");
    git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CEILING_DIRECTORIES", root.path().parent().unwrap());
    let git = git.current_dir(root.path()).arg("apply").arg(canonical.path()).output().unwrap();
    (read(root.path()) != *expected).then(|| format!("git, {}: {git:?}\n{diff}", reply.display()))
}

fn assert_turns(before: &[u8], reply: &[u8], after: &[u8]) {
    let files = |bytes: &[u8]| Files::from([("my src/Ä.java".to_owned(), bytes.to_vec())]);
    assert_eq!(fault(&files(before), file_of(reply).path(), &files(after)), None);
}

#[test]
fn replies_with_one_meaning_apply() {
    let input = read(&cases().join("input"));
    let mut faults = Vec::new();
    let mut count = 0;
    for folder in fs::read_dir(cases()).unwrap().map(|entry| entry.unwrap().path()) {
        if !folder.is_dir() || folder.ends_with("refused") {
            continue;
        }
        let mut expected = input.clone();
        for (name, bytes) in read(&folder.join("expected")) {
            match name.strip_suffix(".deleted") {
                Some(name) => expected.remove(name),
                None => expected.insert(name, bytes),
            };
        }
        for reply in replies(&folder) {
            faults.extend(fault(&input, &reply, &expected));
            count += 1;
        }
    }
    assert!(count > 0 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn other_replies_are_refused_with_the_reason() {
    let input = read(&cases().join("input"));
    let replies = replies(&cases().join("refused"));
    let mut faults = Vec::new();
    for reply in &replies {
        let root = tree(&input);
        let output = apply(root.path(), reply);
        let said = String::from_utf8_lossy(&output.stderr);
        let told =
            fs::read_to_string(reply.with_extension("expected")).unwrap().lines().all(|part| said.contains(part));
        if output.status.code() != Some(1) || !told || read(root.path()) != input {
            faults.push(format!("{}: {said}", reply.display()));
        }
    }
    assert!(!replies.is_empty() && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn line_endings_are_the_files_own() {
    assert_turns(b"a;\r\nb;\r\n", b"@@\n a;\n-b;\n+c;\n+d;\n", b"a;\r\nc;\r\nd;\r\n");
    assert_turns(b"a;\nb;\n", b"@@\r\n a;\r\n-b;\r\n+c;\r\n", b"a;\nc;\n");
    assert_turns(b"a;\nb;\n", b"@@\r a;\r-b;\r+c;\r", b"a;\nc;\n");
    assert_turns(b"a;\nb;\r\nc;\n", b"@@\n a;\n-b;\n+d;\n c;\n", b"a;\nd;\r\nc;\n");
}

#[test]
fn a_missing_last_newline_stays_unless_the_diff_says_otherwise() {
    assert_turns(b"a;\r\nb;", b"@@\n b;\n+c;\n", b"a;\r\nb;\r\nc;");
    assert_turns(b"a;\nb;", b"@@\n a;\n-b;\n", b"a;");
    assert_turns(b"a;\nb;", b"@@\n-b;\n\\ No newline at end of file\n+b;\n", b"a;\nb;\n");
    assert_turns(b"a;\nb;\n", b"@@\n-b;\n+c;\n\\ No newline at end of file\n", b"a;\nc;");
}

#[test]
fn encodings_survive() {
    assert_turns(
        b"// \xe9\n\ta;\n",
        "@@\n // é\n-\ta;\n+\tb(\"ü€\");\n".as_bytes(),
        b"// \xe9\n\tb(\"\xfc\\u20ac\");\n",
    );
    assert_turns(b"\xe9;\r\n", b"@@ -1 +1 @@\n-\xe9;\r\n+\xe8;\r\n", b"\xe8;\r\n");
    assert_turns("\u{feff}é;\n".as_bytes(), "@@\n-é;\n+€;\n".as_bytes(), "\u{feff}€;\n".as_bytes());
}

#[test]
fn a_bullet_that_the_file_has_is_a_removal() {
    assert_turns(b"a;\nb;\n\n Some words here\n", b"@@\n-a;\n+c;\n b;\n\n- Some words here\n", b"c;\nb;\n\n");
}

#[test]
fn what_looks_like_prose_or_a_gap_may_be_code() {
    assert_turns(b"a;\nelse\n b;\n", b"@@\n-a;\n+c;\nelse\n- b;\n", b"c;\nelse\n");
    assert_turns(b"a;\n// ...\n", b"@@ -1,2 +1,3 @@\n a;\n // ...\n+b;\n", b"a;\n// ...\nb;\n");
}

#[test]
fn a_backup_is_never_edited_or_quoted() {
    let root = tree(&Files::from([("A.java.bak".to_owned(), b"fixed(1);\n".to_vec())]));
    let output = apply(root.path(), file_of(b"--- A.java.bak\n+++ A.java.bak\n@@\n-fixed(2);\n").path());
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(said.starts_with("forbidden: ") && !said.contains("fixed(1)"), "{said}");
}

#[test]
fn links_are_never_followed() {
    let outside = Files::from([("A.java".to_owned(), b"a;\n".to_vec())]);
    let (root, elsewhere) = (tree(&Files::new()), tree(&outside));
    std::os::unix::fs::symlink(elsewhere.path(), root.path().join("lib")).unwrap();
    std::os::unix::fs::symlink(elsewhere.path().join("A.java"), root.path().join("A.java")).unwrap();
    for reply in [
        "--- a/A.java\n+++ b/A.java\n@@\n-a;\n+b;\n",
        "--- a/lib/A.java\n+++ b/lib/A.java\n@@\n-a;\n+b;\n",
        "--- /dev/null\n+++ b/lib/B.java\n@@\n+b;\n",
    ] {
        let output = apply(root.path(), file_of(reply.as_bytes()).path());
        assert!(output.stderr.starts_with(b"forbidden: "), "{output:?}");
        assert_eq!(read(elsewhere.path()), outside);
    }
}

#[test]
fn repairs_are_listed_and_an_exact_diff_needs_none() {
    let said = |name: &str| {
        let root = tree(&read(&cases().join("input")));
        String::from_utf8(apply(root.path(), &cases().join("one-line").join(name)).stderr).unwrap()
    };
    assert_eq!(said("exact.reply"), "");
    assert_eq!(
        said("wrong-numbers.reply"),
        "repair: ignored wrong line counts\nrepair: src/main/java/shop/Cart.java, hunk 1: found at line 11, not 90\n"
    );
}

#[test]
fn an_oversized_patch_is_refused() {
    let output = apply(tree(&Files::new()).path(), file_of(&b"+a;\n".repeat(600_000)).path());
    assert_eq!(String::from_utf8_lossy(&output.stderr), "rejected: The patch is larger than the limit of 2 MiB.\n");
}
