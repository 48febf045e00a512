//! Finds the code in a message, where a token is an example and not a request.

use std::{iter::Peekable, ops::Range, vec};

use pulldown_cmark::{Event, Parser, Tag};

/// The code blocks and code spans of a message, found when they are first asked for.
pub(super) struct CodeSpans<'a> {
    message: &'a str,
    ahead: Option<Peekable<vec::IntoIter<Range<usize>>>>,
}

impl<'a> CodeSpans<'a> {
    pub fn new(message: &'a str) -> Self {
        Self { message, ahead: None }
    }

    /// Offsets must be asked about in rising order.
    pub fn contains(&mut self, offset: usize) -> bool {
        let ahead = self.ahead.get_or_insert_with(|| find(self.message).into_iter().peekable());
        while ahead.next_if(|span| span.end <= offset).is_some() {}
        ahead.peek().is_some_and(|span| span.contains(&offset))
    }
}

/// The line that ends a code or HTML block which `text` leaves open. Without it, a fence that is
/// put after the text would not make code of its content.
pub(crate) fn closer(text: &str) -> Option<&str> {
    const PROBE: &str = "```\nx\n```";
    let is_closed_by = |line: &str| {
        let probed = format!("{text}\n{line}\n\n{PROBE}");
        find(&probed).last().is_some_and(|span| span.start == probed.len() - PROBE.len())
    };
    if is_closed_by("") {
        return None;
    }
    let fence = find(text).last().and_then(|span| {
        let block = text.get(span.start..)?;
        let mark = block.chars().next()?;
        Some(&block[..block.len() - block.trim_start_matches(mark).len()])
    });
    fence.into_iter().chain(["-->", "</pre>", "?>", "]]>"]).find(|line| is_closed_by(line))
}

fn find(message: &str) -> Vec<Range<usize>> {
    if !["`", "~~~", "    ", "\t"].iter().any(|sign| message.contains(sign)) {
        return Vec::new();
    }
    let markdown = message.trim_start_matches('\u{feff}');
    let shift = message.len() - markdown.len();
    // The parser does not end a fence at a lone CR, although CommonMark does. Offsets stay as they are.
    let markdown = markdown.replace("\r\n", " \n").replace('\r', "\n");
    Parser::new(&markdown)
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))))
        .map(|(_, span)| span.start + shift..span.end + shift)
        .collect()
}
