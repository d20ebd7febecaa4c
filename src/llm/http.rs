//! What the HTTP providers share: the request, its timeouts, and the reading of a stream.

use std::collections::BTreeSet;
use std::error::Error;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Client, Response, Url};
use serde_json::{Value, json};

use super::frames::{Frame, Frames};
use super::{Answer, Fault, FaultKind};
use crate::config::{ModelSettings, UsageError};
use crate::record::Message;

/// A provider that asks for a longer wait pauses the run instead.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);
const MAX_ERROR_BYTES: usize = 1 << 20;

/// One provider's wire format.
pub trait Api: Sync {
    /// The request's address, from `base_url` without its last slash.
    fn address(&self, base: Option<&str>) -> String;

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        key.map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect()
    }

    /// The request's body. Fields that are null are left out.
    fn body(&self, host: &str, messages: &[Message], answer: &Answer) -> Value;

    /// Takes one event in, and says whether it was the last.
    fn take(&self, event: &Value, answer: &mut Answer) -> Result<bool, Fault>;

    /// Looks a whole reply over for signs that the request was not honoured.
    fn audit(&self, _host: &str, _messages: &[Message], _answer: &mut Answer) -> Result<(), Fault> {
        Ok(())
    }
}

pub struct Server {
    api: &'static dyn Api,
    client: Client,
    url: Url,
    idle: Duration,
    /// The fields that this server has said it does not take.
    refused: Mutex<BTreeSet<&'static str>>,
}

impl Server {
    pub fn new(api: &'static dyn Api, settings: &ModelSettings, key: Option<&str>) -> Result<Self> {
        let base = settings.base_url.as_deref().map(|url| url.split_once('?').unwrap_or((url, "")));
        let address = api.address(base.map(|(base, _)| base.trim().trim_end_matches('/')));
        let mut url = Url::parse(&address).map_err(|error| UsageError(format!("`base_url` is no address: {error}")))?;
        url.set_query(base.map(|(_, query)| query).filter(|query| !query.is_empty()));
        let mut headers = HeaderMap::new();
        for (name, value) in api.headers(key) {
            let mut value = HeaderValue::from_str(&value)?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        // An earlier client may have installed it already.
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut client = Client::builder()
            .user_agent(concat!("patchdeck/", env!("CARGO_PKG_VERSION")))
            .default_headers(headers)
            .connect_timeout(Duration::from_secs(30))
            // A redirect would carry `x-api-key` to another host.
            .redirect(reqwest::redirect::Policy::none());
        if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            client = client.no_proxy();
        }
        if url.scheme() == "http" {
            client = client.tls_certs_only([]);
        }
        let client = client.build().context("cannot set up HTTPS; are the system's CA certificates installed?")?;
        let idle = Duration::from_secs_f64(settings.idle_timeout.unwrap_or(600.0));
        Ok(Self { api, client, url, idle, refused: Mutex::default() })
    }

