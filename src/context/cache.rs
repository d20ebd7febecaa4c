//! Keeping what was measured under coverage.

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::tracer::{NoCoverage, Tracer};
use crate::{process, store, text};

/// Raise it whenever the tracer's results change, so that cached ones are not used.
const TRACER_VERSION: u32 = 2;

/// The inner error is why the bug has no coverage. It is not cached, as its cause may be fixed. A transient error is
/// the outer one: it must not change what any prompt holds.
pub fn measured<T: Serialize + DeserializeOwned>(
    tracer: &mut Tracer,
    name: &str,
    inputs: &impl Serialize,
    measure: impl FnOnce(&mut Tracer) -> Result<T>,
) -> Result<Result<T, String>> {
    let key = text::sha256(serde_json::to_vec(&(TRACER_VERSION, inputs))?);
    let path = tracer.workspace.checkout.results_dir().join(format!("{name}.{key:.12}.json"));
    if let Ok(Some(known)) = store::read_json(&path) {
        return Ok(Ok(known));
    }

    let result = measure(tracer);
    // Neither a stop nor a damaged cache is a fact about the bug.
    process::check_stop()?;
    tracer.workspace.checkout.check_intact()?;
    match result {
        Ok(value) => store::replace(&path, &serde_json::to_vec(&value)?).map(|()| Ok(value)),
        Err(error) if error.is::<NoCoverage>() => Ok(Err(tracer.workspace.relative(&error.to_string()))),
        Err(error) => Err(error.context("the coverage run failed")),
    }
}
