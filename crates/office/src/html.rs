//! HTML as a browser shows it. Nothing that it links to is fetched.

use std::mem;

use anydoc::model::{self, Block, Cell, Inline, List, ListItem, MarkerKind, Table, TableKind};
use htmd::{HtmlToMarkdown, node::Node};
use medialens_language::symbols::SymbolFont;
use medialens_plugin_api::Result;
use regex::regex;

use crate::{
    Contents, damaged, pages,
    runs::{self, Mark, Style},
    text::{add_address, described, is_among},
    too_large,
};

/// Where browsers stop nesting too.
const MAX_DEPTH: usize = 512;

/// The most rows or columns that one cell is taken to span.
const MAX_SPAN: usize = 64;

const UNSHOWN: &str = "head script style template svg canvas iframe object select textarea";
const BLOCKS: &str = "address article aside blockquote body caption center dd details div dl dt \
    fieldset figcaption figure footer form header hr legend li main nav p section summary";

pub(crate) fn read(html: &str) -> Result<Contents> {
    pages::running(model::Document { blocks: blocks(html, true)?, ..Default::default() })
}

/// With `gives_addresses`, a link's words are followed by where it leads.
pub(crate) fn blocks(html: &str, gives_addresses: bool) -> Result<Vec<Block>> {
    let converter = HtmlToMarkdown::builder().scripting_enabled(false).build();
    let tree = converter.html_to_tree(html).map_err(damaged)?;
    Flow { gives_addresses, ..Flow::default() }.within(&tree.root())
}

/// Blocks, and the paragraph that is being written.
#[derive(Default)]
struct Flow {
    blocks: Vec<Block>,
    text: String,
    style: Style,
    depth: usize,
    is_preformatted: bool,
    gives_addresses: bool,
}

impl Flow {
    /// An empty flow with the same settings, so many levels deeper.
    fn nested(&self, levels: usize) -> Self {
        Self { blocks: Vec::new(), text: String::new(), depth: self.depth + levels, ..*self }
    }

    /// What an element holds, as blocks of its own.
    fn within(&self, node: &Node<'_>) -> Result<Vec<Block>> {
        let mut inner = self.nested(0);
        inner.add_children(node)?;
        inner.end_paragraph();
        Ok(inner.blocks)
    }

