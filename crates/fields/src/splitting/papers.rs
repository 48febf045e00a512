//! The separate papers on one photo or scan.
//!
//! They are found by their words and not by their edges, which a scanner's white lid does not show.
//! The picture is cut along an empty strip if each side is a whole document, and so on for each side.

use medialens_document::{Bounds, Page, ReadBy, Sheet, Word};

use super::{Splitter, profile::Profile};
use crate::statistics::median;

/// A paper has so many words without digits, and so many with them.
const MIN_WORDS: usize = 6;
const MIN_FIGURES: usize = 2;
/// In heights of text: the least strip between papers beside each other and above each other, and
/// what is left around the words of one.
const GAP_BESIDE: f32 = 1.0;
const GAP_ABOVE: f32 = 2.5;
const MARGIN: f32 = 3.0;
/// In radians, the slants at which a strip between papers is looked for.
const SLANTS: [f32; 5] = [0.0, 0.1, -0.1, 0.22, -0.22];
/// So many of the widest strips are tried each way.
const TRIED: usize = 3;

/// One of several papers.
#[derive(Clone, Debug, PartialEq)]
pub struct Paper {
    /// Where it lies.
    pub area: Bounds,
    /// The words of the others that reach into that.
    pub foreign: Vec<Bounds>,
}

#[derive(Clone, Copy)]
struct Placed<'a> {
    word: &'a Word,
    bounds: Bounds,
}

/// A page that OCR has read, ours or a scanner's.
struct Picture<'a> {
    page: &'a Page,
    size: [f32; 2],
    /// That of most of its words, in its own units.
    text_height: f32,
    splitter: &'a Splitter<'a>,
}

impl Splitter<'_> {
    /// The papers on a page, from the left and from the top. There are none if it is just one.
    pub fn papers(&self, page: &Page) -> Vec<Paper> {
        let is_picture = page.read_by != ReadBy::Text || page.has_ocr_layer;
        let Some(size) = page.size.filter(|_| is_picture && self.tells_papers()) else {
            return Vec::new();
        };
        let words = page.words().filter_map(|word| Some(Placed { word, bounds: word.bounds? }));
        let words = Vec::from_iter(words);
        let text_height =
            median(words.iter().map(|it| it.bounds.height() * size[1])).unwrap_or_default();
        let picture = Picture { page, size, text_height, splitter: self };
        let groups = picture.cut(words);
        let paper = |at: usize| {
            let area = picture.around(&groups[at])?;
            let others = groups.iter().enumerate().filter(|(other, _)| *other != at);
            let foreign = others.flat_map(|(_, words)| words).map(|it| it.bounds);
            Some(Paper { area, foreign: foreign.filter(|it| it.overlaps(area)).collect() })
        };
        (0..groups.len()).filter(|_| groups.len() > 1).filter_map(paper).collect()
    }
}

impl<'a> Picture<'a> {
    fn cut(&self, words: Vec<Placed<'a>>) -> Vec<Vec<Placed<'a>>> {
        let beside = SLANTS.iter().map(|slant| self.strips(&words, *slant, true));
        let beside = beside.into_iter().find(|strips| !strips.is_empty()).unwrap_or_default();
        let above = self.strips(&words, 0.0, false);
        let strips =
            beside.into_iter().map(|it| (it, true)).chain(above.into_iter().map(|it| (it, false)));
        for ([first, second], is_beside) in strips {
            if self.profile(&first).is_apart_from(&self.profile(&second), is_beside, self.splitter)
            {
                return [self.cut(first), self.cut(second)].concat();
            }
        }
        vec![words]
    }

    /// The words on either side of each of the widest empty strips that run one way.
    fn strips(
        &self,
        words: &[Placed<'a>],
        slant: f32,
        is_beside: bool,
    ) -> Vec<[Vec<Placed<'a>>; 2]> {
        let ((sin, cos), [width, height]) = ((self.page.skew + slant).sin_cos(), self.size);
        let extent = |&Placed { bounds, .. }: &Placed| {
            let (x, y) = (bounds.mid_x() * width, bounds.mid_y() * height);
            let (middle, length) = match is_beside {
                true => (x * cos + y * sin, bounds.width() * width),
                false => (y * cos - x * sin, bounds.height() * height),
            };
            [middle - length / 2.0, middle + length / 2.0]
        };
        let mut sorted = words.to_vec();
        sorted.sort_by(|a, b| extent(a)[0].total_cmp(&extent(b)[0]));
        let least = self.text_height * if is_beside { GAP_BESIDE } else { GAP_ABOVE };
        let (mut gaps, mut end) = (Vec::new(), f32::MAX);
        for (at, [from, to]) in sorted.iter().map(extent).enumerate() {
            gaps.extend((from - end >= least).then_some((from - end, at)));
            end = if at == 0 { to } else { end.max(to) };
        }
        gaps.sort_by(|a, b| b.0.total_cmp(&a.0));
        let sides = gaps.into_iter().map(|(_, at)| <[_; 2]>::from(sorted.split_at(at)));
        sides
            .filter(|sides| sides.iter().all(|it| may_be_paper(it)))
            .take(TRIED)
            .map(|it| it.map(Vec::from))
            .collect()
    }

    fn profile(&self, words: &[Placed]) -> Profile {
        let sheet = Sheet {
            read_by: self.page.read_by,
            size: self.size,
            skew: self.page.skew,
            words: words.iter().map(|it| it.word.clone()).collect(),
            ..Sheet::default()
        };
        Profile::of(&[&Page::lay_out(sheet)], self.splitter)
    }

    /// With a margin, and with the codes that touch that.
    fn around(&self, words: &[Placed]) -> Option<Bounds> {
        let [across, down] = self.size.map(|side| MARGIN * self.text_height / side);
        let printed = Bounds::around(words.iter().map(|it| it.bounds))?.grown(across, down);
        let is_own = |code: &Bounds| {
            code.overlaps(printed) && (printed.left..printed.right).contains(&code.mid_x())
        };
        let codes = self.page.codes.iter().map(|it| it.bounds).filter(is_own);
        Bounds::around(codes.map(|it| it.grown(across, down)).chain([printed]))
    }
}

fn may_be_paper(words: &[Placed]) -> bool {
    let texts = words.iter().map(|it| &it.word.text);
    let figures = texts.clone().filter(|it| it.contains(char::is_numeric)).count();
    let is_word = |it: &&String| it.contains(char::is_alphabetic) && !it.contains(char::is_numeric);
    figures >= MIN_FIGURES && texts.filter(is_word).count() >= MIN_WORDS
}
