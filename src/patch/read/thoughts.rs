//! Takes a model's tagged reasoning out of its reply, so that a draft in it is never applied.

/// A tag with one of these in its name holds reasoning, such as `<Thought>` or `<seed:think>`.
const STEMS: [&str; 8] = ["think", "thought", "reason", "scratch", "reflection", "analysis", "monologue", "draft"];

/// The special tokens of some chat templates.
const TOKENS: [(&str, &str); 4] = [
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|start_thinking|>", "<|end_thinking|>"),
    ("<|channel|>analysis<|message|>", "<|channel|>final<|message|>"),
    ("◁think▷", "◁/think▷"),
];

pub struct Stripped {
    pub answer: String,
    pub ends_in_thought: bool,
}

/// The reply without its `<think>` sections and the like.
pub fn without_thoughts(reply: &str) -> String {
    strip(reply).answer
}

/// A tag within a line of code is left alone.
pub fn strip(reply: &str) -> Stripped {
    // The same length as the reply, so that an offset holds for both.
    let lowered = reply.to_ascii_lowercase();
    let mut answer = String::new();
    let mut at = 0;
    let first_text = reply.len() - reply.trim_start().len();
    let mut has_seen_tag = false;
    while let Some(line) = lowered[at..].split_inclusive('\n').next() {
        let visible = if at <= first_text { line.trim_start() } else { line };
        let closer = if let Some((tag_start, closer)) = opening_tag(visible) {
            answer.push_str(&reply[at..at + tag_start]);
            closer
        } else if let Some(closer) = closing_tag(line).filter(|_| !has_seen_tag) {
            // Some chat templates put the opening tag in the prompt, so that only the closing one is in the reply.
            answer.clear();
            closer
        } else {
            answer.push_str(&reply[at..at + line.len()]);
            at += line.len();
            continue;
        };

        let Some((_, after)) = lowered[at..].split_once(&closer) else {
            return Stripped { answer, ends_in_thought: true };
        };
        at = reply.len() - after.trim_start().len();
        has_seen_tag = true;
    }
    Stripped { answer, ends_in_thought: false }
}

/// Where a tag that opens a thought stands in the line, and the tag that will close it.
fn opening_tag(line: &str) -> Option<(usize, String)> {
    if let Some((_, closer)) = TOKENS.iter().find(|(opener, _)| line.starts_with(opener)) {
        return Some((0, (*closer).to_owned()));
    }
    let summary = line.trim_start_matches("<details>").strip_prefix("<summary>");
    if summary.is_some_and(|title| ["think", "thought"].iter().any(|stem| title.contains(stem))) {
        return Some((0, "</details>".to_owned()));
    }
    let at_end = line.rfind('<').filter(|_| line.trim_end().ends_with('>') && !is_code(line));
    let closer_at = |start: usize| {
        let tag = tag_at_start(&line[start..]).filter(|tag| is_thought(&tag[1..tag.len() - 1]))?;
        let closer = format!("{}/{}", &tag[..1], &tag[1..]);
        // `[Analysis]` is as likely a heading that nothing closes.
        (tag.starts_with('<') || tag == "[think]").then_some((start, closer))
    };
    closer_at(0).or_else(|| closer_at(at_end?))
}

/// The tag that closes a thought at the start or the end of the line.
fn closing_tag(line: &str) -> Option<String> {
    if let Some((_, closer)) = TOKENS.iter().find(|(_, closer)| line.contains(closer) && !is_code(line)) {
        return Some((*closer).to_owned());
    }
    let at_end = line.rfind(['<', '[']).filter(|_| line.trim_end().ends_with(['>', ']']) && !is_code(line));
    let closer_at = |start: usize| {
        let tag = tag_at_start(&line[start..])?;
        tag[1..tag.len() - 1].strip_prefix('/').is_some_and(is_thought).then(|| tag.to_owned())
    };
    closer_at(0).or_else(|| closer_at(at_end?))
}

fn tag_at_start(text: &str) -> Option<&str> {
    let end = if text.starts_with('<') { '>' } else { text.starts_with('[').then_some(']')? };
    Some(&text[..=text.find(end)?])
}

fn is_thought(name: &str) -> bool {
    let is_name = name.chars().all(|c| c.is_ascii_alphabetic() || "_-:".contains(c));
    is_name && STEMS.iter().any(|stem| name.contains(stem))
}

/// Also `List<Thought>`, at the end of a line that has no indentation.
fn is_code(line: &str) -> bool {
    let before_tag = line.rsplit_once('<').filter(|(_, tag)| !tag.starts_with(['/', '|']));
    line.starts_with([' ', '\t', '+', '-']) || before_tag.is_some_and(|(text, _)| text.ends_with(char::is_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thoughts_go_with_or_without_their_opening_tag() {
        assert_eq!(without_thoughts("<think>a\nb</think>\n\nc\n"), "c\n");
        assert_eq!(without_thoughts("a\n</think>\nc"), "c");
        let cut_off = strip("c\n<thinking>a");
        assert!(cut_off.ends_in_thought && cut_off.answer == "c\n");
    }

    #[test]
    fn thoughts_have_many_tags() {
        for reply in [
            "<Thought>é</Thought>c",
            "<seed:think>\na\n</seed:think>\nc",
            "<details><summary>Thinking</summary>\na\n</details>\nc",
            "[THINK]a[/THINK]c",
            "a\n[/THINK]\nc",
            "<|begin_of_thought|>a<|end_of_thought|>c",
            "<|channel|>analysis<|message|>a<|end|><|start|>assistant<|channel|>final<|message|>c",
        ] {
            assert_eq!(without_thoughts(reply), "c", "{reply}");
        }
        assert_eq!(without_thoughts("Well. <scratchpad>\na\n</scratchpad>\nc"), "Well. c");
    }

    #[test]
    fn a_tag_in_code_stays() {
        let diff = "@@\n <think>\n+s = \"<think>\";\n </think>\nclass A extends B<Reason>\n[Analysis]\n";
        assert_eq!(without_thoughts(diff), diff);
    }
}
