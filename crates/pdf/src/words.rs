//! From glyphs to words. A PDF has no words or spaces, only positions.

use std::ops::Range;

use hayro::kurbo::{Point, Rect, Size};
use unicode_bidi::{BidiClass, bidi_class};
use unicode_normalization::UnicodeNormalization;

use crate::{
    glyphs::{ASCENT, Glyph},
    letters::{Letters, reordered},
};

/// In font sizes: a gap wider than kerning is a space.
const SPACE: f64 = 0.15;

/// How far a superscript may be from its line, in font sizes.
const SAME_LINE: f64 = 0.5;

/// Glyphs with no space between them.
pub(crate) struct GlyphWord {
    pub text: String,
    /// Its first glyph, but as long as the word, and on the baseline of its largest.
    pub extent: Glyph,
    /// Its glyphs, by their place in the order of drawing.
    pub glyphs: Range<usize>,
    /// Whether its text may not be what it shows.
    pub is_doubtful: bool,
    /// The widths of its letters' strokes, added up, and how many those are.
    strokes: (f64, f64),
    /// Whether a space was drawn before and after it.
    spaced: (bool, bool),
    ends_raised: bool,
}

impl GlyphWord {
    /// The box that it would have if it were level or upright, around its middle.
    pub fn area(&self) -> Rect {
        let Glyph { origin, along, advance, size, .. } = self.extent;
        let middle = origin + along * advance / 2.0 - along.turn_90() * size * (ASCENT - 0.5);
        let is_level = along.x.abs() >= along.y.abs();
        let size = if is_level { Size::new(advance, size) } else { Size::new(size, advance) };
        Rect::from_center_size(middle, size)
    }

    /// The mean width of its strokes, in thousandths of its size.
    pub fn weight(&self) -> Option<f64> {
        (self.strokes.1 > 0.0).then(|| self.strokes.0 / self.strokes.1)
    }

    /// How far a point is past its end, and below its baseline.
    fn offset(&self, point: Point) -> (f64, f64) {
        let Glyph { origin, along, advance, .. } = self.extent;
        ((point - origin).dot(along) - advance, along.cross(point - origin))
    }

    fn is_continued_by(&self, glyph: &Glyph, last: &Glyph, text: &str, rules: &[Rect]) -> bool {
        let (size, (gap, drop)) = (glyph.size.max(self.extent.size), self.offset(glyph.origin));
        let is_digit = |c: char| c.is_ascii_digit();
        // Digits are not kerned, so two numbers that all but touch are two cells.
        let parts_numbers = glyph.starts_run
            && text.starts_with(is_digit)
            && self.text.ends_with(is_digit)
            && gap.abs() > 0.1 * size;
        // So is the sign at the left edge of an account's next column.
        let parts_sign = glyph.starts_run
            && text == "$"
            && self.text.ends_with(|c: char| c.is_lowercase() || is_digit(c) || c == ')');
        let steps_back = (glyph.origin - last.origin).dot(last.along) < -size / 5.0;
        let overlaps = glyph.starts_run && gap < -0.3 * size && !has_accent(&self.text, text);
        let is_footnote =
            drop > size / 6.0 && self.extent.size < 0.85 * size && self.text.chars().all(is_digit);
        glyph.along.dot(self.extent.along) > 0.95
            && !is_footnote
            && drop.abs() < SAME_LINE * size
            && gap <= SPACE * size
            && !(parts_numbers
                || parts_sign
                || overlaps
                || (steps_back && !has_accent(&self.text, text)))
            && !(glyph.starts_run && is_ruled(last.middle(), glyph.middle(), rules))
    }

    fn push(&mut self, glyph: &Glyph, text: &str) {
        let ((gap, drop), size) = (self.offset(glyph.origin), self.extent.size);
        let overlaps = gap < -SPACE * size;
        let accent = |letter: Option<char>| letter.filter(|_| overlaps).and_then(combining);
        if let Some(accent) = accent(self.text.chars().next_back()) {
            // TeX draws an accent, steps back and draws the letter.
            self.text.pop();
            self.text.extend(text.replace('ı', "i").chars().chain([accent]).nfc());
        } else if let Some(accent) = accent(text.chars().next()) {
            self.text = self.text.chars().chain([accent]).nfc().collect();
        } else {
            // Or the mark of a footnote would be one more digit of the number before it.
            let is_raised = -drop > size / 5.0 && glyph.size < size * 0.9;
            let is_digit = |c: char| c.is_ascii_digit();
            let starts_mark = is_raised && !self.ends_raised;
            self.ends_raised = is_raised;
            if starts_mark && text.starts_with(is_digit) && self.text.ends_with(is_digit) {
                self.text.push('^');
            }
            self.text.push_str(text);
        }
        self.extent.advance += (gap + glyph.advance).max(0.0);
        if glyph.size > size * 1.2 {
            self.extent.origin += self.extent.along.turn_90() * drop;
            self.extent.size = glyph.size;
        }
    }
}

