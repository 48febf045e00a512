//! A chart as its title and a table of what it plots.

use std::collections::BTreeMap;

use medialens_document::Block;
use medialens_plugin_api::Result;
use roxmltree::Node;

use crate::{
    blocks::{lines, paragraph},
    tables::{self, CellRow},
    xml::{self, Lookup},
};

/// From the values that a DrawingML chart keeps of its cells.
pub(crate) fn of_ooxml(text: &str) -> Result<Vec<Block>> {
    let Ok(document) = xml::parse(text) else { return Ok(Vec::new()) };
    let Some(chart) = document.root_element().at("chart") else { return Ok(Vec::new()) };
    let (mut header, mut rows) = (vec![Vec::new()], BTreeMap::<u32, CellRow>::new());
    for series in chart.all("ser") {
        let name = series.at("tx").and_then(|name| name.all("v").next());
        header.push(lines(&name.map(Lookup::words).unwrap_or_default()));
        for (column, names) in [(0, ["cat", "xVal"]), (header.len() - 1, ["val", "yVal"])] {
            for point in
                names.into_iter().filter_map(|name| series.at(name)).flat_map(|it| it.all("pt"))
            {
                let row =
                    rows.entry(point.value("idx").and_then(|it| it.parse().ok()).unwrap_or(0));
                let row = row.or_default();
                row.resize(row.len().max(column + 1), Vec::new());
                row[column] = lines(&point.words());
            }
        }
    }
    let rows = [header].into_iter().chain(rows.into_values()).collect();
    let kind = chart.descendants().find_map(|it| it.tag_name().name().strip_suffix("Chart"));
    Ok(Vec::from_iter(caption(kind, chart.at("title")).into_iter().chain(tables::table(rows, 1)?)))
}

/// From the table that an OpenDocument chart has of its own. Another object gives nothing.
pub(crate) fn of_odf(text: &str) -> Result<Vec<Block>> {
    let Ok(document) = xml::parse(text) else { return Ok(Vec::new()) };
    let Some(chart) = document.root_element().at("body/chart/chart") else { return Ok(Vec::new()) };
    let cell = |cell: Node| cell.each("p").flat_map(|it| lines(&it.words())).collect();
    let rows = chart.all("table-row").map(|row| row.each("table-cell").map(cell).collect());
    let table = tables::table(rows.collect(), 1)?;
    let kind = chart.value("class").and_then(|class| class.rsplit(':').next());
    Ok(Vec::from_iter(caption(kind, chart.at("title")).into_iter().chain(table)))
}

/// Such as `Bar chart: Sales by year`.
fn caption(kind: Option<&str>, title: Option<Node>) -> Option<Block> {
    let title = Vec::from_iter(title.into_iter().flat_map(|it| it.all("p")).map(Lookup::words));
    let mut caption = kind.map_or("chart:".into(), |kind| format!("{kind} chart:"));
    caption.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    paragraph(&format!("{caption} {}", title.join(" ")))
}
