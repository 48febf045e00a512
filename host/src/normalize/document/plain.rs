//! Text, in parts that each fit in a request.

use crate::{
    error::{self, Result},
    normalize::{Part, Prepared, Target},
    text,
};

/// A text file, in whatever encoding and with whatever line ends it was saved.
pub(crate) fn prepare(bytes: &[u8], target: &Target) -> Result<Prepared> {
    let (text, guess) = text::decode_noting(bytes);
    let text = text::with_line_feeds(&text);
    if text.trim().is_empty() {
        return Err(error::corrupt("it is empty but for white space"));
    }
    Ok(Prepared { notes: Vec::from_iter(guess), ..split(&text, target) })
}

/// One part if the text fits in a request, and otherwise numbered ones.
pub(crate) fn split(text: &str, target: &Target) -> Prepared {
    let max_chars = target.limits.max_text_chars.filter(|_| target.splits_text).unwrap_or(u64::MAX);
    let max_bytes = target.request_bytes().filter(|_| target.splits_text).unwrap_or(u64::MAX);
    let (mut parts, mut rest) = (Vec::new(), text);
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(first_piece(rest, max_chars, max_bytes));
        parts.push(Part::text(piece));
        rest = after;
    }
    if let count @ 2.. = parts.len() {
        for (part, number) in parts.iter_mut().zip(1..) {
            part.label = Some(format!("Part {number} of {count}"));
        }
    }
    Prepared { parts, ..Prepared::default() }
}

/// The length of the first piece: up to the strongest break in the later half of what fits.
pub(crate) fn first_piece(text: &str, max_chars: u64, max_bytes: u64) -> usize {
    let [max_chars, max_bytes] =
        [max_chars, max_bytes].map(|it| it.try_into().unwrap_or(usize::MAX));
    let fits = &text[..text.floor_char_boundary(max_bytes)];
    let fits = fits.char_indices().nth(max_chars).map_or(fits, |(end, _)| &fits[..end]);
    if fits.len() == text.len() {
        return text.len();
    }
    let after = |mark: &str| Some(fits.rfind(mark)? + mark.len());
    // One long line may be a table in HTML or JSON, or a list with commas.
    let marks = ["\n\n", "\n", "</tr>", "},", "],", ". ", "。", "; ", ", ", " "];
    let mut breaks = marks.into_iter().filter_map(after);
    breaks.find(|end| *end > fits.len() / 2).unwrap_or(fits.len()).max(text.ceil_char_boundary(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(text: &str, max_chars: u64) -> Vec<String> {
        let mut target = Target::general(Default::default());
        target.limits.max_text_chars = Some(max_chars);
        split(text, &target).parts.iter().map(|part| part.as_text().unwrap().into()).collect()
    }

    #[test]
    fn cuts_at_the_strongest_break_and_loses_nothing() {
        assert_eq!(pieces("one two\nx y z", 11), ["one two\n", "x y z"]);
        assert_eq!(pieces("a\nbcd efg hij", 11), ["a\nbcd efg ", "hij"]);
        assert_eq!(pieces("tea 2, jam 4", 11), ["tea 2, ", "jam 4"]);
        assert_eq!(pieces("<tr>a</tr><tr>b c</tr>", 17)[0], "<tr>a</tr>");
        assert_eq!(pieces("ééééé", 2), ["éé", "éé", "é"]);
        assert_eq!(pieces("ééééé", 5), ["ééééé"]);
    }
}
