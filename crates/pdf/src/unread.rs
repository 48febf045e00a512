//! Finds the parts of a page that need OCR, because they have no reliable text.

use std::collections::HashSet;

use hayro::kurbo::Rect;

use crate::{
    glyphs::Glyph,
    letters::{LetterId, UNKNOWN},
    outlines,
    survey::{Layer, Survey},
    words::GlyphWord,
};

/// The share of the page from which images are a figure, and from which they are a scan.
const FIGURE_COVER: f64 = 0.02;
const SCAN_COVER: f64 = 0.85;

/// The share of a page's height at either end in which logos stand, and of its area that one takes.
const LETTERHEAD: f64 = 0.25;
const LOGO_COVER: f64 = 0.08;

/// These few visible letters on a scan are a stamp.
const STAMP_GLYPHS: usize = 100;

/// In points: an image that is lower or narrower than this is a rule or an icon.
const MIN_HEIGHT: f64 = 5.0;
const MIN_WIDTH: f64 = 24.0;

pub(crate) struct TextCoverage {
    /// What needs OCR.
    pub regions: Vec<Rect>,
    /// Whether that is as good as all of the page.
    pub is_whole_page: bool,
    /// Whether it is only small pictures and outlines at the head or the foot of a page of text.
    pub is_only_logos: bool,
    /// Whether the words are the page's text, and no mere stamp or gibberish.
    pub has_text: bool,
    pub must_be_seen: bool,
    /// The images that no earlier page has shown.
    pub new_images: Vec<Rect>,
    /// Whether anything was passed over because one has.
    pub has_repeats: bool,
    /// Whether most of the page is an image that has one.
    pub has_ocr_layer: bool,
}

/// The logos, backgrounds and bullets of the pages so far. Each is read only once.
#[derive(Default)]
pub(crate) struct Decorations {
    pictures: HashSet<(u64, [i32; 4])>,
    ornaments: HashSet<LetterId>,
    /// Whether the latest page has one of the pictures.
    has_recurred: bool,
}

impl Decorations {
    fn is_new(&mut self, key: u64, area: Rect) -> bool {
        let place = [area.x0, area.y0, area.x1, area.y1].map(|it| it.round() as i32);
        let is_new = self.pictures.insert((key, place));
        self.has_recurred |= !is_new;
        is_new
    }
}

pub(crate) fn judge(survey: &Survey, words: &[GlyphWord], seen: &mut Decorations) -> TextCoverage {
    let cover = |areas: &[Rect]| areas.iter().map(Rect::area).sum::<f64>() / survey.page.area();
    let letters = |doubtful: bool| -> usize {
        words.iter().filter(|it| it.is_doubtful == doubtful).map(|it| it.glyphs.len()).sum()
    };
    let (sound, doubtful) = (letters(false), letters(true));

    // A page without text is all picture, however often that has been seen.
    let is_bare = sound < STAMP_GLYPHS;
    let is_large = |image: &Layer| cover(&[image.area]) > SCAN_COVER;
    let mut images = pieces_joined(&survey.images);
    seen.has_recurred = false;
    images.retain(|it| seen.is_new(it.key, it.area) || sound == 0 || (is_bare && is_large(it)));
    let new_images = Vec::from_iter(images.iter().map(|it| it.area));
    let is_figure = cover(&new_images) >= FIGURE_COVER;
    images.retain(|it| it.area.height() >= MIN_HEIGHT && it.area.width() >= MIN_WIDTH);
    let (layered, images): (Vec<&Layer>, Vec<_>) =
        images.iter().partition(|it| has_ocr_layer(it, survey));
    let mut regions = Vec::from_iter(images.iter().map(|image| image.area));
    let is_scan = cover(&regions) > SCAN_COVER;

    let outlined = survey.drawing.outlined_words().into_iter();
    regions.extend(outlined.filter(|(area, key)| seen.is_new(*key, *area)).map(|(area, _)| area));
    let is_logo = |area: &Rect| {
        let from_edge = (area.center().y - survey.page.y0).min(survey.page.y1 - area.center().y);
        from_edge < LETTERHEAD * survey.page.height() && cover(&[*area]) < LOGO_COVER
    };
    let logos = regions.iter().filter(|it| is_logo(it)).count();
    for (at, word) in words.iter().enumerate().filter(|(_, word)| word.is_doubtful) {
        // On its own it is a bullet, an icon or a formula's sign, unless it is the sign of a number.
        let is_number = |next: &GlyphWord| next.text.starts_with(|c: char| c.is_ascii_digit());
        let is_ornament = word.glyphs.len() < 3
            && word.text.contains(UNKNOWN)
            && !word.text.contains(char::is_alphanumeric)
            && !words.get(at + 1).is_some_and(is_number);
        if !is_ornament || seen.ornaments.insert(word.extent.letter) {
            regions.push(word.area().inflate(word.extent.size / 8.0, word.extent.size / 5.0));
        }
    }

    let is_stamp = is_scan && is_bare && !survey.glyphs.iter().any(|glyph| glyph.is_hidden);
    // A word with an unknown letter still tells its others, which one in a wrong font does not.
    let partial = words.iter().filter(|word| word.text.contains(UNKNOWN));
    let known =
        |word: &GlyphWord| word.glyphs.len().saturating_sub(word.text.matches(UNKNOWN).count());
    let known: usize = partial.map(known).sum();
    let has_text = sound + known > doubtful.saturating_sub(known) && !is_stamp;
    let has_pictures_only =
        sound == 0 && (!survey.images.is_empty() || survey.drawing.must_be_seen());
    TextCoverage {
        is_whole_page: is_scan || doubtful > sound || has_pictures_only,
        is_only_logos: !is_bare && logos > 0 && logos == regions.len(),
        has_text,
        must_be_seen: !has_text
            || is_figure
            || doubtful > 0
            || !regions.is_empty()
            || survey.drawing.must_be_seen(),
        regions,
        new_images,
        has_repeats: seen.has_recurred,
        has_ocr_layer: layered.into_iter().any(is_large),
    }
}

