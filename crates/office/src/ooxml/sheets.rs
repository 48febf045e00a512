//! XLSX, with what floats above its cells.

use std::collections::{HashMap, HashSet};

use anydoc::Format;
use medialens_plugin_api::Result;
use roxmltree::Node;

use super::{main_part, note_programs, relations};
use crate::{
    Contents, blocks, charts,
    package::Package,
    pages::{self, Drawings, Worksheet},
    parse,
    xml::{self, Lookup},
};

pub(crate) fn read(bytes: &[u8]) -> Result<Contents> {
    let package = Package::open(bytes)?;
    let document = parse(bytes, Format::Excel)?;
    let main = main_part(&package, "xl/workbook.xml");
    let parts = HashMap::<_, _>::from_iter(
        relations(&package, &main).into_iter().map(|it| (it.id, it.part)),
    );
    let text = package.text(&main);
    let workbook = xml::parse(&text).ok();

    let (mut tabs, mut shown) = (Vec::new(), HashSet::new());
    for tab in workbook.iter().flat_map(|workbook| workbook.root().all("sheet")) {
        let name = tab.value("name").unwrap_or_default().into();
        let is_hidden = matches!(tab.value("state"), Some("hidden" | "veryHidden"));
        let mut sheet = Worksheet { name, is_hidden, ..Worksheet::default() };
        if let Some(part) = tab.value("id").and_then(|id| parts.get(id)).filter(|_| !is_hidden) {
            survey(&package, part, &mut sheet, &mut shown)?;
        }
        tabs.push(sheet);
    }
    let mut contents = pages::sheets(document, tabs)?;
    // The binary form of the format.
    contents.leave_out(workbook.is_none(), "any hidden sheets and rows, comments and drawings");
    note_programs(&package, &mut contents);
    Ok(contents)
}

/// `shown` has the parts that have been given already.
fn survey(
    package: &Package<'_>,
    part: &str,
    sheet: &mut Worksheet,
    shown: &mut HashSet<String>,
) -> Result<()> {
    let related = relations(package, part);
    for drawing in related.iter().filter(|it| it.kind == "drawing") {
        draw(package, &drawing.part, &mut sheet.drawings, shown)?;
    }
    sheet.left_out.extend(related.iter().any(|it| it.kind == "comments").then_some("the comments"));

    let text = package.text(part);
    let may_lack_cells =
        ["hidden=\"1", "hidden=\"t", "</f>", ":f>"].iter().any(|it| text.contains(it));
    let Some(cells) = may_lack_cells.then(|| xml::parse(&text).ok()).flatten() else {
        return Ok(());
    };
    let is_hidden = |node: &Node| matches!(node.value("hidden"), Some("1" | "true"));
    let has_value =
        |node: Node| node.descendants().any(|it| (it.is("v") || it.is("t")) && it.has_children());
    // A program that writes formulas without working them out leaves that to the spreadsheet.
    let is_unworked =
        |cell: Node| cell.at("f").is_some() && !has_value(cell) && cell.value("t") != Some("str");
    let findings = [
        (cells.root().all("row").filter(is_hidden).any(has_value), "the hidden rows"),
        (cells.root().all("col").any(|column| is_hidden(&column)), "the hidden columns"),
        (cells.root().all("c").any(is_unworked), "the formulas without a saved value"),
    ];
    sheet
        .left_out
        .extend(findings.into_iter().filter(|(has_any, _)| *has_any).map(|(_, what)| what));
    Ok(())
}

fn draw(
    package: &Package<'_>,
    part: &str,
    drawings: &mut Drawings,
    shown: &mut HashSet<String>,
) -> Result<()> {
    let text = package.text(part);
    if let Ok(drawing) = xml::parse(&text) {
        // Older programs are given a notice in place of what they cannot draw.
        let is_notice = |body: &Node| body.ancestors().any(|it| it.is("Fallback"));
        for body in drawing.root().all("txBody").filter(|it| !is_notice(it)) {
            let lines = Vec::from_iter(body.each("p").map(Lookup::words));
            drawings.blocks.extend(blocks::paragraph(&lines.join("\n")));
        }
    }
    for relation in relations(package, part).into_iter().filter(|it| shown.insert(it.part.clone()))
    {
        match relation.kind.as_str() {
            "chart" => drawings.blocks.extend(charts::of_ooxml(&package.text(&relation.part))?),
            "image" => drawings.pictures.extend(package.bytes(&relation.part)),
            _ => {}
        }
    }
    Ok(())
}
