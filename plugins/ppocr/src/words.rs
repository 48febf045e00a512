//! Cutting a line into words, each with its own box.

use std::ops::Range;

use crate::{
    ctc::Glyph,
    geometry::{Rect, quantile},
    recognize::OcrLine,
    repair::is_ideograph,
};

/// The share of a line's rectangle that its letters fill, from ascenders to descenders.
const LETTER_HEIGHT: f32 = 0.8;

/// A gap of this many line heights parts words, whatever was read.
const WIDE_GAP: f32 = 0.9;

pub struct LineWord {
    pub text: String,
    pub rect: Rect,
    /// The lowest confidence of the characters that make its value.
    pub confidence: f32,
}

pub fn split(line: &OcrLine) -> Vec<LineWord> {
    let OcrLine { rect, glyphs, ink } = line;
    let (Some(first), Some(last)) = (glyphs.first(), glyphs.last()) else { return Vec::new() };
    let spacing = Spacing::of(line);
    let reach = 0.75 * spacing.height;
    let before = (first.place - reach).max(0.0)..first.place;
    let after = last.place..(last.place + reach).min(1.0);
    let margin = spacing.pitch / 2.0;
    let mut left =
        ink.widest_gap(before).map_or(first.place - margin, |gap| gap.end).clamp(0.0, first.place);
    let end =
        ink.widest_gap(after).map_or(last.place + margin, |gap| gap.start).clamp(last.place, 1.0);

    let (mut words, mut start) = (Vec::new(), 0);
    for next in 1..=glyphs.len() {
        let gap = match glyphs.get(next) {
            Some(_) => spacing.space(line, start, next),
            None => Some(end..end),
        };
        let Some(gap) = gap else { continue };
        let glyphs = &glyphs[start..next];
        let right = gap.start.max(left + 0.1 * spacing.height);
        words.push(LineWord {
            text: glyphs.iter().map(|glyph| glyph.character).collect(),
            rect: Rect { height: LETTER_HEIGHT * rect.height, ..rect.slice(left, right) },
            confidence: confidence(glyphs),
        });
        (start, left) = (next, gap.end);
    }
    words
}

/// Doubt about a letter's case changes no value, nor does doubt about a mark, unless that is a
/// part of a number. Specks and the lines of a form are often read as marks.
fn confidence(word: &[Glyph]) -> f32 {
    let is_digit = |at: Option<usize>| {
        at.and_then(|it| word.get(it)).is_some_and(|it| it.character.is_numeric())
    };
    let counts = |(at, glyph): &(usize, &Glyph)| match glyph.character {
        '-' | '(' | ')' | '%' | '$' => is_digit(at.checked_sub(1)) || is_digit(Some(at + 1)),
        '_' | '*' | '"' | '`' | '~' | '|' => false,
        mark if mark.is_ascii_punctuation() => is_digit(Some(at + 1)),
        _ => true,
    };
    let of_either_case = |(_, glyph): (usize, &Glyph)| {
        let (rival, probability) = glyph.plain;
        let is_same = rival != glyph.character && rival.eq_ignore_ascii_case(&glyph.character);
        glyph.probability + probability * f32::from(is_same)
    };
    let of_value = word.iter().enumerate().filter(counts).map(of_either_case).reduce(f32::min);
    // 1 is kept for a text layer.
    of_value.unwrap_or_else(|| word.iter().map(|it| it.probability).fold(1.0, f32::min)).min(0.9999)
}

/// What is usual within the words of a line, as fractions of its length.
struct Spacing {
    height: f32,
    /// From one glyph to the next.
    pitch: f32,
    /// The paper between them.
    gap: f32,
}

impl Spacing {
    fn of(line: &OcrLine) -> Self {
        let height = line.rect.height / line.rect.width;
        let pairs = || line.glyphs.array_windows().filter(|[_, b]| !b.starts_word());
        let pitches = pairs().map(|[a, b]| (b.place - a.place, 1.0));
        let gaps = pairs().map(|[a, b]| line.ink.widest_gap(a.place..b.place));
        let gaps = gaps.map(|gap| (gap.map_or(0.0, |gap| gap.end - gap.start), 1.0));
        Self {
            height,
            pitch: quantile(0.5, pitches).unwrap_or(height / 2.0),
            gap: quantile(0.5, gaps).unwrap_or(0.0),
        }
    }

