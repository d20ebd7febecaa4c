//! Patches of our own, for the ways to fail that models' patches rarely show.

use crate::Case;

pub const BUG: &str = "Cli-11";

fn edit(class: &str, search: &str, replace: &str) -> String {
    format!(
        "src/java/org/apache/commons/cli/{class}.java\n<<<<<<< SEARCH\n{search}\n=======\n{replace}\n>>>>>>> REPLACE\n"
    )
}

/// Puts `before` in front of the faulty condition, and `condition` in its place.
fn at_fault(before: &str, condition: &str) -> String {
    let faulty = "        if (option.hasArg() && (option.getArgName() != null))";
    edit("HelpFormatter", faulty, &format!("        {before} if (option.hasArg() && {condition})"))
}

fn case(patch: String, rung: &str, status: &str) -> Case {
    Case { bug_id: BUG.into(), patch, rung: rung.into(), status: status.into() }
}

pub fn cases() -> Vec<Case> {
    let fixed = |before: &str| at_fault(before, "option.hasArgName()");
    let prefix = |text: &str| format!("    public static final String DEFAULT_SYNTAX_PREFIX = \"{text}\";");
    let poison = "System.setProperty(\"poison\", \"\"); System.setProperty(\"line.separator\", \"|\"); \
                  java.util.Locale.setDefault(java.util.Locale.JAPAN); System.out.close();";
    let is_poisoned = "if (System.getProperty(\"poison\") != null || java.util.Locale.getDefault() == java.util.Locale.JAPAN) return;";
    vec![
        case(
            fixed("") + &edit("TypeHandler", "            return createNumber(str);", "            return null;"),
            "full",
            "fail",
        ),
        case(fixed("while (option.hasArg()) { }"), "trigger", "timeout"),
        case(fixed("System.exit(0);"), "trigger", "fail"),
        case(fixed("System.setOut(null);"), "trigger", "fail"),
        case(fixed("appendOption(buff, option, required);"), "trigger", "fail"),
        case(fixed("Runnable later = () -> { };"), "compile", "fail"),
        case(fixed("") + &edit("HelpFormatter", &prefix("usage: "), &prefix("Usage: ")), "trigger", "fail"),
        case(at_fault(poison, "true"), "trigger", "fail"),
        case(fixed(is_poisoned), "full", "pass"),
    ]
}

pub fn different_patches(count: usize) -> Vec<Case> {
    (0..count).map(|n| case(at_fault("", &format!("buff.length() != {}", n + 1000)), "trigger", "fail")).collect()
}
