//! What a cell's style changes of its text: the number format, and the font.

use std::{collections::HashMap, sync::Arc};

use medialens_language::symbols::SymbolFont;
use roxmltree::Node;

use crate::{
    runs::Style,
    sheet::{DateSystem, Format},
    xml::Lookup,
};

#[derive(Default)]
pub(super) struct Styles {
    all: Vec<CellStyle>,
    plain: CellStyle,
}

#[derive(Default)]
pub(super) struct CellStyle {
    pub format: Arc<Format>,
    pub font: Style,
}

impl Styles {
    pub fn of(root: Node, dates: DateSystem) -> Self {
        let list =
            |list, name| root.each(list).flat_map(move |it| crate::ooxml::outermost(it, name));
        let font = |font: Node| Style {
            is_struck: font.at("strike").is_some_and(|it| it.flag("val").unwrap_or(true)),
            font: font.setting("name").and_then(SymbolFont::named),
            ..Style::default()
        };
        let fonts = Vec::from_iter(list("fonts", "font").map(font));
        let own = |it: Node| {
            Some((it.number("numFmtId")?, Format::new(it.value("formatCode")?, dates).into()))
        };
        let mut formats =
            HashMap::<u32, Arc<Format>>::from_iter(list("numFmts", "numFmt").filter_map(own));
        let style = |style: Node| {
            let id = style.number("numFmtId").unwrap_or(0);
            CellStyle {
                format: formats
                    .entry(id)
                    .or_insert_with(|| Format::built_in(id, dates).into())
                    .clone(),
                font: style
                    .number("fontId")
                    .and_then(|at: usize| fonts.get(at))
                    .copied()
                    .unwrap_or_default(),
            }
        };
        Self { all: list("cellXfs", "xf").map(style).collect(), plain: CellStyle::default() }
    }

    pub fn get(&self, index: usize) -> &CellStyle {
        self.all.get(index).unwrap_or(&self.plain)
    }
}
