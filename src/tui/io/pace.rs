//! How much a live run may write to the terminal, so that it can be watched over a slow link.

use std::time::{Duration, Instant};

const BYTES_PER_SECOND: f64 = 7000.0;
/// What may be written at once after a quiet spell.
const BURST: Duration = Duration::from_millis(1000);
/// For this long after a key, frames are the user's doing and are not held back.
const AFTER_KEY: Duration = Duration::from_millis(700);
const BRIEF_GAP: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame {
    Whole,
    /// The header and the manifest only, to show a new receipt without delay.
    Brief,
}

pub struct Pace {
    /// When all that was written is paid for.
    paid_at: Instant,
    free_until: Instant,
    last_frame: Instant,
}

impl Pace {
    pub fn new(now: Instant) -> Self {
        Self { paid_at: now, free_until: now + AFTER_KEY, last_frame: now }
    }

    pub fn key(&mut self, now: Instant) {
        self.free_until = now + AFTER_KEY;
    }

    /// What to draw now, or how long to wait.
    pub fn next(&self, now: Instant, has_news: bool) -> Result<Frame, Duration> {
        let debt = self.paid_at.saturating_duration_since(now + BURST);
        let gap = (self.last_frame + BRIEF_GAP).saturating_duration_since(now);
        match debt.is_zero() || now < self.free_until {
            true => Ok(Frame::Whole),
            // A flood of receipts must not starve the other panes, or the link.
            false if !has_news || debt > 3 * BURST => Err(debt),
            false if gap.is_zero() => Ok(Frame::Brief),
            false => Err(debt.min(gap)),
        }
    }

    pub fn wrote(&mut self, now: Instant, bytes: usize) {
        self.last_frame = now;
        if now >= self.free_until {
            self.paid_at = self.paid_at.max(now) + Duration::from_secs_f64(bytes as f64 / BYTES_PER_SECOND);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_busy_run_keeps_under_ten_kilobytes_a_second_and_keys_never_wait() {
        let start = Instant::now();
        let mut pace = Pace::new(start);
        let mut written = 0;
        for now in (100..6100).map(|step| start + Duration::from_millis(10 * step)) {
            if let Ok(frame) = pace.next(now, true) {
                let bytes = if frame == Frame::Whole { 9000 } else { 900 };
                pace.wrote(now, bytes);
                written += bytes;
            }
        }
        assert!((360_000..600_000).contains(&written), "{written} bytes in a minute");
        let now = start + Duration::from_secs(61);
        pace.wrote(now, 20_000);
        assert!(pace.next(now, false).is_err());
        pace.key(now);
        assert_eq!(pace.next(now, false), Ok(Frame::Whole));
    }
}
