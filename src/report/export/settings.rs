//! Writes a package's settings, manifest and templates, and copies a local project into it.
//!
//! The user's own `experiment.toml` and `manifest.csv` stay behind: a comment or a column may hold anything.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};

use super::package::Package;
use super::redact::{HIDDEN, hide_named_secrets};
use crate::config::{Plan, Settings, SubjectKind, SubjectSettings};
use crate::store::{Folder, paths};

pub fn add(package: &Package, from: &Folder, plan: Plan) -> Result<()> {
    let mut recorded = serde_json::to_value(Plan { settings: without_secrets(&plan.settings, from), ..plan })?;
    package.redactor.json(&mut recorded);
    package.write(paths::PLAN, format!("{recorded:#}\n").as_bytes())?;

    let Plan { mut settings, templates, bugs, .. } = serde_json::from_value(recorded)?;
    add_templates(package, &mut settings, templates)?;
    if settings.subject.kind != SubjectKind::Defects4j {
        add_project(package, from, &settings.subject)?;
    }
    if settings.validation.wrap.iter().any(|word| word.contains(HIDDEN)) {
        package.remark("`wrap` in experiment.toml has lost its local paths; fix it before revalidating.");
    }

    package.write(paths::SETTINGS, toml::to_string(&settings)?.as_bytes())?;
    let manifest: String = bugs.iter().map(|bug| format!("{bug}\n")).collect();
    package.write(paths::MANIFEST, format!("bug_id\n{manifest}").as_bytes())
}

fn without_secrets(settings: &Settings, from: &Folder) -> Settings {
    let mut settings = settings.portable(from.root());
    for model in settings.all_models_mut() {
        hide_named_secrets(&mut model.extra);
    }
    settings
}

/// Each arm that does not use the built-in template gets a file of its own, which `settings` then name.
fn add_templates(package: &Package, settings: &mut Settings, templates: BTreeMap<String, String>) -> Result<()> {
    let shared = settings.prompt.template.take();
    for (arm, template) in templates {
        if shared.is_some() || settings.arm.get(&arm).is_some_and(|own| own.template.is_some()) {
            let path = format!("templates/{arm}.jinja");
            ensure!(is_inside(Path::new(&path)), "{} is damaged: `{arm}` cannot name an arm", paths::PLAN);
            package.write(&path, template.as_bytes())?;
            settings.arm.entry(arm).or_default().template = Some(path.into());
        }
    }
    Ok(())
}

/// A local project, as far as it lies inside the experiment folder.
fn add_project(package: &Package, from: &Folder, subject: &SubjectSettings) -> Result<()> {
    if subject.kind == SubjectKind::Git {
        package.remark("The git repository is not included. Only revalidating needs it: clone it, and set `repo`.");
    }
    for input in project_inputs(from, subject) {
        if !is_inside(&input) || is_experiment_folder(&input) || !from.root().join(&input).exists() {
            let name = input.file_name().unwrap_or(input.as_os_str()).display();
            package.remark(format!("The project's `{name}` is not included. Only revalidating needs it."));
            continue;
        }

        // Hidden files hold histories and keys, and links may lead anywhere.
        let walk = walkdir::WalkDir::new(from.root().join(&input)).into_iter();
        for entry in walk.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
            let entry = entry?;
            if entry.file_type().is_file() {
                let path: PathBuf = entry.path().strip_prefix(from.root())?.components().collect();
                package.write(&path.to_string_lossy(), &fs::read(entry.path())?)?;
            }
        }
    }
    Ok(())
}

/// The files and folders that a local project's bugs are made from.
fn project_inputs(from: &Folder, subject: &SubjectSettings) -> BTreeSet<PathBuf> {
    let jars =
        || subject.classpath.iter().map(|entry| entry.parent().filter(|_| entry.ends_with("*")).unwrap_or(entry));
    let mut inputs = BTreeSet::new();
    for bug in subject.bugs.values() {
        inputs.extend(bug.inject.iter().chain(&bug.fix).chain(&bug.test_patch).cloned());
        if subject.kind == SubjectKind::Git {
            continue;
        }
        let root = bug.root.as_ref().or(subject.root.as_ref()).cloned().unwrap_or_default();
        if is_experiment_folder(&root) {
            inputs.extend(subject.sources.iter().chain(&subject.tests).map(PathBuf::from));
            inputs.extend(jars().map(PathBuf::from));
            // Unlike sources, a folder of resources need not exist.
            let resources = subject.resources.iter().chain(&subject.test_resources);
            inputs.extend(resources.filter(|folder| from.path(folder).exists()).map(PathBuf::from));
        } else {
            inputs.extend(jars().filter(|jar| !is_inside(jar)).map(PathBuf::from));
            inputs.insert(root);
        }
    }
    inputs
}

fn is_experiment_folder(path: &Path) -> bool {
    path.components().all(|part| part == Component::CurDir)
}

fn is_inside(path: &Path) -> bool {
    !path.starts_with(HIDDEN) && path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}
