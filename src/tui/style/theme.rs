//! Colours: the bundled and the user's themes, fitted to what the terminal can show.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use ratatui::style::{Color, Modifier, Style};
use serde::Deserialize;

use super::abilities::{Abilities, Depth};
use super::ink::Ink;
use crate::text;

const BUNDLED: [(&str, &str); 3] = [
    ("dark", include_str!("../../../themes/dark.toml")),
    ("light", include_str!("../../../themes/light.toml")),
    ("colorblind", include_str!("../../../themes/colorblind.toml")),
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ThemeFile {
    extends: Option<String>,
    truecolor: BTreeMap<Ink, String>,
    #[serde(rename = "256")]
    indexed: BTreeMap<Ink, String>,
    #[serde(rename = "16")]
    sixteen: BTreeMap<Ink, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Theme {
    pub name: String,
    pub ascii: bool,
    colors: BTreeMap<Ink, Color>,
}

impl Theme {
    fn color(&self, ink: Ink) -> Color {
        self.colors.get(&ink).copied().unwrap_or(Color::Reset)
    }

    pub fn has_colors(&self) -> bool {
        !self.colors.is_empty()
    }

    pub fn base(&self) -> Style {
        Style::new().fg(self.color(Ink::Text)).bg(self.color(Ink::Background))
    }

    pub fn fg(&self, ink: Ink) -> Style {
        let style = Style::new().fg(self.color(ink));
        match ink {
            Ink::Dim | Ink::Border | Ink::Comment if !self.has_colors() => style.add_modifier(Modifier::DIM),
            Ink::Error => style.add_modifier(Modifier::BOLD),
            _ => style,
        }
    }

    /// A background, or else `fallback`.
    pub fn bg(&self, ink: Ink, fallback: Modifier) -> Style {
        match self.color(ink) {
            Color::Reset => Style::new().add_modifier(fallback),
            color => Style::new().bg(color),
        }
    }
}

/// Where themes come from.
#[derive(Clone, Debug)]
pub struct Themes {
    /// The user's own, as `NAME.toml`. One may take the name of a bundled theme.
    pub dir: Option<PathBuf>,
    pub abilities: Abilities,
}

impl Themes {
    pub fn names(&self) -> Vec<String> {
        let files = self.dir.iter().flat_map(std::fs::read_dir).flatten().flatten();
        let mut own: Vec<String> =
            files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".toml")?.to_owned())).collect();
        own.retain(|name| !name.starts_with('.') && BUNDLED.iter().all(|(bundled, _)| bundled != name));
        own.sort();
        BUNDLED.iter().map(|(name, _)| (*name).to_owned()).chain(own).collect()
    }

    pub fn load(&self, name: &str) -> Result<Theme> {
        let mut theme = Theme { name: name.to_owned(), ascii: self.abilities.ascii, colors: BTreeMap::new() };
        let path = self.dir.as_ref().map(|dir| dir.join(format!("{name}.toml"))).filter(|path| path.is_file());
        match path {
            Some(path) => {
                let mut read = || {
                    let own = parse(&std::fs::read_to_string(&path)?)?;
                    let namesake = BUNDLED.iter().map(|(name, _)| *name).find(|bundled| *bundled == name);
                    self.apply_bundled(&mut theme, own.extends.as_deref().or(namesake).unwrap_or("dark"))?;
                    self.apply(&mut theme, &own)
                };
                read().with_context(|| format!("the theme {}", path.display()))?;
            }
            None if BUNDLED.iter().any(|(bundled, _)| *bundled == name) => self.apply_bundled(&mut theme, name)?,
            None => bail!("there is no theme {name}; choose from {}", self.names().join(", ")),
        }
        Ok(theme)
    }

    fn apply_bundled(&self, theme: &mut Theme, name: &str) -> Result<()> {
        let Some((_, source)) = BUNDLED.iter().find(|(bundled, _)| *bundled == name) else {
            bail!("`extends` takes dark, light or colorblind, not {name}");
        };
        self.apply(theme, &parse(BUNDLED[0].1)?)?;
        self.apply(theme, &parse(source)?)
    }

    fn apply(&self, theme: &mut Theme, file: &ThemeFile) -> Result<()> {
        let colors = |table: &BTreeMap<Ink, String>| -> Result<Vec<(Ink, Color)>> {
            let color = |(ink, value): (&Ink, &String)| match value.parse() {
                Ok(color) => Ok((*ink, color)),
                Err(_) => Err(anyhow!("{ink} = {value:?} is no colour; write \"#rrggbb\", \"208\" or \"blue\"")),
            };
            table.iter().map(color).collect()
        };
        let truecolor = colors(&file.truecolor)?;
        let indexed = colors(&file.indexed)?;
        let sixteen = colors(&file.sixteen)?;

        let nearest = |(ink, color)| (ink, nearest_of_256(color));
        match self.abilities.depth {
            Depth::True => theme.colors.extend(truecolor),
            Depth::Indexed => theme.colors.extend(truecolor.into_iter().chain(indexed).map(nearest)),
            Depth::Sixteen => theme.colors.extend(sixteen),
            Depth::None => {}
        }
        Ok(())
    }
}

