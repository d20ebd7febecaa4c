//! Names, numbers and progress in few columns.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::row::Row;
use crate::tui::style::Ink;

/// `text` cut or padded to take exactly `width` columns.
pub fn fit(text: &str, width: usize) -> String {
    let room = if text.width() > width { width.saturating_sub(1) } else { width };
    let mut used = 0;
    let kept = text.chars().take_while(|c| {
        used += c.width().unwrap_or(0);
        used <= room
    });
    let kept: String = kept.chain((room < width).then_some('…')).collect();
    let padding = " ".repeat(width.saturating_sub(kept.width()));
    kept + &padding
}

/// `980`, `3.1k`, `41k`, `2.4M`.
pub fn short_count(n: u64) -> String {
    match n {
        0..1000 => n.to_string(),
        1000..9950 => format!("{:.1}k", n as f64 / 1e3),
        9950..999_500 => format!("{:.0}k", n as f64 / 1e3),
        _ => format!("{:.1}M", n as f64 / 1e6),
    }
}

pub fn progress_bar(done: usize, total: usize, width: usize) -> Row {
    let filled = (done.min(total) * width).checked_div(total).unwrap_or(0);
    Row::of("█".repeat(filled), Ink::Accent).with("░".repeat(width - filled), Ink::Border)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_character_is_never_cut_in_half() {
        assert_eq!(fit("日本語", 4), "日… ");
    }
}
