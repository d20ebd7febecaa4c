//! Changed cells as escape sequences. crossterm spells even the 16 colours as indexes into 256, which a
//! terminal with only 16 does not take.

use std::fmt::Write;

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};
use unicode_width::UnicodeWidthStr;

const NAMED: [Color; 16] = [
    Color::Black,
    Color::Red,
    Color::Green,
    Color::Yellow,
    Color::Blue,
    Color::Magenta,
    Color::Cyan,
    Color::Gray,
    Color::DarkGray,
    Color::LightRed,
    Color::LightGreen,
    Color::LightYellow,
    Color::LightBlue,
    Color::LightMagenta,
    Color::LightCyan,
    Color::White,
];

const MODIFIERS: [(Modifier, &str); 4] =
    [(Modifier::BOLD, "1"), (Modifier::DIM, "2"), (Modifier::UNDERLINED, "4"), (Modifier::REVERSED, "7")];

/// `base` is 30 for the foreground, and 40 for the background.
fn color(color: Color, base: usize) -> String {
    match (color, NAMED.iter().position(|named| *named == color)) {
        (_, Some(at)) => (base + at % 8 + at / 8 * 60).to_string(),
        (Color::Rgb(red, green, blue), _) => format!("{};2;{red};{green};{blue}", base + 8),
        (Color::Indexed(index), _) => format!("{};5;{index}", base + 8),
        _ => (base + 9).to_string(),
    }
}

/// What turns the screen `shown` into `frame`; nothing if they are the same.
pub fn changes(shown: &Buffer, frame: &Buffer) -> String {
    let mut out = String::new();
    let mut pen = &Cell::EMPTY;
    let mut cursor = None;
    for (x, y, cell) in shown.diff(frame) {
        if cursor != Some((x, y)) {
            let _ = write!(out, "\x1b[{};{}H", y + 1, x + 1);
        }
        let mut codes = Vec::new();
        if !cell.modifier.contains(pen.modifier) {
            codes.push("0".to_owned());
            pen = &Cell::EMPTY;
        }
        let added = MODIFIERS.iter().filter(|(modifier, _)| (cell.modifier - pen.modifier).contains(*modifier));
        codes.extend(added.map(|(_, code)| (*code).to_owned()));
        codes.extend((cell.fg != pen.fg).then(|| color(cell.fg, 30)));
        codes.extend((cell.bg != pen.bg).then(|| color(cell.bg, 40)));
        if !codes.is_empty() {
            let _ = write!(out, "\x1b[{}m", codes.join(";"));
        }
        out.push_str(cell.symbol());
        // Terminals differ on the width of wide and joined characters, so the cell after one is addressed.
        let is_narrow = cell.symbol().chars().count() == 1 && cell.symbol().width() == 1;
        cursor = is_narrow.then_some((x + 1, y));
        pen = cell;
    }
    if !out.is_empty() {
        out.push_str("\x1b[0m");
    }
    out
}

#[cfg(test)]
mod tests {
    use ratatui::layout::Rect;
    use ratatui::style::Style;

    use super::*;

    #[test]
    fn only_what_differs_is_written() {
        let shown = Buffer::empty(Rect::new(0, 0, 9, 2));
        assert_eq!(changes(&shown, &shown), "");
        let mut frame = shown.clone();
        frame.set_string(1, 1, "ab", Style::new().fg(Color::LightBlue).bg(Color::Red).add_modifier(Modifier::BOLD));
        frame.set_string(3, 1, "日c", Style::new().fg(Color::Rgb(1, 2, 3)).bg(Color::Indexed(22)));
        assert_eq!(changes(&shown, &frame), "\x1b[2;2H\x1b[1;94;41mab\x1b[0;38;2;1;2;3;48;5;22m日\x1b[2;6Hc\x1b[0m");
    }
}
