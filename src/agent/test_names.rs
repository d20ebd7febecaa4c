//! Finds the tests that an agent names, however it spells them.

use std::collections::BTreeSet;

use crate::java;
use crate::jvm::Target;
use crate::text::{clip, closest};

const MOST_NAMES: usize = 20;

/// `classes` are the project's test classes. The error is for the agent.
pub fn find_tests(names: &[String], classes: &BTreeSet<&str>) -> Result<Vec<Target>, String> {
    if names.len() > MOST_NAMES {
        return Err(format!("Name at most {MOST_NAMES} tests at a time."));
    }
    names.iter().map(|name| find_test(name.trim().trim_end_matches("()"), classes)).collect()
}

fn find_test(name: &str, classes: &BTreeSet<&str>) -> Result<Target, String> {
    let is_method =
        |(class, _): &(&str, &str)| matching(name, classes).is_empty() && !matching(class, classes).is_empty();
    let parted = name.split_once("::").or(name.split_once('#')).or(name.rsplit_once('.').filter(is_method));
    let (class, method) = parted.map_or((name, None), |(class, method)| (class, Some(method)));

    // The name may reach a shell.
    let is_plain = |method: &str| !method.is_empty() && method.chars().all(|c| c.is_alphanumeric() || c == '_');
    if !method.is_none_or(is_plain) {
        return Err(format!("`{}` names no test. Write Class::method, or Class.", clip(name, 200)));
    }
    match matching(class, classes)[..] {
        [class] => Ok(Target { class: class.to_owned(), methods: method.map(String::from).into_iter().collect() }),
        [] => Err(unknown_class(class, classes)),
        ref several => Err(format!("`{class}` could be any of {}. Give its package.", several.join(", "))),
    }
}

fn matching<'a>(name: &str, classes: &BTreeSet<&'a str>) -> Vec<&'a str> {
    match classes.get(name) {
        Some(class) => vec![class],
        None => classes.iter().copied().filter(|class| class.ends_with(&format!(".{name}"))).collect(),
    }
}

fn unknown_class(name: &str, classes: &BTreeSet<&str>) -> String {
    let guess = closest(java::simple_name(name), classes.iter().map(|class| java::simple_name(class)));
    let hint = guess.map(|guess| format!(" Did you mean {guess}?")).unwrap_or_default();
    format!("The project has no test class `{}`.{hint}", clip(name, 200))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(name: &str) -> Result<String, String> {
        let classes = BTreeSet::from(["a.CartTest", "a.TillTest", "b.TillTest"]);
        Ok(find_tests(&[name.to_owned()], &classes)?[0].to_string())
    }

    #[test]
    fn each_usual_spelling_is_understood() {
        for name in ["a.CartTest::adds", "CartTest#adds", "CartTest.adds()", "a.CartTest.adds"] {
            assert_eq!(find(name).unwrap(), "a.CartTest::adds");
        }
        assert_eq!(find("b.TillTest").unwrap(), "b.TillTest");
    }

    #[test]
    fn a_wrong_name_gets_a_way_on() {
        for (name, said) in
            [("CratTest", "Did you mean CartTest"), ("TillTest", "Give its package"), ("CartTest::a;ls", "Write")]
        {
            assert!(find(name).unwrap_err().contains(said), "{name}");
        }
    }
}
