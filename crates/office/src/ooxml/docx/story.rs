//! A stretch of paragraphs and tables: the body, a header, a note, a cell or a text box.

use std::mem;

use medialens_document::{Block, Line, Remark};
use medialens_language::symbols::SymbolFont;
use medialens_plugin_api::Result;
use roxmltree::Node;

use super::{
    Shared,
    fields::Field,
    inserted,
    styles::{Properties, RunProperties, is_on},
};
use crate::{
    ooxml::{children, drawing, is_deleted, math, outermost, part::Part},
    runs::{self, Mark, Style},
    text::{self, add_address, described, lines, paragraph},
    xml::Lookup,
};

/// The outline levels that are those of headings.
const HEADING_LEVELS: u8 = 9;

/// In half points. Small text that is this far off the line is raised or lowered.
const MIN_OFFSET: i16 = 3;

pub(super) struct Story<'a> {
    pub shared: &'a mut Shared,
    pub part: &'a Part<'a>,
    blocks: Vec<Block>,
    /// Of the paragraph that is being written.
    pub text: String,
    /// Its ruby, each as the base and the guide.
    pub guides: Vec<String>,
    /// Its text boxes, charts and comments.
    anchored: Vec<Block>,
    /// What its style gives to its runs.
    inherited: RunProperties,
    /// That of its last run on the line.
    size: Option<u16>,
    pub fields: Vec<Field>,
}

impl<'a> Story<'a> {
    /// The blocks within an element.
    pub fn read(shared: &'a mut Shared, part: &'a Part<'a>, node: Node) -> Result<Vec<Block>> {
        let (blocks, text, guides, anchored, inherited, size, fields) = Default::default();
        let mut story =
            Self { shared, part, blocks, text, guides, anchored, inherited, size, fields };
        story.add_children(node, Some(Style::default()))?;
        story.end_paragraph(&Properties::default(), None);
        if story.is_in_instruction() {
            part.note_damage();
        }
        Ok(story.blocks)
    }

    /// `style` is that of the run around it, and none if that is hidden.
    fn add_children(&mut self, node: Node, style: Option<Style>) -> Result<()> {
        children(node).try_for_each(|child| self.add(child, style))
    }

    fn add(&mut self, node: Node, style: Option<Style>) -> Result<()> {
        match node.tag_name().name() {
            _ if is_deleted(node) => self.shared.has_changes = true,
            "p" => self.paragraph(node)?,
            "r" => {
                let style = self.style_of(node);
                self.add_children(node, style)?;
            }
            "t" => self.write(node.text().unwrap_or_default(), style),
            "tab" | "ptab" => self.write(" ", style),
            "br" | "cr" => self.write("\n", style),
            "noBreakHyphen" => self.write("-", style.map(|it| Style { font: None, ..it })),
            "sym" => {
                let code = node.value("char").and_then(|it| u32::from_str_radix(it, 16).ok());
                let font = node.value("font").and_then(SymbolFont::named);
                self.write(
                    &String::from_iter(code.and_then(char::from_u32)),
                    style.map(|it| Style { font, ..it }),
                );
            }
            "instrText" => self.add_instruction(node.text().unwrap_or_default()),
            "fldChar" => self.field_mark(node, style),
            "fldSimple" => {
                self.begin_simple_field(node.value("instr").unwrap_or_default());
                self.add_children(node, style)?;
                self.end_field(style);
            }
            "hyperlink" => {
                let start = self.text.len();
                self.add_children(node, style)?;
                if let Some(url) = self.part.address(node) {
                    let place = node.value("anchor").map(|it| format!("#{it}")).unwrap_or_default();
                    add_address(&mut self.text, start, &format!("{url}{place}"));
                }
            }
            "commentReference" => {
                self.anchored
                    .extend(node.value("id").and_then(|id| self.shared.comments.remove(id)));
            }
            // Properties hold no text, but tab stops and what they were before a change.
            name if name.ends_with("Pr") || name == "background" => {}
            _ if style.is_none() => {
                if node
                    .descendants()
                    .any(|it| matches!(it.tag_name().name(), "t" | "graphic" | "shape"))
                {
                    self.part.file.leave_out("its hidden text");
                }
            }
            name => self.add_object(name, node, style)?,
        }
        Ok(())
    }

