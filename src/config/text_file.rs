//! Reads a file of the user's as editors and spreadsheets save it.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::error::UsageError;

/// The size limit of `experiment.toml` and of `manifest.csv`.
const MAX_MIB: u64 = 8;

/// The text, with line feeds for line ends. `advice` says what to do about a missing file.
pub fn read(path: &Path, advice: &str) -> Result<String> {
    let wrong = |why: &str| UsageError(format!("{} {why}", path.display()));
    match path.metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            bail!(wrong(&format!("is missing. {advice}")))
        }
        Ok(found) if !found.is_file() => bail!(wrong(&format!("is not a file. {advice}"))),
        _ => {}
    }

    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take((MAX_MIB << 20) + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    if bytes.len() as u64 > MAX_MIB << 20 {
        bail!(wrong(&format!("is larger than the limit of {MAX_MIB} MiB; is it the right file?")));
    }
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        bail!(wrong("is a workbook or an archive, not text. Save it as plain text (in a spreadsheet: as CSV)"));
    }

    let text = decode_text(&bytes).filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| wrong("is not text, or was cut short. Save it again as UTF-8"))?;
    Ok(text.trim_end_matches('\x1a').replace("\r\n", "\n").replace('\r', "\n"))
}

/// Text in any encoding that `docs/settings.md` lists, without its byte-order mark. `None` where it is damaged.
pub fn decode_text(bytes: &[u8]) -> Option<String> {
    let strictly = |encoding: &'static Encoding| encoding.decode_without_bom_handling_and_without_replacement(bytes);
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] => utf32(bytes, u32::from_le_bytes)?.into(),
        [0, 0, 0xfe, 0xff, ..] => utf32(bytes, u32::from_be_bytes)?.into(),
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => strictly(UTF_16LE)?,
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => strictly(UTF_16BE)?,
        _ => strictly(UTF_8)
            .unwrap_or_else(|| encoding_rs::mem::decode_latin1(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes))),
    };
    Some(text.trim_start_matches('\u{feff}').to_owned())
}

/// `encoding_rs` has no UTF-32.
fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Option<String> {
    let (units, []) = bytes.as_chunks() else { return None };
    units.iter().copied().map(unit).map(char::from_u32).collect()
}
