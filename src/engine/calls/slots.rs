//! The limit on one model's calls in flight. A rate limit halves it, and replies win it back.

use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use tokio::sync::{Semaphore, SemaphorePermit};

const REPLIES_TO_WIN_A_SLOT: u32 = 2;

pub struct Slots {
    /// `concurrency`.
    most: usize,
    /// First come, first served.
    free: Semaphore,
    state: Mutex<State>,
}

struct State {
    limit: usize,
    /// Slots in use above the limit. They go when their calls end.
    excess: usize,
    /// How often the limit has been halved.
    cuts: u64,
    /// Since the limit last changed.
    replies: u32,
}

impl Slots {
    pub fn new(most: usize) -> Self {
        Self {
            most,
            free: Semaphore::new(most),
            state: Mutex::new(State { limit: most, excess: 0, cuts: 0, replies: 0 }),
        }
    }

    /// Waits for a slot, and calls `on_wait` first if none is free.
    pub async fn take(&self, on_wait: impl FnOnce()) -> Result<Slot<'_>> {
        let permit = match self.free.try_acquire() {
            Ok(permit) => permit,
            Err(_) => {
                on_wait();
                self.free.acquire().await?
            }
        };
        Ok(Slot { slots: self, permit: Some(permit), cuts_before: self.state().cuts })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The right to have one call in flight, until it is dropped.
pub struct Slot<'a> {
    slots: &'a Slots,
    permit: Option<SemaphorePermit<'a>>,
    cuts_before: u64,
}

impl Slot<'_> {
    pub fn report_rate_limit(&self) {
        let Some(mut state) = self.state_unless_outdated() else { return };
        let removed = state.limit / 2;
        state.limit -= removed;
        state.excess += removed - self.slots.free.forget_permits(removed);
        state.cuts += 1;
        state.replies = 0;
        tracing::info!(calls_at_once = state.limit, "slowing down after a rate limit");
    }

    pub fn report_reply(&self) {
        let Some(mut state) = self.state_unless_outdated().filter(|state| state.limit < self.slots.most) else {
            return;
        };
        state.replies += 1;
        if state.replies < REPLIES_TO_WIN_A_SLOT {
            return;
        }
        state.replies = 0;
        state.limit += 1;
        match state.excess {
            0 => self.slots.free.add_permits(1),
            _ => state.excess -= 1,
        }
    }

    /// A call that began before the last cut says nothing of the new limit. So one burst of refusals is one cut.
    fn state_unless_outdated(&self) -> Option<MutexGuard<'_, State>> {
        Some(self.slots.state()).filter(|state| state.cuts == self.cuts_before)
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        let mut state = self.slots.state();
        if state.excess > 0
            && let Some(permit) = self.permit.take()
        {
            state.excess -= 1;
            permit.forget();
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    fn take_all(slots: &Slots) -> Vec<Slot<'_>> {
        std::iter::from_fn(|| slots.take(|| {}).now_or_never()?.ok()).collect()
    }

    #[test]
    fn each_burst_of_rate_limits_halves_the_limit_down_to_one() {
        let slots = Slots::new(8);
        for expected in [8, 4, 2, 1, 1] {
            let burst = take_all(&slots);
            assert_eq!(burst.len(), expected);
            burst.iter().for_each(Slot::report_rate_limit);
        }
    }

    #[test]
    fn replies_win_the_slots_back_and_no_more() {
        let slots = Slots::new(8);
        slots.take(|| {}).now_or_never().unwrap().unwrap().report_rate_limit();
        for expected in [4, 6, 8, 8] {
            let calls = take_all(&slots);
            assert_eq!(calls.len(), expected);
            calls.iter().for_each(Slot::report_reply);
        }
    }
}
