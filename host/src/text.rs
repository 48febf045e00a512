//! Small helpers for text that people typed or will read.

use std::{borrow::Cow, error::Error, fs, path::Path};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::error::{self, Result};

/// Decodes text as people save it: UTF-8, UTF-16 or a legacy code page, with or without a BOM.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_of(bytes).decode(bytes).0
}

/// The encoding of some text, or of its start.
pub(crate) fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return encoding;
    }
    // Without a BOM, UTF-16 shows in the zero half of its ASCII characters.
    let pairs = &bytes.as_chunks::<2>().0[..(bytes.len() / 2).min(512)];
    let zeros = |half: usize| pairs.iter().filter(|pair| pair[half] == 0).count();
    match (zeros(0), zeros(1)) {
        (0, odd) if odd * 2 > pairs.len() => return UTF_16LE,
        (even, 0) if even * 2 > pairs.len() => return UTF_16BE,
        _ => {}
    }
    if str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, chardetng::Utf8Detection::Allow)
}

/// Reads a file that the user wrote, such as a schema or the configuration.
pub(crate) fn read(path: &Path) -> Result<String> {
    let bytes = fs::read(path).map_err(|cause| error::config(error::io(cause)))?;
    Ok(decode(&bytes).into_owned())
}

/// Removes what a terminal would obey instead of show. Tabs and line feeds stay.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let is_bidi_override = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_command = |c: char| (c.is_control() && c != '\n' && c != '\t') || is_bidi_override(c);
    if text.contains(is_command) { text.replace(is_command, "").into() } else { text.into() }
}

/// The valid name that `typed` most likely meant.
pub(crate) fn nearest<'a>(
    typed: &str,
    valid: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let scored = valid.into_iter().map(|name| (strsim::jaro_winkler(&typed, name), name));
    scored
        .filter(|(score, _)| *score > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// A hint for an unknown name: the nearest valid one, or else all of them.
pub(crate) fn suggest<'a>(typed: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    let valid: Vec<&str> = valid.into_iter().collect();
    match nearest(typed, valid.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None if valid.is_empty() => "there are none to choose from".into(),
        None => format!("choose from `{}`", valid.join("`, `")),
    }
}

/// A byte count as people read it, such as `25 MiB` or `1.4 GiB`.
pub(crate) fn size(bytes: u64) -> String {
    let units = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
    match units.into_iter().find(|(unit, _)| bytes >= *unit) {
        Some((unit, name)) if bytes.is_multiple_of(unit) => format!("{} {name}", bytes / unit),
        Some((unit, name)) => format!("{:.1} {name}", bytes as f64 / unit as f64),
        None => format!("{bytes} bytes"),
    }
}

/// A time in a recording, such as `0:07.5` or `1:02:03`.
pub(crate) fn clock(seconds: f64) -> String {
    let tenths = (seconds * 10.0).round() as u64;
    let (hours, minutes, seconds) = (tenths / 36_000, tenths / 600 % 60, tenths / 10 % 60);
    match (hours, tenths % 10) {
        (0, 0) => format!("{minutes}:{seconds:02}"),
        (0, tenth) => format!("{minutes}:{seconds:02}.{tenth}"),
        _ => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

/// `1 page`, `2 pages`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The innermost cause of an error, which is the one that says something.
pub(crate) fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decodes_text_however_it_was_saved() {
        let text = "Café crème, très bien: 4,50 €";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let saved = [
            [b"\xef\xbb\xbf", text.as_bytes()].concat(),
            [&b"\xff\xfe"[..], &little].concat(),
            [&b"\xfe\xff"[..], &big].concat(),
            little,
            big,
            encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
        ];
        for bytes in saved {
            assert_eq!(decode(&bytes), text);
        }
    }

    #[test]
    fn terminal_commands_lose_their_power() {
        assert_eq!(printable("a\x1b[2J\u{9b}b\r\n\tc\u{202e}"), "a[2Jb\n\tc");
    }

    #[test]
    fn suggests_a_near_name_or_lists_all() {
        assert_eq!(suggest("Modle", ["model", "plugin"]), "did you mean `model`?");
        assert_eq!(suggest("zzz", ["model", "plugin"]), "choose from `model`, `plugin`");
    }
}
