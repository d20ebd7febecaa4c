//! Which key does what.

use super::action::{Action, Command};
use super::{commands, names};
use crate::record::words;
use crate::tui::screen::Screen;

words! {
    /// Where a binding holds: a table of `keys.toml`. The default keys are all global, so each means one thing.
    Scope {
        Global = "keys",
        Run = "run",
        Review = "review",
        Page = "page",
        /// While a search has matches to go through.
        Search = "search",
        Question = "question",
        /// The question of what to copy.
        Copy = "copy",
    }
}

impl From<Screen> for Scope {
    fn from(screen: Screen) -> Self {
        match screen {
            Screen::Run => Self::Run,
            Screen::Review => Self::Review,
        }
    }
}

#[derive(Clone, Debug)]
struct Binding {
    scope: Scope,
    key: String,
    action: Action,
}

#[derive(Clone, Debug)]
pub struct Keymap {
    pub commands: Vec<Command>,
    bindings: Vec<Binding>,
}

impl Keymap {
    /// The default keys of the built-in commands and of `pages`.
    pub fn new(pages: impl Iterator<Item = Command>) -> Self {
        let commands: Vec<Command> = commands::built_in().chain(pages).collect();
        let mut bindings = Vec::new();
        for Command { keys, action, .. } in &commands {
            let keys = keys.split_whitespace().map(str::to_owned);
            bindings.extend(keys.map(|key| Binding { scope: Scope::Global, key, action: *action }));
        }
        Self { commands, bindings }
    }

    /// Gives an action these keys in place of those that it had in the scope. Other actions lose them there.
    pub fn bind(&mut self, scope: Scope, action: Action, keys: Vec<String>) {
        self.bindings.retain(|old| old.scope != scope || (old.action != action && !keys.contains(&old.key)));
        self.bindings.extend(keys.into_iter().map(|key| Binding { scope, key, action }));
    }

    /// Those of the first scope first, and the global ones last.
    fn within<'a>(&'a self, scopes: &[Scope]) -> impl Iterator<Item = &'a Binding> {
        let scopes = scopes.iter().chain(&[Scope::Global]);
        scopes.flat_map(|scope| self.bindings.iter().filter(move |binding| binding.scope == *scope))
    }

    pub fn action(&self, scopes: &[Scope], key: &str) -> Option<Action> {
        self.within(scopes).find(|binding| binding.key == key).map(|binding| binding.action)
    }

    pub fn command(&self, action: Action) -> Option<&Command> {
        self.commands.iter().find(|command| command.action == action)
    }

    /// The keys that do this here, as the screen shows them.
    pub fn keys(&self, scopes: &[Scope], action: Action) -> Vec<&str> {
        let mut keys = Vec::new();
        for binding in self.within(scopes).filter(|binding| binding.action == action) {
            let label = names::label(&binding.key);
            if self.action(scopes, &binding.key) == Some(action) && !keys.contains(&label) {
                keys.push(label);
            }
        }
        keys
    }

    /// What to press for this: its first key, or else its name in the list of actions.
    pub fn key(&self, scopes: &[Scope], action: Action) -> String {
        match self.keys(scopes, action).first() {
            Some(key) => (*key).to_owned(),
            None => format!(":{}", self.command(action).map_or("", |command| command.name)),
        }
    }
}
