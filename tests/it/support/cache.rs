//! The caches of the tests. Starting JVMs is most of what the tests cost, so they share what they can.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// It is made anew for each run of the tests. Most of them have the same bugs, whose controls then run once.
pub static SHARED: LazyLock<PathBuf> = LazyLock::new(|| {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache");
    let _ = fs::remove_dir_all(&cache);
    let doctor = Command::new(env!("CARGO_BIN_EXE_patchdeck")).arg("doctor").env("PATCHDECK_CACHE", &cache).output();
    assert!(cache.join("tools").exists(), "{doctor:?}");
    cache.canonicalize().unwrap()
});

/// Makes a cache that holds nothing but patchdeck's own Java classes, which take seconds to compile.
pub fn seed(cache: &Path) {
    fs::create_dir_all(cache).unwrap();
    assert!(Command::new("cp").arg("-R").arg(SHARED.join("tools")).arg(cache).status().unwrap().success());
}
