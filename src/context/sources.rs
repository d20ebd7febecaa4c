//! The buggy version's source files, each read and outlined when first needed.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::java::{self, Method, Outline};
use crate::record::MethodKey;
use crate::text;

pub struct SourceFile {
    /// Relative to the project.
    pub path: String,
    pub is_test: bool,
    pub lines: Vec<String>,
    pub outline: Outline,
    text: String,
}

/// A method, and the file that holds it.
#[derive(Clone)]
pub struct Located {
    pub file: Rc<SourceFile>,
    index: usize,
}

impl SourceFile {
    pub fn new(path: &str, is_test: bool, text: &str) -> Self {
        let lines = text.lines().map(String::from).collect();
        Self { path: path.to_owned(), is_test, lines, outline: java::outline(text), text: text.to_owned() }
    }

    /// Empty where there is no such line.
    pub fn line(&self, line: u32) -> &str {
        self.lines.get((line as usize).wrapping_sub(1)).map_or("", String::as_str)
    }

    pub fn name(&self) -> &str {
        stem(&self.path)
    }

    pub fn methods(self: &Rc<Self>) -> impl Iterator<Item = Located> + use<> {
        let file = Rc::clone(self);
        (0..self.outline.methods.len()).map(move |index| Located { file: Rc::clone(&file), index })
    }

    pub fn method_at(self: &Rc<Self>, line: u32) -> Option<Located> {
        let index = self.outline.methods.iter().position(|method| method.holds(line))?;
        Some(Located { file: Rc::clone(self), index })
    }

    /// The method that holds the line; else its class, as for a field's initialiser.
    pub fn label_at(self: &Rc<Self>, line: u32) -> String {
        self.method_at(line)
            .map_or_else(|| format!("{} (outside methods)", self.name()), |found| found.method().label())
    }
}

impl Located {
    pub fn method(&self) -> &Method {
        &self.file.outline.methods[self.index]
    }

    pub fn key(&self) -> MethodKey {
        MethodKey { path: self.file.path.clone(), first_byte: self.method().bytes.start }
    }

    pub fn source(&self) -> &str {
        self.file.text.get(self.method().bytes.clone()).unwrap_or_default()
    }

    pub fn tokens(&self) -> BTreeSet<&str> {
        java::tokens(self.source()).into_iter().collect()
    }
}

pub struct Sources {
    root: PathBuf,
    /// By a file's name without `.java`: its path, and whether it is a test's.
    by_name: BTreeMap<String, Vec<(String, bool)>>,
    opened: RefCell<BTreeMap<String, Rc<SourceFile>>>,
}

impl Sources {
    pub fn new(root: &Path, main_dirs: &[String], test_dirs: &[String]) -> Self {
        let mut paths = BTreeMap::new();
        for (dir, is_test) in main_dirs.iter().map(|dir| (dir, false)).chain(test_dirs.iter().map(|dir| (dir, true))) {
            for entry in walkdir::WalkDir::new(root.join(dir)).into_iter().flatten() {
                let path = entry.path().strip_prefix(root).ok().and_then(Path::to_str);
                paths.extend(path.filter(|path| path.ends_with(".java")).map(|path| (path.to_owned(), is_test)));
            }
        }

        let mut by_name: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for (path, is_test) in paths {
            by_name.entry(stem(&path).to_owned()).or_default().push((path, is_test));
        }
        Self { root: root.to_owned(), by_name, opened: RefCell::default() }
    }

    /// The files called `name.java`.
    pub fn named(&self, name: &str) -> Vec<Rc<SourceFile>> {
        let found = self.by_name.get(name).into_iter().flatten();
        found.filter_map(|(path, is_test)| self.open(path, *is_test)).collect()
    }

    pub fn at(&self, path: &str) -> Option<Rc<SourceFile>> {
        self.named(stem(path)).into_iter().find(|file| file.path == path)
    }

    /// The file that the JVM calls `pkg/File.java`, wherever it lies.
    pub fn compiled_from(&self, file: &str) -> Option<Rc<SourceFile>> {
        let package = file.rsplit_once('/').map_or("", |(package, _)| package).replace('/', ".");
        // An old parser's keyword, as in the package `lang.enum`, can hide the declaration.
        self.named(stem(file)).into_iter().find(|found| {
            found.outline.package == package || (file.contains('/') && found.path.ends_with(&format!("/{file}")))
        })
    }

    /// The file of a class, by its binary name; `file` is what a stack frame says, if it says.
    pub fn of_class(&self, class: &str, file: Option<&str>) -> Option<Rc<SourceFile>> {
        let (package, name) =
            class.rsplit_once('.').map_or((String::new(), class), |(p, name)| (p.replace('.', "/") + "/", name));
        let outer = name.split('$').next().unwrap_or(name);
        self.compiled_from(&file.map_or_else(|| format!("{package}{outer}.java"), |file| format!("{package}{file}")))
    }

    /// `file`, and then the files of all that its first type inherits from, the nearest first.
    pub fn lineage(&self, file: &Rc<SourceFile>) -> Vec<Rc<SourceFile>> {
        let mut lineage = vec![Rc::clone(file)];
        let mut next = 0;
        while let Some(file) = lineage.get(next).cloned() {
            for name in file.outline.types.iter().take(1).flat_map(|declared| &declared.supers) {
                let nearest =
                    self.named(name).into_iter().min_by_key(|found| found.outline.package != file.outline.package);
                lineage.extend(nearest.filter(|found| lineage.iter().all(|known| known.path != found.path)));
            }
            next += 1;
        }
        lineage
    }

    fn open(&self, path: &str, is_test: bool) -> Option<Rc<SourceFile>> {
        if let Some(file) = self.opened.borrow().get(path) {
            return Some(Rc::clone(file));
        }
        let bytes = std::fs::read(self.root.join(path)).ok()?;
        let file = Rc::new(SourceFile::new(path, is_test, &text::decode(&bytes)));
        self.opened.borrow_mut().insert(path.to_owned(), Rc::clone(&file));
        Some(file)
    }
}

fn stem(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path).trim_end_matches(".java")
}
