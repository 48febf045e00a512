//! PPTX, slide by slide.

use std::collections::HashMap;

use anydoc::Format;
use medialens_plugin_api::Result;

use super::{main_part, note_programs, relations, relations_part, relationship, relationships};
use crate::{
    Contents,
    package::Package,
    pages, parse,
    xml::{self, Lookup},
};

pub(crate) fn read(bytes: &[u8]) -> Result<Contents> {
    let package = Package::open(bytes)?;
    let slides = slide_parts(&package);
    let document = match slides.first() {
        // The parser marks the start of each slide that another links to.
        Some(first) => {
            let link = |(part, number): (&String, u32)| {
                relationship(&format!("start{number}"), "slide", part)
            };
            let links = String::from_iter(slides.iter().zip(1..).map(link));
            let (part, mut list) = (relations_part(first), package.text(&relations_part(first)));
            match list.rfind("</Relationships>") {
                Some(end) => list.insert_str(end, &links),
                None => list = relationships(&links),
            }
            parse(&package.with(&[(&part, &list)])?, Format::Pptx)?
        }
        None => parse(bytes, Format::Pptx)?,
    };
    let mut contents = pages::slides(document, slides.len(), false)?;
    contents.leave_out(package.mentions("ppt/comments/"), "its comments");
    let has_recording =
        [".mp4", ".m4a", ".mp3", ".wav", ".wmv", ".mov"].iter().any(|it| package.mentions(it));
    contents.leave_out(has_recording, "its recordings and videos");
    note_programs(&package, &mut contents);
    Ok(contents)
}

fn slide_parts(package: &Package<'_>) -> Vec<String> {
    let main = main_part(package, "ppt/presentation.xml");
    let parts = HashMap::<_, _>::from_iter(
        relations(package, &main).into_iter().map(|it| (it.id, it.part)),
    );
    let text = package.text(&main);
    let Ok(presentation) = xml::parse(&text) else { return Vec::new() };
    let slides =
        presentation.root_element().at("sldIdLst").into_iter().flat_map(|list| list.each("sldId"));
    // A slide has an `id` of its own too.
    let links = slides
        .filter_map(|it| it.attributes().find(|it| it.name() == "id" && it.namespace().is_some()));
    links.filter_map(|link| parts.get(link.value()).cloned()).collect()
}
