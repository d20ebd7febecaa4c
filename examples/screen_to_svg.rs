//! Draws the output of `tmux capture-pane -e -p -N`, on stdin, as an SVG picture on stdout. `scripts/screenshot` uses it.

use std::io;

use vt100::{Color, Parser};

/// A cell's size, and the margin, in pixels.
const WIDTH: u16 = 10;
const HEIGHT: u16 = 19;
const MARGIN: u16 = 10;
const SIXTEEN: [u32; 16] = [
    0x000000, 0xcd3131, 0x0dbc79, 0xe5e510, 0x2472c8, 0xbc3fbc, 0x11a8cd, 0xe5e5e5, 0x767676, 0xf14c4c, 0x23d18b,
    0xf5f543, 0x3b8eea, 0xd670d6, 0x29b8db, 0xffffff,
];

fn rgb(color: Color, default: u32) -> u32 {
    let channel = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    match color {
        Color::Default => default,
        Color::Idx(n @ 0..16) => SIXTEEN[usize::from(n)],
        Color::Idx(n @ 16..232) => {
            u32::from_be_bytes([0, channel((n - 16) / 36), channel((n - 16) / 6 % 6), channel((n - 16) % 6)])
        }
        Color::Idx(n) => 0x010101 * (8 + 10 * u32::from(n - 232)),
        Color::Rgb(red, green, blue) => u32::from_be_bytes([0, red, green, blue]),
    }
}

fn main() -> anyhow::Result<()> {
    let capture = io::read_to_string(io::stdin())?;
    let lines: Vec<&str> = capture.lines().collect();
    let rows = u16::try_from(lines.len())?;
    let columns = 500;
    let mut parser = Parser::new(rows.try_into()?, columns.try_into()?, 0);
    parser.process(lines.join("\r\n").as_bytes());
    let screen = parser.screen();
    let page = screen.cell(0, 0).map_or(0x101010, |cell| rgb(cell.bgcolor(), 0x101010));

    let mut shades = String::new();
    let mut letters = String::new();
    let mut width = 0;
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let Some(cell) = screen.cell(row, column).filter(|cell| cell.has_contents()) else { continue };
        let fg = rgb(cell.fgcolor(), 0xd0d0d0);
        let bg = rgb(cell.bgcolor(), page);
        let (fg, bg) = if cell.inverse() { (bg, fg) } else { (fg, bg) };
        let x = MARGIN + column * WIDTH;
        let y = MARGIN + row * HEIGHT;
        let span = WIDTH * (1 + u16::from(cell.is_wide()));
        width = width.max(x + span + MARGIN);
        if bg != page {
            shades += &format!("<rect x='{x}' y='{y}' width='{span}' height='{HEIGHT}' fill='#{bg:06x}'/>\n");
        }
        let looks = [
            (cell.bold(), " font-weight='bold'"),
            (cell.dim(), " opacity='0.55'"),
            (cell.underline(), " text-decoration='underline'"),
        ];
        let look: String = looks.iter().filter_map(|&(has, look)| has.then_some(look)).collect();
        let text = cell.contents().replace('&', "&amp;").replace('<', "&lt;");
        letters += &format!("<text x='{x}' y='{}' fill='#{fg:06x}'{look}>{text}</text>\n", y + 15);
    }
    let size = format!("width='{width}' height='{}'", 2 * MARGIN + HEIGHT * rows);
    println!(
        "<svg xmlns='http://www.w3.org/2000/svg' {size} font-family='DejaVu Sans Mono, monospace' font-size='16.6'>"
    );
    println!("<rect {size} rx='8' fill='#{page:06x}'/>\n{shades}{letters}</svg>");
    Ok(())
}
