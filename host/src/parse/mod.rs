//! Splits a chat message into its text and the media that its `MEDIA:` tokens name.
//!
//! The time is linear in the message, because no scan for a reference runs past the next token.

mod code;
mod data;
mod layout;
mod reference;
#[cfg(test)]
mod tests;

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use serde::Serialize;

use self::{code::CodeSpans, layout::Cuts, reference::TokenContext};
pub(crate) use self::{code::closer, data::DataUrls};
use crate::{
    error::{self, Result},
    text,
};

const MAX_REFERENCES: usize = 64;

/// The longest message with its data URLs, which do not count as text.
const MAX_BYTES_WITH_DATA: usize = 8 * Message::MAX_BYTES;

const PREFIX: &str = "MEDIA:";
const EMPHASIS: [char; 3] = ['*', '_', '~'];

/// A prefix or a voice tag, wherever it stands.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i-u)media:|\[[ \t]*\[\s*audio[\s_]+as[\s_]+voice\s*\][ \t]*\]";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A message with its tokens taken out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Message {
    /// What remains, in its own layout.
    pub text: String,
    /// The URLs and paths, in order. Nothing about them has been checked.
    pub media: Vec<String>,
    /// Whether the message held the tag `[[audio_as_voice]]`.
    pub audio_as_voice: bool,
}

impl Message {
    /// The longest that is parsed.
    pub const MAX_BYTES: usize = 4 << 20;
}

/// Finds the `MEDIA:` tokens of a message. It opens no file and no connection.
///
/// ```
/// let message = medialens::parse("What is this? MEDIA:/photos/old bridge.jpg")?;
/// assert_eq!(message.text, "What is this?");
/// assert_eq!(message.media, ["/photos/old bridge.jpg"]);
/// # Ok::<(), medialens::Error>(())
/// ```
///
/// # Errors
///
/// `TooLarge`, for a message of over 4 MiB or with over 64 references.
pub fn parse(message: &str) -> Result<Message> {
    parse_with(message, DataUrls::AreText)
}

pub(crate) fn parse_with(message: &str, data_urls: DataUrls) -> Result<Message> {
    check_length(message.len() - data_urls.bytes_in(message), Message::MAX_BYTES)?;
    check_length(message.len(), MAX_BYTES_WITH_DATA)?;
    let mut parsed = Message::default();
    let mut cuts = Cuts::new(message);
    let mut code = CodeSpans::new(message);

    let marks = MARK.find_iter(message).map(|mark| mark.range());
    let mut marks = marks.filter(|mark| may_be_token(message, mark)).peekable();
    while let Some(mark) = marks.next() {
        if mark.start < cuts.end() || code.contains(mark.start) {
            continue;
        }
        if message[mark.clone()].starts_with('[') {
            parsed.audio_as_voice = true;
            cuts.add(mark);
            continue;
        }
        let next_mark = marks.peek().map_or(message.len(), |next| next.start);
        if let Some(token) = MediaToken::read(message, &cuts, mark, next_mark, data_urls) {
            parsed.media.extend(token.references);
            cuts.add(token.span);
        }
        if parsed.media.len() > MAX_REFERENCES {
            let count = parsed.media.len();
            let excess = format!("at least {count} references, over the limit of {MAX_REFERENCES}");
            return Err(error::too_large(format!("the message has {excess}"))
                .with_hint("split the message"));
        }
    }
    parsed.text = cuts.remainder();
    // A data URL that was no token is text after all.
    check_length(parsed.text.len(), Message::MAX_BYTES)?;
    Ok(parsed)
}

fn check_length(bytes: usize, limit: usize) -> Result<()> {
    if bytes <= limit {
        return Ok(());
    }
    let limit = text::size(limit as u64);
    Err(error::too_large(format!("the message is {bytes} bytes, over the limit of {limit}"))
        .with_hint("split the message"))
}

/// Rules out a `media:` that is part of a URL or a path, such as `/wiki/Media:Map.png`.
fn may_be_token(message: &str, mark: &Range<usize>) -> bool {
    let before = &message[..mark.start];
    match &message[mark.clone()] {
        tag if tag.starts_with('[') => true,
        PREFIX => !before.ends_with('/'),
        _ => !before.ends_with(['/', '=', '?', '&', '#']) && !ends_in_word(before),
    }
}

/// Whether what follows would continue a word, as in `MULTIMEDIA:` or `social-media:`.
fn ends_in_word(text: &str) -> bool {
    text.strip_suffix('-').unwrap_or(text).trim_end_matches('_').ends_with(is_word)
}

/// Scripts without letter case put no spaces between words, so each of their letters is a boundary.
fn is_word(c: char) -> bool {
    c.is_ascii_digit() || c.is_lowercase() || c.is_uppercase()
}

fn is_line_end(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

/// White space within a line, with the invisible characters that come along when text is pasted.
fn is_blank(c: char) -> bool {
    (c.is_whitespace() && !is_line_end(c))
        || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}' | '\u{202c}' | '\u{feff}')
}

/// A prefix and the references that follow it.
struct MediaToken {
    span: Range<usize>,
    references: Vec<String>,
}

impl MediaToken {
    fn read(
        message: &str,
        cuts: &Cuts,
        prefix: Range<usize>,
        next_mark: usize,
        data_urls: DataUrls,
    ) -> Option<Self> {
        let before = &message[cuts.end()..prefix.start];
        if ends_in_word(before) {
            return None;
        }
        let emphasis = &before[before.trim_end_matches(EMPHASIS).len()..];
        let begins_line = cuts.only_blanks_precede(prefix.start - emphasis.len());
        let is_upper_case = &message[prefix.clone()] == PREFIX;

        // Models like to write a label in bold: `**MEDIA:** photo.png`.
        let mut span = prefix;
        if !emphasis.is_empty() && message[span.end..].starts_with(emphasis) {
            span = span.start - emphasis.len()..span.end + emphasis.len();
        }
        let mut start = skip_blanks(message, span.end);
        let mut context = TokenContext {
            is_command: is_upper_case && begins_line,
            touches_prefix: is_upper_case && start == span.end,
            emphasis: emphasis.chars().next_back(),
            data_urls,
        };

        let limit = message[..next_mark]
            .get(start..)?
            .find(is_line_end)
            .map_or(next_mark, |end| start + end);
        let mut references = Vec::new();
        while let Some(found) =
            reference::read(&message[start..], limit.saturating_sub(start), context)
        {
            references.push(found.reference);
            span.end = start + found.len;
            start = skip_blanks(message, span.end);
            if message[start..].starts_with([',', ';']) {
                start = skip_blanks(message, start + 1);
            }
            if start == span.end || references.len() > MAX_REFERENCES {
                break;
            }
            // What follows could be a caption, so it must be a reference beyond doubt.
            context = TokenContext { is_command: false, touches_prefix: false, ..context };
        }
        (!references.is_empty()).then_some(Self { span, references })
    }
}

fn skip_blanks(message: &str, from: usize) -> usize {
    message.len() - message[from..].trim_start_matches(is_blank).len()
}
