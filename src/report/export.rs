//! Writes a replication package: an experiment folder that a stranger can verify and report on,
//! with no secret and no local path.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::audit::CHECKSUMS;
use super::redact::{Private, Redactor, hide_named_secrets};
use super::{Audit, Format, Report};
use crate::config::{Plan, Settings, SubjectKind, UsageError};
use crate::record::EventKind;
use crate::store::{EventReader, Folder, paths};
use crate::text;

struct Package<'a> {
    from: &'a Folder,
    root: PathBuf,
    redactor: Redactor,
    /// The hash of each file written.
    hashes: BTreeMap<String, String>,
    /// What the package lacks, or holds in another form than the experiment.
    remarks: BTreeSet<String>,
}

/// `out` appears whole or not at all. Returns the remarks that the package's README holds too.
pub fn export(folder: &Folder, out: &Path, private: &Private) -> Result<Vec<String>> {
    if out.exists() && fs::read_dir(out).map_or(true, |mut entries| entries.next().is_some()) {
        bail!(UsageError(format!("{} exists already; name a new folder for the package", out.display())));
    }
    let audit = Audit::of(folder)?;
    if let Some(first) = audit.faults.first() {
        bail!("the experiment does not verify, so nothing was exported: {first}\n`patchdeck verify` lists every fault");
    }
    let plan = folder.plan()?.context("there is nothing to export yet; start with `patchdeck run`")?;
    let out = std::path::absolute(out)?;
    let (parent, name) = out.parent().zip(out.file_name()).context("name a new folder for the package")?;
    let stage = fs::create_dir_all(parent)
        .and_then(|()| tempfile::Builder::new().prefix(".export").tempdir_in(parent))
        .with_context(|| format!("cannot write in {}", parent.display()))?;
    let (root, redactor) = (stage.path().join(name), Redactor::new(private)?);
    let mut package = Package { from: folder, root, redactor, hashes: BTreeMap::new(), remarks: BTreeSet::new() };
    package.add_settings(plan)?;
    // Sorted, so that prompts and replies have their hashes before the receipts that name them.
    for path in audit.accounted.iter().filter(|path| !path.starts_with(paths::EVENTS) && *path != paths::PLAN) {
        package.add_record(path)?;
    }
    package.add_events(&audit)?;
    package.finish()?;
    fs::rename(&package.root, &out).with_context(|| format!("cannot write {}", out.display()))?;
    Ok(package.remarks.into_iter().collect())
}