fn parse(source: &str) -> Result<ThemeFile> {
    toml::from_str(source).map_err(|error| {
        let line = error.span().map_or(1, |span| source[..span.start].matches('\n').count() + 1);
        anyhow!("line {line}: {}", text::clip(error.message(), 400))
    })
}

/// The nearest in xterm's colour cube or its ramp of greys.
fn nearest_of_256(color: Color) -> Color {
    let Color::Rgb(red, green, blue) = color else { return color };
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    let channels = |index: u8| match index {
        232.. => [8 + 10 * (index - 232); 3],
        _ => [(index - 16) / 36, (index - 16) / 6 % 6, (index - 16) % 6].map(level),
    };
    let distance = |index: &u8| -> u32 {
        channels(*index).into_iter().zip([red, green, blue]).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
    };
    Color::Indexed((16..=255).min_by_key(distance).unwrap_or(16))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn themes(depth: Depth, dir: Option<PathBuf>) -> Themes {
        Themes { dir, abilities: Abilities { depth, ascii: false, light: false } }
    }

    #[test]
    fn every_bundled_theme_keeps_within_each_depth() {
        for (name, _) in BUNDLED {
            let colors = |depth| themes(depth, None).load(name).unwrap().colors.into_values().collect::<Vec<_>>();
            assert_eq!(colors(Depth::True).iter().filter(|color| matches!(color, Color::Rgb(..))).count(), 20);
            assert_eq!(colors(Depth::Indexed).iter().filter(|color| matches!(color, Color::Indexed(_))).count(), 20);
            assert!(colors(Depth::Sixteen).iter().all(|color| !matches!(color, Color::Rgb(..) | Color::Indexed(_))));
            assert!(colors(Depth::None).is_empty());
        }
        assert_eq!(nearest_of_256(Color::Rgb(250, 130, 10)), Color::Indexed(208));
    }

    #[test]
    fn a_users_theme_extends_a_bundled_one_and_its_faults_are_named() {
        let dir = tempfile::tempdir().unwrap();
        let themes = themes(Depth::True, Some(dir.path().to_owned()));
        let load = |source: &str| {
            std::fs::write(dir.path().join("mine.toml"), source).unwrap();
            themes.load("mine").map_err(|error| format!("{error:#}"))
        };
        let mine = load("extends = 'light'\n[truecolor]\npass = '#010203'").unwrap();
        assert_eq!(mine.color(Ink::Pass), Color::Rgb(1, 2, 3));
        assert_eq!(mine.color(Ink::Fail), themes.load("light").unwrap().color(Ink::Fail));
        assert!(load("[truecolor]\npas = 'red'").unwrap_err().contains("line 2"));
        assert!(load("[16]\npass = 'grene'").unwrap_err().contains("is no colour"));
        assert_eq!(themes.names(), ["dark", "light", "colorblind", "mine"]);
    }
}
