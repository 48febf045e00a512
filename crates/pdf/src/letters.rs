//! The different glyphs of a file, each judged once, however often it is drawn.

use std::ops::Index;

use hayro::hayro_interpret::{
    font::{self, GlyphIdentifier, GlyphRun, OutlineGlyph},
    hayro_cmap::BfString,
};
use rustc_hash::FxHashMap;
use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};
use unicode_normalization::UnicodeNormalization;

use crate::shapes::GlyphShape;
use medialens_language::symbols;

/// What stands for a glyph whose font does not say which character it is.
pub(crate) const UNKNOWN: &str = "\u{fffd}";

/// A font is wrongly mapped if this many of its glyphs, and this share, are unlike their characters.
const MIN_MISFITS: usize = 3;
const MISFIT_SHARE: f64 = 0.3;

/// A glyph of a font.
pub(crate) struct Letter {
    /// From left to right, whatever the script.
    pub text: String,
    /// In thousandths of the font's size.
    pub advance: f64,
    pub shape: Option<GlyphShape>,
    font: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LetterId(usize);

#[derive(Default)]
pub(crate) struct Letters {
    all: Vec<Letter>,
    /// One font program can be used with several maps to characters.
    outlined: FxHashMap<(GlyphIdentifier, u32, Option<char>), LetterId>,
    plain: FxHashMap<(String, u64), LetterId>,
    fonts: Vec<Font>,
    font_by_key: FxHashMap<u128, usize>,
}

/// The character that a glyph is said to be, its shape and its advance.
type Claim = (char, GlyphShape, f64);

#[derive(Default)]
struct Font {
    /// Those of its glyphs that claim to be ASCII.
    claims: Vec<Claim>,
    /// How many of them the verdicts below are from.
    judged: usize,
    is_wrong: bool,
    /// Whether its letters differ in width, and its small ones in height.
    is_ordinary: bool,
}

impl Letters {
    /// The letter of each glyph of a run.
    pub fn of_run(&mut self, run: &GlyphRun) -> Vec<LetterId> {
        let mut font = None;
        let ids = run.glyphs().iter().map(|glyph| match &**glyph {
            font::Glyph::Outline(glyph) => {
                let claimed = glyph.as_unicode();
                let key = (glyph.identifier(), glyph.char_code(), single(claimed.as_ref()));
                let id = self.outlined.get(&key).copied().unwrap_or_else(|| {
                    let id = self.add_outlined(glyph, claimed, font);
                    *self.outlined.entry(key).or_insert(id)
                });
                font = self[id].font;
                id
            }
            font::Glyph::Type3(glyph) => {
                self.plain(&text(glyph.as_unicode()), glyph.advance_width().unwrap_or(500.0).into())
            }
        });
        ids.collect()
    }

    /// A letter whose text is not checked against its shape.
    pub fn plain(&mut self, text: &str, advance: f64) -> LetterId {
        *self.plain.entry((text.into(), advance.to_bits())).or_insert_with(|| {
            self.all.push(Letter { text: as_drawn(text), advance, shape: None, font: None });
            LetterId(self.all.len() - 1)
        })
    }

    /// The interpreter does not tell Type 1 fonts apart, but the glyphs of a run have the same one.
    fn add_outlined(
        &mut self,
        glyph: &OutlineGlyph,
        claimed: Option<BfString>,
        font_of_run: Option<usize>,
    ) -> LetterId {
        let (data, shape) = (glyph.font_data(), GlyphShape::of(&glyph.outline()));
        let font = match &data {
            Some(data) => *self.font_by_key.entry(data.cache_key).or_insert(self.fonts.len()),
            None => font_of_run.unwrap_or(self.fonts.len()),
        };
        self.fonts.resize_with(self.fonts.len().max(font + 1), Font::default);

        let name = data.and_then(|data| data.postscript_name).unwrap_or_default();
        let advance = glyph.advance_width().map_or(500.0, f64::from);
        let is_missing = glyph.glyph_id().to_u32() == 0;
        let text = match (single(claimed.as_ref()), shape) {
            // A soft hyphen that takes no room was not needed where it stands.
            (Some('\u{ad}'), None) if advance == 0.0 && !is_missing => String::new(),
            // An ideograph fills a square.
            (Some('\u{3400}'..='\u{9fff}'), Some(_)) if (1.0..800.0).contains(&advance) => {
                UNKNOWN.into()
            }
            (Some(character), Some(_)) => {
                text(symbols::shown(&name, character).map(BfString::Char).or(claimed))
            }
            (_, None) if text(claimed.clone()) == UNKNOWN && !is_missing => " ".into(),
            (_, None) if glyph.char_code() == 32 && claimed.is_none() => " ".into(),
            _ => text(claimed),
        };
        if let (&[byte], Some(shape)) = (text.as_bytes(), shape) {
            self.fonts[font].claims.push((byte.into(), shape, advance));
        }
        self.all.push(Letter { text: as_drawn(&text), advance, shape, font: Some(font) });
        LetterId(self.all.len() - 1)
    }

