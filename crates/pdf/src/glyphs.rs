//! Where glyphs are drawn.

use std::f64::consts::FRAC_PI_2;

use hayro::{
    hayro_interpret::{
        font::{self, GlyphRun},
        hayro_cmap::WritingMode,
    },
    kurbo::{Affine, Point, Vec2},
};

use crate::letters::{LetterId, Letters};

/// Glyphs are measured in thousandths of the font's size.
const EM: f64 = 1000.0;

/// How much of the font's size lies above the baseline.
pub(crate) const ASCENT: f64 = 0.8;

/// One drawn character or ligature. Lengths are in points, and `y` grows down the page as shown.
#[derive(Clone, Copy)]
pub(crate) struct Glyph {
    pub letter: LetterId,
    pub origin: Point,
    /// The direction of writing, of length 1.
    pub along: Vec2,
    pub advance: f64,
    pub size: f64,
    /// Whether it is the first that one instruction draws.
    pub starts_run: bool,
    /// Whether it stands upright in a line that runs down the page.
    pub is_stacked: bool,
    /// Whether it is invisible, as OCR programs write text over a scan.
    pub is_hidden: bool,
    /// Whether it is drawn twice, to look bold.
    pub is_doubled: bool,
    /// Its colour and opacity, if it is filled with one.
    pub ink: Option<[u8; 4]>,
}

impl Glyph {
    pub fn middle(&self) -> Point {
        self.origin + self.along * self.advance / 2.0 - self.along.turn_90() * self.size / 3.0
    }

    /// Has it run down the page, in the square that it stands in.
    fn stack(&mut self) {
        let down = self.along.turn_90();
        self.origin += (self.along * (1.0 - ASCENT) - down * ASCENT) * self.size;
        (self.along, self.advance, self.is_stacked) = (down, self.size, true);
    }

    /// Its direction in quarter turns, clockwise, and the angle that is left over.
    pub fn turns(&self) -> (u8, f64) {
        let angle = self.along.atan2();
        let turns = (angle / FRAC_PI_2).round();
        (turns.rem_euclid(4.0) as u8, angle - turns * FRAC_PI_2)
    }
}

/// The glyphs of a run, where they are on the page.
pub(crate) fn place(run: &GlyphRun, to_page: Affine, letters: &mut Letters) -> Vec<Glyph> {
    let ids = letters.of_run(run);
    let place = |(glyph, letter): (&font::PositionedGlyph, LetterId)| {
        let [a, b, c, d, x, y] = (to_page * glyph.transform()).as_coeffs();
        let (along, up) = (Vec2::new(a, b), Vec2::new(c, d));
        let scale = along.length();
        Glyph {
            letter,
            origin: Point::new(x, y),
            along: along / scale,
            advance: scale * letters[letter].advance,
            size: along.cross(up).abs() / scale * EM,
            starts_run: false,
            is_stacked: false,
            is_hidden: false,
            is_doubled: false,
            ink: None,
        }
    };
    let mut glyphs: Vec<Glyph> = run.glyphs().iter().zip(ids).map(place).collect();
    // A Type 3 font has units of its own, so its size shows only in its widths.
    if let Some(font::Glyph::Type3(_)) = run.glyphs().first().map(|glyph| &**glyph) {
        let mean = glyphs.iter().map(|glyph| glyph.advance).sum::<f64>() / glyphs.len() as f64;
        let implausible = |glyph: &&mut Glyph| !(mean / 2.0..mean * 5.0).contains(&glyph.size);
        glyphs.iter_mut().filter(implausible).for_each(|glyph| glyph.size = 2.0 * mean);
    }
    glyphs.retain(|glyph| glyph.size.is_normal() && glyph.advance.is_finite());
    if run.writing_mode() == WritingMode::Vertical {
        glyphs.iter_mut().for_each(Glyph::stack);
    }
    absorb_tracking(&mut glyphs, letters);
    if let Some(first) = glyphs.first_mut() {
        first.starts_run = true;
    }
    glyphs
}

/// Widens the glyphs of a heading whose letters are all set apart, or each would be a word.
fn absorb_tracking(glyphs: &mut [Glyph], letters: &Letters) {
    const MIN_LETTERS: usize = 4;

    let gap = |[a, b]: &[Glyph; 2]| (b.origin - a.origin).dot(a.along) - a.advance;
    let tracking = glyphs.array_windows().map(gap).fold(f64::MAX, f64::min);
    let is_letter = |glyph: &&Glyph| letters[glyph.letter].text.starts_with(char::is_alphabetic);
    if glyphs.first().is_some_and(|first| (first.size / 50.0..first.size / 2.0).contains(&tracking))
        && glyphs.iter().filter(is_letter).count() >= MIN_LETTERS
    {
        glyphs.iter_mut().for_each(|glyph| glyph.advance += tracking);
    }
}

/// Finds vertical Chinese and Japanese whose characters were placed one by one.
pub(crate) fn stack_columns(glyphs: &mut [Glyph], letters: &Letters) {
    const MIN_CHARACTERS: usize = 3;

    let is_square = |glyph: &Glyph| {
        let is_cjk = |c| matches!(c, '\u{2e80}'..='\u{d7ff}' | '\u{f900}'..='\u{ffef}');
        !glyph.is_stacked && letters[glyph.letter].text.starts_with(is_cjk)
    };
    let is_under = |a: &Glyph, b: &Glyph| {
        let step = (b.origin - a.origin) / a.size;
        // Commas and full stops are moved to the upper right of their square.
        step.dot(a.along).abs() < 0.7 && (0.3..1.7).contains(&a.along.cross(step))
    };
    for column in glyphs.chunk_by_mut(|a, b| is_under(a, b) && is_square(a) && is_square(b)) {
        let (first, last) = (column[0], column[column.len() - 1]);
        let pitch = first.origin.distance(last.origin) / (column.len() - 1) as f64;
        if column.len() >= MIN_CHARACTERS && pitch < 1.3 * first.size {
            for (glyph, at) in column.iter_mut().zip(0..) {
                glyph.origin = first.origin + first.along.turn_90() * pitch * f64::from(at);
                glyph.stack();
                glyph.advance = pitch;
            }
        }
    }
}
