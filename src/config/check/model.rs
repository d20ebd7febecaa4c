//! The checks of a model's table. No message repeats a value that may be a key.

use std::ops::RangeInclusive;

use super::problems::{Check, SECONDS};
use crate::config::model::{HeaderPart, ModelSettings, Provider, header_parts};
use crate::text::clip;

const TOKENS: RangeInclusive<u64> = 1..=100_000_000;
const PRICE: RangeInclusive<f64> = 0.0..=1e6;

/// Fields of a request that patchdeck writes, so that receipts can vouch for them.
const OWN_FIELDS: [&str; 12] = [
    "model",
    "messages",
    "input",
    "stream",
    "n",
    "temperature",
    "seed",
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "truncate",
    "truncation",
];
/// Headers that say how the request's body is to be read.
const OWN_HEADERS: [&str; 4] = ["content-type", "content-length", "content-encoding", "transfer-encoding"];
const SECRET_WORDS: [&str; 5] = ["key", "token", "secret", "password", "sig"];

pub fn model(check: &mut Check, model: &ModelSettings) {
    source(check, model);
    sizes(check, model);
    prices(check, model);
    check.range("temperature", model.temperature, 0.0..=model.provider.profile().max_temperature);
    check.range("timeout", model.timeout, SECONDS);
    check.range("idle_timeout", model.idle_timeout, SECONDS);
    check.range("retries", model.retries, 0..=1000);
    check.range("concurrency", model.concurrency, 1..=1024);

    if let Some(name) = &model.api_key_env {
        let message = "`api_key_env` takes the name of an environment variable, such as OPENAI_API_KEY, never the key";
        check.require(is_variable_name(name), "api_key_env", message);
    }
    if let Some(url) = &model.base_url {
        base_url(check, url);
    }
    for (name, value) in &model.headers {
        header(&mut check.table("headers"), name, value);
    }
    for field in OWN_FIELDS.into_iter().filter(|field| model.extra.contains_key(*field)) {
        check.refuse("extra", format_args!("`extra` must not set `{field}`, which patchdeck sends itself"));
    }
}

fn source(check: &mut Check, model: &ModelSettings) {
    let provider = model.provider;
    let mut needs = |key, is_given| check.require(is_given, key, format_args!("provider `{provider}` needs `{key}`"));
    match provider {
        Provider::Command => {
            needs("command", model.command.iter().flatten().next().is_some_and(|name| !name.is_empty()))
        }
        Provider::Replay => needs("replies", model.replies.is_some()),
        _ => needs("name", model.name.as_ref().is_some_and(|name| !name.trim().is_empty())),
    }
}

fn sizes(check: &mut Check, model: &ModelSettings) {
    check.range("max_output_tokens", model.max_output_tokens, TOKENS);
    check.range("default_output_tokens", model.default_output_tokens, TOKENS);
    check.range("context_window", model.context_window, 256..=*TOKENS.end());
    let has_room = model.context_window.is_none_or(|window| model.output_limit() < window);
    check.require(has_room, "max_output_tokens", "`max_output_tokens` leaves no room in `context_window` for a prompt");
}

fn prices(check: &mut Check, model: &ModelSettings) {
    check.range("input_price", model.input_price, PRICE);
    check.range("output_price", model.output_price, PRICE);
    let is_priced = model.input_price.is_some();
    let given = if is_priced { "input_price" } else { "output_price" };
    check.require(
        is_priced == model.output_price.is_some(),
        given,
        "`input_price` and `output_price` go together; set both",
    );

    for (key, price) in
        [("cached_input_price", model.cached_input_price), ("cache_write_price", model.cache_write_price)]
    {
        check.range(key, price, PRICE);
        check.require(
            price.is_none() || is_priced,
            key,
            format_args!("`{key}` needs `input_price` and `output_price`"),
        );
    }
}

fn base_url(check: &mut Check, url: &str) {
    let rest = url.strip_prefix("http://").or_else(|| url.strip_prefix("https://"));
    let host = rest.and_then(|rest| rest.split(['/', '?']).next()).unwrap_or_default();
    check.require(!host.is_empty(), "base_url", "`base_url` must start with http:// or https://, and name a host");

    let mut parameters = url.split(['?', '&']).skip(1).filter_map(|pair| pair.split('=').next());
    let has_secret = host.contains('@') || parameters.any(|name| has_word(name, &SECRET_WORDS));
    let message = "`base_url` must hold no password or key, since the folder gets shared. \
                   Put the key in an environment variable, and name that in `api_key_env`";
    check.require(!has_secret, "base_url", message);
}

fn header(check: &mut Check, name: &str, value: &str) {
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if !is_name {
        return check.refuse(name, "a header's name has only letters, digits and - _ .");
    }
    let mut require =
        |holds, rule: &str| check.require(holds, name, format_args!("the header `{}` {rule}", clip(name, 70)));
    require(!OWN_HEADERS.contains(&name.to_lowercase().as_str()), "is one that patchdeck sends itself");
    require(!value.contains(char::is_control), "holds a line break or a control character");

    let parts = header_parts(value);
    let is_well_formed = parts.iter().all(|part| match part {
        HeaderPart::Text(text) => !text.contains("${"),
        HeaderPart::Variable(name) => !name.is_empty() && is_variable_name(name),
    });
    require(is_well_formed, "must name an environment variable as ${NAME}, with letters, digits and _");

    let is_secret = has_word(name, &SECRET_WORDS) || has_word(name, &["auth", "cookie"]);
    let has_variable = parts.iter().any(|part| matches!(part, HeaderPart::Variable(_)));
    require(
        !is_secret || has_variable || !is_well_formed,
        "holds a key, which never goes in a file. Put it in an environment variable, and write \"${NAME}\" here",
    );
}

fn is_variable_name(name: &str) -> bool {
    let looks_like_key = name.len() > 30 && name.contains(char::is_lowercase) && name.contains(char::is_numeric);
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && !looks_like_key
}

fn has_word(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| name.to_lowercase().contains(word))
}
