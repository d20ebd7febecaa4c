//! The page's templates, in which all text is escaped.

use anyhow::Result;
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior, Value};

use crate::text::neutralise;

const SOURCES: [(&str, &str); 5] = [
    ("page.html", include_str!("templates/page.html")),
    ("page.css", include_str!("templates/page.css")),
    ("section.html", include_str!("templates/section.html")),
    ("figure.html", include_str!("templates/figure.html")),
    ("bug.html", include_str!("templates/bug.html")),
];

pub struct Templates(Environment<'static>);

impl Templates {
    pub fn load() -> Result<Self> {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_syntax(
            SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build()?,
        );
        environment.set_formatter(|out, state, value| match value.as_str() {
            Some(text) if !value.is_safe() => minijinja::escape_formatter(out, state, &Value::from(&*neutralise(text))),
            _ => minijinja::escape_formatter(out, state, value),
        });
        for (name, source) in SOURCES {
            environment.add_template(name, source)?;
        }
        Ok(Self(environment))
    }

    pub fn render(&self, name: &str, values: Value) -> Result<String> {
        Ok(self.0.get_template(name)?.render(values)?)
    }
}
