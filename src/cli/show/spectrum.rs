//! The lines of a bug that Ochiai suspects most.

use anyhow::{Result, bail};

use crate::record::{BugId, ContextRecord, SuspiciousLine};
use crate::store::{Folder, paths};

pub fn read(folder: &Folder, bug: &BugId) -> Result<Vec<SuspiciousLine>> {
    let Some(context) = folder.read_json::<ContextRecord>(&paths::context(bug))? else {
        bail!("{bug} has no spectrum yet; `patchdeck prompt {} {bug} ochiai` works it out", folder.root().display());
    };
    if let Some(why) = &context.coverage_error {
        bail!("{bug} has no spectrum: {why}");
    }
    Ok(context.spectrum)
}

pub fn table(lines: &[SuspiciousLine]) -> String {
    let mut out = format!("{:>4}  {:<6} {:>4} {:>5} {:>5}  line\n", "rank", "ochiai", "ef", "ep", "tied");
    for (SuspiciousLine { score, ef, ep, tied, path, line, method, .. }, rank) in lines.iter().zip(1..) {
        out += &format!("{rank:>4}  {score:.4} {ef:>4} {ep:>5} {tied:>5}  {path}:{line}  {method}\n");
    }
    out
}
