//! Gathers the captions and the scattered labels of pictures and charts into one block for each.
//!
//! An image may as well be a scan of a text, and a shaded table looks like a bar chart. So words are
//! taken into a figure only on a sign that it is one, and running text never is.

mod captions;
mod finder;
mod panes;
mod parts;
mod scales;

use std::mem;

use self::{
    finder::{Finder, Found},
    parts::Part,
};
use crate::{Block, Bounds, Figure, Graphic, Line, Page, ReadBy, Sheet, Word, statistics::median};

/// More than a page has, and it bounds the work.
const MAX_GRAPHICS: usize = 64;

impl Page {
    /// As [`lay_out`](Self::lay_out), with a [`Figure`] for each picture and chart, and with the
    /// panes of a screenshot one after another.
    pub fn lay_out_with_figures(mut sheet: Sheet) -> Self {
        let graphics = merged(mem::take(&mut sheet.graphics));
        let is_scan = sheet.read_by == ReadBy::Ocr || sheet.has_ocr_layer;
        let [width, height] = sheet.size;
        let gaps = panes::between(&graphics, &sheet);
        let mut page = panes::lay_out(sheet, &gaps);
        if graphics.is_empty() && !(is_scan && page.blocks.iter().any(captions::is_caption)) {
            return page;
        }
        let line =
            median(page.words().filter_map(|word| Some(word.bounds?.height()))).unwrap_or(0.0);
        let parts = Vec::from_iter(
            mem::take(&mut page.blocks).into_iter().flat_map(captions::set_apart).map(Part::of),
        );
        let finder = Finder { parts: &parts, line: [line * height / width, line] };
        let (mut before, mut is_taken) =
            (vec![Vec::new(); parts.len() + 1], vec![false; parts.len()]);
        for mut found in finder.find(&graphics, is_scan) {
            found.labels.sort_unstable();
            let own = || found.labels.iter().copied().chain(found.caption);
            let follows = |it: &Part| {
                it.at.mid_y() > found.bounds.top && it.at.shared_width(found.bounds) > 0.0
            };
            let place = found.caption.or(own().min()).or_else(|| parts.iter().position(follows));
            own().for_each(|at| is_taken[at] = true);
            before[place.unwrap_or(parts.len())].push(Block::Figure(figure(&found, &finder)));
        }
        let kept = parts
            .into_iter()
            .zip(is_taken)
            .map(|(part, is_taken)| (!is_taken).then_some(part.block));
        let blocks = before
            .into_iter()
            .zip(kept.chain([None]))
            .flat_map(|(figures, own)| figures.into_iter().chain(own));
        Self { blocks: blocks.collect(), ..page }
    }

    /// Adds a figure for each picture of an Office file. Their places are not known, so they take
    /// those of its captions if it has as many, and else follow its text.
    pub fn add_figures(&mut self, count: usize) {
        let is_captioned =
            count > 0 && self.blocks.iter().filter(|it| captions::is_caption(it)).count() == count;
        if !is_captioned {
            return self.blocks.extend(vec![Block::Figure(Figure::default()); count]);
        }
        for block in self.blocks.iter_mut().filter(|it| captions::is_caption(it)) {
            *block = Block::Figure(Figure { caption: lines(block), ..Figure::default() });
        }
    }
}

/// Those that overlap are one.
fn merged(graphics: Vec<Graphic>) -> Vec<Graphic> {
    let mut all = Vec::<Graphic>::new();
    for mut graphic in graphics.into_iter().take(MAX_GRAPHICS) {
        let is_one = |a: Bounds, b: Bounds| a.has_middle_of(b) || b.has_middle_of(a);
        while let Some(at) = all.iter().position(|it| is_one(it.bounds, graphic.bounds)) {
            let other = all.remove(at);
            graphic = Graphic {
                bounds: graphic.bounds.with(other.bounds),
                kind: graphic.kind.max(other.kind),
            };
        }
        all.push(graphic);
    }
    all
}

fn figure(found: &Found, finder: &Finder) -> Figure {
    let scales = scales::find(finder.runs(&found.labels));
    let is_tick =
        |word: &Word| scales.iter().flat_map(|it| &it.words).any(|it| it.bounds == word.bounds);
    let labels =
        finder.runs(&found.labels).flat_map(|run| run.split(is_tick)).filter(|it| !it.is_empty());
    Figure {
        bounds: Some(found.bounds),
        caption: found.caption.map(|at| lines(&finder.parts[at].block)).unwrap_or_default(),
        labels: labels.map(|run| Line { words: run.into() }).collect(),
        scales,
        link: None,
    }
}

fn lines(block: &Block) -> Vec<Line> {
    block.lines().into_iter().flat_map(|line| line.parts).cloned().collect()
}
