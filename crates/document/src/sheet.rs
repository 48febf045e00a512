//! Loose words with boxes, from a text layer, from OCR, or from both.

use std::mem;

use serde::{Deserialize, Serialize};

use crate::{Bounds, Code, FormField, Line, Link, ReadBy, Word};

/// A page before its layout is known.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sheet {
    /// From 1.
    pub number: u32,
    /// Where the words came from.
    pub read_by: ReadBy,
    /// The upright width and height, in points or pixels.
    pub size: [f32; 2],
    /// The quarter turns, clockwise, that made it upright.
    pub turns: u8,
    /// The slope of the lines, in radians. It is positive if they fall to the right.
    pub skew: f32,
    /// In any order. Those without a box are ignored.
    pub words: Vec<Word>,
    /// The lines that are drawn, as thin boxes, where they are known.
    pub rules: Vec<Bounds>,
    /// Text that has no place among the words, such as comments. It follows them.
    pub asides: Vec<Line>,
    /// The boxes in which words are struck out.
    pub struck: Vec<Bounds>,
    /// Those that lead out of the file.
    pub links: Vec<Link>,
    /// The text fields of its form.
    pub fields: Vec<FormField>,
    /// Its QR codes and barcodes.
    pub codes: Vec<Code>,
    /// Whether it is a scan with a text layer.
    pub has_ocr_layer: bool,
    /// What it shows that may be figures, where that is known.
    pub graphics: Vec<Graphic>,
    /// The long upright edges of a screenshot, which may part its panes.
    pub dividers: Vec<Bounds>,
}

/// An image, or strokes and shapes that lie together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Graphic {
    /// Where it lies.
    pub bounds: Bounds,
    /// What it is made of.
    pub kind: GraphicKind,
}

/// From the least sign of a figure to the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum GraphicKind {
    /// Lines and boxes, such as a table or a form has too.
    Lines,
    /// An image, which may as well be a scan of a text.
    Image,
    /// Curves or bars.
    Chart,
}

/// What a page shows for which its text layer has no sound words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unread {
    /// Its words say all.
    #[default]
    Nothing,
    /// Pictures, outlined words, or words whose glyphs are unknown.
    Regions(Vec<Bounds>),
    /// It is a scan, or most of its text is wrong.
    Page,
}

impl Unread {
    /// The part of the page that OCR is given: all the regions, and a margin.
    pub fn area(&self) -> Option<Bounds> {
        const MARGIN: f32 = 0.02;

        match self {
            Self::Nothing => None,
            Self::Page => Some(Bounds::PAGE),
            Self::Regions(regions) => {
                Bounds::around(regions.iter().copied()).map(|it| it.grown(MARGIN, MARGIN))
            }
        }
    }
}

impl Sheet {
    /// Adds what OCR read in a picture of the [`area`](Unread::area) of `unread`. Its words take
    /// the place of those that have no confidence, and give way to those that have.
    pub fn merge(&mut self, unread: &Unread, mut ocr: Self) {
        let Some(area) = unread.area() else { return };
        if *unread == Unread::Page {
            self.turn(ocr.turns);
            self.skew = ocr.skew;
        } else {
            ocr.turn((4 - ocr.turns % 4) % 4);
            ocr.map_boxes(|bounds| bounds.placed_in(area));
        }
        let (mut words, mut doubtful): (Vec<_>, Vec<_>) =
            mem::take(&mut self.words).into_iter().partition(|word| word.confidence > 0.0);
        let sound = WordBoxes::of(&words);
        ocr.words.retain(|word| !sound.has(word));
        let read = WordBoxes::of(&ocr.words);
        doubtful.retain(|word| !read.has(word));

        self.read_by = match (words.is_empty(), ocr.words.is_empty()) {
            (true, _) => ReadBy::Ocr,
            (false, true) => self.read_by,
            (false, false) => ReadBy::Mixed,
        };
        words.extend(doubtful.into_iter().chain(ocr.words));
        self.words = words;
        self.rules.append(&mut ocr.rules);
        self.struck.append(&mut ocr.struck);
        self.dividers.append(&mut ocr.dividers);
    }

