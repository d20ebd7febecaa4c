//! The solver of `try`, `import` and an edit in the cockpit: the patch is there already.

use super::proposal::{Offer, PromptLedger, Proposal, Solver};
use crate::engine::calls::Refused;
use crate::engine::heartbeat::Work;
use crate::engine::job::GivenPatch;
use crate::ladder::Freshness;
use crate::record::{Reply, RoundKey};
use crate::store::{Folder, paths};
use crate::text;

pub struct Given<'a> {
    pub folder: &'a Folder,
    pub patch: &'a GivenPatch,
    pub outcomes: Freshness,
    pub request: Option<&'a String>,
}

impl Solver for Given<'_> {
    fn propose(&self, key: &RoundKey, _work: &Work) -> Result<Proposal, Refused> {
        let reply = Reply::written(text::decode(&self.patch.bytes).into_owned(), self.patch.origin);
        self.folder.write_json(&paths::reply(key), &reply)?;
        Ok(Proposal {
            reply,
            offer: Offer::Text(self.patch.bytes.clone()),
            origin: self.patch.origin,
            prompt: PromptLedger::default(),
            cost_usd: None,
            outcomes: self.outcomes,
            requests: self.request.cloned().into_iter().collect(),
        })
    }
}
