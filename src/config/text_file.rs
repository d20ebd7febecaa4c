//! Reads a file of the user's as editors and spreadsheets save it.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::UsageError;

/// The size limit of `experiment.toml` and of `manifest.csv`.
const MAX_MIB: u64 = 8;

/// The text, with line feeds for line ends. `mend` says what to do about a missing file.
pub fn read(path: &Path, mend: &str) -> Result<String> {
    let wrong = |why: &str| UsageError(format!("{} {why}", path.display()));
    match path.metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            bail!(wrong(&format!("is missing. {mend}")))
        }
        Ok(found) if !found.is_file() => bail!(wrong(&format!("is not a file. {mend}"))),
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
    let text = decode(&bytes).filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| wrong("is not text, or was cut short. Save it again as UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches('\x1a').replace("\r\n", "\n").replace('\r', "\n"))
}

fn decode(bytes: &[u8]) -> Option<String> {
    match bytes {
        [0xff, 0xfe, 0, 0, ..] => utf32(bytes, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, ..] => utf32(bytes, u32::from_be_bytes),
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes),
        _ => Some(crate::text::decode(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)).into_owned()),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (units, []) = bytes.as_chunks() else { return None };
    char::decode_utf16(units.iter().copied().map(unit)).map(Result::ok).collect()
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Option<String> {
    let (units, []) = bytes.as_chunks() else { return None };
    units.iter().copied().map(unit).map(char::from_u32).collect()
}