    /// The space before glyph `next`, if the word that began at `start` ends there. The recognizer
    /// often leaves one out.
    fn space(&self, line: &OcrLine, start: usize, next: usize) -> Option<Range<f32>> {
        let (a, b) = (line.glyphs[next - 1], line.glyphs[next]);
        let gap = line.ink.widest_gap(a.place..b.place);
        let paper = gap.as_ref().map_or(0.0, |gap| gap.end - gap.start) - self.gap;
        let is_spaced = !is_ideograph(a.character) && !is_ideograph(b.character);
        // Faint print looks like paper too, so the recognizer must have left some sign of a gap.
        let is_apart = b.place - a.place >= 2.0 * self.pitch;
        let is_space = b.starts_word()
            || (is_apart && paper >= WIDE_GAP * self.height)
            || (is_spaced && b.space_before >= 0.1 && paper >= 0.4 * self.pitch)
            || (is_spaced && is_apart && b.space_before >= 0.02 && paper >= 0.5 * self.pitch)
            || starts_time(&line.glyphs[start..next], &line.glyphs[next..]);
        let middle = (a.place + b.place) / 2.0;
        let gap = gap.unwrap_or(middle - self.pitch / 4.0..middle + self.pitch / 4.0);
        is_space.then(|| gap.start.max(a.place)..gap.end.min(b.place))
    }
}

/// Whether a whole date is followed at once by a time of day, as in `22-05-201819:54`.
fn starts_time(word: &[Glyph], rest: &[Glyph]) -> bool {
    let shape = |glyph: &Glyph| match glyph.character {
        '0'..='9' => '9',
        '/' | '.' => '-',
        other => other,
    };
    let is_time = rest.iter().map(shape).take(5).eq("99:99".chars())
        && rest[1..5].iter().all(|glyph| !glyph.starts_word());
    is_time && {
        let word: String = word.iter().map(shape).collect();
        ["9-99-9999", "9-9-9999", "99-99-99"].iter().any(|date| word.ends_with(date))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ink::Ink;

    /// A line in cells of 10 by 20 pixels. At a `_` the paper is blank and a space was only suspected.
    fn words(printed: &str) -> Vec<LineWord> {
        let mut glyphs = Glyph::line(printed);
        for at in 1..glyphs.len() {
            if glyphs[at - 1].character == '_' {
                glyphs[at].space_before = 0.05;
            }
        }
        glyphs.retain(|glyph| glyph.character != '_');
        let cell = |c| if c == ' ' || c == '_' { "          " } else { " ######## " };
        let ink = Ink::like(&printed.chars().map(cell).collect::<String>());
        let rect = Rect::level([100.0, 0.0], 10.0 * printed.chars().count() as f32, 20.0);
        split(&OcrLine { rect, glyphs, ink })
    }

    fn texts(printed: &str) -> Vec<String> {
        words(printed).into_iter().map(|word| word.text).collect()
    }

    #[test]
    fn a_box_ends_where_the_ink_does() {
        let ends = |word: &LineWord| [0.0, 1.0].map(|along| word.rect.at(along, 0.5)[0].round());
        let found: Vec<_> = words(" Total  9.50 ").iter().map(ends).collect();
        assert_eq!(found, [[111.0, 159.0], [181.0, 219.0]]);
    }

    #[test]
    fn a_lost_space_is_found_in_the_paper() {
        assert_eq!(texts("Thank_you all"), ["Thank", "you", "all"]);
        assert_eq!(texts("合计金额_人民币"), ["合计金额人民币"]);
    }

    #[test]
    fn a_time_is_parted_from_its_date() {
        assert_eq!(texts("22-05-201819:54:52"), ["22-05-2018", "19:54:52"]);
        assert_eq!(texts("2018/05/2219:54"), ["2018/05/22", "19:54"]);
        assert_eq!(texts("2018-05-22T19:54"), ["2018-05-22T19:54"]);
    }
}
