//! Gathers the captions and the scattered labels of pictures and charts into one block for each.
//!
//! An image may as well be a scan of a text, and a shaded table looks like a bar chart. So words are
//! taken into a figure only on a sign that it is one, and full tables and running text never are.

mod captions;
mod panes;
mod scales;

use std::mem;

use crate::{
    Block, Bounds, Figure, Graphic, Line, Page, Sheet, Table, Word, spelling, statistics::median,
};

/// How far, in lines, labels stand from what they label, and a caption from those.
const LABEL_REACH: f32 = 3.0;
const CAPTION_REACH: f32 = 4.0;

/// Without a caption or an axis, a drawing is a figure if words cover less than this share of it.
const SPARSE: f32 = 0.1;

/// The share of the page's height in which logos stand, and of its area that one takes.
const LETTERHEAD: f32 = 0.2;
const LOGO_COVER: f32 = 0.06;

/// A line with so many words, and no gap between them, is running text.
const PROSE_WORDS: usize = 8;

/// More than a page has, and it bounds the work.
const MAX_FIGURES: usize = 64;

/// A block with its place.
struct Part {
    block: Block,
    at: Bounds,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Caption,
    /// Short and scattered words.
    Labels,
    Other,
}

/// The blocks of a page, and the height of a line as shares of its width and height.
struct Finder {
    parts: Vec<Part>,
    line: [f32; 2],
}

impl Page {
    /// As [`lay_out`](Self::lay_out), with a [`Figure`] for each picture and chart, and with the
    /// panes of a screenshot one after another.
    pub fn lay_out_with_figures(mut sheet: Sheet) -> Self {
        let (graphics, [width, height]) = (mem::take(&mut sheet.graphics), sheet.size);
        let mut page = panes::lay_out(sheet);
        if graphics.is_empty() && !page.blocks.iter().any(captions::is_caption) {
            return page;
        }
        let line =
            median(page.words().filter_map(|word| Some(word.bounds?.height()))).unwrap_or(0.0);
        let parts = mem::take(&mut page.blocks).into_iter().map(Part::of).collect();
        let mut finder = Finder { parts, line: [line * height / width, line] };
        graphics.into_iter().take(MAX_FIGURES).for_each(|graphic| finder.add_graphic(graphic));
        for _ in 0..MAX_FIGURES {
            let Some(caption) = finder.parts.iter().position(|it| it.role == Role::Caption) else {
                break;
            };
            finder.add_captioned(caption);
        }
        Self { blocks: finder.parts.into_iter().map(|part| part.block).collect(), ..page }
    }
}

impl Finder {
    fn add_graphic(&mut self, Graphic { bounds, is_image }: Graphic) {
        // Each picture of several under one caption is a figure, unless one has taken it in.
        let is_taken =
            |it: &Part| matches!(it.block, Block::Figure(_)) && it.at.has_middle_of(bounds);
        if self.parts.iter().any(is_taken) {
            return;
        }
        let [across, down] = self.line.map(|it| it * LABEL_REACH);
        let near = self.labels_in(if is_image { bounds } else { bounds.grown(2.0 * across, down) });
        let around = self.around(bounds, &near);
        let caption = self.caption_of(around);
        if caption.is_some() || !scales::find(self.words(&near)).is_empty() {
            self.add(around, &near, caption);
        } else if bounds.bottom < LETTERHEAD && area(bounds) < LOGO_COVER {
            // A logo's words are the letterhead's.
        } else if is_image {
            self.add(bounds, &[], None);
        } else if self.is_sparse(bounds) {
            // A slide's title and bullets may stand on its shapes.
            let is_text = |at: &usize| {
                matches!(self.parts[*at].block, Block::Heading { .. } | Block::List(_))
            };
            let labels =
                Vec::from_iter(self.labels_in(bounds).into_iter().filter(|at| !is_text(at)));
            self.add(bounds, &labels, None);
        }
    }

    fn is_sparse(&self, bounds: Bounds) -> bool {
        let words = self.parts.iter().flat_map(|it| it.block.words()).filter_map(|it| it.bounds);
        words.filter(|word| bounds.has_middle_of(*word)).map(area).sum::<f32>()
            < SPARSE * area(bounds)
    }

    fn add_captioned(&mut self, caption: usize) {
        self.parts[caption].role = Role::Other;
        if let Some(room) = captions::room_beside(self.parts[caption].at, &self.parts, self.line[1])
        {
            let labels = self.labels_in(Bounds {
                top: room.top,
                bottom: room.bottom,
                ..room.grown(LABEL_REACH * self.line[0], 0.0)
            });
            self.add(self.around(room, &labels), &labels, Some(caption));
        }
    }