impl Package<'_> {
    fn write(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        let text = String::from_utf8_lossy(bytes);
        ensure!(!self.redactor.has_key(&text), "{path} holds a key, and cannot be changed; nothing was exported");
        if self.redactor.has_folder(&text) {
            self.remarks.insert(format!("{path} names a local folder. It is source code, and was left as it is."));
        }
        let file = self.root.join(path);
        let written = file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&file, bytes));
        self.hashes.insert(path.to_owned(), text::sha256(bytes));
        written.with_context(|| format!("cannot write {path} into the package"))
    }

    fn add_record(&mut self, path: &str) -> Result<()> {
        let bytes = self.from.read(path)?.with_context(|| format!("{path} is missing"))?;
        if path.starts_with(paths::LOGS) {
            return self.write(path, self.redactor.log(&text::decode(&bytes)).as_bytes());
        }
        if !path.ends_with(".json") || path.contains("/originals/") {
            return self.write(path, &bytes);
        }
        let mut record: Value = serde_json::from_slice(&bytes)?;
        let mut is_changed = self.redactor.json(&mut record);
        for (file, hash) in [("prompt_file", "prompt_hash"), ("reply_file", "reply_hash")] {
            let now = record[file].as_str().and_then(|file| self.hashes.get(file));
            if let Some(now) = now.filter(|now| record[hash] != **now) {
                (record[hash], is_changed) = (now.as_str().into(), true);
            }
        }
        if !is_changed {
            return self.write(path, &bytes);
        }
        self.remarks.insert(format!("{path} was changed, to hide a key or a local folder."));
        self.write(path, format!("{record:#}\n").as_bytes())
    }

    /// One log in place of the engines' own, whose names and calls' names tell the host.
    fn add_events(&mut self, audit: &Audit) -> Result<()> {
        let mut log = String::new();
        for mut event in EventReader::default().read_new(self.from)? {
            match &mut event.kind {
                // A live engine has gone on since the audit.
                EventKind::Committed { key } if !audit.accounted.contains(&paths::receipt(key)) => continue,
                EventKind::Halted { message: said, .. } | EventKind::Paused { reason: said } => {
                    *said = self.redactor.message(said);
                }
                EventKind::Reserved { call, .. } | EventKind::Spent { call, .. } => *call = text::sha256(&call),
                EventKind::Started { .. } | EventKind::Prepared { .. } | EventKind::Committed { .. } => {}
            }
            log += &(serde_json::to_string(&event)? + "\n");
        }
        self.write(&format!("{}/exported.jsonl", paths::EVENTS), log.as_bytes())
    }

    /// The user's own `experiment.toml` and `manifest.csv` stay behind: a comment or a column may hold anything.
    fn add_settings(&mut self, mut plan: Plan) -> Result<()> {
        plan.settings = plan.settings.portable(self.from.root());
        let Settings { arm, model, .. } = &mut plan.settings;
        for model in arm.values_mut().filter_map(|arm| arm.model.as_mut()).chain(model) {
            hide_named_secrets(&mut model.extra);
        }
        let mut recorded = serde_json::to_value(&plan)?;
        self.redactor.json(&mut recorded);
        self.write(paths::PLAN, format!("{recorded:#}\n").as_bytes())?;

        let Plan { mut settings, templates, bugs, .. } = serde_json::from_value(recorded)?;
        let shared = settings.prompt.template.take();
        for (arm, template) in templates {
            if shared.is_some() || settings.arm.get(&arm).is_some_and(|own| own.template.is_some()) {
                let path = format!("templates/{arm}.jinja");
                ensure!(is_inside(Path::new(&path)), "{} is damaged: `{arm}` cannot name an arm", paths::PLAN);
                self.write(&path, template.as_bytes())?;
                settings.arm.entry(arm).or_default().template = Some(path.into());
            }
        }
        if settings.subject.kind == SubjectKind::Local {
            self.add_project(&settings)?;
        }
        if settings.validation.wrap.iter().any(|word| word.contains('…')) {
            self.remarks
                .insert("`wrap` in experiment.toml has lost its local paths; mend it before revalidating.".into());
        }
        self.write(paths::SETTINGS, toml::to_string(&settings)?.as_bytes())?;
        let manifest: String = bugs.iter().map(|bug| format!("{bug}\n")).collect();
        self.write(paths::MANIFEST, format!("bug_id\n{manifest}").as_bytes())
    }

    /// A local project, as far as it lies inside the experiment folder.
    fn add_project(&mut self, Settings { subject, .. }: &Settings) -> Result<()> {
        let mut inputs = BTreeSet::new();
        for bug in subject.bugs.values() {
            inputs.extend(bug.inject.iter().chain(&bug.fix).cloned());
            let root = bug.root.as_ref().or(subject.root.as_ref()).cloned().unwrap_or_default();
            let jars =
                subject.classpath.iter().map(|entry| entry.parent().filter(|_| entry.ends_with("*")).unwrap_or(entry));
            if root.components().all(|part| part == Component::CurDir) {
                inputs.extend(
                    subject.sources.iter().chain(&subject.tests).map(PathBuf::from).chain(jars.map(Into::into)),
                );
            } else {
                inputs.extend(jars.filter(|jar| !is_inside(jar)).map(Into::into).chain([root]));
            }
        }
        for input in inputs {
            let is_whole_folder = input.components().all(|part| part == Component::CurDir);
            if !is_inside(&input) || is_whole_folder || !self.from.root().join(&input).exists() {
                let name = input.file_name().unwrap_or(input.as_os_str()).display();
                self.remarks.insert(format!("The project's `{name}` is not included. Only revalidating needs it."));
                continue;
            }
            // Hidden files hold histories and keys, and links may lead anywhere.
            let walk = walkdir::WalkDir::new(self.from.root().join(&input)).into_iter();
            for entry in walk.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
                let entry = entry?;
                if entry.file_type().is_file() {
                    let path: PathBuf = entry.path().strip_prefix(self.from.root())?.components().collect();
                    self.write(&path.to_string_lossy(), &fs::read(entry.path())?)?;
                }
            }
        }
        Ok(())
    }

    /// The tables are made from the package itself, so they are what a stranger will get.
    fn finish(&mut self) -> Result<()> {
        let folder = Folder::open(&self.root)?;
        self.write(paths::RESULTS, &folder.render_results()?)?;
        let report = Report::build(&folder)?;
        for format in Format::ALL {
            let extension = if format == Format::Latex { "tex" } else { format.as_str() };
            self.write(&format!("tables/report.{extension}"), report.render(format, None)?.as_bytes())?;
        }
        let remarks: String = self.remarks.iter().map(|remark| format!("- {remark}\n")).collect();
        let remarks = if remarks.is_empty() { remarks } else { format!("\n## Remarks\n\n{remarks}") };
        let readme = include_str!("package.md").replace("VERSION", env!("CARGO_PKG_VERSION")) + &remarks;
        self.write("README.md", readme.as_bytes())?;
        self.write(".gitattributes", b"* -text\n")?;
        let sums: String = self.hashes.iter().map(|(path, hash)| format!("{hash}  {path}\n")).collect();
        self.write(CHECKSUMS, sums.as_bytes())?;
        match Audit::of(&folder)?.faults.first() {
            Some(fault) => bail!("the package would not verify, so nothing was exported: {fault}"),
            None => Ok(()),
        }
    }
}

fn is_inside(path: &Path) -> bool {
    !path.starts_with("…") && path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}
