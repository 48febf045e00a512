//! The rows and cells of a table, in whatever controls they are wrapped (ECMA-376, part 1, 17.4).

use medialens_document::Block;
use medialens_plugin_api::Result;
use roxmltree::Node;

use super::{story::Story, styles::is_on};
use crate::{
    ooxml::{is_deleted, outermost},
    tables::{self, BlockCell},
    xml::Lookup,
};

/// Word's tables have no more columns, but files that were converted to it may.
const MAX_SPAN: usize = 256;

impl Story<'_> {
    pub(super) fn table(&mut self, table: Node) -> Result<Vec<Block>> {
        let (mut rows, mut header_rows) = (Vec::<Vec<BlockCell>>::new(), 0);
        let mut places = 0;
        for row in outermost(table, "tr") {
            if row.each("trPr").flat_map(|it| it.children()).any(is_deleted) {
                self.shared.has_changes = true;
                continue;
            }
            let cells = self.row(row, rows.len(), rows.last().map_or(&[], Vec::as_slice))?;
            places += cells.len();
            tables::check_size(places, 1)?;
            header_rows += usize::from(
                header_rows == rows.len() && row.at("trPr/tblHeader").is_some_and(is_on),
            );
            rows.push(cells);
        }
        // Some programs mark every row to be repeated.
        let header_rows = if header_rows == rows.len() { 0 } else { header_rows };
        tables::of_blocks(rows, header_rows)
    }

    fn row(&mut self, row: Node, number: usize, above: &[BlockCell]) -> Result<Vec<BlockCell>> {
        let count = |node: Node, path| Some(node.at(path)?.number::<usize>("val")?.min(MAX_SPAN));
        let mut cells = vec![BlockCell::default(); count(row, "trPr/gridBefore").unwrap_or(0)];
        for cell in outermost(row, "tc") {
            let (blocks, column) = match cell.at("tcPr/cellDel") {
                Some(_) => (Vec::new(), cells.len()),
                None => (Story::read(self.shared, self.part, cell)?, cells.len()),
            };
            let goes_on = |path| cell.at(path).is_some_and(|it| it.value("val") != Some("restart"));
            let covering = match (goes_on("tcPr/hMerge"), goes_on("tcPr/vMerge")) {
                (true, _) => cells.last(),
                (_, true) => above.get(column),
                _ => None,
            };
            // Word does not show the words of a cell that another covers.
            let merge = covering.and_then(|it| it.merge);
            if merge.is_some() && !blocks.is_empty() {
                self.part.file.leave_out("the text that its merged cells cover");
            }
            let blocks = if merge.is_some() { Vec::new() } else { blocks };
            let merge = merge.or(Some((number, column)));
            cells.push(BlockCell { blocks, merge });
            let end = column + count(cell, "tcPr/gridSpan").unwrap_or(1).max(1);
            cells.resize(end, BlockCell { blocks: Vec::new(), merge });
        }
        Ok(cells)
    }
}
