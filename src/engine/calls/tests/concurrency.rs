//! Calls in flight: their limit, what the others wait for, and cancelling.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::support::{Bench, call, key};
use crate::engine::calls::Caller;
use crate::engine::calls::Conversation;
use crate::llm::Progress;
use crate::llm::loopback::{ModelServer, Response};
use crate::record::{Message, RoundKey};

const SENT: Progress = Progress::Text(String::new());

/// A call that runs as a task, until it is dropped.
struct Call {
    task: JoinHandle<()>,
    progress: mpsc::UnboundedReceiver<Progress>,
}

impl Call {
    fn start(caller: &Arc<Caller>, arm: &str, sample: u32) -> Self {
        let caller = Arc::clone(caller);
        let key = RoundKey { arm: arm.into(), ..key(sample, 1) };
        let (sender, progress) = mpsc::unbounded_channel();
        let task = tokio::spawn(async move {
            let _ = caller
                .call(&key, Conversation::new(vec![Message::user("four")]), &mut |progress| drop(sender.send(progress)))
                .await;
        });
        Self { task, progress }
    }

    async fn next(&mut self) -> Progress {
        self.progress.recv().await.unwrap()
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.task.abort();
    }
}

fn waiting_for_a_slot() -> Progress {
    Progress::Waiting("a free slot of the model".into())
}

#[tokio::test]
async fn arms_on_one_model_share_its_limit_and_a_cancelled_call_frees_its_slot() {
    let server = ModelServer::sequence([Response::Silence]);
    let hotter = server.settings("openai").replace("[model]", "[arm.ochiai.model]") + "temperature = 1\n";
    let model = server.settings("openai") + "concurrency = 2\n";
    let bench = Bench::new(&format!("arms = ['ochiai', 'vanilla']\n{model}{hotter}[models.other]\nname = 'other'"));
    let caller = Arc::new(bench.engine("a"));

    let mut first = Call::start(&caller, "vanilla", 1);
    let mut second = Call::start(&caller, "ochiai", 1);
    assert_eq!([first.next().await, second.next().await], [SENT; 2]);
    let mut third = Call::start(&caller, "ochiai", 2);
    assert_eq!(third.next().await, waiting_for_a_slot());
    assert_eq!(Call::start(&caller, "vanilla+other", 1).next().await, SENT);

    drop(first);
    assert_eq!(third.next().await, SENT);
}

#[tokio::test]
async fn a_rate_limit_takes_a_slot_away_and_replies_bring_it_back() {
    for (replies, expected) in [(1, waiting_for_a_slot()), (2, SENT)] {
        let server = ModelServer::start(move |request| match request.index {
            0 => Response::busy(429, "0"),
            index if index <= replies => Response::text("x"),
            _ => Response::Silence,
        });
        let bench = Bench::new(&(server.settings("openai") + "concurrency = 2"));
        let caller = Arc::new(bench.engine("a"));
        for _ in 0..replies {
            call(&caller, 1, 1).await.unwrap();
        }

        let mut first = Call::start(&caller, "vanilla", 2);
        assert_eq!(first.next().await, SENT);
        assert_eq!(Call::start(&caller, "vanilla", 3).next().await, expected);
    }
}

#[tokio::test]
async fn a_call_waits_for_the_spending_limit_and_a_cancelled_one_counts_at_its_worst() {
    let server = ModelServer::sequence([Response::Silence]);
    let bench = Bench::new(&(server.settings("openai") + "max_output_tokens = 100\n[limits]\ncalls = 1"));
    let caller = Arc::new(bench.engine("a"));
    let mut first = Call::start(&caller, "vanilla", 1);
    assert_eq!(first.next().await, SENT);
    let mut second = Call::start(&caller, "vanilla", 2);
    assert_eq!(second.next().await, Progress::Waiting("room under the spending limit".into()));

    drop(first);
    assert_eq!(second.progress.recv().await, None);
    assert_eq!(bench.spent_tokens(), [120]);
}

/// This runtime has one thread, which a call that blocked on the lock would never give back.
#[tokio::test]
async fn a_held_lock_blocks_no_worker_and_a_call_cancelled_meanwhile_costs_nothing() {
    let server = ModelServer::sequence([Response::text("x")]);
    let bench = Bench::new(&server.settings("openai"));
    let caller = Arc::new(bench.engine("a"));
    let lock = bench.folder.lock("budget").unwrap();
    let mut call = Call::start(&caller, "vanilla", 1);
    tokio::task::yield_now().await;
    call.task.abort();
    assert_eq!(call.progress.recv().await, None);

    drop(lock);
    while bench.spent().is_empty() {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    assert_eq!(bench.spent_tokens(), [0]);
    assert!(server.requests().is_empty());
}
