//! Finds the methods that may hold the fault, and what speaks for each.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::sources::{Located, SourceFile, Sources};
use super::tracer::Traced;
use super::triggers::Trigger;
use crate::java;
use crate::record::MethodKey;

/// How many calls deep the source is followed from the test, by names alone.
const CALL_DEPTH: u32 = 3;

/// Each is the strongest over the triggers.
#[derive(Clone, Debug, Default)]
pub struct Signals {
    /// Its place among the main frames of a stack trace, from 0.
    pub frame: Option<usize>,
    /// How many calls lie between the test and it, going by the source.
    pub named_depth: Option<u32>,
    /// Whether it is in the class that the test's class is named after, or in a superclass of that.
    pub tested_class: bool,
    pub tested_superclass: bool,
    /// The triggers that run it.
    pub triggers: BTreeSet<usize>,
    pub depth: Option<u32>,
    /// How many steps before the failure it last ran, and last ran a line for the first time.
    pub steps_since_run: Option<u32>,
    pub steps_since_new: Option<u32>,
    /// How many other methods ran after it.
    pub later_methods: Option<u32>,
    pub lines: BTreeSet<u32>,
}

#[derive(Default)]
pub struct Found {
    pub methods: BTreeMap<MethodKey, (Located, Signals)>,
}

impl Found {
    pub fn new(triggers: &[Trigger], traces: &[Traced], sources: &Sources) -> Self {
        let mut found = Self::default();
        for (trigger, traced) in traces.iter().enumerate() {
            found.add_executed(trigger, traced, sources);
        }
        for trigger in triggers {
            for (place, (frame, _)) in trigger.frames.iter().filter(|(frame, _)| !frame.file.is_test).enumerate() {
                lower(&mut found.signals(frame).frame, place);
            }
            found.add_called(trigger, sources);
        }
        found.add_overloads();
        let classes: BTreeSet<&str> = triggers.iter().map(|trigger| trigger.id.class()).collect();
        classes.into_iter().for_each(|class| found.add_tested(class, sources));

        found.methods.retain(|_, (located, _)| located.method().body_line.is_some());
        found
    }

    /// The methods that some trigger runs.
    pub fn executed(&self) -> impl Iterator<Item = &Located> {
        self.methods.values().filter(|(_, signals)| !signals.triggers.is_empty()).map(|(located, _)| located)
    }

    /// A fix often changes a method's overloads too, though no trigger runs them.
    fn add_overloads(&mut self) {
        let overloads = self
            .executed()
            .flat_map(|known| known.file.methods().filter(|other| other.method().name == known.method().name));
        for overload in overloads.collect::<Vec<_>>() {
            self.signals(&overload);
        }
    }

    fn signals(&mut self, located: &Located) -> &mut Signals {
        &mut self.methods.entry(located.key()).or_insert_with(|| (located.clone(), Signals::default())).1
    }

    fn add_executed(&mut self, trigger: usize, traced: &Traced, sources: &Sources) {
        let mut ticks: Vec<u64> = traced.usages.iter().map(|usage| usage.last_tick).collect();
        ticks.sort_unstable();
        for usage in &traced.usages {
            let Some(file) = sources.compiled_from(&usage.file).filter(|file| !file.is_test) else { continue };
            let later = ticks.len() - ticks.partition_point(|tick| *tick <= usage.last_tick);
            for (&line, &first_step) in &usage.lines {
                let Some(located) = file.method_at(line) else { continue };
                let signals = self.signals(&located);
                signals.triggers.insert(trigger);
                signals.lines.insert(line);
                lower(&mut signals.depth, usage.depth);
                lower(&mut signals.steps_since_run, traced.steps.saturating_sub(usage.last_step));
                lower(&mut signals.steps_since_new, traced.steps.saturating_sub(first_step));
                lower(&mut signals.later_methods, later as u32);
            }
        }
    }

    /// Follows calls by name and number of arguments, into the classes that the caller names.
    fn add_called(&mut self, trigger: &Trigger, sources: &Sources) {
        let frames = trigger.frames.iter().map(|(frame, _)| frame);
        let mut callers: Vec<Located> = trigger.test.iter().chain(&trigger.helpers).chain(frames).cloned().collect();
        for depth in 1..=CALL_DEPTH {
            let mut callees = Vec::new();
            for caller in &callers {
                let calls: BTreeSet<_> =
                    caller.method().calls.iter().map(|call| (call.name.as_str(), call.arguments)).collect();
                for callee in named_files(caller, sources).iter().flat_map(|file| file.methods()) {
                    let method = callee.method();
                    let is_variadic = method.parameters.last().is_some_and(|last| last.ends_with("..."));
                    let mut counts = calls.range((method.called_as(), 0)..=(method.called_as(), usize::MAX));
                    if counts.any(|(_, count)| is_variadic || *count == method.parameters.len()) {
                        let known = &mut self.signals(&callee).named_depth;
                        callees.extend(known.is_none_or(|known| known > depth).then(|| callee.clone()));
                        lower(known, depth);
                    }
                }
            }
            callers = callees;
        }
    }

    fn add_tested(&mut self, test_class: &str, sources: &Sources) {
        let name = java::simple_name(test_class.split('$').next().unwrap_or(test_class));
        let bare = ["TestCase", "Tests", "Test"]
            .iter()
            .find_map(|end| name.strip_suffix(end))
            .or(name.strip_prefix("Test"))
            .unwrap_or(name);

        // `TestDateTime_Basics` and `DateTimeParsingTest` both test `DateTime`.
        let ends = bare.match_indices(|c: char| c.is_uppercase() || c == '_').map(|(at, _)| at).chain([bare.len()]);
        let mains =
            |end: usize| sources.named(&bare[..end]).into_iter().filter(|file| !file.is_test).collect::<Vec<_>>();
        for tested in ends.rev().map(mains).find(|files| !files.is_empty()).unwrap_or_default() {
            tested.methods().for_each(|method| self.signals(&method).tested_class = true);
            for method in sources.lineage(&tested).iter().skip(1).flat_map(|file| file.methods()) {
                self.methods.entry(method.key()).and_modify(|(_, signals)| signals.tested_superclass = true);
            }
        }
    }
}

/// The main files of the caller's class, of the types that it or its fields name, and of their superclasses.
fn named_files(caller: &Located, sources: &Sources) -> Vec<Rc<SourceFile>> {
    let mut names = caller.tokens();
    let fields =
        caller.file.outline.fields.iter().filter(|field| field.names.iter().any(|name| names.contains(name.as_str())));
    let declarations: Vec<&str> = fields.flat_map(|field| java::tokens(caller.file.line(field.first_line))).collect();
    names.extend(declarations);
    let named = names.into_iter().flat_map(|name| sources.named(name)).chain([Rc::clone(&caller.file)]);
    let files = named.flat_map(|file| sources.lineage(&file)).filter(|file| !file.is_test);
    files.map(|file| (file.path.clone(), file)).collect::<BTreeMap<_, _>>().into_values().collect()
}

fn lower<T: Ord + Copy>(least: &mut Option<T>, value: T) {
    *least = Some(least.map_or(value, |known| known.min(value)));
}