    /// Whatever is not plain text, where it is shown.
    fn add_object(&mut self, name: &str, node: Node, style: Option<Style>) -> Result<()> {
        match name {
            "tbl" => {
                self.end_paragraph(&Properties::default(), None);
                let table = self.table(node)?;
                self.blocks.extend(table);
            }
            "altChunk" => {
                self.anchored.extend(inserted::blocks(self.part, node, self.shared.depth)?)
            }
            "footnoteReference" | "endnoteReference" => {
                let kind = if name == "footnoteReference" { "footnote" } else { "endnote" };
                let (next, id) =
                    (self.shared.notes.len() + 1, node.value("id").unwrap_or_default());
                self.text +=
                    &format!(" [{}]", self.shared.notes.entry((kind, id.into())).or_insert(next));
            }
            "ruby" => {
                let words = |name| {
                    String::from_iter(node.each(name).flat_map(|it| it.all("t")).map(Lookup::words))
                };
                self.guides.push(format!("{} {}", words("rubyBase"), words("rt")));
                node.each("rubyBase").try_for_each(|base| self.add_children(base, style))?;
            }
            "oMath" | "oMathPara" => self.text += &math::tex(node),
            "txbxContent" => self.anchored.extend(Story::read(self.shared, self.part, node)?),
            // WordArt and watermarks.
            "textpath" => self.anchored.extend(node.value("string").and_then(paragraph)),
            "txBody" | "chart" | "relIds" | "blip" | "imagedata" | "OLEObject" => {
                self.anchored.extend(drawing::plain(self.part, node)?);
            }
            "inline" | "anchor"
                if node.at("docPr").is_some_and(|it| it.flag("hidden") == Some(true)) =>
            {
                self.add_children(node, None)?;
            }
            _ => {
                self.shared.has_changes |= matches!(name, "ins" | "moveTo");
                let alt = node.at("docPr").and_then(|it| it.value("descr"));
                let alt = alt.or(node.at("imagedata").and(node.value("alt")));
                if let Some(alt) = alt.filter(|_| outermost(node, "txbxContent").is_empty()) {
                    self.text += &described(alt);
                }
                self.add_children(node, style)?;
            }
        }
        if name == "altChunk" && !node.ancestors().any(|it| it.is("p")) {
            self.end_paragraph(&Properties::default(), None);
        }
        Ok(())
    }

    fn write(&mut self, words: &str, style: Option<Style>) {
        match style {
            _ if self.is_in_instruction() => {}
            Some(style) => style.write(words, &mut self.text),
            None if words.trim().is_empty() => {}
            None => self.part.file.leave_out("its hidden text"),
        }
    }

    fn style_of(&mut self, run: Node) -> Option<Style> {
        let own = self.shared.styles.run(run.at("rPr"), self.inherited);
        let is_small = own.size.zip(self.size).is_some_and(|(own, usual)| own < usual);
        let offset = match own.position.filter(|_| is_small) {
            Some(MIN_OFFSET..) => Some(Mark::Raised),
            Some(position) if position <= -MIN_OFFSET => Some(Mark::Lowered),
            _ => None,
        };
        if offset.is_none() {
            self.size = own.size;
        }
        let control = run.ancestors().find(|it| it.is("sdt")).and_then(|it| it.at("sdtPr"));
        let has = |name| control.and_then(|it| it.at(name)).is_some_and(is_on);
        // Templates set their labels as the prompts of controls that go when they are typed in.
        let is_prompt = has("showingPlcHdr") && (own.is_placeholder || !has("temporary"));
        (own.is_hidden != Some(true)).then_some(Style {
            script: own.script.flatten().or(offset),
            is_struck: own.is_struck == Some(true),
            is_prompt,
            font: own.font.flatten(),
        })
    }

    fn paragraph(&mut self, node: Node) -> Result<()> {
        let own = node.at("pPr");
        let properties = self.shared.styles.paragraph(own);
        self.inherited = properties.run;
        self.add_children(node, Some(Style::default()))?;

        // Without its end, a paragraph runs into the next. So does a large first letter.
        let end = own.and_then(|it| it.at("rPr"));
        let is_gone = end.is_some_and(|it| it.children().any(is_deleted));
        let is_hidden = self.shared.styles.run(end, properties.run).is_hidden == Some(true)
            && end.is_none_or(|it| it.at("specVanish").is_none());
        let initial = own.and_then(|it| it.at("framePr")?.value("dropCap"));
        self.shared.has_changes |= is_gone;
        if !is_gone && !is_hidden && initial.is_none_or(|it| it == "none") {
            let style = own.and_then(|it| it.setting("pStyle"));
            let mark = properties
                .list
                .and_then(|it| self.shared.numbering.next(it, properties.list_level, style));
            self.end_paragraph(&properties, mark.filter(|(mark, _)| !mark.is_empty()));
        }
        Ok(())
    }

    fn end_paragraph(&mut self, properties: &Properties, mark: Option<(String, u16)>) {
        let mut text = mem::take(&mut self.text);
        self.fields.iter_mut().flat_map(|it| &mut it.result).for_each(|start| *start = 0);
        if !self.guides.is_empty() {
            text += &format!(
                " {}",
                Remark::PhoneticGuide.around(&mem::take(&mut self.guides).join(", "))
            );
        }
        match (properties.outline_level.filter(|it| *it < HEADING_LEVELS), mark) {
            (Some(level), mark) if !text.trim().is_empty() => {
                let mark = mark.filter(|(mark, _)| mark != "•").unwrap_or_default().0;
                self.blocks.extend(text::heading(level + 1, &format!("{mark} {}", text.trim())));
            }
            (_, Some((mark, depth))) => {
                text::push_item(&mut self.blocks, &mark, depth, lines(&text))
            }
            _ if properties.is_code => {
                let own = text.split('\n').map(|line| Line::of(&runs::resolve(line)));
                match self.blocks.last_mut() {
                    Some(Block::Code(above)) => above.extend(own),
                    _ if text.trim().is_empty() => {}
                    _ => self.blocks.push(Block::Code(own.collect())),
                }
            }
            _ => self.blocks.extend(paragraph(&text)),
        }
        self.blocks.append(&mut self.anchored);
    }
}
