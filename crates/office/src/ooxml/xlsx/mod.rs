//! XLSX. Its cells and their strings are streamed, and all else is small.

mod cells;
mod events;
mod notes;
mod strings;
mod styles;
mod survey;

use std::sync::Arc;

use bytes::Bytes;
use medialens_plugin_api::{ErrorKind, Result};

use self::{cells::SheetCells, strings::Strings, styles::Styles, survey::Survey};
use super::{
    drawing,
    part::{File, Part},
};
use crate::{
    Contents, legacy,
    sheet::{self, DateSystem, Grid, Worksheet},
    xml::Lookup,
};

/// What the cells of all sheets refer to.
#[derive(Default)]
struct Workbook {
    strings: Strings,
    styles: Styles,
}

pub(crate) fn read(bytes: Bytes) -> Result<Contents> {
    let file = File::open(bytes.clone())?;
    let main = file.main_part("xl/workbook.xml");
    if main.name.ends_with(".bin") {
        return legacy::binary_sheets::read(&bytes, &file.package)
            .map(|contents| file.finish(contents));
    }
    let (dates, tabs) = main.read(|root| {
        let is_1904 = root.at("workbookPr").and_then(|it| it.flag("date1904")) == Some(true);
        let tabs = root.each("sheets").flat_map(|it| it.all("sheet")).map(|tab| {
            let is_hidden = matches!(tab.value("state"), Some("hidden" | "veryHidden"));
            let name = strings::unescape(tab.value("name").unwrap_or_default()).into();
            (
                Worksheet { name, is_hidden, ..Worksheet::default() },
                main.linked(tab, "id").filter(|_| !is_hidden),
            )
        });
        Ok((
            if is_1904 { DateSystem::From1904 } else { DateSystem::From1900 },
            Vec::from_iter(tabs),
        ))
    })?;

    let mut workbook = Workbook::default();
    if let Some(part) = main.related("styles").next() {
        workbook.styles = part.read_or_default(|root| Ok(Styles::of(root, dates)))?;
    }
    // Some programs link to the strings also when there are none.
    if let Some(entry) = main.related("sharedStrings").find_map(|part| part.entry().ok()) {
        workbook.strings = Strings::read(&entry)?;
    }
    let (workbook, people) = (Arc::new(workbook), notes::people(&main)?);
    let (mut sheets, mut damage) = (Vec::new(), None);
    for (mut sheet, part) in tabs {
        if let Some(part) = part {
            match fill(&mut sheet, &part, &workbook) {
                // The other sheets are still good.
                Err(cause) if cause.kind == ErrorKind::Corrupt => {
                    sheet.left_out.push("the damaged cells");
                    damage.get_or_insert(cause);
                }
                outcome => outcome?,
            }
            sheet.drawings.blocks.extend(notes::comments(&part, &people)?);
        }
        sheets.push(sheet);
    }
    let has_cells = sheets.iter().flat_map(|it| &it.grid).any(|grid| grid.weight > 0);
    if let Some(cause) = damage.filter(|_| !has_cells) {
        return Err(cause);
    }
    Ok(file.finish(sheet::workbook(sheets)?))
}

fn fill(sheet: &mut Worksheet, part: &Part<'_>, workbook: &Arc<Workbook>) -> Result<()> {
    let (entry, tick_boxes) = (part.entry()?, notes::tick_boxes(part)?);
    let Survey { merges, hidden_columns, weight, is_cut, left_out, links, margins } =
        Survey::of(&entry, workbook)
            .map_err(|it| it.context(format!("the sheet `{}`", sheet.name)))?;
    let addresses =
        links.into_iter().filter_map(|(cell, id)| Some((cell, part.address_of(&id)?.into())));
    let cells = SheetCells {
        entry,
        workbook: workbook.clone(),
        tick_boxes,
        addresses: addresses.collect(),
        is_cut,
    };
    sheet.grid = Some(Grid { rows: Box::new(cells), merges, hidden_columns, weight });
    sheet.left_out = left_out;
    for drawing in part.related("drawing") {
        sheet
            .drawings
            .blocks
            .extend(drawing.read_or_default(|root| drawing::plain(&drawing, root))?);
    }
    sheet.drawings.blocks.extend(margins);
    sheet.drawings.pictures = part.file.take_pictures();
    Ok(())
}
