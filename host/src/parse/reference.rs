//! Reads one URL or path, and decides where it ends.

use percent_encoding::percent_decode_str;

use super::{DataUrls, EMPHASIS, PREFIX, is_blank, is_line_end, is_word};
use crate::fetch::mime_of_extension;

const MAX_REFERENCE_CHARS: usize = 4096;

/// Files that people attach although no provider reads them. Their tokens count, so that the
/// reader is told why instead of being left with a path.
const OTHER_EXTENSIONS: [&str; 7] = ["xml", "yaml", "yml", "rar", "psd", "dng", "cr2"];

/// What may enclose a reference. The second pair is a quote inside a JSON string.
const QUOTES: [(&str, &str); 13] = [
    ("\"", "\""),
    ("\\\"", "\\\""),
    ("'", "'"),
    ("`", "`"),
    ("<", ">"),
    ("“", "”"),
    ("‘", "’"),
    ("「", "」"),
    ("«", "»"),
    ("[", "]"),
    ("(", ")"),
    ("**", "**"),
    ("*", "*"),
];

/// What precedes a reference. The plainer it is that one was meant, the looser its form may be.
#[derive(Clone, Copy)]
pub(super) struct TokenContext {
    /// It follows an upper-case prefix that begins its line.
    pub is_command: bool,
    /// It follows an upper-case prefix with no space between, which prose never does.
    pub touches_prefix: bool,
    /// The mark that opened emphasis just before the prefix.
    pub emphasis: Option<char>,
    pub data_urls: DataUrls,
}

pub(super) struct Reference {
    pub reference: String,
    /// How much of the message it took up.
    pub len: usize,
}

/// Reads the reference that `text` starts with. Only a quoted one may go past `limit`.
pub(super) fn read(text: &str, limit: usize, context: TokenContext) -> Option<Reference> {
    let label = link_label(text).unwrap_or(0);
    let found = read_target(&text[label..], limit.saturating_sub(label), context)?;
    Some(Reference { len: label + found.len, ..found })
}

/// The length of the `[label]` or `![label]` of a Markdown link.
fn link_label(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('!').unwrap_or(text).strip_prefix('[')?;
    let after = &inside[quoted(inside, "[", "]")?.len() + 1..];
    after.starts_with('(').then_some(text.len() - after.len())
}

fn read_target(text: &str, limit: usize, context: TokenContext) -> Option<Reference> {
    let is_url = |text| is_web_url(text) || context.data_urls.is_at_start(text);
    let (written, len) = match QUOTES.iter().find(|(open, _)| text.starts_with(open)) {
        Some((open, close)) => {
            let inner = quoted(&text[open.len()..], open, close)?;
            let written = match inner.split_once('|') {
                // Slack's links have a label.
                Some((url, _)) if *open == "<" && is_web_url(url) => url,
                _ => inner.trim(),
            };
            let is_path = is_path(written)
                && (ends_in_extension(written) || is_plain_path(written, true, context));
            (is_url(written) || is_path)
                .then_some((written, open.len() + inner.len() + close.len()))?
        }
        None => {
            let line = &text[..limit];
            let written = if is_url(line) { url(line, context) } else { path(line, context)? };
            (written, written.len())
        }
    };
    if !context.data_urls.is_at_start(written) && written.chars().nth(MAX_REFERENCE_CHARS).is_some()
    {
        return None;
    }
    let reference = match after_prefix(written, "file:") {
        Some(location) => file_url_path(location)?,
        None => written.into(),
    };
    let is_whole = !reference.contains(char::is_control) && (is_url(written) || is_path(written));
    is_whole.then_some(Reference { reference, len })
}

/// What stands before the closing quote, on the same line.
fn quoted<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    const MAX_APOSTROPHES: usize = 8;
    let mut apostrophes = 0;
    for (at, c) in text.char_indices() {
        match text[at..].strip_prefix(close) {
            Some(after)
                if matches!(c, '\'' | '’')
                    && after.starts_with(is_word)
                    && !after.starts_with(PREFIX) =>
            {
                apostrophes += 1
            }
            Some(_) => return Some(&text[..at]),
            None if is_line_end(c) || text[at..].starts_with(open) => break,
            None => {}
        }
        if apostrophes > MAX_APOSTROPHES {
            break;
        }
    }
    None
}

/// The URL that `line` starts with, without the punctuation of the sentence around it.
fn url(line: &str, context: TokenContext) -> &str {
    let (mut depth, mut in_query) = (0_usize, false);
    let is_end = |&(at, c): &(usize, char)| match c {
        '(' | '[' | '{' => {
            depth += 1;
            false
        }
        ')' | ']' | '}' => depth.checked_sub(1).map(|less| depth = less).is_none(),
        '?' => {
            in_query = true;
            false
        }
        ',' | ';' => !in_query && is_web_url(&line[at + 1..]),
        '|' => !in_query,
        '"' | '<' | '>' | '`' | '\\' => true,
        // Quotes, dashes and the punctuation of East Asian scripts.
        '\u{2014}'..='\u{2018}'
        | '\u{201a}'..='\u{2027}'
        | '\u{3001}'..='\u{3003}'
        | '\u{3008}'..='\u{3011}'
        | '！'
        | '（'
        | '）'
        | '，'
        | '：'
        | '；'
        | '？'
        | '»' => true,
        _ => is_blank(c) || c.is_control() || (!c.is_ascii() && ends_in_extension(&line[..at])),
    };
    let end = line.char_indices().find(is_end).map_or(line.len(), |(at, _)| at);
    // Signatures may end in `_` or `~`, so those go only if they close emphasis.
    line[..end].trim_end_matches(|c| ".,;:!?*'’".contains(c) || Some(c) == context.emphasis)
}

