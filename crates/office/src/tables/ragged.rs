//! Tables whose rows have their borders in different places. A word processor has a column for each
//! border, and so would put the like cells of two rows in different ones.

use super::BlockCell;

/// If the fullest rows differ in their borders, their cells are the columns.
pub(super) fn aligned(rows: Vec<Vec<BlockCell>>) -> Vec<Vec<BlockCell>> {
    let starts = Vec::from_iter(rows.iter().map(|row| starts(row)));
    let most = starts.iter().map(Vec::len).max().unwrap_or(0);
    let mut fullest = starts.iter().filter(|own| own.len() == most);
    let Some(columns) = fullest.next().filter(|first| fullest.any(|other| other != *first)) else {
        return rows;
    };
    let align = |(mut row, own): (Vec<BlockCell>, &Vec<usize>)| {
        let mut cells = Vec::<BlockCell>::new();
        for (at, start) in own.iter().enumerate() {
            // It goes to the column in which it starts, and leaves room for the cells after it.
            let column =
                (columns.partition_point(|it| it <= start) - 1).min(most - (own.len() - at));
            let covered =
                BlockCell { blocks: Vec::new(), merge: cells.last().and_then(|it| it.merge) };
            cells.resize(column.max(cells.len()), covered);
            cells.push(std::mem::take(&mut row[*start]));
        }
        cells
    };
    rows.into_iter().zip(&starts).map(align).collect()
}

/// The column at which each of a row's cells starts.
fn starts(row: &[BlockCell]) -> Vec<usize> {
    let is_covered =
        |at: usize| at > 0 && row[at].merge.is_some() && row[at].merge == row[at - 1].merge;
    (0..row.len()).filter(|at| !is_covered(*at)).collect()
}