/// Joins glyphs in the order that they were drawn. `rules` are the upright ones, from the left.
pub(crate) fn join(glyphs: &[Glyph], letters: &Letters, rules: &[Rect]) -> Vec<GlyphWord> {
    let mut words: Vec<GlyphWord> = Vec::new();
    let mut after_blank = false;
    for (at, glyph) in glyphs.iter().enumerate() {
        let letter = &letters[glyph.letter];

        if letter.is_blank() {
            after_blank = true;
            words.last_mut().into_iter().for_each(|word| word.spaced.1 = true);
            continue;
        }
        let goes_on = |word: &GlyphWord| {
            word.is_continued_by(glyph, &glyphs[word.glyphs.end - 1], &letter.text, rules)
        };
        if after_blank || !words.last().is_some_and(goes_on) {
            words.push(GlyphWord {
                text: String::new(),
                extent: Glyph { advance: 0.0, ..*glyph },
                glyphs: at..at,
                is_doubtful: false,
                strokes: (0.0, 0.0),
                spaced: (after_blank, false),
                ends_raised: false,
            });
        }
        let Some(word) = words.last_mut() else { continue };
        word.push(glyph, &letter.text);
        word.glyphs.end = at + 1;

        if let Some(shape) = letter.shape.filter(|_| !glyph.is_hidden) {
            word.strokes = (word.strokes.0 + shape.weight, word.strokes.1 + 1.0);
        }
        after_blank = false;
    }
    words
}

/// Drops the blank words, joins those that were drawn in pieces, and puts each in reading order.
pub(crate) fn finish(mut words: Vec<GlyphWord>, rules: &[Rect]) -> Vec<GlyphWord> {
    words.retain(|word| !word.text.trim().is_empty());
    let mut words = join_pieces(words, rules);
    words.iter_mut().for_each(|word| word.text = reordered(std::mem::take(&mut word.text)));
    words
}

/// Joins the pieces of a level word that were not drawn from left to right.
fn join_pieces(mut words: Vec<GlyphWord>, rules: &[Rect]) -> Vec<GlyphWord> {
    let row = |word: &GlyphWord| (word.extent.origin.y * 2.0).round() as i64;
    words.sort_by(|a, b| row(a).cmp(&row(b)).then(a.extent.origin.x.total_cmp(&b.extent.origin.x)));
    words.dedup_by(|next, word| {
        let (gap, drop) = word.offset(next.extent.origin);
        let is_piece = word.extent.along.x > 0.99
            && next.extent.along.x > 0.99
            && gap.abs().max(drop.abs()) < 0.08 * word.extent.size
            && next.glyphs.start != word.glyphs.end
            && !(word.spaced.1 && next.spaced.0)
            && !is_ruled(word.extent.middle(), next.extent.middle(), rules);
        if is_piece {
            word.push(&next.extent, &next.text);
            word.is_doubtful |= next.is_doubtful;
            word.spaced.1 = next.spaced.1;
        }
        is_piece
    });
    words.sort_by_key(|word| word.glyphs.start);
    words
}

/// Whether a table's rule passes between two points of a level line.
fn is_ruled(left: Point, right: Point, rules: &[Rect]) -> bool {
    let from = rules.partition_point(|rule| rule.x0 < left.x);
    let mut between = rules[from..].iter().take_while(|rule| rule.x0 < right.x);
    between.any(|rule| (rule.y0..rule.y1).contains(&left.y))
}

fn has_accent(before: &str, after: &str) -> bool {
    let is_mark = |c: char| combining(c).is_some() || bidi_class(c) == BidiClass::NSM;
    before.ends_with(is_mark) || after.starts_with(is_mark) || after.is_empty()
}

fn combining(accent: char) -> Option<char> {
    match accent {
        '`' => Some('\u{300}'),
        'ˆ' => Some('\u{302}'),
        'ˇ' => Some('\u{30c}'),
        '´' | '¨' | '˜' | '¯' | '˘' | '˙' | '˚' | '˝' | '¸' => accent.nfkd().last(),
        _ => None,
    }
}
