//! Runs a page's drawing instructions without drawing, to learn its text and what else it shows.

use std::ops::Range;

use hayro::{
    hayro_interpret::{
        BlendMode, CacheKey, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
        InterpreterCache, InterpreterSettings, Paint, RenderContent, SoftMask, TransformExt,
        font::GlyphRun, interpret, interpret_page,
    },
    hayro_syntax::{
        content::TypedIter,
        object::{self, Dict},
        page::Page,
    },
    kurbo::{BezPath, Rect, Shape},
};
use rustc_hash::FxHashMap;

use crate::{
    Result, annotations,
    code_areas::Corners,
    drawing::{self, Drawing},
    glyphs::{self, Glyph},
    letters::{LetterId, Letters},
    streams,
    unseen::{Backdrop, MAX_BACKDROPS},
};

/// All that a page draws. Lengths are in points, on the page as it is shown.
#[derive(Default)]
pub(crate) struct Survey {
    pub page: Rect,
    pub glyphs: Vec<Glyph>,
    /// The first of them that belongs to a form field or a comment.
    pub first_annotated: usize,
    pub drawing: Drawing,
    pub corners: Corners,
    pub images: Vec<Layer>,
    /// The opaque boxes, which hide what was drawn before them.
    pub covers: Vec<Layer>,
    /// The images that do so too.
    pub opaque_images: Vec<Layer>,
    /// In the order of drawing.
    pub backdrops: Vec<Backdrop>,
    pub has_damaged_image: bool,
    /// The pixels to a point of the image that has the most pixels, and how many those are.
    pub resolution: (f64, f64),
}

/// An image or a filled box.
#[derive(Clone, Copy)]
pub(crate) struct Layer {
    pub area: Rect,
    /// How many glyphs were drawn before it.
    pub above: usize,
    /// The same for an image wherever it is drawn.
    pub key: u64,
}

struct Surveyor<'l> {
    survey: Survey,
    letters: &'l mut Letters,
    /// The box around what may be drawn on, and whether all of that box may.
    clips: Vec<(Rect, bool)>,
    /// Whether each open group lets what is under it show.
    groups: Vec<bool>,
    opacities: Vec<f32>,
    /// The runs, by their first letter, their length and the square that they start in.
    drawn: FxHashMap<(LetterId, usize, [i32; 2]), Range<usize>>,
    /// For each open stretch of marked content, the text that it stands for and its first glyph.
    marked: Vec<Option<(String, usize)>>,
}

impl Survey {
    pub fn of<'a>(
        page: &Page<'a>,
        cache: &InterpreterCache<'a>,
        letters: &mut Letters,
    ) -> Result<Self> {
        let content = streams::content(page)?;
        let (width, height) = page.render_dimensions();
        let area = Rect::new(0.0, 0.0, width.into(), height.into());
        let mut surveyor = Surveyor {
            survey: Self { page: area, ..Self::default() },
            letters,
            clips: Vec::new(),
            groups: Vec::new(),
            opacities: Vec::new(),
            drawn: FxHashMap::default(),
            marked: Vec::new(),
        };
        let render_content = RenderContent::ANNOTATIONS;
        let settings = InterpreterSettings { render_content, ..InterpreterSettings::default() };
        let shown = page.initial_transform(true).to_kurbo();
        let mut context = Context::new(shown, area, cache, page.xref(), settings);
        interpret(TypedIter::new(&content), page.resources(), &mut context, &mut surveyor);
        surveyor.survey.first_annotated = surveyor.survey.glyphs.len();
        interpret_page(page, &mut context, &mut surveyor);
        surveyor.survey.drawing.rule_character_boxes();
        Ok(surveyor.survey)
    }
}

