//! ODS. A cell has both its value and its text, of which the parser would give only the text.

use std::{iter, ops::Range};

use medialens_document::Span;
use medialens_plugin_api::Result;
use roxmltree::Node;

use super::{objects, styles_with, target};
use crate::{
    Contents,
    package::Package,
    sheet::{self, Cell, Row, Worksheet},
    tables::{MAX_COLUMNS, check_size},
    text::{add_address, paragraph},
    xml::Lookup,
};

pub(super) fn read(package: &Package, root: Node) -> Result<Contents> {
    let (hiding, mut tabs, mut weight) =
        (styles_with(root, "table-properties", "display", "false"), Vec::new(), 0);
    for tab in root.at("body/spreadsheet").into_iter().flat_map(|it| it.each("table")) {
        let name = tab.value("name").unwrap_or_default().into();
        let is_hidden = tab.value("style-name").is_some_and(|style| hiding.contains(style));
        let mut sheet =
            Worksheet { name, is_hidden, drawings: objects(package, tab)?, ..Worksheet::default() };
        // A shape is anchored to the sheet or to a cell.
        let anchors =
            tab.each("shapes").chain(tab.all("table-cell")).chain(tab.all("covered-table-cell"));
        for shape in
            anchors.flat_map(|it| it.children()).filter(|it| it.is_element() && !it.is("p"))
        {
            sheet.drawings.blocks.extend(paragraph(&text(shape.all("p"))));
            let frames = shape.all("frame").filter(|it| it.at("object").is_none());
            let pictures = frames.filter_map(|it| package.bytes(target(it.at("image")?)?).ok());
            sheet.drawings.pictures.extend(pictures);
        }
        fill(&mut sheet, tab, &mut weight)?;
        tabs.push(sheet);
    }
    sheet::workbook(tabs)
}

/// `weight` is that of all cells so far, since a few bytes can repeat one without end.
fn fill(sheet: &mut Worksheet, tab: Node, weight: &mut usize) -> Result<()> {
    let is_hidden = |node: Node| matches!(node.value("visibility"), Some("collapse" | "filter"));
    let columns = repeated(tab.all("table-column"), "number-columns-repeated");
    let hidden_columns = columns.filter(|(column, _)| is_hidden(*column)).map(|it| it.1).collect();
    let (mut rows, mut merges) = (Vec::new(), Vec::new());
    for (row, numbers) in repeated(tab.all("table-row"), "number-rows-repeated") {
        let mut cells = Vec::new();
        for (node, columns) in
            repeated(row.children().filter(Node::is_element), "number-columns-repeated")
        {
            let span = |name| node.number::<u32>(name).unwrap_or(1) as usize;
            let (height, width) = (span("number-rows-spanned"), span("number-columns-spanned"));
            let (top, left) = (numbers.start, columns.start);
            merges.extend(
                (height > 1 || width > 1)
                    .then_some(Span { rows: top..top + height, columns: left..left + width }),
            );
            let Some(cell) = cell(node) else { continue };
            let columns = columns.start..columns.end.min(MAX_COLUMNS);
            let copies = columns.len().saturating_mul(numbers.len());
            *weight = weight.saturating_add(copies.saturating_mul(sheet::weight(cell.shown.len())));
            check_size(*weight, 1)?;
            cells.extend(columns.map(|column| Cell { column, ..cell.clone() }));
        }
        // Of empty rows, only a hidden one counts, since it makes no gap.
        let count = if cells.is_empty() { usize::from(is_hidden(row)) } else { numbers.len() };
        rows.extend(numbers.take(count).map(|number| Row {
            number,
            is_hidden: is_hidden(row),
            cells: cells.clone(),
        }));
    }
    sheet.set_rows(rows, merges, hidden_columns);
    Ok(())
}

/// Each row, column or cell with the places that it takes.
fn repeated<'a>(
    nodes: impl Iterator<Item = Node<'a, 'a>>,
    count: &str,
) -> impl Iterator<Item = (Node<'a, 'a>, Range<usize>)> {
    nodes.scan(0, move |next, node| {
        let start = *next;
        *next += node.number::<u32>(count).unwrap_or(1) as usize;
        Some((node, start..*next))
    })
}

fn cell(node: Node) -> Option<Cell> {
    let number = node.value("value").filter(|_| node.value("value-type") != Some("string"));
    let date =
        node.value("date-value").map(|it| it.trim_end_matches("T00:00:00").replace('T', " "));
    let others =
        ["string-value", "boolean-value", "time-value"].into_iter().find_map(|it| node.value(it));
    let shown = Some(text(node.each("p"))).filter(|it| !it.trim().is_empty());
    // A program may write a value and leave it to the spreadsheet to show it.
    let shown = shown
        .or(number.or(date.as_deref()).or(others).map(String::from))
        .filter(|it| !it.is_empty())?;
    Some(match number.and_then(|it| it.parse().ok()).filter(|it: &f64| it.is_finite()) {
        Some(number) => Cell::of_number(number, shown),
        None => Cell { value: date.filter(|it| *it != shown), shown, column: 0 },
    })
}

/// With a line for each.
fn text<'a>(paragraphs: impl Iterator<Item = Node<'a, 'a>>) -> String {
    let mut text = String::new();
    for (paragraph, start) in paragraphs.zip(iter::once("").chain(iter::repeat("\n"))) {
        text += start;
        write(paragraph, &mut text);
    }
    text
}

fn write(node: Node, text: &mut String) {
    let start = text.len();
    match node.tag_name().name() {
        _ if node.is_text() => {
            text.extend(node.text().unwrap_or_default().chars().filter_map(crate::runs::visible))
        }
        "s" | "tab" => text.push(' '),
        "line-break" => text.push('\n'),
        _ => node.children().for_each(|child| write(child, text)),
    }
    if let Some(address) = node.value("href").filter(|it| node.is("a") && !it.starts_with('#')) {
        add_address(text, start, address);
    }
}
