//! What a call used, by the provider's count.

use crate::record::Reply;

/// `None` is unknown, never zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    pub input: Option<u64>,
    pub output: Option<u64>,
    /// The part of `input` that was read from the provider's cache.
    pub cached: Option<u64>,
    /// The part of `input` that was written to it.
    pub cache_writes: Option<u64>,
    /// A part of `output`.
    pub reasoning: Option<u64>,
    pub dollars: Option<f64>,
}

impl Usage {
    pub fn of(reply: &Reply) -> Self {
        let call = reply.call.as_ref();
        Self {
            input: reply.input_tokens,
            output: reply.output_tokens,
            cached: call.and_then(|call| call.cached_tokens),
            cache_writes: call.and_then(|call| call.cache_write_tokens),
            reasoning: call.and_then(|call| call.reasoning_tokens),
            dollars: call.and_then(|call| call.reported_cost_usd),
        }
    }

    /// The part of `input` that the cache had no part in.
    pub fn uncached(&self) -> Option<u64> {
        Some(self.input?.saturating_sub(self.cached.unwrap_or(0)).saturating_sub(self.cache_writes.unwrap_or(0)))
    }

    /// Servers that do not count say 0.
    pub fn without_zeros(self) -> Self {
        let known = |count: Option<u64>| count.filter(|&count| count > 0);
        Self { input: known(self.input), output: known(self.output), ..self }
    }
}
