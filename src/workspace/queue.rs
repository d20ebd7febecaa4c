//! Who gets which workspace. A workspace is of one bug, and making it that of another costs a cold JVM.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::record::BugId;

/// A bug gets a further workspace once its patches have queued for about as long as a new one takes to start.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket(u64);

/// A place among the `capacity`.
#[derive(Debug, PartialEq)]
pub enum Grant<W> {
    /// With an idle workspace of the same bug.
    Reuse(W),
    Empty,
    /// With another bug's workspace, to be closed.
    Replace(W),
}

struct Idle<W> {
    bug: BugId,
    workspace: W,
    since: Instant,
}

pub struct Queue<W> {
    capacity: usize,
    /// One more place for each job that leaves its core idle, up to `capacity` more.
    sleepers: usize,
    /// The longest idle first.
    idle: Vec<Idle<W>>,
    leased: Vec<BugId>,
    waiting: Vec<(Ticket, BugId)>,
    /// Since when someone has always been waiting, for each bug.
    queued_since: HashMap<BugId, Instant>,
    tickets: u64,
}

impl<W> Queue<W> {
    pub fn new(capacity: usize) -> Self {
        Self {
            capacity,
            sleepers: 0,
            idle: Vec::new(),
            leased: Vec::new(),
            waiting: Vec::new(),
            queued_since: HashMap::new(),
            tickets: 0,
        }
    }

    pub fn join(&mut self, bug: &BugId, now: Instant) -> Ticket {
        self.tickets += 1;
        self.waiting.push((Ticket(self.tickets), bug.clone()));
        self.queued_since.entry(bug.clone()).or_insert(now);
        Ticket(self.tickets)
    }

    pub fn leave(&mut self, ticket: Ticket) {
        self.waiting.retain(|(other, _)| *other != ticket);
        self.queued_since.retain(|bug, _| self.waiting.iter().any(|(_, other)| other == bug));
    }

    /// `None` while the ticket has to wait. With a grant it leaves the queue.
    pub fn grant(&mut self, ticket: Ticket, now: Instant) -> Option<Grant<W>> {
        let bug = self.waiting.iter().find(|(other, _)| *other == ticket)?.1.clone();
        let (first, _) = self.waiting.iter().find(|(_, other)| *other == bug)?;
        if *first != ticket || self.leased.len() >= self.places() {
            return None;
        }
        let grant = match self.idle.iter().rposition(|idle| idle.bug == bug) {
            Some(at) => Grant::Reuse(self.idle.remove(at).workspace),
            None if self.may_have_another(&bug, now) => self.make_room()?,
            None => return None,
        };
        self.leave(ticket);
        self.leased.push(bug);
        Some(grant)
    }

    pub fn give_back(&mut self, bug: &BugId, workspace: Option<W>, now: Instant) {
        if let Some(at) = self.leased.iter().position(|other| other == bug) {
            self.leased.remove(at);
        }
        self.idle.extend(workspace.map(|workspace| Idle { bug: bug.clone(), workspace, since: now }));
    }

    /// Takes out the idle workspaces that `is_unwanted` names, by their bug and since when they are idle.
    pub fn take_idle(&mut self, is_unwanted: impl Fn(&BugId, Instant) -> bool) -> Vec<W> {
        self.idle.extract_if(.., |idle| is_unwanted(&idle.bug, idle.since)).map(|idle| idle.workspace).collect()
    }

    pub fn add_sleeper(&mut self) {
        self.sleepers += 1;
    }

    pub fn remove_sleeper(&mut self) {
        self.sleepers -= 1;
    }

    fn places(&self) -> usize {
        self.capacity + self.sleepers.min(self.capacity)
    }

    fn has_workspace(&self, bug: &BugId) -> bool {
        self.leased.contains(bug) || self.idle.iter().any(|idle| idle.bug == *bug)
    }

    fn may_have_another(&self, bug: &BugId, now: Instant) -> bool {
        if !self.has_workspace(bug) {
            return true;
        }
        let has_queued_long = self.queued_since.get(bug).is_some_and(|since| now - *since >= PATIENCE);
        has_queued_long && self.waiting.iter().all(|(_, other)| self.has_workspace(other))
    }

    fn make_room(&mut self) -> Option<Grant<W>> {
        if self.idle.len() + self.leased.len() < self.places() {
            return Some(Grant::Empty);
        }
        let at = self.idle.iter().position(|idle| !self.queued_since.contains_key(&idle.bug))?;
        Some(Grant::Replace(self.idle.remove(at).workspace))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ask(queue: &mut Queue<&'static str>, bug: &str, now: Instant) -> (Ticket, Option<Grant<&'static str>>) {
        let ticket = queue.join(&BugId::new(bug), now);
        (ticket, queue.grant(ticket, now))
    }

    #[test]
    fn a_bug_waits_for_its_own_workspace_and_gets_another_only_if_that_lasts() {
        let start = Instant::now();
        let mut queue = Queue::new(2);
        assert_eq!(ask(&mut queue, "A", start).1, Some(Grant::Empty));
        let (second, at_once) = ask(&mut queue, "A", start);
        let (third, _) = ask(&mut queue, "A", start);
        assert_eq!(at_once, None);

        queue.give_back(&BugId::new("A"), Some("warm A"), start);
        assert_eq!(queue.grant(third, start), None);
        assert_eq!(queue.grant(second, start), Some(Grant::Reuse("warm A")));
        assert_eq!(queue.grant(third, start + PATIENCE), Some(Grant::Empty));
        let (fourth, _) = ask(&mut queue, "A", start);
        assert_eq!(queue.grant(fourth, start + PATIENCE * 9), None);
    }

    #[test]
    fn another_bug_takes_over_only_a_workspace_that_no_one_waits_for() {
        let now = Instant::now();
        let mut queue = Queue::new(1);
        ask(&mut queue, "A", now);
        let (of_b, _) = ask(&mut queue, "B", now);
        let (of_a, _) = ask(&mut queue, "A", now);

        queue.give_back(&BugId::new("A"), Some("warm A"), now);
        assert_eq!(queue.grant(of_b, now), None);
        assert_eq!(queue.grant(of_a, now), Some(Grant::Reuse("warm A")));
        queue.give_back(&BugId::new("A"), Some("warm A"), now);
        assert_eq!(queue.grant(of_b, now), Some(Grant::Replace("warm A")));
    }

    #[test]
    fn a_job_that_sleeps_lets_one_more_in_until_it_wakes() {
        let now = Instant::now();
        let mut queue = Queue::new(1);
        ask(&mut queue, "A", now);
        queue.add_sleeper();
        assert_eq!(ask(&mut queue, "B", now).1, Some(Grant::Empty));
        queue.add_sleeper();
        let (of_c, at_once) = ask(&mut queue, "C", now);
        assert_eq!(at_once, None);
        queue.leave(of_c);

        queue.remove_sleeper();
        queue.remove_sleeper();
        queue.give_back(&BugId::new("B"), Some("warm B"), now);
        assert_eq!(ask(&mut queue, "B", now).1, None);
    }

    #[test]
    fn a_bug_with_no_workspace_comes_before_one_that_wants_a_second() {
        let start = Instant::now();
        let mut queue = Queue::<&str>::new(2);
        ask(&mut queue, "A", start);
        let (of_a, _) = ask(&mut queue, "A", start);
        let of_b = queue.join(&BugId::new("B"), start);
        assert_eq!(queue.grant(of_a, start + PATIENCE), None);
        assert_eq!(queue.grant(of_b, start + PATIENCE), Some(Grant::Empty));
    }
}
