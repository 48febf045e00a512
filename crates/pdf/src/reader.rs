//! Reads a page's words, and reports what they leave out.

use std::{collections::HashSet, fmt, mem};

use hayro::{
    hayro_interpret::InterpreterCache,
    kurbo::{Rect, Size},
};
use medialens_document::{Bounds, FormField, Graphic, Line, Link, Sheet, Unread, Word};
use serde::{Deserialize, Serialize};

use crate::{
    Error, File, Renderer, Result,
    annotations::{self, Annotations},
    cents, code_areas, doubts,
    glyphs::{self, Glyph},
    graphics,
    letters::Letters,
    overprint,
    survey::Survey,
    unread::{self, Decorations},
    unseen,
    words::{self, GlyphWord},
    xfa,
};

/// Strokes this many times as wide as those of most of the page's text are bold.
const BOLD: f64 = 1.3;

/// The size, in points, of a form's value that has no drawing.
const VALUE_SIZE: f64 = 10.0;

/// Reads the pages of a file. It remembers logos and backgrounds, so that only the first page
/// that shows one asks for OCR of it.
pub struct Reader<'a> {
    file: &'a File,
    cache: InterpreterCache<'a>,
    letters: Letters,
    decorations: Decorations,
}

/// What a page holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PageReading {
    /// Its words, with form values in their places. Those that may be wrong have no confidence.
    pub sheet: Sheet,
    /// What it shows that those words do not say.
    pub unread: Unread,
    /// Whether the words are its text, and not gibberish or a stamp on a scan.
    pub has_text: bool,
    /// Whether all that is unread is small, and stands where a letterhead does.
    pub lacks_only_logos: bool,
    /// Whether it shows a logo or a background that is not counted as unread, since an earlier page
    /// has it too.
    pub has_repeats: bool,
    /// Where it may show a QR code.
    pub code_areas: Vec<Bounds>,
    /// Whether a model needs a picture of it.
    pub must_be_seen: bool,
    /// `Name: value` for its form fields.
    pub fields: Vec<String>,
    /// Its comments, which are also among the sheet's asides.
    pub comments: Vec<String>,
    /// What was left out.
    pub notes: Vec<Note>,
    /// The pixels to a point of its largest image, or 0.
    pub(crate) resolution: f32,
}

/// Something of a page that was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Note {
    /// One of its images is damaged.
    DamagedImage,
    /// Text was painted over, as in a correction or a redaction.
    CoveredText,
    /// Text is white on white, invisible or too small to see.
    UnseenText,
    /// The values of an XFA form were read, but not its labels.
    XfaValuesOnly,
    /// The values of an XFA form could not be read.
    XfaLeftOut,
}

impl PageReading {
    /// Whether its text layer, taken as it is, says something else than the page shows.
    pub fn misleads_readers(&self) -> bool {
        /// In radians. At this slope the ends of a line are a row apart.
        const CROOKED: f32 = 0.01;

        let has_hidden_text =
            self.notes.iter().any(|it| matches!(it, Note::CoveredText | Note::UnseenText));
        has_hidden_text
            || !self.sheet.struck.is_empty()
            || self.sheet.turns != 0
            || self.sheet.slope().abs() > CROOKED
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DamagedImage => "an image is damaged",
            Self::CoveredText => "left out text that is painted over",
            Self::UnseenText => "left out text that cannot be seen, such as white on white",
            Self::XfaValuesOnly => "an XFA form: its values are read, and its labels left out",
            Self::XfaLeftOut => "left out an XFA form, whose values cannot be read",
        })
    }
}

impl<'a> Reader<'a> {
    /// A reader that has seen no page yet.
    pub fn new(file: &'a File) -> Self {
        let (letters, decorations) = Default::default();
        Self { file, cache: InterpreterCache::new(), letters, decorations }
    }