    /// Gives the page quarter turns, clockwise.
    pub fn turn(&mut self, turns: u8) {
        let turns = turns % 4;
        self.map_boxes(|bounds| bounds.turned(turns));
        self.words.iter_mut().for_each(|word| word.turns = (word.turns + turns) % 4);
        self.size.rotate_left(usize::from(turns % 2));
        self.turns = (self.turns + turns) % 4;
    }

    fn map_boxes(&mut self, map: impl Fn(Bounds) -> Bounds) {
        let words =
            self.words.iter_mut().chain(self.asides.iter_mut().flat_map(|it| &mut it.words));
        let boxes = words
            .filter_map(|word| word.bounds.as_mut())
            .chain(&mut self.rules)
            .chain(&mut self.dividers);
        let boxes =
            boxes.chain(&mut self.struck).chain(self.links.iter_mut().map(|it| &mut it.bounds));
        let boxes = boxes.chain(self.fields.iter_mut().map(|it| &mut it.bounds));
        let boxes = boxes.chain(self.codes.iter_mut().map(|it| &mut it.bounds));
        let boxes = boxes.chain(self.graphics.iter_mut().map(|it| &mut it.bounds));
        boxes.for_each(|bounds| *bounds = map(*bounds));
    }
}

/// The boxes of words, from the top.
struct WordBoxes(Vec<Bounds>);

impl WordBoxes {
    fn of(words: &[Word]) -> Self {
        let mut boxes = Vec::from_iter(words.iter().filter_map(|word| word.bounds));
        boxes.sort_by(|a, b| a.top.total_cmp(&b.top));
        Self(boxes)
    }

    /// Whether words of its size fill much of its place. A stamp across a scan is much larger.
    fn has(&self, word: &Word) -> bool {
        let Some(at) = word.bounds else { return false };
        let from = self.0.partition_point(|other| other.top < at.top - 2.0 * at.height());
        let shared = |other: &Bounds| {
            let is_level = other.shared_height(at) > 0.5 * other.height().min(at.height());
            let is_alike = other.height() < 2.5 * at.height();
            if is_level && is_alike { other.shared_width(at).max(0.0) } else { 0.0 }
        };
        let near = self.0[from..].iter().take_while(|other| other.top < at.bottom);
        near.map(shared).sum::<f32>() > 0.4 * at.width()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sheet(words: &[(&str, [f32; 4], f32)]) -> Sheet {
        let words = words.iter().map(|&(text, at, sure)| Word::new(text, Some(at.into()), sure));
        Sheet { size: [600.0, 800.0], words: words.collect(), ..Sheet::default() }
    }

    #[test]
    fn ocr_replaces_doubtful_words_and_repeats_no_sound_one() {
        let (name, total) = ([0.1, 0.1, 0.2, 0.12], [0.1, 0.3, 0.2, 0.32]);
        let mut page = sheet(&[("So(a", name, 0.0), ("Total", total, 1.0)]);
        let unread = Unread::Regions(vec![name.into(), total.into()]);
        let area = unread.area().unwrap();
        let cropped = |at: [f32; 4]| Bounds::from(at).relative_to(area).into();
        page.merge(
            &unread,
            sheet(&[("Sofia", cropped(name), 0.9), ("Tota1", cropped(total), 0.9)]),
        );
        assert_eq!(Vec::from_iter(page.words.iter().map(|it| &it.text)), ["Total", "Sofia"]);
        assert!((page.words[1].bounds.unwrap().top - 0.1).abs() < 1e-4);
        assert_eq!(page.read_by, ReadBy::Mixed);
    }

    #[test]
    fn a_stamp_turns_with_the_scan_that_it_is_on() {
        let mut page = sheet(&[("PAID", [0.0, 0.0, 0.25, 0.125], 1.0)]);
        page.merge(
            &Unread::Page,
            Sheet { turns: 1, ..sheet(&[("Total", [0.1, 0.5, 0.2, 0.52], 0.9)]) },
        );
        assert_eq!((page.turns, page.size), (1, [800.0, 600.0]));
        assert_eq!(
            (page.words[0].bounds, page.words[0].turns),
            (Some([0.875, 0.0, 1.0, 0.25].into()), 1)
        );
    }
}