/// The unquoted path that `line` starts with.
fn path(line: &str, context: TokenContext) -> Option<&str> {
    let is_rooted = is_rooted(line);
    let may_have_spaces = is_rooted || context.touches_prefix || context.is_command;
    let is_end = |&(at, c): &(usize, char)| match c {
        '"' | '`' | '<' | '>' | '|' => true,
        _ if is_blank(c) => {
            let next = &line[at + c.len_utf8()..];
            !may_have_spaces || c.is_control() || self::is_rooted(next) || is_web_url(next)
        }
        _ => c.is_control(),
    };
    let span = &line[..line.char_indices().find(is_end).map_or(line.len(), |(at, _)| at)];
    let first_word = span.split(is_blank).next()?;
    let fills_line =
        |path: &str| line[path.len()..].chars().all(|c| is_blank(c) || EMPHASIS.contains(&c));

    let Some(path) = through_first_extension(span) else {
        let path = first_word
            .trim_end_matches(|c| ".,;:!?*')]}".contains(c) || Some(c) == context.emphasis);
        return is_plain_path(path, fills_line(path), context).then_some(path);
    };
    // `MEDIA: coverage of report.pdf was poor` is a sentence; `MEDIA: my photo.png` is a name.
    let is_name = is_rooted
        || context.touches_prefix
        || path.len() <= first_word.len()
        || first_word.contains(['/', '\\'])
        || fills_line(path);
    is_name.then_some(path)
}

/// `text` up to the end of its first known extension that a boundary follows.
fn through_first_extension(text: &str) -> Option<&str> {
    let first_backslash = text.find('\\');
    text.match_indices('.').find_map(|(dot, _)| {
        let letters = text[dot + 1..].bytes().take_while(u8::is_ascii_alphanumeric).count();
        let (path, after) = text.split_at(dot + 1 + letters);
        let mut after = after.chars();
        let goes_on = match after.next() {
            Some('/') => true,
            // In a path without others, a backslash starts an escape of the JSON around it.
            Some('\\') => {
                first_backslash < Some(dot) && after.next().is_some_and(char::is_alphanumeric)
            }
            Some('.' | '_' | '-') => after.next().is_some_and(is_word),
            next => next.is_some_and(is_word),
        };
        (!goes_on && ends_in_extension(path)).then_some(path)
    })
}

fn ends_in_extension(text: &str) -> bool {
    let letters = text.bytes().rev().take(9).take_while(u8::is_ascii_alphanumeric).count();
    let (name, extension) = text.split_at(text.len() - letters);
    let has_stem = name.strip_suffix('.').is_some_and(|stem| stem.ends_with(|c| !is_blank(c)));
    let is_other = || OTHER_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension));
    has_stem && (mime_of_extension(extension).is_some() || is_other())
}

/// Whether a path with no known extension counts. `MEDIA: print/radio` and `MEDIA: 24/7 news` do not.
fn is_plain_path(path: &str, stands_alone: bool, context: TokenContext) -> bool {
    let is_unlike_words =
        || stands_alone && path.contains(|c: char| c.is_ascii_digit() || c == '.');
    let is_relative =
        || path.contains(['/', '\\']) && (context.touches_prefix || is_unlike_words());
    context.is_command && path.contains(char::is_alphanumeric) && (is_rooted(path) || is_relative())
}

/// Whether `text` starts as only a path does: `/`, `./`, `../`, `~/`, `C:\`, `\\` or `file:/`.
fn is_rooted(text: &str) -> bool {
    let after_root = match text.as_bytes() {
        [drive, b':', ..] if drive.is_ascii_alphabetic() => &text[2..],
        [b'.', b'.', ..] => &text[2..],
        [b'.' | b'~', ..] => &text[1..],
        [b'\\', b'\\', ..] => text,
        [b'\\', ..] => return false,
        _ => after_prefix(text, "file:").unwrap_or(text),
    };
    after_root
        .strip_prefix(['/', '\\'])
        .is_some_and(|name| name.starts_with(|c: char| !c.is_whitespace()))
}

/// Whether `text` could be a path at all, and not a URL of another scheme or some punctuation.
fn is_path(text: &str) -> bool {
    let is_scheme = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.bytes().all(|c| c.is_ascii_alphanumeric() || b"+-.".contains(&c))
    };
    let is_url =
        text.contains("://") || text.split_once(':').is_some_and(|(name, _)| is_scheme(name));
    let is_symbol =
        |c| "._~#$%@".contains(c) || matches!(c, '\u{2600}'..='\u{27bf}' | '\u{1f000}'..);
    let first_word = text.split(is_blank).next().unwrap_or_default();
    let is_name = text.starts_with(|c: char| c.is_alphanumeric() || is_symbol(c))
        && first_word.contains(char::is_alphanumeric);
    is_rooted(text) || (is_name && !is_url)
}

fn is_web_url(text: &str) -> bool {
    let host = after_prefix(text, "https://").or_else(|| after_prefix(text, "http://"));
    host.is_some_and(|host| host.starts_with(|c: char| c.is_alphanumeric() || c == '['))
}

/// The path that a `file:` URL stands for, given all that follows the scheme.
fn file_url_path(location: &str) -> Option<String> {
    let location = percent_decode_str(location).decode_utf8().ok()?;
    let path = match location.strip_prefix("//") {
        Some(rest) if is_rooted(rest) => rest,
        Some(rest) => match after_prefix(rest, "localhost").filter(|path| path.starts_with('/')) {
            Some(path) => path,
            None => return Some(location.replace('/', "\\")),
        },
        None => &location,
    };
    Some(match path.as_bytes() {
        [b'/', drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => path[1..].into(),
        _ => path.into(),
    })
}

/// What follows `prefix`, which may be in any letter case.
fn after_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}