    /// Puts a figure in the place of these parts.
    fn add(&mut self, bounds: Bounds, labels: &[usize], caption: Option<usize>) {
        let scales = scales::find(self.words(labels));
        let is_tick =
            |word: &Word| scales.iter().flat_map(|it| &it.words).any(|it| it.bounds == word.bounds);
        let lines =
            labels.iter().flat_map(|at| self.parts[*at].block.lines()).flat_map(|it| it.parts);
        let runs = lines
            .flat_map(|line| line.words.split(is_tick))
            .flat_map(|words| words.chunk_by(|_, next| next.spaces < 2));
        let caption_lines =
            caption.iter().flat_map(|at| self.parts[*at].block.lines()).flat_map(|it| it.parts);
        let figure = Figure {
            bounds: Some(bounds),
            caption: caption_lines.cloned().collect(),
            labels: runs.map(|run| Line { words: run.into() }).collect(),
            scales,
            link: None,
        };
        let mut taken = Vec::from_iter(labels.iter().copied().chain(caption));
        taken.sort_unstable();
        let follows = |it: &Part| it.at.mid_y() > bounds.top && it.at.shared_width(bounds) > 0.0;
        let place = taken.first().copied().or_else(|| self.parts.iter().position(follows));
        taken.iter().rev().for_each(|at| drop(self.parts.remove(*at)));
        let part = Part { block: Block::Figure(figure), at: bounds, role: Role::Other };
        self.parts.insert(place.unwrap_or(self.parts.len()), part);
    }

    /// The parts with labels that lie in an area, most of their words at least.
    fn labels_in(&self, area: Bounds) -> Vec<usize> {
        let is_in = |Part { block, role, .. }: &Part| {
            let inside =
                block.words().filter_map(|it| it.bounds).filter(|it| area.has_middle_of(*it));
            *role == Role::Labels && 3 * inside.count() > 2 * block.words().count()
        };
        (0..self.parts.len()).filter(|at| is_in(&self.parts[*at])).collect()
    }

    /// The nearest. One below is likelier, since one above may be that of the figure before.
    fn caption_of(&self, figure: Bounds) -> Option<usize> {
        let reach = CAPTION_REACH * self.line[1];
        let distance = |(at, part): (usize, &Part)| {
            let gap = -part.at.shared_height(figure);
            let is_near =
                part.role == Role::Caption && gap < reach && part.at.shared_width(figure) > 0.0;
            is_near.then_some((at, if part.at.top < figure.top { gap + reach / 4.0 } else { gap }))
        };
        let near = self.parts.iter().enumerate().filter_map(distance);
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
    }

    fn around(&self, bounds: Bounds, parts: &[usize]) -> Bounds {
        parts.iter().fold(bounds, |all, at| all.with(self.parts[*at].at))
    }

    fn words(&self, parts: &[usize]) -> impl Iterator<Item = &Word> {
        parts.iter().flat_map(|at| self.parts[*at].block.words())
    }
}

impl Part {
    fn of(block: Block) -> Self {
        let at = Bounds::around(block.words().filter_map(|word| word.bounds));
        let is_prose = |line: &Line| {
            line.words.chunk_by(|_, next| next.spaces < 2).any(|run| {
                run.iter().filter(|word| !spelling::is_number(&word.text)).count() >= PROSE_WORDS
            })
        };
        let role = match &block {
            _ if captions::is_caption(&block) => Role::Caption,
            Block::Furniture(_) => Role::Other,
            Block::Heading { .. } if is_numbered(&block) => Role::Other,
            Block::Table(table) if is_full(table) => Role::Other,
            _ if at.is_none()
                || block.lines().iter().flat_map(|it| &it.parts).any(|it| is_prose(it)) =>
            {
                Role::Other
            }
            _ => Role::Labels,
        };
        Self { block, at: at.unwrap_or_default(), role }
    }
}

fn is_numbered(heading: &Block) -> bool {
    let mut words = heading.words().map(|word| &word.text);
    words.next().is_some_and(|it| spelling::is_section_number(it))
        && words.next().is_some_and(|it| it.starts_with(char::is_alphabetic))
}

/// Whether it is a true table, and not labels that happen to line up.
fn is_full(table: &Table) -> bool {
    let cells = || table.rows.iter().flatten();
    let scales = scales::find(cells().flatten().flat_map(|line| &line.words));
    let ticks: usize = scales.iter().map(|scale| scale.words.len()).sum();
    let filled = cells().filter(|cell| !cell.is_empty()).count().saturating_sub(ticks);
    table.rows.len() > 2 && 3 * filled > 2 * cells().count()
}

fn area(bounds: Bounds) -> f32 {
    bounds.width() * bounds.height()
}
