//! A drawing of labels, lines, bars and dots, which `figure.html` turns into SVG.

use minijinja::{Value, context};

use crate::text::clip;

const WIDTH: f64 = 760.0;
const MAX_LABEL_CHARS: usize = 30;

/// Which part of a text lies at its point.
#[derive(Clone, Copy)]
pub enum Anchor {
    Middle,
    End,
}

/// The point is the top left corner, and y grows downwards.
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// A CSS class, and what it stands for. A class that starts with `line` is shown as a line.
pub struct Key {
    pub class: String,
    pub meaning: String,
}

impl Key {
    pub fn new(class: impl Into<String>, meaning: impl Into<String>) -> Self {
        Self { class: class.into(), meaning: meaning.into() }
    }
}

pub struct Figure {
    /// What it shows, for those who cannot see it.
    label: &'static str,
    height: f64,
    legend: Vec<Value>,
    marks: Vec<Value>,
}

impl Figure {
    pub fn new(label: &'static str, height: f64, legend: &[Key]) -> Self {
        let key = |key: &Key| context! { class => key.class.as_str(), meaning => key.meaning.as_str() };
        Self { label, height, legend: legend.iter().map(key).collect(), marks: Vec::new() }
    }

    pub fn text(&mut self, x: f64, y: f64, anchor: Anchor, text: &str) {
        let anchor = match anchor {
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        let text = clip(text, MAX_LABEL_CHARS).into_owned();
        self.marks.push(context! { shape => "text", x => rounded(x), y => rounded(y), anchor, text });
    }

    /// Read from the bottom up.
    pub fn upright_text(&mut self, x: f64, y: f64, text: &str) {
        self.marks.push(context! { shape => "upright_text", x => rounded(x), y => rounded(y), text });
    }

    /// `steps` are those of an SVG path.
    pub fn path(&mut self, class: &str, steps: String) {
        self.marks.push(context! { shape => "path", class, steps });
    }

    pub fn bar(&mut self, key: &Key, count: usize, area: Area) {
        self.marks.push(context! {
            shape => "bar",
            class => key.class.as_str(),
            title => format!("{}: {count}", key.meaning),
            x => rounded(area.x),
            y => rounded(area.y),
            width => rounded(area.width),
            height => rounded(area.height),
        });
    }

    pub fn dot(&mut self, class: &str, x: f64, y: f64) {
        self.marks.push(context! { shape => "dot", class, x => rounded(x), y => rounded(y) });
    }

    pub fn into_value(self) -> Value {
        let Self { label, height, legend, marks } = self;
        context! { label, width => WIDTH, height, legend, marks }
    }
}

fn rounded(coordinate: f64) -> String {
    format!("{coordinate:.1}")
}
