//! Reads a workbook's XML, so that its tests need no other program.

use std::{collections::HashMap, fs::File, io::read_to_string, path::Path};

use roxmltree::{Document, Node};
use serde_json::Value;
use zip::ZipArchive;

#[derive(Clone, Debug, Default)]
pub struct Cell {
    /// A date is its number.
    pub value: Value,
    pub format: String,
    pub is_tinted: bool,
    pub note: Option<String>,
}

#[derive(Debug)]
pub struct Sheet {
    pub name: String,
    pub header: Vec<String>,
    pub rows: Vec<HashMap<String, Cell>>,
    pub xml: String,
}

impl Sheet {
    /// Its rows, as lists.
    pub fn values(&self) -> Value {
        let row = |row: &HashMap<_, Cell>| {
            Value::from_iter(self.header.iter().map(|name| row[name].value.clone()))
        };
        self.rows.iter().map(row).collect()
    }
}

pub fn read(path: &Path) -> Vec<Sheet> {
    let mut archive = ZipArchive::new(File::open(path).unwrap()).unwrap();
    let mut part =
        |name: &str| Some(read_to_string(archive.by_name(&format!("xl/{name}")).ok()?).unwrap());
    let (styles, book) = (styles(&part("styles.xml").unwrap()), part("workbook.xml").unwrap());
    let book = Document::parse(&book).unwrap();
    let sheet = |(entry, number): (Node<'_, '_>, u32)| {
        let xml = part(&format!("worksheets/sheet{number}.xml")).unwrap();
        let links = part(&format!("worksheets/_rels/sheet{number}.xml.rels")).unwrap_or_default();
        let notes = links
            .split('"')
            .find_map(|it| it.strip_prefix("../").filter(|it| it.starts_with("comments")));
        let notes = notes.and_then(&mut part).unwrap_or("<none/>".into());
        let mut rows = cells(&xml, &styles, &notes).into_iter();
        let header = Vec::from_iter(
            rows.next().unwrap().iter().map(|it| it.value.as_str().unwrap().to_owned()),
        );
        let rows = rows.map(|row| header.iter().cloned().zip(row).collect()).collect();
        Sheet { name: entry.attribute("name").unwrap().into(), header, rows, xml }
    };
    all(book.root(), "sheet").zip(1..).map(sheet).collect()
}

/// An empty cell for each style.
fn styles(xml: &str) -> Vec<Cell> {
    let styles = Document::parse(xml).unwrap();
    let own = all(styles.root(), "numFmt")
        .map(|it| (it.attribute("numFmtId"), it.attribute("formatCode").unwrap()));
    let formats: HashMap<_, _> =
        own.chain([(Some("0"), "General"), (Some("1"), "0"), (Some("49"), "@")]).collect();
    let cell = |style: Node<'_, '_>| Cell {
        format: formats[&style.attribute("numFmtId")].into(),
        is_tinted: style.attribute("fillId") != Some("0"),
        ..Cell::default()
    };
    all(all(styles.root(), "cellXfs").next().unwrap(), "xf").map(cell).collect()
}

fn cells(xml: &str, styles: &[Cell], notes: &str) -> Vec<Vec<Cell>> {
    let (sheet, notes) = (Document::parse(xml).unwrap(), Document::parse(notes).unwrap());
    let notes: HashMap<_, _> =
        all(notes.root(), "comment").map(|it| (it.attribute("ref"), text(it))).collect();
    let mut rows = Vec::new();
    for row in all(sheet.root(), "row") {
        let mut cells = Vec::new();
        for cell in all(row, "c") {
            assert_eq!(all(cell, "f").count(), 0, "a formula");
            let value = match (cell.attribute("t"), text(cell)) {
                (Some("inlineStr"), text) => text.into(),
                (Some("b"), text) => (text == "1").into(),
                (_, number) => number.parse().unwrap_or_default(),
            };
            let style = styles[cell.attribute("s").map_or(0, |it| it.parse().unwrap())].clone();
            // The tests' sheets end before column AA.
            cells.resize(
                usize::from(cell.attribute("r").unwrap().as_bytes()[0] - b'A'),
                Cell::default(),
            );
            cells.push(Cell { value, note: notes.get(&cell.attribute("r")).cloned(), ..style });
        }
        cells.resize(26, Cell::default());
        rows.push(cells);
    }
    rows[0].retain(|cell| !cell.value.is_null());
    rows
}

fn all<'a, 'x>(node: Node<'a, 'x>, name: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.descendants().filter(move |it| it.has_tag_name(name))
}

fn text(node: Node<'_, '_>) -> String {
    node.descendants().filter(Node::is_text).filter_map(|it| it.text()).collect()
}
