//! How large a patch may be.

/// The largest reply or patch file that is searched for an edit.
pub const MAX_PATCH_BYTES: usize = 2 << 20;
pub const MAX_HUNKS: usize = 2_000;
pub const MAX_FILES: usize = 100;
pub const MAX_LISTINGS: usize = 100;
/// Pairs of braces in one listing.
pub const MAX_BLOCKS: usize = 5_000;