impl Surveyor<'_> {
    fn clip(&self) -> (Rect, bool) {
        self.clips.last().copied().unwrap_or((self.survey.page, true))
    }

    fn layer(&self, area: Rect, key: u64) -> Layer {
        Layer { area: area.intersect(self.clip().0), above: self.survey.glyphs.len(), key }
    }

    /// Whether an opaque colour that is painted now hides all that is under it.
    fn paints_over(&self, by: BlendMode, mask: Option<&SoftMask>) -> bool {
        by == BlendMode::Normal && mask.is_none() && !self.groups.contains(&true) && self.clip().1
    }

    fn add_backdrop(&mut self, area: Rect, colour: Option<[u8; 3]>) {
        let Layer { area, above, .. } = self.layer(area, 0);
        if self.survey.backdrops.len() < MAX_BACKDROPS {
            self.survey.backdrops.push(Backdrop { area, above, colour });
        }
    }

    /// Outlined, emboldened and shadowed text is drawn twice. This finds the first time.
    fn twin_of(&mut self, run: &[Glyph]) -> Option<Range<usize>> {
        const SQUARE: f64 = 16.0;

        let (first, glyphs) = (run.first()?, &self.survey.glyphs);
        let (reach, at) = ((first.size / 7.0).min(SQUARE / 2.0), first.origin);
        let key = |x: f64, y: f64| {
            (first.letter, run.len(), [at.x + x, at.y + y].map(|it| (it / SQUARE).floor() as i32))
        };
        let is_same =
            |(a, b): (&Glyph, &Glyph)| a.letter == b.letter && a.origin.distance(b.origin) < reach;
        let near = [key(-reach, -reach), key(reach, -reach), key(-reach, reach), key(reach, reach)];
        let mut near = near.iter().filter_map(|key| self.drawn.get(key));
        let twin = near.find(|twin| glyphs[(*twin).clone()].iter().zip(run).all(is_same)).cloned();
        if twin.is_none() {
            self.drawn.insert(key(0.0, 0.0), glyphs.len()..glyphs.len() + run.len());
        }
        twin
    }
}