/// Printers cut a picture into strips, and some draw each letter as an image.
fn pieces_joined(images: &[Layer]) -> Vec<Layer> {
    let mut joined = images.to_vec();
    joined.dedup_by(|next, image| {
        let (a, b, is_same) = (image.area, next.area, |a: f64, b: f64| (a - b).abs() < 1.0);
        let is_flush = (is_same(a.x0, b.x0) && is_same(a.x1, b.x1))
            || (is_same(a.y0, b.y0) && is_same(a.y1, b.y1));
        let are_letters = a.height().max(b.size().max_side()) < MIN_WIDTH;
        let is_piece = (is_flush && a.inflate(1.0, 1.0).overlaps(b))
            || (are_letters && a.inflate(a.height(), 0.0).overlaps(b));
        if is_piece {
            (image.area, image.key) = (a.union(b), outlines::combine_keys(image.key, next.key));
        }
        is_piece
    });
    joined
}

/// An OCR layer is invisible, or lies under its scan. A few such words are a stamp on a larger one.
fn has_ocr_layer(image: &Layer, survey: &Survey) -> bool {
    let is_unseen = |(at, glyph): &(usize, &Glyph)| {
        (glyph.is_hidden || *at < image.above) && image.area.contains(glyph.middle())
    };
    let unseen = survey.glyphs.iter().enumerate().filter(is_unseen);
    unseen.take(STAMP_GLYPHS).count() == STAMP_GLYPHS
}

/// The images that are pasted over a page, as a correction is. What lies under a scan is its OCR layer.
fn patches(survey: &Survey) -> Vec<Layer> {
    let images = pieces_joined(&survey.opaque_images);
    if images.iter().any(|it| it.area.area() > SCAN_COVER * survey.page.area()) {
        return Vec::new();
    }
    let is_patch = |image: &Layer| {
        let is_beside = |it: &&Glyph| !it.is_hidden && !image.area.contains(it.middle());
        let has_own_text = || survey.glyphs.iter().filter(is_beside).nth(STAMP_GLYPHS).is_some();
        image.above > 0
            && image.area.size().min_side() >= MIN_HEIGHT
            && (has_own_text() || !has_ocr_layer(image, survey))
    };
    images.into_iter().filter(is_patch).collect()
}

/// Takes out the glyphs that an opaque box or image was painted over. Returns whether there were any.
pub(crate) fn remove_covered(
    survey: &mut Survey,
    mut erase: impl FnMut(&mut Glyph) -> bool,
) -> bool {
    let patches = patches(survey);
    if patches.is_empty() && survey.covers.iter().all(|cover| cover.above == 0) {
        return false;
    }
    let mut middles = Vec::from_iter(survey.glyphs.iter().map(Glyph::middle).zip(0..));
    middles.sort_by(|a, b| a.0.y.total_cmp(&b.0.y));
    let mut any = false;
    for Layer { area, above, .. } in survey.covers.iter().chain(&patches) {
        let from = middles.partition_point(|(middle, _)| middle.y < area.y0);
        for (middle, at) in middles[from..].iter().take_while(|(middle, _)| middle.y < area.y1) {
            if at < above && area.contains(*middle) {
                any |= erase(&mut survey.glyphs[*at]);
            }
        }
    }
    any
}
