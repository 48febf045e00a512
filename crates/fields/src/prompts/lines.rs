//! How far an answer runs on: along its line, and over the lines under it.

use super::{
    Prompt, Prompts,
    answers::{is_alike, is_numbered},
};
use crate::{
    mentions::Mention,
    scoring::{Feature, Features},
    view::CellSlice,
};

const MAX_LINES: usize = 8;
/// In heights: a gap that parts no words of an answer, and the widest that may be inside one.
const WORD_GAP: f32 = 1.8;
const WIDE_GAP: f32 = 5.0;
/// The most heights from one of its lines to the next, and by which their starts may differ.
const PITCH: f32 = 2.6;
const INDENT: f32 = 2.0;
/// The heights between the lines of a paragraph.
const CLOSE: f32 = 1.4;
/// A line of so many bytes may have been ended by the margin.
const FULL: usize = 30;

impl Prompts<'_> {
    /// The answer that starts with a piece: that line, and any longer readings of it.
    pub(super) fn extents(
        &self,
        prompt: &Prompt,
        start: CellSlice,
        features: Features,
    ) -> Vec<Mention> {
        let view = self.view;
        let mut line = Mention::new(view, start, features);
        self.extend(&mut line, WORD_GAP);
        let (mut wide, mut block) = (line.clone(), line.clone());
        self.extend(&mut wide, WIDE_GAP);
        wide.features.set(Feature::Extended, true);

        let (mut last, mut pitch) = (line.pieces[0].clone(), None);
        for _ in (1..MAX_LINES).filter(|_| !line.features.has(Feature::Above)) {
            let Some(next) = self.next_line(prompt, &block, &last, pitch) else { break };
            pitch = pitch.or(Some(view.pitch(last.cell, next.cell)));
            if !block.features.has(Feature::Continued) {
                block.features = block.features.and(&self.of_continuation(prompt, &line, &next));
            }
            block.push(view, next.clone(), " ");
            self.extend(&mut block, WORD_GAP);
            last = next;
        }
        let longer = [wide, block].into_iter().filter(|it| it.pieces.len() > line.pieces.len());
        let mut all = Vec::from_iter(longer);
        all.push(line);
        all
    }

    /// Adds the next cells of its line, up to a label or a gap of so many heights.
    fn extend(&self, answer: &mut Mention, widest: f32) {
        while let Some(last) =
            answer.pieces.last().filter(|it| self.ends_cell(it)).map(|it| it.cell)
        {
            let is_more = |next: &usize| {
                let text = &self.view.cells[*next].text;
                self.view.gap(last, *next) < widest
                    && !text.contains(':')
                    && !self.view.cells[*next].is_label()
                    && answer.pieces.iter().all(|it| it.cell != *next)
            };
            let next = self
                .beside(last)
                .filter(|it| self.view.cells[last].right == Some(*it))
                .filter(is_more);
            let Some(piece) = next.and_then(|it| self.up_to_label(self.view.whole(it))) else {
                break;
            };
            answer.push(self.view, piece, " ");
        }
    }

    fn ends_cell(&self, piece: &CellSlice) -> bool {
        !self.view.cells[piece.cell].text[piece.range.end..].contains(char::is_alphanumeric)
    }

    /// The line under the `last` one, if it starts under the answer or its label and has no label
    /// of its own. `pitch` is that of the lines so far.
    fn next_line(
        &self,
        prompt: &Prompt,
        answer: &Mention,
        last: &CellSlice,
        pitch: Option<f32>,
    ) -> Option<CellSlice> {
        let view = self.view;
        let (start, label) = (view.frame(&answer.pieces[0]), view.frame(&prompt.pieces[0]));
        let is_full = view.cells[last.cell].text.len() > FULL;
        let from =
            if is_full { start.left.min(label.left) } else { start.left } - INDENT * start.height;
        let is_under = |at: &usize| {
            let own = view.cells[*at].frame;
            view.pitch(last.cell, *at) > 0.6
                && own.right > from
                && own.left < start.left + 2.0 * INDENT * start.height
                && view.cells[*at].text.contains(char::is_alphanumeric)
                && answer.pieces.iter().all(|it| it.cell != *at)
        };
        let next = self.near(last.cell).find(is_under)?;
        let own = &view.cells[next];
        // What stands to its left under the label is the next label.
        let has_label = own.left.is_some_and(|left| {
            let other = view.cells[left].frame;
            other.right > label.left
                && other.rise_over(own.frame).abs() < 0.8
                && view.cells[left].text.contains(char::is_alphabetic)
                && prompt.pieces.iter().all(|it| it.cell != left)
        });
        let (asking, first) = (&view.cells[prompt.last().cell], &view.cells[answer.cell()]);
        let is_print = (is_alike(asking, own) && !is_alike(first, own))
            || (is_numbered(asking) && is_numbered(own));
        let is_more = own.frame.left > from
            && !is_print
            && !has_label
            && !own.is_label()
            && view.pitch(last.cell, next) < pitch.map_or(PITCH, |it| 1.35 * it)
            && (own.frame.height / start.height).ln().abs()
                < if own.is_scanned() { 0.45 } else { 0.1 };
        self.up_to_label(view.whole(next)).filter(|it| is_more && self.ends_cell(it))
    }

    /// What speaks for a next line as more of an answer.
    fn of_continuation(&self, prompt: &Prompt, line: &Mention, next: &CellSlice) -> Features {
        let (view, cell) = (self.view, &self.view.cells[line.last_cell()]);
        let last = cell.text.rsplit(' ').next().unwrap_or_default();
        let is_open = last.ends_with([',', '-', '&', '/'])
            || view.vocabulary().has(|it| &it.prose.joints, last)
            || view.text(next).starts_with(char::is_lowercase);
        let (start, label, own) =
            (view.frame(&line.pieces[0]), view.frame(&prompt.pieces[0]), view.frame(next));
        let is_hanging = (own.left - start.left).abs() < INDENT * own.height
            && own.left > label.right - own.height;
        let has_neighbour =
            self.beside(next.cell).is_some_and(|it| view.gap(next.cell, it) < 2.0 * WIDE_GAP)
                && cell.right.is_none();
        Features::of(Feature::Continued, true)
            .with(
                Feature::Wrapped,
                cell.text.len() > FULL && own.right < cell.frame.right + WIDE_GAP * own.height,
            )
            .with(Feature::EndsOpen, is_open)
            .with(Feature::Hanging, is_hanging)
            .with(Feature::Loose, (view.pitch(line.cell(), next.cell) - CLOSE).clamp(0.0, 1.0))
            .with(Feature::NextHasNeighbour, has_neighbour)
    }
}
