//! A model behind HTTP: the request, its timeouts, and the reading of its stream.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Response, Url};
use serde_json::{Value, json};

use super::concessions::Concessions;
use super::events::{Event, EventDecoder};
use super::http_faults::{connection_fault, with_retry_headers};
use super::reception::{Reception, Sent};
use super::secrets::Credentials;
use crate::config::{ModelSettings, UsageError};
use crate::provider::{Answer, Api, Fault, Rejection, Request};
use crate::record::{Message, ToolSpec};

const MAX_ERROR_BYTES: usize = 1 << 20;

pub struct Server {
    api: &'static dyn Api,
    settings: ModelSettings,
    client: Client,
    url: Url,
    /// What earlier requests had to give up.
    concessions: Mutex<Concessions>,
}

impl Server {
    pub fn new(api: &'static dyn Api, settings: &ModelSettings, credentials: &Credentials) -> Result<Self> {
        let url = url(api, settings)?;
        let client = client(&url, headers(api, credentials)?)?;
        Ok(Self { api, settings: settings.clone(), client, url, concessions: Mutex::default() })
    }

    pub async fn ask(
        &self,
        messages: &[Message],
        tools: &[ToolSpec],
        seed: Option<u64>,
        reception: &mut Reception<'_>,
    ) -> Result<(), Fault> {
        let request = Request {
            host: self.url.host_str().unwrap_or_default(),
            model: self.settings.name.as_deref().unwrap_or_default(),
            messages,
            tools,
            temperature: self.settings.temperature,
            seed,
            output_tokens: self.settings.output_limit(),
            context_window: self.settings.window(),
        };
        let (response, sent) = self.negotiate(request).await?;
        reception.sent = sent;
        self.receive(response, reception).await?;
        self.api.audit(&request, &mut reception.answer)
    }

    /// Sends the request, and again with less in it for as long as that may help.
    async fn negotiate(&self, request: Request<'_>) -> Result<(Response, Sent), Fault> {
        let default_tokens = self.settings.max_output_tokens.is_none().then_some(request.output_tokens);
        let mut concessions = self.concessions.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let mut untried = VecDeque::new();
        loop {
            let output_tokens = concessions.output_tokens(request.output_tokens);
            let body = self.body(&Request { output_tokens, ..request }, &concessions);
            let response = self.within_idle(self.client.post(self.url.clone()).json(&body).send()).await?;
            if response.status().is_success() {
                self.concessions.lock().unwrap_or_else(PoisonError::into_inner).learn(&concessions);
                return Ok((response, sent(&body, output_tokens)));
            }

            let headers = response.headers().clone();
            let rejection = self.rejection(response).await;
            let fault = with_retry_headers(rejection.fault_with_extra(&self.settings.extra), &headers);
            for next in concessions.after(&rejection, &body, default_tokens) {
                if !untried.contains(&next) {
                    untried.push_back(next);
                }
            }
            concessions = untried.pop_front().filter(|_| !fault.kind.is_worth_retrying()).ok_or(fault)?;
            tracing::info!(model = request.model, ?concessions, "the server refused the request; asking for less");
        }
    }

    fn body(&self, request: &Request, concessions: &Concessions) -> Value {
        let mut body = self.api.body(request);
        concessions.apply(&mut body);
        // The user's own fields are never given up.
        merge(&mut body, &Value::Object(self.settings.extra.clone()));
        body
    }

    async fn receive(&self, mut response: Response, reception: &mut Reception<'_>) -> Result<(), Fault> {
        let mut decoder = EventDecoder::new();
        loop {
            reception.report();
            let chunk = self.within_idle(response.chunk()).await?;
            let events = match &chunk {
                Some(bytes) => decoder.push(bytes),
                None => decoder.finish(),
            };
            let is_last = self.read_events(events, &mut reception.answer)? || chunk.is_none();
            if is_last {
                reception.report();
                return Ok(());
            }
        }
    }

    /// Returns whether the stream's last event was among them.
    fn read_events(&self, events: Vec<Result<Event, Fault>>, answer: &mut Answer) -> Result<bool, Fault> {
        for event in events {
            let Event::Json(event) = event? else {
                answer.is_whole |= !answer.text.is_empty() || !answer.calls.is_empty();
                return Ok(true);
            };
            if let Some(rejection) = Rejection::in_event(&event) {
                return Err(rejection.fault_with_extra(&self.settings.extra));
            }
            self.api.read(&event, answer)?;
            if answer.has_ended() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn within_idle<T>(&self, step: impl Future<Output = reqwest::Result<T>>) -> Result<T, Fault> {
        let seconds = self.settings.idle_timeout.unwrap_or(600.0);
        let server = || self.url.origin().ascii_serialization();
        match tokio::time::timeout(Duration::from_secs_f64(seconds), step).await {
            Ok(done) => done.map_err(|error| connection_fault(&server(), error)),
            Err(_) => {
                Err(Fault::interrupted(format!("{} sent nothing within the `idle_timeout` of {seconds} s", server())))
            }
        }
    }

    async fn rejection(&self, mut response: Response) -> Rejection {
        let mut bytes = Vec::new();
        while bytes.len() < MAX_ERROR_BYTES
            && let Ok(Some(chunk)) = self.within_idle(response.chunk()).await
        {
            bytes.extend_from_slice(&chunk);
        }
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let body = serde_json::from_str(&text).unwrap_or_else(|_| json!(text));
        Rejection::new(Some(response.status().as_u16()), &body)
    }
}

fn url(api: &dyn Api, settings: &ModelSettings) -> Result<Url> {
    let base_url = settings.base_url.as_deref().unwrap_or(api.profile().base_url);
    let (base, query) = base_url.split_once('?').unwrap_or((base_url, ""));
    let address = api.address(base.trim().trim_end_matches('/'));
    let mut url = Url::parse(&address).map_err(|error| UsageError(format!("`base_url` is no address: {error}")))?;
    url.set_query(Some(query).filter(|query| !query.is_empty()));
    Ok(url)
}

/// The provider's headers, and over them the user's.
fn headers(api: &dyn Api, credentials: &Credentials) -> Result<HeaderMap> {
    let of_provider = api.headers(credentials.key.as_deref()).into_iter().map(|(name, value)| (name.to_owned(), value));
    let mut headers = HeaderMap::new();
    for (name, value) in of_provider.chain(credentials.headers.clone()) {
        let mut value = HeaderValue::from_str(&value)
            .map_err(|_| UsageError(format!("the header `{name}` holds a line break or a control character")))?;
        value.set_sensitive(true);
        headers.insert(HeaderName::try_from(name)?, value);
    }
    Ok(headers)
}

fn client(url: &Url, headers: HeaderMap) -> Result<Client> {
    // An earlier client may have installed it already.
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds far faster than aws-lc")]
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
    client.build().context("cannot set up HTTPS; are the system's CA certificates installed?")
}

fn sent(body: &Value, output_tokens: u64) -> Sent {
    let field = |name: &str| body.get(name).unwrap_or(&body["options"][name]);
    Sent {
        temperature: field("temperature").as_f64(),
        seed: field("seed").as_u64(),
        output_tokens: Some(output_tokens),
    }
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
