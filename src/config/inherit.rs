//! What a `[models.NAME]` takes from `[model]`. This works on the parsed file, so errors keep their lines.

use toml::de::{DeTable, DeValue};

/// These mean the same to every provider.
const SAMPLING: [&str; 3] = ["temperature", "seed", "max_output_tokens"];
/// These go only to the server for which they were written.
const CREDENTIALS: [&str; 2] = ["api_key_env", "headers"];

/// Fills in the keys that each further model leaves out.
pub fn from_main_model(file: &mut DeTable) {
    let Some(main) = file.get("model").and_then(|model| model.get_ref().as_table()).cloned() else { return };
    let Some(DeValue::Table(models)) = file.get_mut("models").map(|models| models.get_mut()) else { return };
    for (_, model) in models.iter_mut() {
        if let DeValue::Table(model) = model.get_mut() {
            inherit(model, &main);
        }
    }
}

fn inherit<'a>(model: &mut DeTable<'a>, main: &DeTable<'a>) {
    let differs = |key| text(model, key).is_some_and(|own| Some(own) != text(main, key));
    let is_other_provider = differs("provider");
    let is_other_server = differs("base_url");

    for (key, value) in main {
        let name: &str = key.get_ref();
        let applies = match is_other_provider {
            true => SAMPLING.contains(&name),
            false => !(is_other_server && CREDENTIALS.contains(&name)),
        };
        if applies && !model.contains_key(name) {
            model.insert(key.clone(), value.clone());
        }
    }
}

fn text<'a>(table: &'a DeTable, key: &str) -> Option<&'a str> {
    table.get(key)?.get_ref().as_str()
}

#[cfg(test)]
mod tests {
    use crate::config::{ModelSettings, parse};

    fn further(keys: &str) -> ModelSettings {
        let main = "provider = 'openai'\nname = 'big'\nbase_url = 'http://localhost:1'\napi_key_env = 'K'\nseed = 7";
        parse(&format!("[model]\n{main}\n[models.x]\nname = 'small'\n{keys}")).unwrap().models["x"].clone()
    }

    #[test]
    fn a_further_model_takes_the_keys_that_it_leaves_out() {
        let model = further("");
        assert_eq!(model.name.as_deref(), Some("small"));
        assert_eq!(model.base_url.as_deref(), Some("http://localhost:1"));
        assert_eq!(model.api_key_env.as_deref(), Some("K"));
    }

    #[test]
    fn a_key_never_goes_to_another_server() {
        for keys in ["base_url = 'http://localhost:2'", "provider = 'anthropic'"] {
            let model = further(keys);
            assert_eq!(model.api_key_env, None, "{keys}");
            assert_ne!(model.base_url.as_deref(), Some("http://localhost:1"), "{keys}");
            assert_eq!(model.seed, Some(7), "{keys}");
        }
    }
}
