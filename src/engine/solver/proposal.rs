//! What every solver gives.

use crate::engine::calls::Refused;
use crate::engine::heartbeat::Work;
use crate::ladder::Freshness;
use crate::patch::Reading;
use crate::record::{Message, Origin, PromptSection, Reply, RoundKey};

pub trait Solver {
    /// The reply is in the folder once this returns. It holds no workspace while it waits.
    fn propose(&self, key: &RoundKey, work: &Work) -> Result<Proposal, Refused>;
}

pub struct Proposal {
    pub reply: Reply,
    pub offer: Offer,
    pub origin: Origin,
    pub prompt: PromptLedger,
    pub cost_usd: Option<f64>,
    /// Whether an outcome that is known may be taken over.
    pub outcomes: Freshness,
    /// Those that are served once the receipt is written. They stay till then, so that a crash forgets no edit.
    pub requests: Vec<String>,
}

pub enum Offer {
    /// What to read the patch from: the reply's text, or the bytes of the file that it came from.
    Text(Vec<u8>),
    /// An agent's patch is known exactly.
    Read(Reading),
}

/// What the receipt says of the prompt. A given patch had none.
#[derive(Default)]
pub struct PromptLedger {
    pub sections: Vec<PromptSection>,
    pub dropped_rounds: u32,
    pub fix_in_prompt: Option<bool>,
    pub fix_ochiai_rank: Option<u32>,
    pub is_disguised: bool,
    /// All that was said in the round before its reply, under the real names.
    pub conversation: Vec<Message>,
}
