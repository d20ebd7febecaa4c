//! The fixed and the patched project, each as what its build makes otherwise than the buggy version's.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::patch::Patch;
use crate::record::{Runner, Status};
use crate::workspace::Workspace;

pub struct Versions {
    fix: Overlay,
    patch: Overlay,
}

struct Overlay {
    /// Each class or resource, by its path on the classpath.
    files: Vec<(PathBuf, Vec<u8>)>,
    bytecode_hash: Option<String>,
}

impl Versions {
    /// `runner` is the bug's.
    pub fn build(workspace: &mut Workspace, runner: Runner, fix: &Patch, patch: &Patch) -> Result<Self> {
        Ok(Self { fix: Overlay::build(workspace, runner, fix)?, patch: Overlay::build(workspace, runner, patch)? })
    }

    pub fn are_the_same(&self) -> bool {
        let have_same_bytecode = self.fix.bytecode_hash.is_some() && self.fix.bytecode_hash == self.patch.bytecode_hash;
        have_same_bytecode || self.fix.files == self.patch.files
    }

    /// Into the folders `fix` and `patch`.
    pub(super) fn write_to(&self, dir: &Path) -> Result<()> {
        self.fix.write_to(&dir.join("fix"))?;
        self.patch.write_to(&dir.join("patch"))
    }
}

impl Overlay {
    fn build(workspace: &mut Workspace, runner: Runner, patch: &Patch) -> Result<Self> {
        let runner = if workspace.warm_obstacle(patch).is_some() { Runner::Plain } else { runner };
        let built = workspace.build(runner, patch, workspace.checkout.tools().setup_timeout())?;
        ensure!(built.status == Status::Pass, "what compiled on the ladder no longer does:\n{}", built.log);

        let bytecode_hash = workspace.bytecode_hash().filter(|_| runner == Runner::Warm);
        Ok(Self { files: workspace.new_on_classpath(runner)?, bytecode_hash })
    }

    fn write_to(&self, dir: &Path) -> Result<()> {
        fs::create_dir_all(dir)?;
        for (path, bytes) in &self.files {
            let file = dir.join(path);
            fs::create_dir_all(file.parent().unwrap_or(dir))?;
            fs::write(file, bytes)?;
        }
        Ok(())
    }
}
