//! Selects the lines of a document that concern a field, few enough for a small model.

use std::collections::BTreeSet;

use crate::{Candidate, Field, view::View};

/// In bytes. A document that is no longer than `WHOLE` is given whole.
const WHOLE: usize = 1_200;
const MOST: usize = 1_600;
/// The cells on either side of one that bears on the field.
const AROUND: usize = 3;

/// The cells around the options and around the field's words, and then those from the start.
pub(crate) fn for_field(view: &View, field: &Field, options: &[Candidate]) -> String {
    let all = 0..view.cells.len();
    let at_options = options.iter().map(|option| option.pieces[0].cell);
    let at_words = all.clone().filter(|at| field.target.is_touched_by(view.cells[*at].meaning()));
    let around = |at: usize| at.saturating_sub(AROUND)..all.end.min(at + AROUND + 1);
    let (mut chosen, mut length) = (BTreeSet::new(), 0);
    let mut add = |cells: &mut dyn Iterator<Item = usize>, most: usize| {
        for at in cells {
            if length >= most {
                break;
            }
            length += if chosen.insert(at) { view.cells[at].text.len().min(MOST) + 1 } else { 0 };
        }
    };
    add(&mut at_options.chain(at_words).flat_map(around), MOST);
    add(&mut all.clone().filter(|_| options.is_empty()), WHOLE);

    let mut text = String::new();
    for at in chosen {
        let cell = &view.cells[at];
        let is_beside = at > 0 && cell.left == Some(at - 1);
        text.push_str(if is_beside { "  " } else { "\n" });
        text.push_str(&cell.text[..cell.text.floor_char_boundary(MOST)]);
    }
    text.trim_start().into()
}