    /// Reads a page, counted from 1.
    pub fn read(&mut self, number: u32) -> Result<PageReading> {
        let (page, letters) = (self.file.page(number)?, &mut self.letters);
        let mut survey = Survey::of(page, &self.cache, letters)?;
        let blank = letters.plain(" ", 0.0);
        // Returns whether it was more than a space.
        let erase = |glyph: &mut Glyph| {
            !letters[mem::replace(&mut glyph.letter, blank)].text.trim().is_empty()
        };
        let has_covered_text = unread::remove_covered(&mut survey, |it| !it.is_hidden && erase(it));
        let mut has_unseen_text = false;
        let on_images =
            unseen::on_images(&survey, || Renderer::new(self.file).as_shown(number).ok());
        for at in unseen::glyphs(&survey).into_iter().chain(on_images) {
            let glyph = &mut survey.glyphs[at];
            let text = &letters[glyph.letter].text;
            // Hidden dashes and the like only make room, and a space of no width joins its word.
            has_unseen_text |= text.contains(|c: char| c.is_alphanumeric() || "-−.,".contains(c));
            if text != "\u{200b}" {
                erase(glyph);
            }
        }
        letters.judge_fonts();
        glyphs::stack_columns(&mut survey.glyphs, letters);
        let mut upright = survey.drawing.rules.clone();
        upright.retain(|rule| rule.height() > rule.width());
        upright.sort_by(|a, b| a.x0.total_cmp(&b.x0));
        let mut words = words::join(&survey.glyphs, letters, &upright);
        doubts::mark(&mut words, &survey.glyphs, letters);
        let mut words = words::finish(words, &upright);
        cents::join(&mut words);

        let coverage = unread::judge(&survey, &words, &mut self.decorations);
        if survey.has_damaged_image && !coverage.has_text {
            return Err(Error::corrupt("its image is damaged"));
        }
        let annotations = Annotations::of(page);
        let transform =
            PageTransform::of(survey.page.size(), if coverage.has_text { &words } else { &[] });
        let has_amounts =
            words.iter().any(|it| regex::regex!(r"[0-9][.,][0-9]{2}\b").is_match(&it.text));
        let areas =
            code_areas::find(survey.page, &survey.corners, &coverage.new_images, has_amounts);
        let graphics =
            graphics::find(survey.page, &coverage.new_images, &survey.drawing).into_iter();
        let graphic = |(area, kind)| Graphic { bounds: transform.bounds(area), kind };
        let mut reading = PageReading {
            has_repeats: coverage.has_repeats,
            code_areas: areas.into_iter().map(|it| transform.bounds(it)).collect(),
            sheet: Sheet {
                has_ocr_layer: coverage.has_ocr_layer,
                graphics: graphics.map(graphic).collect(),
                ..transform.sheet(number, &survey, words, &annotations)
            },
            unread: match coverage.regions {
                _ if coverage.is_whole_page => Unread::Page,
                regions if regions.is_empty() => Unread::Nothing,
                regions => {
                    Unread::Regions(regions.iter().map(|it| transform.bounds(*it)).collect())
                }
            },
            has_text: coverage.has_text,
            lacks_only_logos: coverage.is_only_logos && !coverage.is_whole_page,
            must_be_seen: coverage.must_be_seen
                || has_covered_text
                || annotations::must_be_seen(page),
            fields: annotations.field_lines(),
            comments: annotations.comments.into_iter().map(|comment| comment.text).collect(),
            notes: Vec::new(),
            resolution: Some(survey.resolution.0 as f32).filter(|it| it.is_finite()).unwrap_or(0.0),
        };
        reading.notes.extend(survey.has_damaged_image.then_some(Note::DamagedImage));
        reading.notes.extend(has_covered_text.then_some(Note::CoveredText));
        reading.notes.extend(has_unseen_text.then_some(Note::UnseenText));
        if let Some(packets) = xfa::packets(page.xref()).filter(|_| number == 1) {
            let values = xfa::values(&packets);
            reading.notes.push(values.as_ref().map_or(Note::XfaLeftOut, |_| Note::XfaValuesOnly));
            reading.sheet.asides.extend(values.iter().flatten().map(|it| aside(it, None)));
            reading.fields.extend(values.into_iter().flatten());
        }
        Ok(reading)
    }
}

/// Maps the page as it is shown to the page on which most of its text is level.
struct PageTransform {
    shown: Size,
    turns: u8,
}

impl PageTransform {
    fn of(shown: Size, words: &[GlyphWord]) -> Self {
        let mut letters = [0; 4];
        for word in words {
            let turns = word.extent.turns().0 + if word.extent.is_stacked { 3 } else { 0 };
            letters[usize::from(turns % 4)] += word.glyphs.len();
        }
        let all: usize = letters.iter().sum();
        let most = (1..4).find(|turns| letters[usize::from(*turns)] * 2 > all).unwrap_or(0);
        Self { shown, turns: (4 - most) % 4 }
    }

    fn bounds(&self, area: Rect) -> Bounds {
        let Size { width, height } = self.shown;
        let edges = [area.x0 / width, area.y0 / height, area.x1 / width, area.y1 / height];
        Bounds::from(edges.map(|edge| edge.clamp(0.0, 1.0) as f32)).turned(self.turns)
    }

