//! What a failed connection means, and what a response's headers say about trying again.

use std::error::Error;
use std::io;
use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::HeaderMap;

use crate::provider::{Fault, FaultKind};

/// A provider that asks for a longer wait pauses the run instead.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

pub fn connection_fault(server: &str, error: reqwest::Error) -> Fault {
    let error = error.without_url();
    let cause = root_cause(&error);
    match cause.downcast_ref::<rustls::Error>() {
        Some(rustls::Error::InvalidCertificate(_)) => Fault::new(
            FaultKind::Fatal,
            format!(
                "the certificate of {server} is not trusted ({cause}). \
                 Check `base_url` and the clock, or name its authority's file in SSL_CERT_FILE"
            ),
        ),
        Some(rustls::Error::InvalidMessage(_)) if error.is_connect() => {
            Fault::new(FaultKind::Fatal, format!("{server} does not speak HTTPS ({cause}). Check `base_url`"))
        }
        _ if error.is_connect() => Fault::new(FaultKind::Transient, format!("cannot reach {server}: {cause}")),
        _ => Fault::interrupted(format!("the connection to {server} broke: {cause}")),
    }
}

fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    // The `source` of an I/O error skips the error that it wraps.
    match error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
        Some(wrapped) => root_cause(wrapped),
        None => error.source().map_or(error, root_cause),
    }
}

pub fn with_retry_headers(fault: Fault, headers: &HeaderMap) -> Fault {
    let kind = match header(headers, "x-should-retry") {
        Some("false") if fault.kind.is_worth_retrying() => FaultKind::Failed,
        Some("true") if fault.kind == FaultKind::Failed => FaultKind::Transient,
        _ => fault.kind,
    };
    match retry_after(headers).filter(|_| kind.is_worth_retrying()) {
        Some(wait) if wait > LONGEST_WAIT => {
            let minutes = wait.as_secs() / 60;
            let message = format!("the provider asks to wait {minutes} minutes; resume then: {}", fault.message);
            Fault { kind: FaultKind::Fatal, message, ..fault }
        }
        retry_after => Fault { kind, retry_after, ..fault },
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let seconds =
        |name, unit: f64| Duration::try_from_secs_f64(header(headers, name)?.parse::<f64>().ok()? * unit).ok();
    let date = || {
        let at = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header(headers, "retry-after")?).ok()?;
        Duration::try_from(at.duration_since(Timestamp::now())).ok()
    };
    seconds("retry-after-ms", 0.001).or_else(|| seconds("retry-after", 1.0)).or_else(date)
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}