impl<'a> Device<'a> for Surveyor<'_> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let (mut glyphs, clip) = (glyphs::place(run, props.transform, self.letters), self.clip().0);
        glyphs.retain(|it| clip.inflate(it.size / 3.0, it.size / 2.0).contains(it.middle()));
        let is_clear = matches!(&props.paint, Paint::Color(it) if it.to_rgba().to_rgba8()[3] == 0);
        let is_hidden = is_clear || matches!(mode, DrawMode::Invisible);
        let ink = match (&props.paint, mode) {
            (Paint::Color(colour), DrawMode::Fill(_)) if props.blend_mode == BlendMode::Normal => {
                let [red, green, blue, opacity] = colour.to_rgba().to_rgba8();
                Some([
                    red,
                    green,
                    blue,
                    (f32::from(opacity) * self.opacities.iter().product::<f32>()) as u8,
                ])
            }
            _ => None,
        };
        let twin = self.twin_of(&glyphs);
        let last_cover = self.survey.covers.last().map_or(0, |cover| cover.above);
        match twin {
            // A box may have hidden the first time.
            Some(twin) if twin.start >= last_cover => {
                for glyph in self.survey.glyphs[twin].iter_mut().filter(|_| !is_hidden) {
                    (glyph.is_doubled, glyph.is_hidden) = (!glyph.is_hidden, false);
                    glyph.ink = ink.filter(|_| glyph.ink == ink);
                }
            }
            twin => {
                let nothing = self.letters.plain("", 0.0);
                let earlier = &mut self.survey.glyphs[twin.unwrap_or_default()];
                earlier.iter_mut().for_each(|glyph| glyph.letter = nothing);
                self.survey.glyphs.extend(glyphs.iter().map(|it| Glyph { is_hidden, ink, ..*it }));
            }
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let path = props.transform * path;
        let colour = match &props.paint {
            Paint::Color(colour) => Some(colour.to_rgba().to_rgba8()),
            Paint::Pattern(_) => None,
        };
        if colour.is_some_and(|it| it[3] == 0) || !self.clip().0.overlaps(path.control_box()) {
            return;
        }
        self.survey.corners.add(&path, self.survey.page);
        if let DrawMode::Stroke(stroke) | DrawMode::FillAndStroke(_, stroke) = mode {
            self.survey.drawing.stroke(&path);
            // A band may be one wide line.
            let half =
                f64::from(stroke.line_width) * props.transform.determinant().abs().sqrt() / 2.0;
            if half > 2.0 {
                self.add_backdrop(path.bounding_box().inflate(half, half), None);
            }
        }
        if let DrawMode::Fill(_) | DrawMode::FillAndStroke(..) = mode {
            self.survey.drawing.fill(&path, colour.is_some_and(|it| it[..3] == [u8::MAX; 3]));
            let is_opaque = colour.is_some_and(|it| it[3] == u8::MAX)
                && self.paints_over(props.blend_mode, props.soft_mask.as_ref());
            let (area, is_box) = (path.bounding_box(), drawing::as_box(path.elements()).is_some());
            // A white shape hides nothing surely, and makes no white text show.
            let is_white = colour.is_some_and(|it| it[..3] == [u8::MAX; 3])
                && props.blend_mode == BlendMode::Normal;
            if (is_box && area.size().min_side() >= 3.0) || (!is_box && !is_white) {
                self.add_backdrop(
                    area,
                    colour
                        .filter(|_| is_opaque && is_box)
                        .map(|[red, green, blue, _]| [red, green, blue]),
                );
            }
            let cover = is_box.then(|| self.layer(area, 0));
            let cover = cover.filter(|cover| is_opaque && cover.area.size().min_side() >= 4.0);
            self.survey.covers.extend(cover);
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        self.survey.has_damaged_image |= match &image {
            Image::Raster(image) => streams::is_damaged(image.stream()),
            Image::Stencil(image) => streams::is_damaged(image.stream()),
        };
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let layer =
            self.layer(props.transform.transform_rect_bbox(pixels), image.cache_key() as u64);
        self.add_backdrop(layer.area, None);
        let is_masked =
            |dict: &Dict| ["Mask", "SMask", "SMaskInData"].iter().any(|it| dict.contains_key(it));
        let [a, b, c, d, ..] = props.transform.as_coeffs();
        let is_square_on = a * c == 0.0 && b * d == 0.0;
        if matches!(&image, Image::Raster(it) if !is_masked(it.stream().dict()))
            && is_square_on
            && self.paints_over(props.blend_mode, props.soft_mask.as_ref())
        {
            self.survey.opaque_images.push(layer);
        }
        if pixels.area() > self.survey.resolution.1 {
            self.survey.resolution =
                (props.transform.determinant().abs().sqrt().recip(), pixels.area());
        }
        // Some programs draw a rule as one stretched pixel.
        if pixels.area() <= 1.0 {
            self.survey.drawing.rule(layer.area);
        } else {
            self.survey.images.push(layer);
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let actual = properties.and_then(|dict| dict.get::<object::String>("ActualText"));
        let start = self.survey.glyphs.len();
        self.marked.push(actual.map(|text| (annotations::decode(text.as_bytes()), start)));
    }

    /// Browsers say here what a ligature or an alternate glyph stands for.
    fn end_marked_content(&mut self) {
        let Some(Some((actual, start))) = self.marked.pop() else { return };
        let glyphs = &mut self.survey.glyphs[start..];
        // Several words keep their own glyphs, or they would have no places.
        if actual.trim().contains(' ') && glyphs.len() > 1 {
            return;
        }
        let actual = if actual == "\u{ad}" { "-" } else { &actual };
        for (at, glyph) in glyphs.iter_mut().enumerate() {
            let was_blank = self.letters[glyph.letter].is_blank();
            if !(was_blank && (at > 0 || actual == "-")) {
                glyph.letter = self.letters.plain(if at == 0 { actual } else { "" }, 0.0);
            }
        }
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        let (outer, is_box) = self.clip();
        let is_box = is_box && drawing::as_box(clip.path.elements()).is_some();
        self.clips.push((outer.intersect(clip.path.bounding_box()), is_box));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn push_transparency_group(&mut self, opacity: f32, mask: Option<SoftMask<'a>>, by: BlendMode) {
        self.groups.push(opacity < 1.0 || mask.is_some() || by != BlendMode::Normal);
        self.opacities.push(opacity);
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
        self.opacities.pop();
    }
}
