//! Tells text from binary data, and one kind of text from another.

use std::borrow::Cow;

use encoding_rs::UTF_8;
use medialens_containers::types::XML_SPREADSHEET;
use serde::de::IgnoredAny;

use crate::text;

/// The start of a file as text, if that is what it is.
///
/// Only its ASCII markup is looked at, so a legacy code page can pass as damaged UTF-8.
pub(super) fn decode(head: &[u8]) -> Option<Cow<'_, str>> {
    let utf16 = text::utf16_of(&head[..head.len().min(256)]);
    let is_utf16 = utf16.is_some();
    // A JPEG XL picture can be so short that it has no control byte by chance.
    if (!is_utf16 && head.contains(&0)) || head.starts_with(b"\xff\x0a") {
        return None;
    }
    let (start, ..) = utf16.unwrap_or(UTF_8).decode(head);
    // Logs have colours and backspaces, and DOS ended its files with a control code.
    let is_binary = |c: &char| match c {
        '\u{7}'..='\r' | '\u{1a}' | '\u{1b}' => false,
        '\u{fffd}' => is_utf16,
        _ => c.is_ascii_control(),
    };
    let binary = start.chars().filter(is_binary).count();
    (binary * 100 <= start.len()).then_some(start)
}

/// The type of some text, or `None` for a format that is only written as text.
pub(super) fn mime(start: &str, is_whole: bool, hints: &[&str]) -> Option<&'static str> {
    let start = start.trim_start();
    if start.starts_with("%!PS") {
        return None;
    }
    let hinted = |mime: &str| hints.contains(&mime);
    let root = root_element(start).unwrap_or_default().to_ascii_lowercase();
    Some(match root.rsplit(':').next().unwrap_or_default() {
        // Markdown may open with any HTML.
        _ if hinted("text/markdown") => "text/markdown",
        "svg" => "image/svg+xml",
        "workbook" if start.contains("urn:schemas-microsoft-com:office:spreadsheet") => {
            XML_SPREADSHEET
        }
        "html" | "head" | "body" | "title" | "meta" | "script" | "div" | "h1" | "p" | "table" => {
            "text/html"
        }
        _ if is_json(start, is_whole) => "application/json",
        _ if hinted("text/csv") => "text/csv",
        _ if hinted("text/html") && start.contains('<') => "text/html",
        _ => "text/plain",
    })
}

/// The name of the first element of some markup, or the one that its doctype announces.
fn root_element(mut markup: &str) -> Option<&str> {
    loop {
        let tag = markup.trim_start().strip_prefix('<')?;
        markup = match tag.as_bytes() {
            [b'?', ..] => tag.split_once('>')?.1,
            [b'!', b'-', b'-', ..] => tag.split_once("-->")?.1,
            [b'!', ..] => return tag.split_whitespace().nth(1)?.split(['>', '[']).next(),
            _ => return tag.split(|c: char| c.is_whitespace() || c == '>' || c == '/').next(),
        };
    }
}

fn is_json(start: &str, is_whole: bool) -> bool {
    start.starts_with(['{', '['])
        && serde_json::from_str::<IgnoredAny>(start)
            .err()
            .is_none_or(|cause| cause.is_eof() && !is_whole)
}