    fn add_children(&mut self, node: &Node<'_>) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(too_large(format!("its HTML is nested over {MAX_DEPTH} deep")));
        }
        node.children().iter().try_for_each(|child| self.add(&child))?;
        self.depth -= 1;
        Ok(())
    }

    fn add(&mut self, node: &Node<'_>) -> Result<()> {
        let Some(tag) = node.tag_name().filter(|_| is_shown(node)) else {
            node.text().iter().for_each(|text| self.write(text));
            return Ok(());
        };
        match tag {
            "br" => self.text.push('\n'),
            "img" => self.write(&described(node.attr("alt").as_deref().unwrap_or(""))),
            "a" => {
                let start = self.text.len();
                self.add_children(node)?;
                let url =
                    node.attr("href").filter(|url| self.gives_addresses && url.starts_with("http"));
                url.iter().for_each(|url| add_address(&mut self.text, start, url));
            }
            "s" | "del" | "strike" => self.add_in(Style { is_struck: true, ..self.style }, node)?,
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                let level = tag.as_bytes()[1] - b'0';
                let heading = |block| match block {
                    Block::Paragraph(content) => Block::heading(level, content),
                    block => block,
                };
                self.push(self.within(node)?.into_iter().map(heading));
            }
            "pre" if !self.is_preformatted => {
                let mut inner =
                    Self { depth: self.depth, is_preformatted: true, ..Self::default() };
                inner.add_children(node)?;
                inner.blocks.push(Block::CodeBlock { lang: None, text: inner.text });
                self.push(inner.blocks);
            }
            "ul" | "ol" => self.push([self.list(node, tag == "ol")?]),
            "table" => self.push(self.table(node)?),
            _ if is_among(BLOCKS, tag) && !self.is_preformatted => {
                self.end_paragraph();
                self.add_children(node)?;
                self.end_paragraph();
            }
            _ => self.add_in(styled(self.style, node), node)?,
        }
        Ok(())
    }

    fn add_in(&mut self, style: Style, node: &Node<'_>) -> Result<()> {
        let outer = mem::replace(&mut self.style, style);
        self.add_children(node)?;
        self.style = outer;
        Ok(())
    }

    fn write(&mut self, text: &str) {
        let mut run = String::new();
        // Marketing mail is padded with characters that have no width.
        for c in text.chars().filter(|c| runs::visible(*c).is_some()) {
            let is_after_space = || {
                let before = if run.is_empty() { &self.text } else { &run };
                before.trim_end_matches(runs::is_mark).ends_with([' ', '\n'])
            };
            match c.is_ascii_whitespace() && !self.is_preformatted {
                true if is_after_space() => {}
                true => run.push(' '),
                false => run.push(c),
            }
        }
        if !run.is_empty() {
            self.style.write(&run, &mut self.text);
        }
    }

    fn end_paragraph(&mut self) {
        let text = mem::take(&mut self.text);
        self.blocks.extend((!text.trim().is_empty()).then(|| paragraph(text.trim().into())));
    }

    fn push(&mut self, blocks: impl IntoIterator<Item = Block>) {
        self.end_paragraph();
        self.blocks.extend(blocks);
    }

    fn list(&self, node: &Node<'_>, is_numbered: bool) -> Result<Block> {
        let mut items = Vec::new();
        for child in node.children().iter() {
            let mut item = self.nested(1);
            item.add(&child)?;
            item.end_paragraph();
            if !item.blocks.is_empty() {
                items.push(ListItem { blocks: item.blocks, marker_label: None });
            }
        }
        let marker = if is_numbered { MarkerKind::Decimal } else { MarkerKind::Bullet };
        let start = node.attr("start").and_then(|it| it.trim().parse().ok()).unwrap_or(1);
        Ok(Block::List(List { marker, start, items }))
    }

    /// Mail is laid out with tables. One that holds tables or headings is no table to a reader.
    fn table(&self, node: &Node<'_>) -> Result<Vec<Block>> {
        let inner = self.nested(2);
        let (mut blocks, mut rows, mut covered) = (Vec::new(), Vec::new(), Vec::new());
        for section in node.children().iter().filter(is_shown) {
            if section.tag_name() == Some("caption") {
                blocks.extend(inner.within(&section)?);
            }
            for row in
                section.children().iter().filter(|it| it.tag_name() == Some("tr") && is_shown(it))
            {
                rows.push(inner.row(&row, &mut covered)?);
            }
        }
        rows.retain(|row| !row.iter().all(Cell::is_empty));
        let filled = |row: &Vec<Cell>| row.iter().filter(|cell| !cell.is_empty()).count();
        let is_structure = |block: &Block| matches!(block, Block::Table(_) | Block::Heading { .. });
        let is_layout = rows.iter().flatten().flat_map(|cell| &cell.blocks).any(is_structure);
        if rows.len() > 1 && !is_layout && rows.iter().any(|row| filled(row) > 1) {
            blocks.push(Block::Table(Table::from_rows(rows, 0, TableKind::Data)));
            return Ok(blocks);
        }
        for row in rows {
            match Option::<Vec<_>>::from_iter(row.iter().filter(|it| !it.is_empty()).map(as_line)) {
                Some(lines) => blocks.push(paragraph(lines.join("\t"))),
                None => blocks.extend(row.into_iter().flat_map(|cell| cell.blocks)),
            }
        }
        Ok(blocks)
    }

    /// `covered` has, for each column, how many more rows a cell above reaches down.
    fn row(&self, node: &Node<'_>, covered: &mut Vec<usize>) -> Result<Vec<Cell>> {
        let mut cells = Vec::new();
        for cell in node
            .children()
            .iter()
            .filter(|it| matches!(it.tag_name(), Some("td" | "th")) && is_shown(it))
        {
            while covered.get(cells.len()).is_some_and(|rows| *rows > 0) {
                cells.push(Cell::default());
            }
            let span = |name| {
                cell.attr(name)
                    .and_then(|it| it.trim().parse().ok())
                    .unwrap_or(1)
                    .clamp(1, MAX_SPAN)
            };
            let columns = cells.len()..cells.len() + span("colspan");
            cells.push(Cell::new(self.within(&cell)?));
            cells.resize(columns.end, Cell::default());
            covered.resize(covered.len().max(columns.end), 0);
            covered[columns].fill(span("rowspan"));
        }
        covered.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
        covered.truncate(covered.iter().rposition(|rows| *rows > 0).map_or(0, |last| last + 1));
        Ok(cells)
    }
}

pub(crate) fn paragraph(text: String) -> Block {
    Block::Paragraph(vec![Inline::plain(text)])
}

/// A cell's text, if that is one line.
fn as_line(cell: &Cell) -> Option<String> {
    let [Block::Paragraph(content)] = &cell.blocks[..] else { return None };
    Some(model::inlines_to_plain_text(content)).filter(|text| !text.contains('\n'))
}

/// The style within an element.
fn styled(outer: Style, node: &Node<'_>) -> Style {
    let css = node.attr("style");
    let css = css.as_deref().unwrap_or_default();
    let position = regex!(r"vertical-align\s*:\s*(\w+)").captures(css);
    let position = position.as_ref().map(|it| &it[1]).or(node.tag_name());
    let family = regex!(r#"(?:^|[;\s])font-family\s*:\s*["']?([^;,"']+)"#).captures(css);
    let family = family.map(|it| SymbolFont::named(&it[1]));
    Style {
        script: position.and_then(Mark::of_position).or(outer.script),
        is_struck: outer.is_struck || css.contains("line-through"),
        font: family.or(node.attr("face").map(|it| SymbolFont::named(&it))).unwrap_or(outer.font),
        ..outer
    }
}

fn is_shown(node: &Node<'_>) -> bool {
    let hides = |style: &str| style.to_ascii_lowercase().replace(' ', "").contains("display:none");
    !node.tag_name().is_some_and(|tag| is_among(UNSHOWN, tag))
        && node.attr("hidden").is_none()
        && !node.attr("style").is_some_and(|style| hides(&style))
}
