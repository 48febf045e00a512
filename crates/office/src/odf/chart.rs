//! A chart as its title and the table that it has of its own.

use medialens_document::Block;
use medialens_plugin_api::Result;
use roxmltree::Node;

use crate::{
    tables::{self, Slot},
    text::{chart_caption, lines},
    xml::{self, Lookup},
};

/// Another object gives nothing.
pub(super) fn blocks(text: &str) -> Result<Vec<Block>> {
    let Ok(document) = xml::parse(text) else { return Ok(Vec::new()) };
    let Some(chart) = document.root_element().at("body/chart/chart") else { return Ok(Vec::new()) };
    let cell =
        |cell: Node| Slot::from(Vec::from_iter(cell.each("p").flat_map(|it| lines(&it.words()))));
    let rows = chart.all("table-row").map(|row| row.each("table-cell").map(cell).collect());
    let table = tables::table(rows.collect(), 1)?;
    let kind = chart.value("class").and_then(|class| class.rsplit(':').next());
    let titles = chart.each("title").flat_map(|it| it.all("p")).map(Lookup::words);
    Ok(Vec::from_iter(chart_caption(kind, titles).into_iter().chain(table)))
}
