//! What a figure's caption looks like, and where its figure may be.

use medialens_language::{Languages, script};

use super::parts::{Part, Role};
use crate::{Block, Bounds, Line, spelling};

/// The least height of a figure that only its caption tells of, in lines.
const LEAST_LINES: f32 = 5.0;

/// The share of the page's height at its top that no figure takes.
const MARGIN: f32 = 0.05;

pub(super) fn is_caption(block: &Block) -> bool {
    let (Block::Paragraph(lines) | Block::Heading { lines, .. }) = block else { return false };
    lines.first().is_some_and(starts_caption)
}

/// A caption that stands close under a chart's last labels, as a block of its own.
pub(super) fn set_apart(block: Block) -> Vec<Block> {
    let Block::Paragraph(lines) = &block else { return vec![block] };
    let goes_on = |above: &Line, line: &Line| {
        above.words.last().is_some_and(|it| it.wraps) || !starts_caption(line)
    };
    lines.chunk_by(goes_on).map(|lines| Block::Paragraph(lines.into())).collect()
}

/// Whether it starts as `Figure 3:` does, and not as `Figure 3 shows`.
fn starts_caption(line: &Line) -> bool {
    if !line.words.iter().take(2).any(|it| it.text.contains(char::is_numeric)) {
        return false;
    }
    let text = line.to_string();
    let (name, rest) = text.split_at(text.find(|c: char| c == ' ' || c.is_numeric()).unwrap_or(0));
    let rest = rest.trim_start();
    let (number, title) = rest.split_once(' ').unwrap_or((rest, ""));
    let is_sentence = !number.ends_with([':', '.'])
        && spelling::may_continue(title)
        && !title.starts_with(script::is_unspaced);
    let is_listed = text.contains("....") || text.contains(". . . .");
    !(is_sentence || is_listed)
        && name.contains(char::is_alphabetic)
        && Languages::is_figure_word(name)
}

/// The room above a caption or below it that has no running text, whichever has more labels or
/// else is larger. On a scan, nothing else shows where a figure is.
pub(super) fn room_beside(caption: Bounds, parts: &[Part], line: f32) -> Option<Bounds> {
    let in_column = || parts.iter().filter(|it| it.at.shared_width(caption) > 0.0);
    let walls = || in_column().filter(|it| it.role != Role::Labels).map(|it| it.at);
    let above =
        walls().filter(|it| it.mid_y() < caption.top).max_by(|a, b| a.bottom.total_cmp(&b.bottom));
    let below =
        walls().filter(|it| it.mid_y() > caption.bottom).min_by(|a, b| a.top.total_cmp(&b.top));
    let column = Bounds::around([Some(caption), above, below].into_iter().flatten())?;
    // Under the last caption of a page, there may be just paper.
    let last = in_column().map(|it| it.at.bottom).fold(caption.bottom, f32::max);
    let rooms = [
        Bounds { top: caption.bottom, bottom: below.map_or(last, |it| it.top), ..column },
        Bounds { top: above.map_or(MARGIN, |it| it.bottom), bottom: caption.top, ..column },
    ];
    let labels =
        |room: Bounds| parts.iter().filter(|it| it.role == Role::Labels && it.is_in(room)).count();
    let rooms = rooms.into_iter().filter(|room| room.height() >= LEAST_LINES * line);
    rooms.max_by(|a, b| labels(*a).cmp(&labels(*b)).then(a.height().total_cmp(&b.height())))
}
