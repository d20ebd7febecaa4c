//! How keys are spelled: `x`, `X`, `ctrl-x`, `alt-x`, `enter`, `f5`.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

const NAMED: [(KeyCode, &str); 15] = [
    (KeyCode::Up, "up"),
    (KeyCode::Down, "down"),
    (KeyCode::Left, "left"),
    (KeyCode::Right, "right"),
    (KeyCode::PageUp, "pgup"),
    (KeyCode::PageDown, "pgdn"),
    (KeyCode::Home, "home"),
    (KeyCode::End, "end"),
    (KeyCode::Tab, "tab"),
    (KeyCode::BackTab, "backtab"),
    (KeyCode::Enter, "enter"),
    (KeyCode::Esc, "esc"),
    (KeyCode::Backspace, "backspace"),
    (KeyCode::Delete, "delete"),
    (KeyCode::Char(' '), "space"),
];

const MODIFIERS: [(KeyModifiers, &str); 2] = [(KeyModifiers::CONTROL, "ctrl-"), (KeyModifiers::ALT, "alt-")];

pub fn key_name(key: KeyEvent) -> Option<String> {
    let named = NAMED.iter().find(|(code, _)| *code == key.code);
    let base = match (named, key.code) {
        (Some((_, name)), _) => (*name).to_owned(),
        (None, KeyCode::Char(c)) => c.to_string(),
        (None, KeyCode::F(number)) => format!("f{number}"),
        (None, _) => return None,
    };
    let modifier = MODIFIERS.iter().find(|(modifier, _)| key.modifiers.contains(*modifier));
    Some(format!("{}{base}", modifier.map_or("", |(_, prefix)| prefix)))
}

/// The name of the key that a user wrote, such as `ctrl-x` of `Ctrl+X`. A letter alone keeps its case.
pub fn parse(written: &str) -> Option<String> {
    let is_character = |text: &str| text.chars().count() == 1 && !text.contains(|c: char| c.is_control() || c == ' ');
    if is_character(written) {
        return Some(written.to_owned());
    }

    let name = written.trim().to_lowercase().replacen("ctrl+", "ctrl-", 1).replacen("alt+", "alt-", 1);
    let modified = MODIFIERS.iter().find_map(|(_, prefix)| name.strip_prefix(prefix));
    let base = modified.unwrap_or(&name);
    let is_named = NAMED.iter().any(|(_, named)| *named == base) || (1..=12).any(|number| base == format!("f{number}"));
    (is_named || modified.is_some_and(is_character)).then_some(name)
}

/// As the screen shows it.
pub fn label(name: &str) -> &str {
    match name {
        "up" => "↑",
        "down" => "↓",
        "left" => "←",
        "right" => "→",
        other => other,
    }
}
