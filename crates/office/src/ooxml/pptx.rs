//! PPTX, slide by slide.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
};

use bytes::Bytes;
use medialens_document::Block;
use medialens_plugin_api::Result;
use roxmltree::Node;

use super::{
    drawing::{self, Inherit, placeholder},
    part::{File, Part},
    shape_text::{self, Bullets},
};
use crate::{Contents, Leaf, pages::SPEAKER_NOTES, text, xml::Lookup};

/// The placeholders that say nothing of a slide.
const MARGINS: [&str; 4] = ["sldNum", "dt", "hdr", "sldImg"];

/// The bullets that a layout and its master give to placeholders.
#[derive(Default)]
struct Layout {
    by_index: HashMap<String, Bullets>,
    by_kind: HashMap<String, Bullets>,
}

pub(crate) fn read(bytes: Bytes) -> Result<Contents> {
    let file = File::open(bytes)?;
    let main = file.main_part("ppt/presentation.xml");
    let slides = main.read(|root| {
        let ids = root.each("sldIdLst").flat_map(|list| list.each("sldId"));
        Ok(Vec::from_iter(ids.map(|id| main.linked(id, "id"))))
    })?;
    let (authors, mut layouts) = (authors(&main)?, HashMap::new());
    let footers = RefCell::new(HashSet::new());
    // A footer is given on the first slide that has it.
    let is_new = |shape: Node| !is_footer(shape) || footers.borrow_mut().insert(shape.words());
    let mut contents = Contents { is_paged: !slides.is_empty(), ..Contents::default() };
    for (slide, number) in slides.iter().zip(1..) {
        let mut blocks = Vec::new();
        if let Some(slide) = slide {
            let layout = slide.related("slideLayout").next();
            let name = layout.as_ref().map(|it| it.name.clone());
            if !layouts.contains_key(&name) {
                layouts.insert(
                    name.clone(),
                    layout.as_ref().map(Layout::of).transpose()?.unwrap_or_default(),
                );
            }
            blocks = slide.read_or_default(|root| match root.flag("show") {
                Some(false) => {
                    file.leave_out(format!("the hidden slide {number}"));
                    Ok(Vec::new())
                }
                _ => shown(
                    slide,
                    root,
                    &|shape| layouts[&name].bullets(shape).filter(|_| is_new(shape)),
                    &authors,
                ),
            })?;
        }
        contents.leaves.push(Leaf::new(number, blocks, file.take_pictures()));
    }
    contents.leaves.extend(slides.is_empty().then(|| Leaf::new(1, Vec::new(), Vec::new())));
    Ok(file.finish(contents))
}

fn shown(
    slide: &Part<'_>,
    root: Node,
    inherit: &Inherit<'_>,
    authors: &HashMap<String, String>,
) -> Result<Vec<Block>> {
    let mut blocks = drawing::blocks(slide, root, inherit)?;
    for notes in slide.related("notesSlide") {
        let plain = Layout::default();
        let own = notes.read_or_default(|root| {
            drawing::blocks(&notes, root, &|it| plain.bullets(it).filter(|_| !is_footer(it)))
        })?;
        blocks.extend(text::paragraph(SPEAKER_NOTES).filter(|_| !own.is_empty()));
        blocks.extend(own);
    }
    for list in slide.related("comments") {
        let comment = |node: Node| {
            let author = node.value("authorId").and_then(|id| authors.get(id));
            let words = node.at("txBody").map(|it| shape_text::of(&list, it));
            text::comment(
                author.map_or("", String::as_str),
                &words.or(node.at("text").map(Lookup::words))?,
            )
        };
        blocks.extend(list.read_or_default(|root| {
            let all = root.descendants().filter(|it| it.is("cm") || it.is("reply"));
            Ok(Vec::from_iter(all.filter_map(comment)))
        })?);
    }
    Ok(blocks)
}

fn is_footer(shape: Node) -> bool {
    placeholder(shape).is_some_and(|it| it.value("type") == Some("ftr"))
}

/// The name of each who has commented, in the older and in the newer form.
fn authors(main: &Part<'_>) -> Result<HashMap<String, String>> {
    let mut authors = HashMap::new();
    for list in main.related("commentAuthors").chain(main.related("authors")) {
        authors.extend(list.read_or_default(|root| Ok(root.pairs("id", "name")))?);
    }
    Ok(authors)
}

impl Layout {
    fn of(part: &Part<'_>) -> Result<Self> {
        let master = part.related("slideMaster").next().map(|master| {
            master.read_or_default(|root| {
                let by_kind = [("body".into(), Bullets::of(root.at("txStyles/bodyStyle")))].into();
                Ok(Self { by_kind, ..Self::default() }.under(root))
            })
        });
        let master = Self { by_index: HashMap::new(), ..master.transpose()?.unwrap_or_default() };
        part.read_or_default(|root| Ok(master.under(root)))
    }

    /// What the placeholders of a master or a layout make of it.
    fn under(&self, root: Node) -> Self {
        let mut own = Self { by_index: HashMap::new(), by_kind: self.by_kind.clone() };
        // Of several of one kind, the first counts.
        for shape in Vec::from_iter(root.all("sp")).into_iter().rev() {
            let Some((place, inherited)) = placeholder(shape).zip(self.bullets(shape)) else {
                continue;
            };
            let bullets = Bullets::of(shape.at("txBody/lstStyle")).or(&inherited);
            own.by_index.extend(place.value("idx").map(|index| (index.into(), bullets.clone())));
            own.by_kind.insert(place.value("type").unwrap_or("body").into(), bullets);
        }
        own
    }

    /// Nothing for a shape that is not read.
    fn bullets(&self, shape: Node) -> Option<Bullets> {
        let Some(place) = placeholder(shape) else { return Some(Bullets::default()) };
        let kind = place.value("type").unwrap_or("body");
        let own = place.value("idx").and_then(|index| self.by_index.get(index));
        let general = || self.by_kind.get("body").filter(|_| kind == "obj");
        let bullets = own.or(self.by_kind.get(kind)).or_else(general);
        (!MARGINS.contains(&kind)).then(|| bullets.cloned().unwrap_or_default())
    }
}
