//! A bug's disguise: chosen once from its buggy version, and then kept in the folder.

use std::collections::HashSet;

use anyhow::{Result, ensure};

use crate::disguise::{Disguise, OwnNames};
use crate::jvm::{End, Event, Request};
use crate::store::{Folder, paths};
use crate::subject::Checkout;
use crate::text;
use crate::workspace::Workspace;

pub fn disguise_of(folder: &Folder, workspace: &mut Workspace, seed: u64) -> Result<Disguise> {
    let bug = workspace.checkout.bug.clone();
    let stored: Option<Disguise> = folder.read_json(&paths::disguise(&bug))?;
    if let Some(stored) = stored.filter(|stored| stored.seed() == seed) {
        return Ok(stored);
    }

    let own = own_names(&workspace.checkout)?;
    let library = library_names(workspace, &own.library_packages())?;
    // A bug of the user's own may be named after its fault.
    let project = if bug.project() == bug.as_str() { "" } else { bug.project() };
    let disguise = Disguise::choose(&own, &library, project, seed);
    folder.write_json(&paths::disguise(&bug), &disguise)?;
    Ok(disguise)
}

fn own_names(checkout: &Checkout) -> Result<OwnNames> {
    let mut own = OwnNames::default();
    for path in checkout.java_sources() {
        let is_test = checkout.facts.package_folder(&path).is_none();
        own.add_source(&text::decode(&checkout.original(&path)?), is_test);
    }
    Ok(own)
}

fn library_names(workspace: &mut Workspace, packages: &[String]) -> Result<HashSet<String>> {
    let limit = workspace.checkout.tools().setup_timeout();
    let mut all = HashSet::new();
    let end = workspace.lend_jvm()?.request(&Request::Names { packages }, limit, &mut |event| {
        if let Event::Names { names } = event {
            all.extend(names);
        }
    })?;
    ensure!(end == End::Finished, "the names of the project's libraries could not be read in time");
    Ok(all)
}