    pub async fn ask(&self, messages: &[Message], answer: &mut Answer<'_>) -> Result<(), Fault> {
        let host = self.url.host_str().unwrap_or_default();
        let mut response = loop {
            let mut body = self.api.body(host, messages, answer);
            merge(&mut body, &Value::Object(answer.settings.extra.clone()));
            self.trim(&mut body);
            let sent = |name: &str| body.get(name).unwrap_or(&body["options"][name]);
            answer.reply.temperature = sent("temperature").as_f64();
            answer.reply.seed = sent("seed").as_u64();
            answer.call.max_output_tokens = Some(answer.settings.output_limit());
            let response = self.within_idle(self.client.post(self.url.clone()).json(&body).send()).await?;
            if response.status().is_success() {
                break response;
            }
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            let error = self.error_body(response).await;
            match refused_field(status, &error, &body) {
                Some(field) => self.refused.lock().unwrap_or_else(PoisonError::into_inner).insert(field),
                None => return Err(with_advice(Fault::of_provider(Some(status), &error), &headers)),
            };
        };
        let mut frames = Frames::default();
        'stream: loop {
            let chunk = self.within_idle(response.chunk()).await?;
            for frame in frames.push(chunk.as_deref().unwrap_or(b"\n")) {
                match frame? {
                    Frame::Done => answer.is_whole |= !answer.reply.text.is_empty(),
                    Frame::Event(event) if is_error(&event) => return Err(Fault::of_provider(None, &event)),
                    Frame::Event(event) if self.api.take(&event, answer)? => answer.is_whole = true,
                    Frame::Event(_) => continue,
                }
                break 'stream;
            }
            if chunk.is_none() {
                break;
            }
        }
        self.api.audit(host, messages, answer)
    }

    /// Leaves out null fields, and those that the server has refused.
    fn trim(&self, body: &mut Value) {
        let refused = self.refused.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(fields) = body.as_object_mut() else { return };
        if refused.contains("max_tokens")
            && let Some(limit) = fields.remove("max_tokens")
        {
            fields.insert("max_completion_tokens".into(), limit);
        }
        fields.retain(|name, value| !value.is_null() && !refused.contains(name.as_str()));
    }

    async fn within_idle<T>(&self, step: impl Future<Output = reqwest::Result<T>>) -> Result<T, Fault> {
        let server = self.url.origin().ascii_serialization();
        let silent = format!("{server} sent nothing within the `idle_timeout` of {} s", self.idle.as_secs_f64());
        tokio::time::timeout(self.idle, step).await.map_err(|_| Fault::lost(silent))?.map_err(|error| {
            let error = error.without_url();
            let cause = std::iter::successors(Some(&error as &dyn Error), |&error| error.source()).last();
            let cause = cause.map(ToString::to_string).unwrap_or_default();
            if error.is_connect() {
                Fault::new(FaultKind::Passing(None), format!("cannot reach {server}: {cause}"))
            } else {
                Fault::lost(format!("the connection to {server} broke: {cause}"))
            }
        })
    }

    async fn error_body(&self, mut response: Response) -> Value {
        let mut bytes = Vec::new();
        while bytes.len() < MAX_ERROR_BYTES
            && let Ok(Some(chunk)) = self.within_idle(response.chunk()).await
        {
            bytes.extend_from_slice(&chunk);
        }
        serde_json::from_slice(&bytes).unwrap_or_else(|_| json!(String::from_utf8_lossy(&bytes)))
    }
}

fn is_error(event: &Value) -> bool {
    let event = event.get(0).unwrap_or(event);
    !event["error"].is_null() || event["type"] == "error" || event["object"] == "error"
}

/// Lays `extra` over `body`, table by table.
fn merge(body: &mut Value, extra: &Value) {
    match (body, extra) {
        (Value::Object(body), Value::Object(extra)) => {
            extra.iter().for_each(|(name, value)| merge(body.entry(name).or_insert(Value::Null), value));
        }
        (body, extra) => *body = extra.clone(),
    }
}

/// The field of `sent` that the server does not take at all, as opposed to one with a wrong value.
fn refused_field(status: u16, error: &Value, sent: &Value) -> Option<&'static str> {
    let said = error.to_string().to_lowercase();
    let marks = [
        "unsupported",
        "not support",
        "deprecated",
        "unknown",
        "unrecognized",
        "not permitted",
        "not allowed",
        "unexpected",
    ];
    if !matches!(status, 400 | 422) || !marks.iter().any(|mark| said.contains(mark)) {
        return None;
    }
    let signs = [
        ("max_tokens", "max_completion_tokens"),
        ("stream_options", "stream_options"),
        ("seed", "seed"),
        ("temperature", "temperature"),
    ];
    signs.into_iter().find(|(field, sign)| sent.get(field).is_some() && said.contains(sign)).map(|(field, _)| field)
}

/// Applies what the headers say about trying again.
fn with_advice(mut fault: Fault, headers: &HeaderMap) -> Fault {
    let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let seconds = |name, unit: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok();
    let date = || {
        let at = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header("retry-after")?).ok()?;
        Duration::try_from(at.duration_since(Timestamp::now())).ok()
    };
    let wait = seconds("retry-after-ms", 0.001).or_else(|| seconds("retry-after", 1.0)).or_else(date);
    fault.kind = match (fault.kind, header("x-should-retry")) {
        (FaultKind::Passing(_), Some("false")) => FaultKind::Failed,
        (FaultKind::Passing(_), _) | (FaultKind::Failed, Some("true")) => FaultKind::Passing(wait),
        (kind, _) => kind,
    };
    if let FaultKind::Passing(Some(wait)) = fault.kind
        && wait > LONGEST_WAIT
    {
        fault.kind = FaultKind::Fatal;
        fault.message =
            format!("the provider asks to wait {} minutes; resume then: {}", wait.as_secs() / 60, fault.message);
    }
    fault
}

/// `base` with `path` at its end, once.
pub fn join(base: &str, path: &str) -> String {
    format!("{}{path}", base.strip_suffix(path).unwrap_or(base))
}

/// As [`join`], for the APIs whose base is `/v1` where it has no path of its own.
pub fn join_v1(base: &str, path: &str) -> String {
    if base.matches('/').count() == 2 { format!("{base}/v1{path}") } else { join(base, path) }
}