    fn sheet(
        &self,
        number: u32,
        survey: &Survey,
        mut words: Vec<GlyphWord>,
        annotations: &Annotations,
    ) -> Sheet {
        let mut size = [self.shown.width as f32, self.shown.height as f32];
        size.rotate_left(usize::from(self.turns % 2));
        let skew = median(words.iter().map(|word| word.extent.turns().1)).unwrap_or(0.0);
        let text_size = median(words.iter().map(|word| word.extent.size)).unwrap_or(0.0);
        let mut watermark = Vec::from_iter(
            overprint::take_watermark(&mut words, text_size, skew).into_iter().map(|it| it.text),
        );
        // It may be repeated all over the page.
        let mut seen = HashSet::new();
        watermark.retain(|word| seen.insert(word.clone()));
        let rules = survey.drawing.rules.iter().map(|rule| self.bounds(*rule)).collect();
        let mut sheet =
            Sheet { number, size, turns: self.turns, skew: skew as f32, rules, ..Sheet::default() };
        sheet.asides.extend(
            (!watermark.is_empty())
                .then(|| aside(&format!("Watermark: {}", watermark.join(" ")), None)),
        );
        let struck = overprint::struck(&words, &survey.drawing.rules);
        sheet
            .struck
            .extend(struck.iter().chain(&annotations.struck).map(|area| self.bounds(*area)));
        let link = |(area, address): &(Rect, String)| Link {
            bounds: self.bounds(*area),
            address: address.clone(),
        };
        sheet.links.extend(annotations.links.iter().map(link));
        let (drawn, tick_boxes) = (survey.first_annotated, survey.drawing.tick_boxes());
        let added = words.split_off(words.partition_point(|word| word.glyphs.start < drawn));
        words.extend(self.add_annotations(&mut sheet, added, annotations));
        sheet.words.extend(tick_boxes.iter().map(|(area, mark)| self.word(mark, *area)));

        let weights = words.iter().filter(|word| word.glyphs.len() > 2);
        let usual = median(weights.filter_map(GlyphWord::weight)).unwrap_or(f64::MAX);
        sheet.words.extend(words.iter().map(|it| {
            let mut word = self.word(&it.text, it.area());
            word.confidence = if it.is_doubtful { 0.0 } else { 1.0 };
            word.bold = it.extent.is_doubled || it.weight().is_some_and(|it| it / BOLD > usual);
            word.turns = (it.extent.turns().0 + self.turns) % 4;
            word
        }));
        sheet
    }

    /// Adds the annotations that the `drawn` words lack. Returns the drawn words that stay.
    fn add_annotations(
        &self,
        sheet: &mut Sheet,
        mut drawn: Vec<GlyphWord>,
        annotations: &Annotations,
    ) -> Vec<GlyphWord> {
        let is_in = |area: Rect, word: &GlyphWord| area.contains(word.area().center());
        for field in &annotations.fields {
            if let Some((area, value)) = field.area.zip(field.typed.clone()) {
                sheet.fields.push(FormField {
                    name: field.name.clone(),
                    value,
                    bounds: self.bounds(area),
                });
                drawn.retain(|word| !(field.is_comb && is_in(area, word)));
            }
            match (field.area, field.mark, &field.value) {
                (Some(area), Some(mark), _) => {
                    drawn.retain(|word| !is_in(area, word));
                    sheet.words.push(self.word(mark, area));
                }
                (Some(area), ..) if drawn.iter().any(|word| is_in(area, word)) => {}
                (Some(area), _, Some(value)) => sheet.words.extend(self.written(value, area)),
                _ => sheet.asides.extend(field.line().map(|line| aside(&line, None))),
            }
        }
        for comment in &annotations.comments {
            let is_drawn = |area| drawn.iter().any(|word| is_in(area, word));
            if !(comment.is_written && comment.area.is_some_and(is_drawn)) {
                let bounds = comment.area.map(|area| self.bounds(area));
                sheet.asides.push(aside(&format!("Comment: {}", comment.text), bounds));
            }
        }
        drawn
    }

    fn word(&self, text: &str, area: Rect) -> Word {
        Word::new(text, Some(self.bounds(area)), 1.0)
    }

    /// The words of a value, on one line from the left of its field.
    fn written(&self, value: &str, field: Rect) -> Vec<Word> {
        let size = VALUE_SIZE.min(field.height());
        let pitch = (size / 2.0).min(field.width() / value.chars().count() as f64);
        let top = field.y0 + (field.height() - size).min(size) / 2.0;
        let mut left = field.x0;
        let word = |text: &str| {
            let area = Rect::new(left, top, left + pitch * text.chars().count() as f64, top + size);
            left = area.x1 + pitch;
            self.word(text, area)
        };
        value.split(' ').map(word).collect()
    }
}

fn aside(text: &str, bounds: Option<Bounds>) -> Line {
    Line { words: text.split(' ').map(|word| Word::new(word, bounds, 1.0)).collect() }
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}
