//! Takes out of a message whatever would differ if the same test ran again.

use std::sync::LazyLock;

use jiff::{Timestamp, ToSpan, tz::TimeZone};
use regex::{Captures, Regex};

use super::pattern::pattern;

static RULES: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    [
        // The JVM names class loaders in linkage errors, and each runner has its own.
        (r" \([^()\n]* (?:is|are) in (?:unnamed )?module [^()\n]*\)", ""),
        (r"(unnamed module) @(?:0x)?[0-9a-f]+", "$1"),
        (r"\bloader (?:'[^'\n]*'|[\w.$]+)? ?@[0-9a-f]+", "loader"),
        (r"\$\$Lambda(?:\$\d+)?(?:/(?:0x[0-9a-f]+|\d+))?", "$$$$Lambda"),
        (r"(?:(?:com\.sun\.proxy|jdk\.proxy\d+)\.)?\$Proxy\d+", "$$Proxy"),
        (r"(\$\$\w+By\w*CGLIB)\$\$[0-9a-f]+(?:_\d+)?", "$1"),
        (r"(\$(?:MockitoMock|ByteBuddy|auxiliary))\$\w+", "$1"),
        (r"(Generated\w*Accessor)\d+", "$1"),
        (r"(hashCode: )-?\d{4,}", "${1}N"),
        // A ComparisonFailure's brackets inside an identity hash.
        (r"([A-Z;][\w$]*)@[0-9a-f]{0,7}\[[0-9a-f]{1,8}\][0-9a-f]{0,7}", "$1@[hash]"),
        (r"\b(Thread|pool|thread|worker)-\d+\b", "$1-N"),
        (r"\b(localhost|127\.0\.0\.1):[3-6]\d{4}\b", "$1:PORT"),
        (r"\b[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}\b", "UUID"),
        (r"(?i)\b(took|elapsed(?: time)?)([:= ]+)\d+(?:\.\d+)?", "$1${2}N"),
        // A time of day with no date and no seconds cannot be told from the clock's.
        (r"<\d{1,2}:\d\d ?[AP]M\b", "<TIME"),
        (r"\d{6,}(\.tmp)\b", "N$1"),
        (r"\b(junit)\d{6,}", "${1}N"),
    ]
    .map(|(source, replacement)| (pattern(source), replacement))
    .into()
});
static IDENTITY: LazyLock<Regex> = LazyLock::new(|| pattern(r"([A-Z][\w$]*;?)@([0-9a-f]{4,8})\b(\.[a-z]{2,3}\b)?"));
static TEMPORARY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\b(?:tmp|temp)|/var/folders)/[\w./-]+"));
static LONG_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d{6,}"));
/// ISO 8601, `Date.toString` and milliseconds since 1970.
static MOMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(?<iso>\d{4}-\d\d-\d\d)(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?",
        r"|\b[A-Z][a-z]{2} (?<day>[A-Z][a-z]{2} \d\d) \d\d:\d\d:\d\d \S+ (?<year>\d{4})\b",
        r"|\b(?<millis>\d{13})\b"
    ))
});

/// Dates within a day of `now` came from the clock, and go. Others are the test's data, and stay.
pub(super) fn scrub(message: &str, now: Timestamp) -> String {
    let mut text = message.to_owned();
    for (rule, replacement) in RULES.iter() {
        text = rule.replace_all(&text, *replacement).into_owned();
    }
    let text = TEMPORARY.replace_all(&text, |path: &Captures| LONG_NUMBER.replace_all(&path[0], "N").into_owned());
    let text =
        MOMENT.replace_all(&text, |found: &Captures| if is_recent(found, now) { "NOW" } else { &found[0] }.to_owned());
    number_identities(&text)
}

fn is_recent(moment: &Captures, now: Timestamp) -> bool {
    if let Some(millis) = moment.name("millis") {
        return millis.as_str().parse::<i64>().is_ok_and(|millis| (millis - now.as_millisecond()).abs() < 86_400_000);
    }
    let (date, format) = match (moment.name("iso"), moment.name("day"), moment.name("year")) {
        (Some(iso), ..) => (iso.as_str().to_owned(), "%Y-%m-%d"),
        (_, Some(day), Some(year)) => (format!("{} {}", day.as_str(), year.as_str()), "%b %d %Y"),
        _ => return false,
    };

    let today = TimeZone::UTC.to_datetime(now).date();
    (-1..=1).any(|days| today.saturating_add(days.days()).strftime(format).to_string() == date)
}

/// `Foo@1b6d3586` becomes `Foo@1`, so that two objects can still be told apart.
fn number_identities(text: &str) -> String {
    let mut seen = std::collections::HashMap::new();
    let numbered = IDENTITY.replace_all(text, |found: &Captures| {
        let is_mail_address = found.get(3).is_some();
        if is_mail_address {
            return found[0].to_owned();
        }
        let next = seen.len() + 1;
        format!("{}@{}", &found[1], seen.entry(found[2].to_owned()).or_insert(next))
    });
    numbered.into_owned()
}
