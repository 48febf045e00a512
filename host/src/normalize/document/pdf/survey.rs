//! Runs a page's drawing instructions without drawing, to learn its text and what else it shows.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use hayro::{
    hayro_interpret::{
        BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
        InterpreterCache, InterpreterSettings, Paint, SoftMask, TransformExt,
        font::{self, GlyphRun},
        hayro_cmap::{BfString, WritingMode},
        interpret_page,
    },
    hayro_syntax::{
        object::{self, Dict},
        page::Page,
    },
    kurbo::{Affine, BezPath, ParamCurve, PathSeg, Point, Rect, Shape, Vec2},
};

use super::{
    annotations, streams,
    words::{self, Glyph},
};
use crate::error::{self, Result};

/// What stands for a glyph whose font does not say which character it is.
const UNKNOWN: &str = "\u{fffd}";

/// Glyphs are measured in thousandths of the font's size.
const EM: f64 = 1000.0;

/// The share of the page from which images are a figure and not an icon or a logo.
const FIGURE_COVER: f64 = 0.02;

/// A page that images all but cover is a scan, and these few visible letters on it are a stamp.
const SCAN_COVER: f64 = 0.85;
const STAMP_GLYPHS: usize = 100;

/// Tables are ruled with level and upright lines. It takes this many other strokes to make a
/// drawing, or this length in points of strokes that are longer than a rounded corner.
const DRAWING_STROKES: usize = 300;
const DRAWING_LENGTH: f64 = 100.0;
const CORNER_LENGTH: f64 = 18.0;

/// The lengths, in points, of the straight and slanted strokes of a tick or a cross in a box.
const TICK_LENGTHS: Range<f64> = 4.0..24.0;

#[derive(Default)]
pub(super) struct Survey {
    pub glyphs: Vec<Glyph>,
    /// The upright page, in points.
    bounds: Rect,
    /// Whether some text is invisible, as OCR programs write it over a scan.
    has_hidden_text: bool,
    /// Whether text was painted over, as in a correction or a redaction.
    has_covered_text: bool,
    has_tick: bool,
    pub has_damaged_image: bool,
    image_area: f64,
    /// Where each run of text has been drawn.
    drawn: HashMap<String, Vec<Point>>,
    slanted_strokes: usize,
    slanted_length: f64,
    /// The lengths of the filled boxes that share a base line and a thickness, as a chart's bars do.
    bars: HashMap<(bool, i32, i32), HashSet<i32>>,
    /// For each open stretch of marked content, the text that it stands for and its first glyph.
    marked: Vec<Option<(String, usize)>>,
}

impl Survey {
    pub fn of<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Result<Self> {
        if streams::has_damaged_content(page) {
            return Err(error::corrupt("its content is damaged"));
        }
        let (width, height) = page.render_dimensions();
        let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
        let (upright, settings) =
            (page.initial_transform(true).to_kurbo(), InterpreterSettings::default());
        let mut survey = Self { bounds, ..Self::default() };
        let mut context = Context::new(upright, bounds, cache, page.xref(), settings);
        interpret_page(page, &mut context, &mut survey);
        Ok(survey)
    }

    /// Whether the page's words can be had without looking at it.
    pub fn has_text_layer(&self) -> bool {
        let (all, unknown) = (self.count(|_| true), self.count(|text| text == UNKNOWN));
        let is_stamped_scan =
            self.image_cover() > SCAN_COVER && !self.has_hidden_text && all < STAMP_GLYPHS;
        unknown * 2 < all && !is_stamped_scan
    }

    pub fn shows_more_than_text(&self) -> bool {
        self.image_cover() >= FIGURE_COVER
            || self.slanted_strokes >= DRAWING_STROKES
            || self.slanted_length >= DRAWING_LENGTH
            || self.bars.values().any(|lengths| lengths.len() >= 3)
            || self.has_tick
            || self.has_covered_text
            || self.has_doubtful_text()
    }

    /// Whether words are unknown, or a font's made-up codes read as a soup of signs.
    fn has_doubtful_text(&self) -> bool {
        let is_rare_sign = |text: &str| text.starts_with(|c| "!\"#$%&'*+;<>?@\\^`{|}~".contains(c));
        self.glyphs.windows(3).any(|word| word.iter().all(|glyph| glyph.text == UNKNOWN))
            || self.count(|text| text == UNKNOWN) * 10 > self.count(|_| true)
            || self.count(is_rare_sign) * 4 > self.count(|_| true)
    }

    fn count(&self, wanted: impl Fn(&str) -> bool) -> usize {
        self.glyphs.iter().filter(|glyph| !glyph.is_blank() && wanted(&glyph.text)).count()
    }

    fn image_cover(&self) -> f64 {
        self.image_area / self.bounds.area()
    }

    /// Outlined, emboldened and shadowed text is drawn twice.
    fn is_new(&mut self, run: &[Glyph]) -> bool {
        let Some(first) = run.first() else { return false };
        let text = run.iter().map(|glyph| glyph.text.as_str()).collect();
        let places = self.drawn.entry(text).or_default();
        let is_new = places.iter().all(|place| place.distance(first.origin) >= first.size / 7.0);
        places.extend(is_new.then_some(first.origin));
        is_new
    }

    fn covers_text(&self, area: Rect) -> bool {
        let middle =
            |glyph: &Glyph| glyph.origin + Vec2::new(glyph.advance / 2.0, -glyph.size / 3.0);
        area.size().min_side() >= 4.0
            && self.glyphs.iter().any(|glyph| area.contains(middle(glyph)) && !glyph.is_blank())
    }

