//! A record's text in parts, with a mark where each page starts.

use std::mem;

use medialens::{PageDetail, Record};
use rmcp::model::JsonObject;

use super::{PART_BYTES, Part};

/// Takes the text, and all that would only repeat it.
pub(super) fn parts(record: &mut Record) -> Vec<Part> {
    let (pages, _) = (mem::take(&mut record.page_details), mem::take(&mut record.segments));
    let Some(text) = record.text.take() else { return Vec::new() };
    let (text, starts) = marked(&text, &pages);
    let (mut parts, mut at) = (Vec::new(), 0);
    while at < text.len() || parts.is_empty() {
        let own = first_part(&text[at..]);
        let page = starts[..starts.partition_point(|(start, _)| *start <= at)].last();
        parts.push(Part {
            fields: JsonObject::from_iter([("text".into(), own.into())]),
            about: Vec::from_iter(page.map(|(_, page)| format!("it starts on page {page}"))),
        });
        at += own.len();
    }
    parts
}

/// Also gives the byte at which each page starts. Markdown escapes a page's own `<!--`.
fn marked(text: &str, pages: &[PageDetail]) -> (String, Vec<(usize, u32)>) {
    let has_pages = pages.iter().any(|it| it.page > 1);
    let (mut all, mut starts, mut rest, mut taken) = (String::new(), Vec::new(), text.chars(), 0);
    for PageDetail { page, start, .. } in pages.iter().filter(|it| has_pages && it.start < it.end) {
        all.extend(rest.by_ref().take(start - mem::replace(&mut taken, *start)));
        starts.push((all.len(), *page));
        let gap = if all.is_empty() || all.ends_with('\n') { '\n' } else { ' ' };
        all += &format!("<!-- page {page} -->{gap}");
    }
    (all + rest.as_str(), starts)
}

/// It ends with a paragraph, a line or a word, if one ends in its second half.
fn first_part(text: &str) -> &str {
    if text.len() <= PART_BYTES {
        return text;
    }
    let most = &text[..text.floor_char_boundary(PART_BYTES)];
    let end = |gap: &str| Some(most.rfind(gap)? + gap.len()).filter(|end| *end > PART_BYTES / 2);
    ["\n\n", "\n", " "].into_iter().find_map(end).map_or(most, |end| &most[..end])
}
