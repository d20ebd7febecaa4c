//! Each arm's patches as SWE-bench takes them: a file for each sample, with a line for each bug.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::json;

use super::package::Package;
use crate::record::{Origin, Receipt};
use crate::store::Folder;
use crate::text;

/// `copy` is the package itself.
pub fn add(package: &Package, copy: &Folder) -> Result<()> {
    let mut files: BTreeMap<String, String> = BTreeMap::new();
    for bug in copy.bugs_with_receipts()? {
        let mut receipts = copy.receipts(&bug)?;
        receipts.retain(|receipt| receipt.attempt == 1);
        for trial in receipts.chunk_by(|a, b| (&a.arm, a.sample) == (&b.arm, b.sample)) {
            let Some(receipt) = submitted(trial) else { continue };
            let diff =
                receipt.patch_file.as_ref().map(|path| copy.read(path)).transpose()?.flatten().unwrap_or_default();
            let line =
                json!({"instance_id": bug, "model_name_or_path": receipt.arm, "model_patch": text::decode(&diff)});
            let name = format!("predictions/{}.s{}.jsonl", receipt.arm, receipt.sample);
            files.entry(name).or_default().push_str(&format!("{line}\n"));
        }
    }
    files.iter().try_for_each(|(name, lines)| package.write(name, lines.as_bytes()))
}

/// The trial's plausible round, or else its last with a patch. None counts once a person has had a hand in it.
fn submitted(trial: &[Receipt]) -> Option<&Receipt> {
    let own = trial.iter().take_while(|receipt| !matches!(receipt.origin, Origin::Edited | Origin::Manual));
    own.max_by_key(|receipt| (receipt.plausible, receipt.patch_file.is_some()))
}
