//! Guidance from runtime values: what the methods in context were given, and what they made of it.

use std::collections::BTreeMap;

use super::sources::Sources;
use super::tracer::Traced;
use super::triggers::Trigger;
use crate::java::{Scopes, simple_name};
use crate::jvm::CallValues as Call;
use crate::record::MethodKey;
use crate::text::clip;

const METHODS: usize = 15;
const VARIABLES_BYTES: usize = 500;
const LONG_VALUE: usize = 30;

/// `methods` are those in context, the best first.
pub fn guidance(
    triggers: &[Trigger],
    traces: &[Traced],
    methods: &[MethodKey],
    sources: &Sources,
    bytes: usize,
) -> String {
    let mut text = "Values seen on the buggy version, in the order of the calls. Arguments are as on entry; \
        locals and fields are as on leaving.\n"
        .to_owned();
    let heading = text.len();

    let with_values: Vec<_> = triggers.iter().zip(traces).filter(|(_, traced)| !traced.calls.is_empty()).collect();
    for (at, (trigger, traced)) in with_values.iter().enumerate() {
        // The first trigger gets the larger share.
        let thirds = if at + 1 < with_values.len() { 2 } else { 3 };
        let room = bytes.saturating_sub(text.len()) * thirds / 3;
        let best = &methods[..methods.len().min(METHODS >> at)];
        text += &of_trigger(trigger, &traced.calls, best, sources, room);
    }
    if text.len() == heading { String::new() } else { text.trim_end().to_owned() }
}

/// A local whose block has ended keeps its last value, which would be taken for its value at the call's last line.
pub fn keep_locals_in_scope(calls: &mut [Call], sources: &Sources) {
    let mut by_file = BTreeMap::new();
    for call in calls {
        let scopes = by_file.entry(call.file.clone()).or_insert_with(|| {
            sources.compiled_from(&call.file).map(|file| Scopes::of(file.text())).unwrap_or_default()
        });
        call.locals.retain(|(name, _)| !scopes.is_out_of_scope(name, call.last_line));
    }
}

/// A call of a method in context.
struct NamedCall<'a> {
    call: &'a Call,
    name: String,
    /// Its place among the trigger's calls.
    order: usize,
    /// Its method's place in the context.
    place: usize,
}

/// As many of the calls as fit in `room` bytes.
fn of_trigger(trigger: &Trigger, calls: &[Call], methods: &[MethodKey], sources: &Sources, room: usize) -> String {
    let mut chosen: BTreeMap<usize, (&Call, String)> = BTreeMap::new();
    let mut text = String::new();
    for NamedCall { call, name, order, .. } in best_first(calls, methods, sources) {
        let repeats = |(known, _): &(&Call, String)| **known == Call { number: known.number, ..call.clone() };
        let is_bare = call.arguments.is_empty() && call.locals.is_empty() && call.result.is_empty();
        if is_bare || chosen.values().any(repeats) {
            continue;
        }

        chosen.insert(order, (call, name));
        let longer = render(trigger, &chosen, sources);
        if longer.len() <= room {
            text = longer;
        } else {
            chosen.remove(&order);
        }
    }
    text
}

/// The calls of `methods`. Each method's last call comes before any method's earlier ones.
fn best_first<'a>(calls: &'a [Call], methods: &[MethodKey], sources: &Sources) -> Vec<NamedCall<'a>> {
    let with_name = |(order, call): (usize, &'a Call)| {
        let located = sources.compiled_from(&call.file)?.method_at(call.last_line)?;
        let place = methods.iter().position(|method| *method == located.key())?;
        let class = simple_name(&located.method().class);
        let name = if call.name == "<init>" { format!("new {class}") } else { format!("{class}.{}", call.name) };
        Some(NamedCall { call, name, order, place })
    };
    let mut found: Vec<NamedCall> = calls.iter().enumerate().filter_map(with_name).collect();

    let is_earlier = |call: &Call| call.of.is_some_and(|of| call.number < of);
    found.sort_by_key(|named| (is_earlier(named.call), named.place, named.order));
    found
}

fn render(trigger: &Trigger, chosen: &BTreeMap<usize, (&Call, String)>, sources: &Sources) -> String {
    let mut text = format!("\n{}\n", trigger.id.short());
    let mut step = "";
    let mut last_shown = BTreeMap::new();
    for (call, name) in chosen.values() {
        if call.step != step {
            step = &call.step;
            text.extend(step_heading(step, sources));
        }
        text += &entry(name, call, &mut last_shown);
    }
    text
}

/// `step` is a line of the test, as `pkg/File.java:line`.
fn step_heading(step: &str, sources: &Sources) -> Option<String> {
    let (file, line) = step.rsplit_once(':')?;
    let file = sources.compiled_from(file)?;
    let line = line.parse().ok()?;
    Some(format!("During {}.java:{line}: {}\n", file.name(), clip(file.line(line).trim(), 140)))
}

/// `last_shown` has each name's latest value, so that a long one is not spelled out again.
fn entry<'a>(name: &str, call: &'a Call, last_shown: &mut BTreeMap<&'a str, &'a str>) -> String {
    let mut list = |variables: &'a [(String, String)], result: &str| {
        let mut shown: Vec<String> = Vec::new();
        // The JDK's iterators show nothing of their state.
        for (name, value) in variables.iter().filter(|(_, value)| value != "Iterator") {
            if shown.iter().map(String::len).sum::<usize>() > VARIABLES_BYTES {
                shown.push("...".into());
                break;
            }
            let repeats = last_shown.insert(name.trim_start_matches("this."), value) == Some(value);
            shown.push(match value.len() > LONG_VALUE {
                true if value == result => format!("{name}=<the result>"),
                true if repeats => format!("{name}=<as above>"),
                _ => format!("{name}={value}"),
            });
        }
        shown.join(", ")
    };
    let arguments = list(&call.arguments, "");
    let locals = list(&call.locals, &call.result);

    let number = call.of.filter(|of| *of > 1).map_or(String::new(), |of| format!(" [call {} of {of}]", call.number));
    let ending = match (call.ending.as_str(), call.result.as_str()) {
        ("stopped", _) => "had not returned, last".to_owned(),
        (ending, "") => ending.to_owned(),
        (ending, result) => format!("{ending} {result}"),
    };
    let locals = if locals.is_empty() { locals } else { format!("; {locals}") };
    format!("- {name}({arguments}){number}\n    {ending} at line {}{locals}\n", call.last_line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_value_is_spelled_out_once() {
        let basket = "Basket{owner=\"Ann\", items=[3 items]}";
        let pair = |name: &str, value: &str| (name.into(), value.into());
        let call = Call {
            file: "Shop.java".into(),
            name: "fill".into(),
            step: String::new(),
            number: 1,
            of: None,
            last_line: 7,
            ending: "returned".into(),
            result: format!("[{basket}]"),
            arguments: vec![pair("basket", basket)],
            locals: vec![pair("all", &format!("[{basket}]")), pair("i", "Iterator"), pair("this.basket", basket)],
        };
        assert_eq!(
            entry("Shop.fill", &call, &mut BTreeMap::new()),
            format!(
                "- Shop.fill(basket={basket})\n    returned [{basket}] at line 7; all=<the result>, this.basket=<as above>\n"
            )
        );
    }
}
