//! How a receipt was paid, which it says by the label of an amount, such as `VISA`.

use super::Mention;
use crate::{
    scoring::Features,
    view::{CellSlice, View},
    vocabulary::Meaning,
};

/// How far a label is believed that is not printed.
const IMPLIED: f32 = 0.75;

pub(crate) fn payments(view: &View) -> impl Iterator<Item = Mention> {
    view.cells.iter().enumerate().filter_map(|(at, cell)| {
        let terms = view.vocabulary().terms(&cell.text);
        let (range, _) =
            terms.iter().find(|(_, term)| term.is_among(&["cash", "card", "debit"]))?;
        let amount = cell.right.map_or(&cell.text[range.end..], |right| &view.cells[right].text);
        let is_payment = cell
            .meaning()
            .without(&["cash", "card", "paid", "payment", "debit", "credit"])
            .is_empty();
        let mut mention =
            Mention::new(view, CellSlice { cell: at, range: range.clone() }, Features::default());
        mention.labels.add(Meaning::of_concepts(&["payment", "method"]), IMPLIED);
        (is_payment && amount.contains(|c: char| ('1'..='9').contains(&c))).then_some(mention)
    })
}
