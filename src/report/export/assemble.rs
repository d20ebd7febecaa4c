//! The steps of an export, from the audit of the experiment to the audit of its package.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::package::Package;
use super::redact::{Private, Redactor};
use super::{atif, predictions, records, settings};
use crate::config::UsageError;
use crate::report::audit::{Audit, CHECKSUMS, Depth};
use crate::report::build::Report;
use crate::report::render::Format;
use crate::store::{Folder, paths};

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
    let package = Package::new(stage.path().join(name), Redactor::new(private)?);
    settings::add(&package, folder, plan)?;
    let has_agents = audit.accounted.iter().any(|path| path.ends_with(".trajectory.json"));
    let changed = records::add(&package, folder, audit.accounted)?;

    let copy = Folder::open(&package.root)?;
    add_tables(&package, &copy)?;
    predictions::add(&package, &copy)?;
    if has_agents {
        atif::add(&package, &copy)?;
    }
    package.write("README.md", readme(&package.remarks()).as_bytes())?;
    package.write(".gitattributes", b"* -text\n")?;
    package.write(CHECKSUMS, package.checksums().as_bytes())?;

    let depth = if changed == 0 { Depth::Presence } else { Depth::Contents };
    if let Some(fault) = Audit::with(&copy, depth)?.faults.first() {
        bail!("the package would not verify, so nothing was exported: {fault}");
    }
    fs::rename(&package.root, &out).with_context(|| format!("cannot write {}", out.display()))?;
    Ok(package.remarks())
}

/// They are made from the package itself, so they are what a stranger will get.
fn add_tables(package: &Package, copy: &Folder) -> Result<()> {
    package.write(paths::RESULTS, &copy.render_results()?)?;
    let report = Report::of(copy)?;
    for format in Format::ALL {
        let extension = if format == Format::Latex { "tex" } else { format.as_str() };
        package.write(&format!("tables/report.{extension}"), format.render(&report, None)?.as_bytes())?;
    }
    Ok(())
}

fn readme(remarks: &[String]) -> String {
    let mut readme = include_str!("package.md").replace("VERSION", env!("CARGO_PKG_VERSION"));
    if !remarks.is_empty() {
        readme.push_str("\n## Remarks\n\n");
        readme.extend(remarks.iter().map(|remark| format!("- {remark}\n")));
    }
    readme
}
