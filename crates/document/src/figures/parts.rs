//! What each block of a page may be to a figure.

use super::{captions, scales};
use crate::{Block, Bounds, Cell, Line, Table, Word, spelling};

/// A run of so many words is running text.
const PROSE_WORDS: usize = 8;

/// A block with its place.
pub(super) struct Part {
    pub block: Block,
    pub at: Bounds,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Caption,
    /// Short and scattered words.
    Labels,
    /// A title, a short list or a short sentence, which is a figure's only if it lies within.
    Phrase,
    /// A table that is well filled. The values of a chart may line up as one.
    Table,
    Other,
}

impl Part {
    pub fn of(block: Block) -> Self {
        let at = Bounds::around(block.words().filter_map(|word| word.bounds));
        let words = |run: &[Word]| run.iter().filter(|it| !spelling::is_number(&it.text)).count();
        let is_sentence = |run: &[Word]| {
            words(run) > 2 && run.last().is_some_and(|it| spelling::ends_sentence(&it.text))
        };
        let role = match &block {
            _ if captions::is_caption(&block) => Role::Caption,
            Block::Furniture(_) => Role::Other,
            _ if at.is_none() || runs(&block).any(|run| words(run) >= PROSE_WORDS) => Role::Other,
            Block::Table(table) if has_records(table) => Role::Other,
            Block::Table(table) if is_full(table, &block) => Role::Table,
            Block::Heading { .. } | Block::List(_) | Block::Code(_)
                if runs(&block).any(|run| words(run) > 0) =>
            {
                Role::Phrase
            }
            _ if runs(&block).any(is_sentence) => Role::Phrase,
            _ => Role::Labels,
        };
        Self { block, at: at.unwrap_or_default(), role }
    }

    /// Whether most of its words lie in an area.
    pub fn is_in(&self, area: Bounds) -> bool {
        let inside =
            self.block.words().filter_map(|it| it.bounds).filter(|it| area.has_middle_of(*it));
        self.at.overlaps(area) && 3 * inside.count() > 2 * self.block.words().count()
    }
}

/// The words between wide gaps.
pub(super) fn runs(block: &Block) -> impl Iterator<Item = &[Word]> {
    let lines = block.lines().into_iter().flat_map(|line| line.parts);
    lines.flat_map(|Line { words }| words.chunk_by(|_, next| next.spaces < 2))
}

/// Whether some of its rows each have several cells, words and numbers among them, as no chart has.
fn has_records(table: &Table) -> bool {
    let is_record = |row: &&Vec<Cell>| {
        let firsts = || row.iter().filter_map(|cell| cell.first()?.words.first());
        let numbers = firsts().filter(|word| spelling::is_number(&word.text)).count();
        firsts().count() >= 4 && (1..firsts().count()).contains(&numbers)
    };
    table.rows.iter().filter(is_record).count() > 2
}

/// Whether most of its cells are filled, and not just by the numbers of two axes.
fn is_full(table: &Table, block: &Block) -> bool {
    let cells = || table.rows.iter().flatten();
    let filled = cells().filter(|cell| !cell.is_empty()).count();
    let ticks = || scales::find(runs(block)).iter().map(|scale| scale.words.len()).sum::<usize>();
    table.rows.len() > 2 && 3 * filled > 2 * cells().count() && filled >= ticks() + table.rows.len()
}
