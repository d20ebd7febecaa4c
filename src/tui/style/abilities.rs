//! What the terminal can show, as its environment variables tell it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    None,
    Sixteen,
    Indexed,
    True,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abilities {
    pub depth: Depth,
    pub ascii: bool,
    pub light: bool,
}

impl Abilities {
    pub fn detect(variable: impl Fn(&str) -> Option<String>) -> Self {
        let variable = |name: &str| variable(name).filter(|value| !value.is_empty()).map(|value| value.to_lowercase());
        let term = variable("TERM").unwrap_or_default();
        let depth = match variable("COLORTERM").as_deref() {
            _ if variable("NO_COLOR").is_some() || term.starts_with("vt") || term == "dumb" => Depth::None,
            Some("truecolor" | "24bit") => Depth::True,
            _ if term.contains("direct") || term.contains("kitty") || term.contains("ghostty") => Depth::True,
            _ if term.contains("256") || term == "alacritty" => Depth::Indexed,
            _ => Depth::Sixteen,
        };
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable);
        let ascii = locale.is_some_and(|locale| !locale.contains("utf")) || term == "linux" || term.starts_with("vt");
        let light = variable("COLORFGBG").is_some_and(|colors| colors.ends_with(";15") || colors.ends_with(";7"));
        Self { depth, ascii, light }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_environment_says_what_the_terminal_can_show() {
        let detect = |variables: &str| {
            let value = |name: &str| variables.split(' ').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
            let abilities = Abilities::detect(|name| value(name).map(str::to_owned));
            (abilities.depth, abilities.ascii)
        };
        assert_eq!(detect("TERM=xterm-256color COLORTERM=truecolor"), (Depth::True, false));
        assert_eq!(detect("TERM=tmux-256color LANG=ja_JP.UTF-8 NO_COLOR="), (Depth::Indexed, false));
        assert_eq!(detect("TERM=xterm LC_ALL=C LANG=C.UTF-8"), (Depth::Sixteen, true));
        assert_eq!(detect("COLORTERM=truecolor NO_COLOR=1"), (Depth::None, false));
    }
}