    fn note_box(&mut self, area: Rect) {
        if area.size().min_side() < 4.0 {
            return;
        }
        let standing = (true, area.y1, area.width(), area.height());
        let lying = (false, area.x0, area.height(), area.width());
        for (stands, base, thickness, length) in [standing, lying] {
            let row = (stands, base.round() as i32, thickness.round() as i32);
            self.bars.entry(row).or_default().insert((length / 4.0).round() as i32);
        }
    }
}

impl<'a> Device<'a> for Survey {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let mut glyphs = place(run, props.transform);
        glyphs.retain(|glyph| self.bounds.inflate(glyph.size, glyph.size).contains(glyph.origin));
        if self.is_new(&glyphs) {
            self.has_hidden_text |= matches!(mode, DrawMode::Invisible);
            self.glyphs.append(&mut glyphs);
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let (before, is_filled) = (self.slanted_strokes, !matches!(mode, DrawMode::Stroke(_)));
        for stroke in path.segments().map(|stroke| props.transform * stroke) {
            let chord = stroke.end() - stroke.start();
            if !matches!(stroke, PathSeg::Line(_)) || chord.x.abs().min(chord.y.abs()) > 0.05 {
                self.slanted_strokes += 1;
                self.has_tick |= !is_filled
                    && matches!(stroke, PathSeg::Line(_))
                    && TICK_LENGTHS.contains(&chord.length());
                self.slanted_length +=
                    Some(chord.length()).filter(|l| *l > CORNER_LENGTH).unwrap_or(0.0);
            }
        }
        let is_white = matches!(&props.paint, Paint::Color(fill) if fill.to_rgba().to_rgba8()[..3] == [255; 3]);
        if self.slanted_strokes == before && is_filled {
            let area = props.transform.transform_rect_bbox(path.bounding_box());
            // Four sides, since a table's rules may be one path around all of its text.
            let is_one_box = path.segments().count() <= 4;
            self.has_covered_text = self.has_covered_text || (is_one_box && self.covers_text(area));
            if !is_white {
                self.note_box(area);
            }
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        self.has_damaged_image |= match &image {
            Image::Raster(image) => streams::is_damaged(image.stream()),
            Image::Stencil(image) => streams::is_damaged(image.stream()),
        };
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        self.image_area +=
            props.transform.transform_rect_bbox(pixels).intersect(self.bounds).area();
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let actual = properties.and_then(|dict| dict.get::<object::String>("ActualText"));
        self.marked
            .push(actual.map(|text| (annotations::decode(text.as_bytes()), self.glyphs.len())));
    }

    /// Browsers say here what a ligature or an alternate glyph stands for.
    fn end_marked_content(&mut self) {
        if let Some(Some((actual, start))) = self.marked.pop()
            && let Some([first, others @ ..]) = self.glyphs.get_mut(start..)
        {
            first.text = actual;
            others.iter_mut().for_each(|glyph| glyph.text.clear());
        }
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode) {}
    fn pop_transparency_group(&mut self) {}
}

/// The glyphs of a run, where they are on the upright page.
fn place(run: &GlyphRun, to_page: Affine) -> Vec<Glyph> {
    let place = |glyph: &font::PositionedGlyph| {
        let transform = to_page * glyph.transform();
        let [a, b, c, d, ..] = transform.as_coeffs();
        let (along, up) = (Vec2::new(a, b), Vec2::new(c, d));
        let width = match &**glyph {
            font::Glyph::Outline(glyph) => glyph.advance_width(),
            font::Glyph::Type3(glyph) => glyph.advance_width(),
        };
        let (direction, advance) = match run.writing_mode() {
            WritingMode::Vertical => (-up, up.length() * EM),
            _ => (along, along.length() * width.map_or(EM / 2.0, f64::from)),
        };
        let (origin, size) = (transform * Point::ZERO, up.length() * EM);
        Glyph { text: characters(glyph), origin, angle: direction.atan2(), advance, size }
    };
    let mut glyphs: Vec<Glyph> = run.glyphs().iter().map(place).collect();
    // A Type 3 font has units of its own, so its size shows only in its widths.
    if let Some(font::Glyph::Type3(_)) = run.glyphs().first().map(|glyph| &**glyph) {
        let mean = glyphs.iter().map(|glyph| glyph.advance).sum::<f64>() / glyphs.len() as f64;
        let implausible = |glyph: &&mut Glyph| !(mean / 2.0..mean * 5.0).contains(&glyph.size);
        glyphs.iter_mut().filter(implausible).for_each(|glyph| glyph.size = 2.0 * mean);
    }
    glyphs.retain(|glyph| glyph.size.is_normal() && glyph.advance.is_finite());
    words::absorb_tracking(&mut glyphs);
    glyphs
}

fn characters(glyph: &font::Glyph) -> String {
    let is_meaningless = |c: char| {
        (c.is_control() && !c.is_whitespace())
            || matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{fffd}'..='\u{ffff}')
    };
    let text = match glyph.as_unicode() {
        // Word's bullets, from the Symbol and Wingdings fonts.
        Some(BfString::Char('\u{f0b7}' | '\u{f0a7}')) => "•".into(),
        Some(BfString::Char(character)) => character.into(),
        Some(BfString::String(text)) => text,
        None if matches!(glyph, font::Glyph::Outline(shape) if shape.outline().is_empty()) => {
            " ".into()
        }
        None => UNKNOWN.into(),
    };
    if text.contains(is_meaningless) { UNKNOWN.into() } else { text }
}
