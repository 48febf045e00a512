//! The comments on a sheet's cells, and the tick boxes above them.

use std::collections::{BTreeMap, HashMap, HashSet};

use medialens_document::{Block, TICKED, UNTICKED};
use medialens_plugin_api::Result;
use roxmltree::Node;

use super::strings::unescape;
use crate::{
    ooxml::part::Part,
    sheet::Cell,
    text,
    xml::{self, Lookup},
};

/// The name of each who has written in a thread.
pub(super) fn people(main: &Part<'_>) -> Result<HashMap<String, String>> {
    let list = main.related("person").next();
    let people = list.map(|it| it.read_or_default(|root| Ok(root.pairs("id", "displayName"))));
    Ok(people.transpose()?.unwrap_or_default())
}

/// A thread is also kept as a plain comment, with a notice for older programs.
pub(super) fn comments(sheet: &Part<'_>, people: &HashMap<String, String>) -> Result<Vec<Block>> {
    let (mut blocks, mut threads) = (Vec::new(), HashSet::new());
    for (kind, name) in [("threadedComment", "threadedComment"), ("comments", "comment")] {
        let Some(list) = sheet.related(kind).next() else { continue };
        list.read_or_default(|root| {
            let authors = Vec::from_iter(root.all("author").map(Lookup::words));
            for node in root.all(name) {
                let cell = node.value("ref").unwrap_or_default();
                let author = match node.value("personId") {
                    Some(id) => {
                        threads.insert(cell.to_owned());
                        people.get(id)
                    }
                    None if threads.contains(cell) => continue,
                    None => node.number("authorId").and_then(|at: usize| authors.get(at)),
                };
                let author = author.map_or("", String::as_str);
                let words = node.at("text").map(Lookup::words).unwrap_or_default();
                // Excel opens a comment with its author's name.
                let words = words.strip_prefix(&format!("{author}:")).unwrap_or(&words);
                blocks.extend(text::comment_on(author, cell, &unescape(words)));
            }
            Ok(())
        })?;
    }
    Ok(blocks)
}

/// Each with its label, as a cell of the row where it is anchored.
pub(super) fn tick_boxes(sheet: &Part<'_>) -> Result<BTreeMap<usize, Vec<Cell>>> {
    let mut rows = BTreeMap::<_, Vec<_>>::new();
    for drawing in sheet.related("vmlDrawing") {
        // Excel breaks a label's lines as HTML does.
        let text = sheet.file.package.text(&drawing.name).unwrap_or_default().replace("<br>", " ");
        if !["\"Checkbox\"", "\"Radio\""].iter().any(|kind| text.contains(kind)) {
            continue;
        }
        let Ok(tree) = xml::parse(&text).inspect_err(|_| drawing.note_damage()) else { continue };
        for (row, cell) in tree.root().all("shape").filter_map(tick_box) {
            rows.entry(row).or_default().push(cell);
        }
    }
    Ok(rows)
}

fn tick_box(shape: Node) -> Option<(usize, Cell)> {
    let data = shape
        .at("ClientData")
        .filter(|it| matches!(it.value("ObjectType"), Some("Checkbox" | "Radio")))?;
    if shape.value("style").is_some_and(|it| it.contains("visibility:hidden")) {
        return None;
    }
    let anchor = data.at("Anchor")?.words();
    let place = |at: usize| Some(anchor.split(',').nth(at)?.trim().parse::<u32>().ok()? as usize);
    let sign =
        if data.at("Checked").is_some_and(|it| it.words() == "1") { TICKED } else { UNTICKED };
    let label = shape.at("textbox").map(Lookup::words).unwrap_or_default();
    let label = Vec::from_iter(label.split_whitespace()).join(" ");
    Some((place(2)?, Cell { column: place(0)?, ..Cell::of_text(&format!("{sign} {label}")) }))
}
