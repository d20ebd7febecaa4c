//! The user's `keys.toml`, and the presets that it can start from.

use std::collections::{BTreeMap, HashMap};
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use toml::{Table, Value};

use super::action::{Action, LookAction};
use super::keymap::{Keymap, Scope};
use super::names;
use crate::text;

const PRESETS: [(&str, &str); 2] = [("default", ""), ("release-1", include_str!("release-1.toml"))];

/// `keymap` with the changes in the file, if there is such a file.
pub fn load_keymap(keymap: Keymap, path: &Path) -> Result<Keymap> {
    let changed = match std::fs::read(path) {
        Ok(bytes) => configure(keymap, &encoding_rs::UTF_8.decode(&bytes).0),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(keymap),
        Err(error) => Err(error.into()),
    };
    changed.with_context(|| format!("the key bindings in {}", path.display()))
}

fn configure(mut keymap: Keymap, source: &str) -> Result<Keymap> {
    let mut file: Table = source.parse()?;
    if let Some(preset) = file.remove("preset") {
        let Some((_, source)) = PRESETS.iter().find(|(name, _)| Some(*name) == preset.as_str()) else {
            bail!("there is no preset {preset}; choose \"default\" or \"release-1\"");
        };
        keymap = configure(keymap, source)?;
    }

    if let Some((name, _)) = file.iter().find(|(_, value)| !value.is_table()) {
        bail!("`{name}` stands outside any table; put it under [keys]");
    }
    let tables: BTreeMap<Scope, Table> = file.try_into()?;
    for (scope, table) in tables {
        bind_all(&mut keymap, scope, &table).with_context(|| format!("[{scope}]"))?;
    }

    if keymap.keys(&[], Action::Look(LookAction::Detach)).is_empty() {
        bail!("no key is left for `detach`, so the cockpit could not be left; give it one");
    }
    Ok(keymap)
}

fn bind_all(keymap: &mut Keymap, scope: Scope, table: &Table) -> Result<()> {
    let mut owners = HashMap::new();
    for (name, value) in table {
        let action = action_named(keymap, name)?;
        let keys = keys_of(value).with_context(|| name.clone())?;
        for key in &keys {
            if let Some(other) = owners.insert(key.clone(), name).filter(|other| *other != name) {
                bail!("`{key}` is given to both {other} and {name}; choose one");
            }
        }
        keymap.bind(scope, action, keys);
    }
    Ok(())
}

fn action_named(keymap: &Keymap, name: &str) -> Result<Action> {
    if let Some(command) = keymap.commands.iter().find(|command| command.name == name) {
        return Ok(command.action);
    }
    match text::closest(name, keymap.commands.iter().map(|command| command.name)) {
        _ if name == "preset" => bail!("`preset` belongs on the first line, above every table"),
        Some(closest) => bail!("there is no action `{name}`; did you mean {closest}?"),
        None => bail!("there is no action `{name}`. Write ACTION = \"KEY\"; in the cockpit, `:` lists the actions"),
    }
}

/// One key, or a list of them.
fn keys_of(value: &Value) -> Result<Vec<String>> {
    let written = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let key = |value: &Value| {
        let name = value.as_str().and_then(names::parse);
        name.ok_or_else(|| {
            anyhow!("{value} is no key; write one such as \"x\", \"X\", \"ctrl-x\", \"enter\" or \"f5\"")
        })
    };
    written.iter().map(key).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::keys::RunAction;

    fn configured(source: &str) -> Result<Keymap, String> {
        configure(Keymap::new(std::iter::empty()), source).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn a_binding_replaces_the_actions_keys_and_takes_its_own_from_others() {
        let keymap = configured("[keys]\npause = ['Ctrl+P', 'r']").unwrap();
        assert_eq!(keymap.keys(&[], Action::Run(RunAction::Pause)), ["ctrl-p", "r"]);
        assert_eq!(keymap.action(&[], "p"), None);
        assert_eq!(keymap.key(&[], Action::Run(RunAction::Retry)), ":retry");
    }

    #[test]
    fn each_mistake_is_named() {
        for (source, expected) in [
            ("[keys]\npuase = 'x'", "did you mean pause?"),
            ("[keys]\npause = 'entr'", "[keys]: pause: \"entr\" is no key"),
            ("[keys]\npause = 'x'\nretry = 'x'", "given to both pause and retry"),
            ("[keys]\ndetach = []", "no key is left for `detach`"),
            ("[keys]\npreset = 'release-1'", "belongs on the first line"),
            ("[kyes]\npause = 'x'", "unknown variant `kyes`"),
            ("pause = 'x'", "put it under [keys]"),
            ("preset = 'vim'", "there is no preset"),
            ("[keys]\npause = x", "line 2"),
        ] {
            let error = configured(source).unwrap_err();
            assert!(error.contains(expected), "{source}: {error}");
        }
    }
}
