//! A patch as another tool published it. Nothing about it is checked yet.

use crate::record::is_safe_name;
use crate::text;

pub struct Row {
    pub bug: String,
    pub tool: Option<String>,
    pub patch: Vec<u8>,
    pub label: Option<Label>,
}

/// What someone else judged a patch to be.
pub struct Label {
    pub word: String,
    pub source: String,
}

/// A row, or what is wrong with it. A bad row spoils only itself.
pub struct Entry {
    /// Such as `line 7`, or a file's path.
    pub place: String,
    pub row: Result<Row, String>,
}

/// Free text, such as `openai/gpt-4o`, as the name of a tool or a reviewer.
pub fn as_name(text: &str) -> String {
    const KEPT_BYTES: usize = 56;
    let is_allowed = |c: char| c.is_alphanumeric() || "_-.+".contains(c);
    let name = text.replace('/', "__").replace(|c| !is_allowed(c), "-");
    let name = name.trim_start_matches(|c: char| !c.is_alphanumeric());
    if name.is_empty() || is_safe_name(name) {
        return name.to_owned();
    }

    // The hash keeps apart two long names that start alike.
    let start: String = name.char_indices().take_while(|(at, _)| *at < KEPT_BYTES - 3).map(|(_, c)| c).collect();
    format!("{start}-{:.6}", text::sha256(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_model_name_becomes_a_safe_one_of_its_own() {
        assert_eq!(as_name("openai/gpt-4o"), "openai__gpt-4o");
        assert_eq!(as_name("./runs/qwen:7b"), "runs__qwen-7b");

        let long = |end: &str| as_name(&format!("/{}/{end}", "模型".repeat(30)));
        assert!(is_safe_name(&long("a")));
        assert_ne!(long("a"), long("b"));
    }
}
