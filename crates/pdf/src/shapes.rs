//! Whether a glyph looks like the character that its font says it is.
//!
//! Typefaces differ in everything but a few habits: which letters rise above the others, which hang
//! below the line, and which have a hole.

use hayro::kurbo::{BezPath, Rect, Shape as _};

use crate::outlines;

/// Heights, in thousandths of the font's size, that part short from tall and standing from hanging.
const SHORT: f64 = 600.0;
const TALL: f64 = 560.0;
const HANGING: f64 = -110.0;

/// No comma or bracket is wider than this, and every ligature is.
const NARROW: f64 = 430.0;

/// The outline of a glyph, in thousandths of the font's size.
#[derive(Clone, Copy)]
pub(crate) struct GlyphShape {
    ink: Rect,
    contours: usize,
    has_hole: bool,
    /// The mean width of its strokes.
    pub weight: f64,
}

impl GlyphShape {
    /// A blank has none.
    pub fn of(outline: &BezPath) -> Option<Self> {
        outline.segments().next()?;
        let areas = Vec::from_iter(outlines::contours(outline).map(|contour| contour.area()));
        Some(Self {
            ink: outline.bounding_box(),
            contours: areas.len(),
            has_hole: areas.iter().any(|area| *area > 1.0) && areas.iter().any(|area| *area < -1.0),
            weight: 2.0 * areas.iter().sum::<f64>().abs() / outline.perimeter(10.0).max(1.0),
        })
    }

    pub fn top(self) -> f64 {
        self.ink.y1
    }

    /// Whether it could be this character, if that has habits. In a font of `capitals`, small
    /// letters have the shapes of large ones.
    pub fn fits(self, character: char, capitals: bool) -> Option<bool> {
        let (rises, hangs) = (self.ink.y1 > TALL, self.ink.y0 < HANGING);
        let is_short = (300.0..SHORT).contains(&self.ink.y1);
        let is_solid = !self.has_hole;
        Some(match character {
            'a'..='z' if capitals => return None,
            'a' | 'e' => is_short && !hangs,
            'o' => is_short && !hangs && self.contours > 1,
            'c' | 'm' | 'n' | 'r' | 's' | 'u' | 'v' | 'w' | 'x' => is_short && !hangs && is_solid,
            'b' | 'd' | 'k' => rises && !hangs,
            'h' | 'i' | 'l' => rises && !hangs && is_solid,
            'g' | 'p' | 'q' | 'y' | 'j' => hangs,
            'O' | 'D' | 'B' => rises && !hangs && self.contours > 1,
            'A' | 'P' | 'R' => rises && !hangs,
            'C' | 'E'..='I' | 'K'..='N' | 'S'..='Z' => rises && !hangs && is_solid,
            // Old-style figures rise and hang as they like.
            '0' | '8' => self.contours > 1,
            '1' | '2' | '3' | '5' | '7' => is_solid && self.ink.y1 > 300.0,
            '.' | ',' | '_' => self.ink.y1 < 300.0,
            '-' | '=' | '`' | '^' | '\'' | '"' => self.ink.y0 > 50.0,
            ':' | ';' | '!' | '?' => self.contours > 1 && self.ink.width() < 600.0,
            '(' | ')' | '[' | ']' => self.ink.y0 < -40.0 && is_solid,
            _ => return None,
        })
    }

    /// Whether it is a ligature such as `fi` or `tt`, for which its font names one other character.
    pub fn is_ligature_for(self, character: char, advance: f64) -> bool {
        let is_tall_and_wide = self.ink.y1 > SHORT && self.ink.width() > NARROW && advance > 480.0;
        is_tall_and_wide
            && match character {
                'f' | 't' | 'i' | 'l' => advance > 520.0 && self.ink.width() > 470.0,
                '.' | ',' | ':' | ';' | '!' | '\'' | '-' | '`' | '|' | '=' | '_' => true,
                '(' | ')' | '[' | ']' | '{' | '}' | '/' | '\\' => self.ink.y0 > -40.0,
                _ => self.fits(character, false) == Some(false),
            }
    }
}
