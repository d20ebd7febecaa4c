//! Calls against a loopback server: tries, limits and overflow.

use std::time::Duration;

use futures_util::future::join_all;
use tempfile::TempDir;

use super::*;
use crate::llm::loopback::{HTTP_PROVIDERS, ModelServer, Response};
use crate::record::{BugId, EventKind, Role};
use crate::store::EventReader;

struct Bench {
    _dir: TempDir,
    folder: Folder,
    plan: Plan,
}

impl Bench {
    fn new(settings: &str) -> Self {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join(paths::SETTINGS), format!("arms = ['vanilla']\n{settings}")).unwrap();
        let settings = crate::config::load(dir.path()).unwrap();
        let plan = Plan { format: 1, settings, templates: BTreeMap::new(), bugs: vec![BugId::new("Lang-1")] };
        Self { folder: Folder::open(dir.path()).unwrap(), _dir: dir, plan }
    }

    fn engine(&self, name: &str) -> Caller {
        Caller::new(&self.plan, &self.folder, Arc::new(EventLog::new(&self.folder, name))).unwrap()
    }

    fn spent(&self) -> Vec<u64> {
        let events = EventReader::default().read_new(&self.folder).unwrap().into_iter();
        events
            .filter_map(|event| if let EventKind::Spent { tokens, .. } = event.kind { Some(tokens) } else { None })
            .collect()
    }
}

fn key(sample: u32, round: u32) -> RoundKey {
    RoundKey { bug_id: BugId::new("Lang-1"), arm: "vanilla".into(), sample, attempt: 1, round }
}

async fn call(caller: &Caller, sample: u32, round: u32) -> Result<Reply, Refused> {
    let roles = [Role::User, Role::Assistant].into_iter().cycle();
    let messages = (1..round * 2).zip(roles).map(|(n, role)| Message { role, content: n.to_string() });
    caller.call(&key(sample, round), messages.collect(), &mut |_| {}).await
}

#[tokio::test]
async fn each_provider_gets_through_faults_and_pays_the_worst_case_for_a_lost_try() {
    join_all(HTTP_PROVIDERS.map(async |provider| {
        let script =
            [Response::Cut("half".into()), Response::busy(429, "0"), Response::busy(529, "0"), Response::text("whole")];
        let server = ModelServer::sequence(script);
        let bench = Bench::new(&(server.settings(provider) + "max_output_tokens = 100"));
        let mut waits = 0;
        let mut count = |progress| waits += u32::from(matches!(progress, Progress::Backoff { .. }));
        let messages = vec![Message::user("four")];
        let reply = bench.engine("a").call(&key(1, 1), messages, &mut count).await.unwrap();
        assert_eq!((reply.text.as_str(), reply.call.as_ref().unwrap().failed_tries, waits), ("whole", 3, 3));
        assert_eq!(bench.folder.read_json(&paths::reply(&key(1, 1))).unwrap(), Some(reply));
        assert_eq!(bench.spent(), [120, 0, 0, 1280]);
    }))
    .await;
}

#[tokio::test]
async fn tries_run_out_and_a_bad_key_pauses() {
    let server =
        ModelServer::sequence([Response::busy(503, "0"), Response::busy(503, "0"), Response::error(401, "no")]);
    let bench = Bench::new(&(server.settings("openai") + "retries = 1"));
    assert!(matches!(call(&bench.engine("a"), 1, 1).await, Err(Refused::Error(_))));
    assert!(matches!(call(&bench.engine("a"), 1, 1).await, Err(Refused::Pause(_))));
    assert_eq!(bench.folder.read(&paths::reply(&key(1, 1))).unwrap(), None);
}

#[tokio::test]
async fn an_overflow_drops_the_oldest_rounds_and_the_prompt_file_shows_it() {
    let server = ModelServer::start(|request| match request.messages()[..] {
        ["1", "4", "5"] | ["1", _, _, _, _, ..] => Response::error(400, "maximum context length"),
        _ => Response::text("x"),
    });
    let bench = Bench::new(&server.settings("openai"));
    call(&bench.engine("a"), 1, 4).await.unwrap();
    let saved: Vec<Message> = bench.folder.read_json(&paths::prompt(&key(1, 4))).unwrap().unwrap();
    assert_eq!(saved.iter().map(|message| message.content.as_str()).collect::<String>(), "167");
    let refused = call(&bench.engine("a"), 1, 3).await;
    assert!(matches!(refused, Err(Refused::Error(error)) if error.to_string().contains("does not fit")));
}

