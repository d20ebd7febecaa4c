//! An experiment folder with its settings resolved and its subject found.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use crate::config::{self, Catalog, Plan};
use crate::prompt;
use crate::record::{BugId, FORMAT, RoundKey};
use crate::store::{Folder, paths};
use crate::subject::Subject;

pub struct Experiment {
    pub folder: Folder,
    /// With the settings as the user wrote them. `settings.json` gets their portable form.
    pub plan: Plan,
    pub subject: Arc<Subject>,
    pub catalog: Catalog,
}

impl Experiment {
    pub fn open(dir: &Path) -> Result<Self> {
        let folder = Folder::open(dir)?;
        let (plan, catalog) = Self::resolve(&folder)?;
        let subject = Subject::open(&plan.settings, folder.root())?;
        Ok(Self { folder, plan, subject, catalog })
    }

    /// Reads the settings, the templates and the manifest. This needs no Java.
    pub fn resolve(folder: &Folder) -> Result<(Plan, Catalog)> {
        let dir = folder.root();
        let settings = config::load(dir)?;
        let catalog = Subject::catalog(&settings, dir)?;
        let templates = prompt::templates(&settings, dir)?;
        let bugs = config::manifest(dir, &catalog)?;
        Ok((Plan { format: FORMAT, settings, templates, bugs }, catalog))
    }

    /// One of the subject's bugs, however the user spelled it. It need not be in the manifest.
    pub fn find_bug(&self, name: &str) -> Result<BugId> {
        config::find_bug(name, &self.catalog)
    }

    /// Writes `settings.json`, unless a change would make new rounds incomparable with the old.
    pub fn record_plan(&self) -> Result<()> {
        let folder = &self.folder;
        let mut new = Plan { settings: self.plan.settings.portable(folder.root()), ..self.plan.clone() };
        let _lock = folder.lock("plan")?;
        if let Some(old) = folder.plan()? {
            if old == new {
                return Ok(());
            }
            let arms = self.arms_with_replies(&old)?;
            new.keep_dropped_arms(&old, &arms);
            config::check_resume(&old, &new, &arms)?;
        }
        folder.write_json(paths::PLAN, &new)
    }

    /// Has `settings.json` list the manifest as it is now, for a bug that was added since the engine started.
    pub fn record_added_bug(&self, bug: &BugId) -> Result<()> {
        self.find_bug(bug.as_str())?;
        let bugs = config::manifest(self.folder.root(), &self.catalog)?;
        let _lock = self.folder.lock("plan")?;
        match self.folder.plan()? {
            Some(plan) if plan.bugs != bugs => self.folder.write_json(paths::PLAN, &Plan { bugs, ..plan }),
            _ => Ok(()),
        }
    }

    fn arms_with_replies(&self, plan: &Plan) -> Result<Vec<String>> {
        let mut arms = BTreeSet::new();
        for bug in self.folder.list(paths::PROMPTS)? {
            for key in self.folder.prompted_rounds(&BugId::new(bug))? {
                if !arms.contains(&key.arm) && self.is_answered(&key) {
                    arms.insert(key.arm);
                }
            }
        }
        Ok(arms.into_iter().filter(|arm| plan.templates.contains_key(arm)).collect())
    }

    fn is_answered(&self, key: &RoundKey) -> bool {
        let has_steps = || self.folder.trajectory(key).is_ok_and(|steps| steps.replies().next().is_some());
        self.folder.path(&paths::reply(key)).exists() || has_steps()
    }
}