    /// Judges the fonts by all of their glyphs that have been drawn so far.
    pub fn judge_fonts(&mut self) {
        self.fonts.iter_mut().filter(|font| font.judged < font.claims.len()).for_each(Font::judge);
    }

    /// Whether its font maps its glyphs to other characters than they show.
    pub fn is_of_wrong_font(&self, id: LetterId) -> bool {
        self[id].font.is_some_and(|font| self.fonts[font].is_wrong)
    }

    /// Whether it has the shape of a ligature, though its font takes it for one character.
    pub fn is_lost_ligature(&self, id: LetterId) -> bool {
        self.claim(id).is_some_and(|((character, shape, advance), _)| {
            shape.is_ligature_for(character, advance)
        })
    }

    /// Whether another glyph of its font has a better claim: digits are all as wide, and a capital
    /// has one glyph.
    pub fn has_rival(&self, id: LetterId) -> bool {
        let Some(((character, _, advance), font)) = self.claim(id) else { return false };
        let is_rival = |other: char| match character {
            '0' | '2'..='9' => matches!(other, '0' | '2'..='9'),
            _ => other == character && character.is_ascii_uppercase(),
        };
        font.claims.iter().any(|claim| is_rival(claim.0) && (claim.2 - advance).abs() > 60.0)
    }

    fn claim(&self, id: LetterId) -> Option<(Claim, &Font)> {
        let Letter { text, advance, shape, font } = &self[id];
        let (character, font) = (text.parse().ok().filter(char::is_ascii)?, &self.fonts[(*font)?]);
        font.is_ordinary.then_some(((character, (*shape)?, *advance), font))
    }
}

impl Index<LetterId> for Letters {
    type Output = Letter;

    fn index(&self, id: LetterId) -> &Letter {
        &self.all[id.0]
    }
}

impl Letter {
    pub fn is_blank(&self) -> bool {
        !self.text.is_empty() && self.text.trim().is_empty()
    }
}

impl Font {
    fn judge(&mut self) {
        let small = || self.claims.iter().filter(|claim| claim.0.is_ascii_lowercase());
        let has_capitals_only = small().count() > 1 && spread(small().map(|it| it.1.top())) < 60.0;
        let fits = self.claims.iter().filter_map(|it| it.1.fits(it.0, has_capitals_only));
        let (all, misfits) = (fits.clone().count(), fits.filter(|fits| !fits).count());
        let digits = self.claims.iter().filter(|claim| claim.0.is_ascii_digit());
        let wrong_digits = digits.filter(|it| it.1.fits(it.0, false) == Some(false)).count();
        self.is_wrong = wrong_digits > 1
            || (misfits >= MIN_MISFITS && misfits as f64 >= MISFIT_SHARE * all as f64);
        self.is_ordinary = !has_capitals_only && spread(small().map(|claim| claim.2)) > 60.0;
        self.judged = self.claims.len();
    }
}

fn spread(values: impl Iterator<Item = f64>) -> f64 {
    let (least, most) = values.fold((f64::MAX, f64::MIN), |(a, b), it| (a.min(it), b.max(it)));
    most - least
}

fn single(claimed: Option<&BfString>) -> Option<char> {
    match claimed? {
        BfString::Char(character) => Some(*character),
        BfString::String(text) => text.parse().ok(),
    }
}

fn text(claimed: Option<BfString>) -> String {
    let is_meaningless = |c: char| {
        (c.is_control() && !c.is_whitespace())
            || matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{fffd}'..='\u{ffff}' | '\u{f0000}'..)
    };
    let text = match claimed {
        Some(BfString::Char('\u{ad}')) => "-".into(),
        Some(BfString::Char(character)) => character.into(),
        Some(BfString::String(text)) => text,
        None => UNKNOWN.into(),
    };
    if text.contains(is_meaningless) { UNKNOWN.into() } else { text }
}

/// A glyph's plain letters, from left to right.
fn as_drawn(text: &str) -> String {
    let is_ligature_or_shape = |c| matches!(c, '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}');
    let text: String =
        if text.contains(is_ligature_or_shape) { text.nfkc().collect() } else { text.into() };
    reordered(text)
}

/// Turns Arabic or Hebrew from the order of drawing into that of reading, or back.
pub(crate) fn reordered(text: String) -> String {
    let is_backward = |c: char| matches!(bidi_class(c), BidiClass::R | BidiClass::AL);
    if text.is_ascii() || !text.contains(is_backward) {
        return text;
    }
    // One glyph may stand for several words, and those are in the order of reading already.
    let turned = |word: &str| {
        ParagraphBidiInfo::new(word, Some(Level::rtl())).reorder_line(0..word.len()).into_owned()
    };
    Vec::from_iter(text.split(' ').map(turned)).join(" ")
}
