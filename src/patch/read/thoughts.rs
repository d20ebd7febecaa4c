//! Takes a model's reasoning out of its reply, so that a draft is never applied.

const TAGS: [(&str, &str); 3] =
    [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("<reasoning>", "</reasoning>")];

/// The reply without its `<think>` sections.
pub fn without_thoughts(reply: &str) -> String {
    strip(reply).0
}

/// The answer, and whether the reply ends inside a thought. A tag within a line of code is left alone.
pub fn strip(reply: &str) -> (String, bool) {
    let mut answer = String::new();
    let mut rest = reply;
    let mut tagged = false;
    while let Some(line) = rest.split_inclusive('\n').next() {
        let start = if rest.len() == reply.len() { line.trim_start() } else { line };
        if let Some((_, close)) = TAGS.iter().find(|(open, _)| start.starts_with(open)) {
            let Some((_, after)) = rest.split_once(close) else { return (answer, true) };
            rest = after.trim_start();
            tagged = true;
            continue;
        }
        // Some chat templates put the opening tag in the prompt, so that only the closing one is in the reply.
        let closes = |close: &&str| {
            line.starts_with(close) || (line.trim_end().ends_with(close) && !line.starts_with([' ', '+', '-']))
        };
        let close = TAGS.iter().map(|(_, close)| *close).find(closes).filter(|_| !tagged);
        if let Some((_, after)) = close.and_then(|close| rest.split_once(close)) {
            answer.clear();
            rest = after.trim_start();
            tagged = true;
            continue;
        }
        answer.push_str(line);
        rest = &rest[line.len()..];
    }
    (answer, false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thoughts_go_with_or_without_their_opening_tag() {
        assert_eq!(without_thoughts("<think>a\nb</think>\n\nc\n"), "c\n");
        assert_eq!(without_thoughts("a\n</think>\nc"), "c");
        assert_eq!(strip("c\n<thinking>a"), ("c\n".to_owned(), true));
    }

    #[test]
    fn a_tag_in_code_stays() {
        let diff = "@@\n <think>\n+s = \"<think>\";\n </think>\n";
        assert_eq!(without_thoughts(diff), diff);
    }
}
