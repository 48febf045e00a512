//! What a figure's caption looks like, and where its figure may be.

use medialens_language::{Languages, script};

use super::{Part, Role};
use crate::{Block, Bounds, spelling};

/// The least height of a figure that only its caption tells of, in lines.
const LEAST_LINES: f32 = 5.0;

/// The share of the page's height at either end that no figure takes.
const MARGIN: f32 = 0.05;

/// Whether it starts as `Figure 3:` does, and not as `Figure 3 shows`.
pub(super) fn is_caption(block: &Block) -> bool {
    let (Block::Paragraph(lines) | Block::Heading { lines, .. }) = block else { return false };
    let Some(first) = lines
        .first()
        .filter(|it| it.words.iter().take(2).any(|it| it.text.contains(char::is_numeric)))
    else {
        return false;
    };
    let text = first.to_string();
    let (name, rest) = text.split_at(text.find(|c: char| c == ' ' || c.is_numeric()).unwrap_or(0));
    let rest = rest.trim_start();
    let (number, title) = rest.split_once(' ').unwrap_or((rest, ""));
    let is_sentence = !number.ends_with([':', '.'])
        && spelling::may_continue(title)
        && !title.starts_with(script::is_unspaced);
    !is_sentence && name.contains(char::is_alphabetic) && Languages::is_figure_word(name)
}

/// The room above a caption, or else below it, that has no running text. On a scan, nothing else
/// shows where a figure is.
pub(super) fn room_beside(caption: Bounds, parts: &[Part], line: f32) -> Option<Bounds> {
    let in_column = Vec::from_iter(parts.iter().filter(|it| it.at.shared_width(caption) > 0.0));
    let walls = || in_column.iter().filter(|it| it.role != Role::Labels).map(|it| it.at);
    let above =
        walls().filter(|it| it.mid_y() < caption.top).max_by(|a, b| a.bottom.total_cmp(&b.bottom));
    let below =
        walls().filter(|it| it.mid_y() > caption.bottom).min_by(|a, b| a.top.total_cmp(&b.top));
    let column = Bounds::around([Some(caption), above, below].into_iter().flatten())?;
    let rooms = [
        Bounds { top: above.map_or(MARGIN, |it| it.bottom), bottom: caption.top, ..column },
        Bounds { top: caption.bottom, bottom: below.map_or(1.0 - MARGIN, |it| it.top), ..column },
    ];
    rooms.into_iter().find(|room| room.height() >= LEAST_LINES * line)
}
