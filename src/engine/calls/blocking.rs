//! Keeps waits for locks and disks off the async workers.

use anyhow::Context;

use super::refused::Refused;

/// Runs `work` on a thread that may block. Once it has begun, it goes to its end even if the future is dropped.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refused> + Send + 'static,
) -> Result<T, Refused> {
    tokio::task::spawn_blocking(work).await.context("a call's files were not written")?
}
