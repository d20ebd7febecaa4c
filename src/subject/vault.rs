//! Cached values that derive from the developer's fix.
//!
//! Workspaces lie in the same cache, and what runs in them can read files. So these values are encrypted, with a
//! key that only whoever has the fix can make.

use std::fs;
use std::path::Path;

use anyhow::{Result, anyhow};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::rand::{SecureRandom, SystemRandom};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::store;

pub struct Vault(LessSafeKey);

impl Vault {
    pub fn new(secret: &str) -> Result<Self> {
        let key = UnboundKey::new(&CHACHA20_POLY1305, &Sha256::digest(format!("vault {secret}")));
        Ok(Self(LessSafeKey::new(key.map_err(|_| anyhow!("cannot make the cache's key"))?)))
    }

    /// `None` where the file is missing or damaged, or was written under another secret.
    pub fn read<T: DeserializeOwned>(&self, path: &Path) -> Option<T> {
        let mut bytes = fs::read(path).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
        let json = self.0.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), sealed).ok()?;
        serde_json::from_slice(json).ok()
    }

    pub fn write(&self, path: &Path, value: &impl Serialize) -> Result<()> {
        let failed = |_| anyhow!("cannot encrypt {}", path.display());
        let mut nonce = [0; NONCE_LEN];
        SystemRandom::new().fill(&mut nonce).map_err(failed)?;
        let mut bytes = serde_json::to_vec(value)?;
        self.0
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut bytes)
            .map_err(failed)?;
        store::replace(path, &[&nonce[..], &bytes].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_secret_reads_a_value_back() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("oracle");
        Vault::new("fix").unwrap().write(&path, &"return n * 2;").unwrap();
        assert!(!String::from_utf8_lossy(&fs::read(&path).unwrap()).contains("return"));
        assert_eq!(Vault::new("fix").unwrap().read::<String>(&path).unwrap(), "return n * 2;");
        assert_eq!(Vault::new("other").unwrap().read::<String>(&path), None);
    }
}
