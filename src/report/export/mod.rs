//! Writes a replication package: an experiment folder that a stranger can verify and report on,
//! with no secret and no local path.

mod assemble;
mod atif;
mod package;
mod predictions;
mod records;
mod redact;
mod settings;

pub use assemble::export;
pub use redact::Private;