#[tokio::test]
async fn each_limit_of_the_run_holds_across_engines_and_is_used_in_full() {
    for limit in ["calls = 3", "tokens = 3000", "dollars = 0.003"] {
        let server = ModelServer::sequence([Response::Slow("x".into(), Duration::from_millis(30))]);
        let bench =
            Bench::new(&format!("{}input_price = 1\noutput_price = 1\n[limits]\n{limit}", server.settings("openai")));
        let engines = [bench.engine("a"), bench.engine("b")];
        let outcomes = join_all((1..=8).map(|sample| call(&engines[sample as usize % 2], sample, 1))).await;
        assert_eq!(outcomes.iter().filter(|outcome| matches!(outcome, Err(Refused::Pause(_)))).count(), 5, "{limit}");
        assert_eq!(server.requests().len(), 3, "{limit}");
    }
}

#[tokio::test]
async fn a_dead_engines_call_counts_at_its_worst_case() {
    let server = ModelServer::sequence([Response::text("x")]);
    let bench = Bench::new(&(server.settings("openai") + "[limits]\ntokens = 5000"));
    let reserved = EventKind::Reserved { call: "dead-1".into(), key: key(1, 1), tokens: 9000, dollars: 0.0 };
    EventLog::new(&bench.folder, "dead").append(reserved).unwrap();
    assert!(matches!(call(&bench.engine("a"), 1, 1).await, Err(Refused::Pause(why)) if why.contains("9000 used")));
}

#[tokio::test]
async fn a_trials_limit_ends_it_unless_faults_used_it_up() {
    let server = ModelServer::sequence([Response::text("x"), Response::text("x"), Response::Cut("x".into())]);
    let bench = Bench::new(&(server.settings("openai") + "[limits]\ntrial_calls = 1"));
    let caller = bench.engine("a");
    call(&caller, 1, 1).await.unwrap();
    assert!(matches!(call(&caller, 1, 2).await, Err(Refused::TrialLimit(_))));
    call(&caller, 2, 1).await.unwrap();
    assert!(
        matches!(call(&caller, 3, 1).await, Err(Refused::Error(error)) if error.to_string().contains("lost midway"))
    );
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn only_an_unbroken_streak_of_useless_replies_pauses() {
    let bench = Bench::new("model = { provider = 'command', command = ['cat'] }");
    let caller = bench.engine("a");
    let note = |apply_status| caller.note(&Receipt { apply_status, ..Receipt::blank(&key(1, 1), Origin::Model) });
    assert!((1..STREAK).all(|_| note(ApplyStatus::NoPatch).is_none()) && note(ApplyStatus::Rejected).is_none());
    assert!((1..STREAK).all(|_| note(ApplyStatus::Truncated).is_none()));
    assert!(note(ApplyStatus::Truncated).unwrap().contains("max_output_tokens"));
    assert_eq!(note(ApplyStatus::Truncated), None);
}

#[test]
fn the_worst_case_follows_the_settings() {
    let settings = "max_rounds = 2\nsamples = 10\n[model]\nprovider = 'ollama'\nname = 'm'\ncontext_window = 4000\n\
                    max_output_tokens = 1000\ninput_price = 10\noutput_price = 60\n";
    let worst = |more: &str| super::super::budget::worst_case(&Bench::new(&format!("{settings}{more}")).plan);
    assert!(worst("").contains("the run: at most 20 calls, 100000 tokens, $2.00\n"), "{}", worst(""));
    assert!(worst("[limits]\ntrial_calls = 1").contains("the run: at most 10 calls, 50000 tokens, $1.00\n"));
    assert!(worst("[limits]\ndollars = 0.5").contains("$0.60, as [limits]"));
}
