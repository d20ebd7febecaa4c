//! Words for what an engine is doing: how long it has run, and what it waits for.

use jiff::Timestamp;

use crate::record::{Activity, ControlKind, Stage};

/// A call that has sent nothing for so many seconds is pointed out.
const STALL_SECONDS: u64 = 3;

fn seconds_between(earlier: Timestamp, later: Timestamp) -> u64 {
    u64::try_from(later.duration_since(earlier).as_secs()).unwrap_or(0)
}

/// `7 s`, `2 min 05 s`, `1 h 02 min`. It moves on every second for an hour, to show that the screen is alive.
pub fn clock(seconds: u64) -> String {
    match seconds {
        0..60 => format!("{seconds} s"),
        60..3600 => format!("{} min {:02} s", seconds / 60, seconds % 60),
        _ => format!("{} h {:02} min", seconds / 3600, seconds / 60 % 60),
    }
}

/// Rounded up to whole seconds.
pub fn countdown(until: Timestamp, now: Timestamp) -> String {
    let millis = u64::try_from(until.duration_since(now).as_millis()).unwrap_or(0);
    clock(millis.div_ceil(1000))
}

/// How long the stage has lasted. An engine of release 1 does not say.
pub fn elapsed(work: &Activity, now: Timestamp) -> Option<String> {
    (work.since != Timestamp::default()).then(|| clock(seconds_between(work.since, now)))
}

/// For how many seconds a call has sent nothing, once that is long enough to tell.
pub fn stall(work: &Activity, now: Timestamp) -> Option<u64> {
    let heard = work.last_heard.unwrap_or(work.since).max(work.since);
    let silence = seconds_between(heard, now);
    (work.stage == Stage::Calling && heard != Timestamp::default() && silence >= STALL_SECONDS).then_some(silence)
}

/// `Lang-1/ochiai/1`, or `Lang-1` during its preparation.
pub fn place(work: &Activity) -> String {
    work.round.as_ref().map_or_else(|| work.bug_id.to_string(), |key| key.trial().to_string())
}

pub fn control_name(kind: ControlKind) -> &'static str {
    match kind {
        ControlKind::Empty => "empty patch",
        ControlKind::Broken => "broken patch",
        ControlKind::Fix => "developer's fix",
    }
}

/// Such as `calling the model, 14 s; last byte 9 s ago`.
pub fn describe(work: &Activity, now: Timestamp) -> String {
    let doing = match &work.stage {
        Stage::Backoff { until, reason } => return format!("calling again in {}: {reason}", countdown(*until, now)),
        Stage::Checkout => "checking out and building".to_owned(),
        Stage::Context => "measuring coverage".to_owned(),
        Stage::Step { .. } => {
            if work.saved_steps > 0 { "held before the step" } else { "held before the call" }.to_owned()
        }
        Stage::Calling => "calling the model".to_owned(),
        Stage::Running { what } => format!("running {what}"),
        Stage::Waiting { reason } => format!("waiting for {reason}"),
        Stage::Refuting { .. } => "looking for a counterexample".to_owned(),
        Stage::Queued => "waiting for a free workspace".to_owned(),
        Stage::Climbing { rung, done, total } => {
            let control = work.control.map(|kind| format!("control ({}): ", control_name(kind))).unwrap_or_default();
            let tests = if *total > 0 { format!(" {done}/{total}") } else { String::new() };
            format!("{control}{rung}{tests}")
        }
    };
    let Some(elapsed) = elapsed(work, now) else { return doing };

    match (&work.stage, work.last_heard) {
        (Stage::Calling, Some(heard)) => {
            format!("{doing}, {elapsed}; last byte {} ago", clock(seconds_between(heard, now)))
        }
        (Stage::Calling, None) => format!("{doing}, {elapsed}; no byte yet"),
        _ => format!("{doing}, {elapsed}"),
    }
}
