//! DOCX: its body, and around that its headers, footers and notes.

mod fields;
mod inserted;
mod numbering;
mod story;
mod styles;
mod tables;

use std::collections::{HashMap, HashSet};

use bytes::Bytes;
use medialens_document::Block;
use medialens_plugin_api::Result;
use roxmltree::Node;

use self::{numbering::Numbering, story::Story, styles::Styles};
use super::{
    outermost,
    part::{File, Part},
};
use crate::{Contents, Leaf, text, xml::Lookup};

/// What the stories of one file share.
#[derive(Default)]
struct Shared {
    styles: Styles,
    numbering: Numbering,
    /// The number of each footnote and endnote that has been referred to, by its kind and id.
    notes: HashMap<(&'static str, String), usize>,
    /// Those that have not been given yet.
    comments: HashMap<String, Block>,
    has_changes: bool,
    /// How many Word files this one is inserted in.
    depth: u8,
}

pub(crate) fn read(bytes: Bytes) -> Result<Contents> {
    read_inserted(bytes, 0)
}

fn read_inserted(bytes: Bytes, depth: u8) -> Result<Contents> {
    let file = File::open(bytes)?;
    let main = file.main_part("word/document.xml");
    let mut shared = Shared { depth, ..Shared::default() };
    if let Some(part) = main.related("styles").next() {
        shared.styles = part.read_or_default(|root| Ok(Styles::of(root)))?;
    }
    if let Some(part) = main.related("numbering").next() {
        shared.numbering = part.read_or_default(|root| Ok(Numbering::of(root, &shared.styles)))?;
    }
    if let Some(part) = main.related("comments").next() {
        shared.comments = part.read_or_default(|root| comments(&part, root, &mut shared))?;
    }
    let (mut blocks, margins) =
        main.read(|root| Ok((Story::read(&mut shared, &main, root)?, margins(&main, root)?)))?;
    blocks.extend(notes(&main, &mut shared)?);
    let mut contents = Contents::of(blocks, file.take_pictures());

    let [headers, footers] = margins.map(|parts| {
        let leaf = |part: &Part<'_>| {
            let blocks = part.read_or_default(|root| Story::read(&mut shared, part, root))?;
            Ok(Leaf::new(1, blocks, file.take_pictures()))
        };
        parts.iter().map(leaf).collect::<Result<Vec<_>>>()
    });
    contents.add_margins(headers?, footers?);
    contents.note_changes(shared.has_changes);
    Ok(file.finish(contents))
}

fn comments(part: &Part<'_>, list: Node, shared: &mut Shared) -> Result<HashMap<String, Block>> {
    let mut comments = HashMap::new();
    for node in outermost(list, "comment") {
        let words = text::text_of(&Story::read(shared, part, node)?);
        let comment = text::comment(node.value("author").unwrap_or_default(), &words);
        comments.extend(node.value("id").map(String::from).zip(comment));
    }
    Ok(comments)
}

/// In the order in which the text refers to them.
fn notes(main: &Part<'_>, shared: &mut Shared) -> Result<Vec<Block>> {
    let mut notes = Vec::new();
    for (list, kind) in [("footnotes", "footnote"), ("endnotes", "endnote")] {
        let Some(part) = main.related(list).next() else { continue };
        part.read_or_default(|root| {
            for node in outermost(root, kind) {
                let key = (kind, node.value("id").unwrap_or_default().into());
                if let Some(number) = shared.notes.get(&key).copied() {
                    notes.push((number, Story::read(shared, &part, node)?));
                }
            }
            Ok(())
        })?;
    }
    notes.sort_by_key(|(number, _)| *number);
    Ok(notes.into_iter().map(|(number, blocks)| text::note(number, blocks)).collect())
}

/// The headers and the footers that its pages show. A file keeps those for first and for even
/// pages after they are turned off.
fn margins<'a>(main: &Part<'a>, root: Node) -> Result<[Vec<Part<'a>>; 2]> {
    let has = |node: Node, name| node.at(name).is_some_and(styles::is_on);
    let sections = Vec::from_iter(outermost(root, "sectPr"));
    let has_first = sections.iter().any(|it| has(*it, "titlePg"));
    let settings = main.related("settings").next();
    let has_even = settings.map(|it| it.read_or_default(|root| Ok(has(root, "evenAndOddHeaders"))));
    let has_even = has_even.transpose()?.unwrap_or_default();
    let is_shown = |reference: &Node| match reference.value("type") {
        Some("first") => has_first,
        Some("even") => has_even,
        _ => true,
    };
    let mut seen = HashSet::new();
    Ok(["headerReference", "footerReference"].map(|name| {
        let references = sections.iter().flat_map(|section| section.each(name)).filter(is_shown);
        let parts = references.filter_map(|it| main.linked(it, "id"));
        parts.filter(|part| seen.insert(part.name.clone())).collect()
    }))
}
