//! Words in a text, and the parts of a name: `parseHTTPHeader2` has `parse`, `HTTP`, `Header` and `2`.

/// Each run of letters, digits and `_`, with its offset. A `$` parts words, as in `Outer$Inner`.
pub fn words_of(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.map(|word| (word.as_ptr() as usize - text.as_ptr() as usize, word))
}

/// Together they are the whole name, so digits and underscores are parts too.
pub fn parts_of(name: &str) -> Vec<&str> {
    let chars: Vec<(usize, char)> = name.char_indices().collect();
    let mut parts = Vec::new();
    let mut start = 0;
    for (at, pair) in chars.windows(2).enumerate() {
        let [(_, previous), (offset, current)] = [pair[0], pair[1]];
        let starts_word = chars.get(at + 2).is_some_and(|(_, next)| next.is_lowercase());
        let is_boundary = previous.is_alphabetic() != current.is_alphabetic()
            || (current.is_uppercase() && (previous.is_lowercase() || starts_word));
        if is_boundary {
            parts.push(&name[start..offset]);
            start = offset;
        }
    }
    parts.push(&name[start..]);
    parts
}

pub fn is_plain_word(name: &str) -> bool {
    name.chars().all(char::is_lowercase)
}

/// `word`, which is in lower case, in the letter case of `model`.
pub fn in_case_of(model: &str, word: &str) -> String {
    if !model.starts_with(char::is_uppercase) {
        word.to_owned()
    } else if model.chars().count() > 1 && !model.contains(char::is_lowercase) {
        word.to_uppercase()
    } else {
        word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
    }
}
