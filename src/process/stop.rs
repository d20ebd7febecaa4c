//! Breaking work off: all of it, or that of one thread.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::Result;

static STOPPING: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

thread_local!(static OWN_CANCELLATION: RefCell<Cancellation> = RefCell::default());

/// The error of all work that [`stop`] or a [`Cancellation`] cut short.
#[derive(Debug, thiserror::Error)]
#[error("stopped")]
pub struct Stopped;

/// Makes every wait, now and later, end in [`Stopped`].
pub fn stop() {
    STOPPING.store(true, Ordering::SeqCst);
}

pub fn is_stopping() -> bool {
    STOPPING.load(Ordering::SeqCst)
}

/// Has SIGTERM and SIGINT [`stop`] at once, in the handler. Slurm signals our children together with us,
/// and their deaths must not be taken for a patch's doing before some thread gets to look at the signal.
pub fn stop_on_signals() -> Result<()> {
    for signal in [signal_hook::consts::SIGTERM, signal_hook::consts::SIGINT] {
        signal_hook::flag::register(signal, Arc::clone(&STOPPING))?;
    }
    Ok(())
}

/// An error once this thread's work is to end.
pub fn check_stop() -> Result<()> {
    let is_cancelled = OWN_CANCELLATION.with_borrow(|own| own.0.load(Ordering::SeqCst));
    if is_cancelled || is_stopping() { Err(Stopped.into()) } else { Ok(()) }
}

/// A [`stop`] for one thread.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// For a thread that is to end with this one.
    pub fn of_this_thread() -> Self {
        OWN_CANCELLATION.with_borrow(Self::clone)
    }

    /// From now on, [`check_stop`] on this thread heeds it.
    pub fn bind_to_this_thread(&self) {
        OWN_CANCELLATION.set(self.clone());
    }

    pub fn cancel(&self) {
        self.0.store(true, Ordering::SeqCst);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cancellation_stops_its_own_thread_alone() {
        let cancellation = Cancellation::default();
        cancellation.cancel();
        let bound = std::thread::spawn(move || {
            cancellation.bind_to_this_thread();
            check_stop()
        });
        assert!(bound.join().unwrap().unwrap_err().is::<Stopped>());
        assert!(check_stop().is_ok());
    }
}
