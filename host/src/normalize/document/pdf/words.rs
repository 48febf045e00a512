//! From glyphs to runs of words. A PDF has no words or spaces, only positions.

use hayro::kurbo::{Affine, Point};
use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};
use unicode_normalization::UnicodeNormalization;

/// Gaps, in font sizes: wider than kerning is a space, and wider than any space ends a run.
pub(super) const SPACE: f64 = 0.15;
pub(super) const GUTTER: f64 = 1.0;

/// How far a superscript may be from its line, in font sizes.
pub(super) const SAME_LINE: f64 = 0.5;

/// One drawn character or ligature. Lengths are in points, and `y` grows down the upright page.
pub(super) struct Glyph {
    pub text: String,
    pub origin: Point,
    /// The direction of writing, in radians.
    pub angle: f64,
    pub advance: f64,
    pub size: f64,
}

impl Glyph {
    pub fn is_blank(&self) -> bool {
        !self.text.is_empty() && self.text.trim().is_empty()
    }
}

/// Words that were drawn one after another, measured along their direction of writing.
pub(super) struct Run {
    /// From left to right, whatever the script.
    pub text: String,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
}

/// Widens the glyphs of a heading whose letters are all set apart, or each would be a word.
pub(super) fn absorb_tracking(glyphs: &mut [Glyph]) {
    const MIN_LETTERS: usize = 4;

    let gap = |pair: &[Glyph]| pair[0].origin.distance(pair[1].origin) - pair[0].advance;
    let tracking = glyphs.windows(2).map(gap).fold(f64::MAX, f64::min);
    let letters = glyphs.iter().filter(|glyph| glyph.text.starts_with(char::is_alphabetic));
    if letters.count() >= MIN_LETTERS && (0.0..glyphs[0].size * GUTTER / 2.0).contains(&tracking) {
        glyphs.iter_mut().for_each(|glyph| glyph.advance += tracking);
    }
}

/// Joins glyphs that are all written at `angle`, in the order that they were drawn.
pub(super) fn runs(glyphs: &[&Glyph], angle: f64) -> Vec<Run> {
    let level = Affine::rotate(-angle);
    let mut runs: Vec<Run> = Vec::new();
    let (mut last, mut after_blank) = (Point::ZERO, false);
    for glyph in glyphs {
        if glyph.is_blank() {
            after_blank = true;
            continue;
        }
        let (at, size) = (level * glyph.origin, glyph.size);
        let (text, right) = (as_drawn(&glyph.text), at.x + glyph.advance);
        let goes_on = |run: &&mut Run| {
            let size = size.max(run.size);
            (at.y - last.y).abs() < SAME_LINE * size
                && (last.x - size / 5.0..run.right + GUTTER * size).contains(&at.x)
        };
        match runs.last_mut().filter(goes_on) {
            Some(run) => {
                let gap = (at.x - run.right) / size.max(run.size);
                let accent = run.text.chars().next_back().and_then(combining);
                if let Some(accent) = accent.filter(|_| gap < -SPACE) {
                    // TeX draws an accent, steps back and draws the letter.
                    run.text.pop();
                    run.text.extend(text.replace('ı', "i").chars().chain([accent]).nfc());
                } else {
                    // Or the mark of a footnote would be one more digit of the number before it.
                    let is_raised = last.y - at.y > run.size / 5.0 && size < run.size * 0.9;
                    if after_blank || gap > SPACE {
                        run.text.push(' ');
                    } else if is_raised && text.starts_with(|c: char| c.is_ascii_digit()) {
                        run.text.push('^');
                    }
                    run.text.push_str(&text);
                }
                run.right = run.right.max(right);
                if size > run.size * 1.2 && run.text.chars().nth(3).is_none() {
                    // It began with a footnote's mark.
                    (run.baseline, run.size) = (at.y, size);
                }
            }
            None => runs.push(Run { text, left: at.x, right, baseline: at.y, size }),
        }
        (last, after_blank) = (at, false);
    }
    runs
}

/// Puts a line that holds Arabic or Hebrew into the order in which it is read.
pub(super) fn reading_order(line: String) -> String {
    let backward = line.chars().filter(|c| is_right_to_left(*c)).count();
    if backward == 0 {
        return line;
    }
    let forward = line.chars().filter(|c| bidi_class(*c) == BidiClass::L).count();
    let level = if backward > forward { Level::rtl() } else { Level::ltr() };
    // The reordering for display also undoes itself.
    reorder(line.trim(), level)
}

fn reorder(text: &str, level: Level) -> String {
    ParagraphBidiInfo::new(text, Some(level)).reorder_line(0..text.len()).into_owned()
}

/// A glyph's plain letters, from left to right.
fn as_drawn(text: &str) -> String {
    let is_ligature_or_shape = |c| matches!(c, '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}');
    let text: String =
        if text.contains(is_ligature_or_shape) { text.nfkc().collect() } else { text.into() };
    if text.contains(is_right_to_left) { reorder(&text, Level::ltr()) } else { text }
}

fn is_right_to_left(c: char) -> bool {
    !c.is_ascii() && matches!(bidi_class(c), BidiClass::R | BidiClass::AL)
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
