//! XML Spreadsheet 2003, which banks and accounting programs export under the name of an XLS file.

use std::collections::HashMap;

use medialens_document::Span;
use medialens_language::symbols::SymbolFont;
use medialens_plugin_api::Result;
use roxmltree::Node;

use crate::{
    Contents,
    runs::{Mark, Style, style_chain},
    sheet::{self, Cell, DateSystem, Format, Row, Worksheet},
    tables::MAX_COLUMNS,
    text,
    xml::{self, Lookup},
};

/// By their ids.
type Styles<'a> = HashMap<&'a str, (Format, Style)>;

pub(crate) fn read(text: &str) -> Result<Contents> {
    let tree = xml::parse(text.trim_start())?;
    let root = tree.root_element();
    let is_1904 = root.at("ExcelWorkbook/Date1904").is_some();
    let styles = styles(root, if is_1904 { DateSystem::From1904 } else { DateSystem::From1900 });
    sheet::workbook(root.all("Worksheet").map(|tab| worksheet(tab, &styles)).collect())
}

fn styles<'a>(root: Node<'a, 'a>, dates: DateSystem) -> Styles<'a> {
    let nodes = root
        .each("Styles")
        .flat_map(|it| it.all("Style"))
        .filter_map(|it| Some((it.value("ID")?, it)));
    let nodes = HashMap::<_, _>::from_iter(nodes);
    let style = |(id, style): (&&'a str, &Node<'a, 'a>)| {
        let chain = style_chain(Some(*style), |it| nodes.get(it.value("Parent")?).copied());
        let property = |name| chain.clone().find_map(|it| it.at(name));
        let code = property("NumberFormat").and_then(|it| it.value("Format")).unwrap_or_default();
        let font = Style {
            is_struck: property("Font").and_then(|it| it.flag("StrikeThrough")) == Some(true),
            font: property("Font").and_then(|it| SymbolFont::named(it.value("FontName")?)),
            ..Style::default()
        };
        (*id, (Format::new(named(code), dates), font))
    };
    nodes.iter().map(style).collect()
}

/// The code of a format that goes by a name.
fn named(code: &str) -> &str {
    match code {
        "General Number" => "General",
        "General Date" => "yyyy-mm-dd hh:mm",
        "Short Date" | "Medium Date" | "Long Date" => "yyyy-mm-dd",
        "Long Time" => "h:mm:ss AM/PM",
        "Medium Time" => "h:mm AM/PM",
        "Short Time" => "h:mm",
        "Fixed" => "0.00",
        "Standard" | "Currency" => "#,##0.00",
        "Euro Currency" => "[$€-2] #,##0.00",
        "Percent" => "0.00%",
        "Scientific" => "0.00E+00",
        "Yes/No" => r#""Yes";"Yes";"No""#,
        "True/False" => r#""True";"True";"False""#,
        "On/Off" => r#""On";"On";"Off""#,
        code => code,
    }
}

fn worksheet(tab: Node, styles: &Styles<'_>) -> Worksheet {
    let state = tab.at("WorksheetOptions/Visible").map(Lookup::words).unwrap_or_default();
    let name = tab.value("Name").unwrap_or_default().into();
    let mut sheet =
        Worksheet { name, is_hidden: state.ends_with("Hidden"), ..Worksheet::default() };
    let (mut column_styles, mut hidden_columns) = (vec![None; MAX_COLUMNS], Vec::new());
    for (column, own) in placed(tab.all("Column"), "Span") {
        column_styles.get_mut(own.clone()).unwrap_or_default().fill(column.value("StyleID"));
        hidden_columns.extend((column.flag("Hidden") == Some(true)).then_some(own));
    }
    let (mut rows, mut merges, plain) = (Vec::new(), Vec::new(), Default::default());
    for (row, own) in placed(tab.all("Row"), "Span") {
        let (number, mut cells) = (own.start, Vec::new());
        for (cell, columns) in
            placed(row.all("Cell"), "MergeAcross").filter(|it| it.1.start < MAX_COLUMNS)
        {
            let (column, below) =
                (columns.start, cell.number::<u32>("MergeDown").unwrap_or(0) as usize);
            if below > 0 || columns.len() > 1 {
                merges.push(Span { rows: number..number + below + 1, columns });
            }
            let id = cell.value("StyleID").or(row.value("StyleID")).or(column_styles[column]);
            let (format, font) = styles.get(id.unwrap_or("Default")).unwrap_or(&plain);
            let data = cell.at("Data").filter(|it| !it.words().is_empty());
            cells.extend(data.map(|it| Cell { column, ..shown(it, format).in_style(*font) }));
            if cell.value("Formula").is_some() && cell.at("Data").is_none() {
                sheet.left_out = vec![sheet::UNWORKED_FORMULAS];
            }
            let comment = |it: Node| {
                text::comment_on(
                    it.value("Author").unwrap_or_default(),
                    &sheet::cell_name(number, column),
                    &it.words(),
                )
            };
            sheet.drawings.blocks.extend(cell.at("Comment").and_then(comment));
        }
        rows.push(Row { number, is_hidden: row.flag("Hidden") == Some(true), cells });
    }
    sheet.set_rows(rows, merges, hidden_columns);
    sheet
}

/// Each row, column or cell with the places that it takes. It follows the one before, unless it has an index.
fn placed<'a>(
    nodes: impl Iterator<Item = Node<'a, 'a>>,
    extent: &str,
) -> impl Iterator<Item = (Node<'a, 'a>, std::ops::Range<usize>)> {
    nodes.scan(0, move |next, node| {
        let number = |name| node.number::<u32>(name).map(|it| it as usize);
        let start = number("Index").and_then(|it| it.checked_sub(1)).unwrap_or(*next);
        *next = start + 1 + number(extent).unwrap_or(0);
        Some((node, start..*next))
    })
}

fn shown(data: Node, format: &Format) -> Cell {
    let raw = data.words();
    let cell = match data.value("Type") {
        Some("Number") => format.spelled_number(&raw),
        Some("DateTime") => format.date(&raw),
        Some("Boolean") => Some(Cell::of_text(if raw == "0" { "FALSE" } else { "TRUE" })),
        _ => None,
    };
    cell.unwrap_or_else(|| {
        let mut text = String::new();
        for run in data.descendants().filter(Node::is_text) {
            let is_in = |name| run.ancestors().any(|it| it.is(name));
            let script =
                is_in("Sup").then_some(Mark::Raised).or(is_in("Sub").then_some(Mark::Lowered));
            let font = run.ancestors().find_map(|it| it.value("Face")).and_then(SymbolFont::named);
            Style { script, is_struck: is_in("S"), font, ..Style::default() }
                .write(run.text().unwrap_or_default(), &mut text);
        }
        format.text(&text)
    })
}
