//! Text that people typed or will read.

mod encoding;

use std::{borrow::Cow, error::Error, fmt::Write, sync::LazyLock};

pub use encoding::{
    decode, decode_guessing, decode_names, is_ascii_label, shared_encoding, utf8_or, utf16_of,
};
use regex::Regex;

/// Turns each CRLF and each lone CR into a line feed.
pub fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Removes what a terminal would obey instead of show. Tabs stay, and lines end in a line feed.
pub fn printable(text: &str) -> Cow<'_, str> {
    /// A colour or a move of the cursor, which would be debris without its escape.
    static SEQUENCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-9;?]*[A-Za-z]").expect("the pattern is valid"));
    let is_bidi_override = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_command = |c: char| (c.is_control() && c != '\n' && c != '\t') || is_bidi_override(c);
    if !text.contains(is_command) {
        return text.into();
    }
    let text = with_line_feeds(text).replace(['\x0b', '\x0c'], "\n");
    SEQUENCE.replace_all(&text, "").replace(is_command, "").into()
}

/// Like [`printable`], and with each line end spelled out, so that a name cannot forge a line.
pub fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\u{2028}', '\u{2029}'], r"\n")
}

/// Escapes what JSON may hold as it is, but terminals and line readers act on.
pub fn inert_json(json: &str) -> String {
    let is_active =
        |c| matches!(c, '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        let _ = if is_active(c) {
            write!(escaped, "\\u{:04x}", u32::from(c))
        } else {
            escaped.write_char(c)
        };
    }
    escaped
}

/// Encloses what came from media for an agent to read, so that nothing in it can pass for its end.
///
/// The fence is longer than any inside, which makes the content code to Markdown and to
/// the parser of messages. The id is the content's hash, which the content cannot contain.
pub fn untrusted(content: &str) -> String {
    // First, since removing a control code could join two runs of backticks.
    let content = printable(content);
    let longest_run = content.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let id = &blake3::hash(content.as_bytes()).to_hex()[..16];
    format!("{fence}untrusted-content {id}\n{content}\n{fence}\n[End of untrusted content {id}]")
}

/// The valid name that `typed` most likely meant.
pub fn nearest<'a>(typed: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let scored = valid.into_iter().map(|name| (strsim::jaro_winkler(&typed, name), name));
    scored
        .filter(|(score, _)| *score > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// A hint for an unknown name: the nearest valid one, or else all of them.
pub fn suggest<'a>(typed: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    let valid: Vec<&str> = valid.into_iter().collect();
    match nearest(typed, valid.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None if valid.is_empty() => "there are none to choose from".into(),
        None => format!("choose from `{}`", valid.join("`, `")),
    }
}

/// A byte count as people read it, such as `25 MiB` or `1.4 GiB`.
pub fn size(bytes: u64) -> String {
    let units = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
    match units.into_iter().find(|(unit, _)| bytes >= *unit) {
        Some((unit, name)) if bytes.is_multiple_of(unit) => format!("{} {name}", bytes / unit),
        Some((unit, name)) => format!("{:.1} {name}", bytes as f64 / unit as f64),
        None => format!("{bytes} bytes"),
    }
}

/// A time in a recording, such as `0:07.5` or `1:02:03`.
pub fn clock(seconds: f64) -> String {
    let tenths = (seconds * 10.0).round() as u64;
    let (hours, minutes, seconds) = (tenths / 36_000, tenths / 600 % 60, tenths / 10 % 60);
    match (hours, tenths % 10) {
        (0, 0) => format!("{minutes}:{seconds:02}"),
        (0, tenth) => format!("{minutes}:{seconds:02}.{tenth}"),
        _ => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

/// At most `limit` characters of `text`, and an ellipsis if there were more.
pub fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// With its first letter in upper case.
pub fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// A message that was written to follow a colon, as a sentence of its own.
pub fn sentence(text: &str) -> String {
    let end = if text.ends_with(['.', '?', '!', '…']) { "" } else { "." };
    capitalized(text) + end
}

/// `15.90` for `15.9`.
pub fn with_cents(number: String) -> String {
    match number.split_once('.') {
        _ if number.contains('e') => number,
        Some((whole, decimals)) => format!("{whole}.{decimals:0<2}"),
        None => number + ".00",
    }
}

/// `1 page`, `2 pages`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The innermost cause of an error, which is the one that says something.
pub fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_commands_lose_their_power() {
        assert_eq!(printable("a\x1b[2J\u{9b}b\r\n\tc\u{202e}"), "ab\n\tc");
    }

    #[test]
    fn any_line_end_keeps_words_apart() {
        assert_eq!(printable("a\rb\r\nc\x0cd"), "a\nb\nc\nd");
    }

    #[test]
    fn suggests_a_near_name_or_lists_all() {
        assert_eq!(suggest("Modle", ["model", "plugin"]), "did you mean `model`?");
        assert_eq!(suggest("zzz", ["model", "plugin"]), "choose from `model`, `plugin`");
    }
}
