//! ODT, ODS and ODP.

use std::collections::HashSet;

use anydoc::Format;
use medialens_containers::types;
use medialens_plugin_api::Result;
use roxmltree::Node;

use crate::{
    Contents, Leaf, blocks, charts,
    package::Package,
    pages::{self, Drawings, Worksheet},
    parse,
    xml::{self, Lookup},
};

const CONTENT: &str = "content.xml";

pub(crate) fn read(bytes: &[u8], mime: &str) -> Result<Contents> {
    let package = Package::open(bytes)?;
    let content = package.text(CONTENT);
    let uncommented =
        without_comments(&content).map(|it| package.with(&[(CONTENT, &it)])).transpose()?;
    let bytes = uncommented.as_deref().unwrap_or(bytes);
    let mut contents = match mime {
        types::ODS => sheets(bytes)?,
        types::ODP => slides(bytes)?,
        _ => text(bytes)?,
    };
    contents.leave_out(uncommented.is_some(), "its comments");
    contents.leave_out(content.contains(":object-ole"), "the objects embedded in it");
    contents.leave_out(package.mentions("Basic/") || package.mentions("Scripts/"), "its macros");
    Ok(contents)
}

/// Nothing, if it has none. The parser would run a comment into the words that it is about.
fn without_comments(content: &str) -> Option<String> {
    let tree = content.contains(":annotation").then(|| xml::parse(content).ok())??;
    let (mut rest, mut done) = (String::new(), 0);
    for comment in tree.root().all("annotation").map(|it| it.range()) {
        rest += content.get(done..comment.start).unwrap_or_default();
        done = done.max(comment.end);
    }
    (done > 0).then(|| rest + &content[done..])
}

fn text(bytes: &[u8]) -> Result<Contents> {
    let package = Package::open(bytes)?;
    let mut contents = pages::running(parse(bytes, Format::Odt)?)?;
    let (content, styles) = (package.text(CONTENT), package.text("styles.xml"));
    if let Ok(tree) = xml::parse(&content) {
        contents.leaves[0].add(objects(&package, tree.root())?);
        let body =
            tree.root_element().at("body/text").map(Lookup::inside).filter(|it| !it.is_empty());
        if let Some((body, masters)) = body.zip(xml::parse(&styles).ok()) {
            // The parser reads only the body, so the margins are made that.
            let margins = |side: &str| -> Result<Vec<Leaf>> {
                let all = masters.root().all("master-page").flat_map(|page| page.children());
                let all = all.filter(|it| it.tag_name().name().starts_with(side));
                let markup = String::from_iter(all.map(|it| &styles[it.inside()]));
                if markup.is_empty() {
                    return Ok(Vec::new());
                }
                let content = [&content[..body.start], &markup, &content[body.end..]].concat();
                Ok(pages::running(parse(&package.with(&[(CONTENT, &content)])?, Format::Odt)?)?
                    .leaves)
            };
            contents.add_margins(margins("header")?, margins("footer")?);
        }
    }
    Ok(contents)
}

fn sheets(bytes: &[u8]) -> Result<Contents> {
    let package = Package::open(bytes)?;
    let (document, content) = (parse(bytes, Format::Ods)?, package.text(CONTENT));
    let mut tabs = Vec::new();
    if let Ok(tree) = xml::parse(&content) {
        let hiding =
            tree.root().all("table-properties").filter(|it| it.value("display") == Some("false"));
        let hiding = HashSet::<_>::from_iter(hiding.filter_map(|it| it.parent()?.value("name")));
        for tab in
            tree.root_element().at("body/spreadsheet").into_iter().flat_map(|it| it.each("table"))
        {
            let mut drawings = objects(&package, tab)?;
            // What is anchored to a cell comes with that cell.
            for shape in tab.each("shapes").flat_map(|shapes| shapes.children()) {
                let lines = Vec::from_iter(shape.all("p").map(Lookup::words));
                drawings.blocks.extend(blocks::paragraph(&lines.join("\n")));
                let picture = shape.at("image").filter(|_| shape.at("object").is_none());
                drawings.pictures.extend(picture.and_then(|it| package.bytes(target(it)?)));
            }
            let name = tab.value("name").unwrap_or_default().into();
            let is_hidden = tab.value("style-name").is_some_and(|style| hiding.contains(style));
            tabs.push(Worksheet { name, is_hidden, drawings, left_out: Vec::new() });
        }
    }
    pages::sheets(document, tabs)
}

fn slides(bytes: &[u8]) -> Result<Contents> {
    let package = Package::open(bytes)?;
    let content = package.text(CONTENT);
    let Ok(tree) = xml::parse(&content) else {
        return pages::slides(parse(bytes, Format::Odp)?, 0, false);
    };
    let show = tree.root_element().at("body/presentation");
    let slides = Vec::from_iter(show.into_iter().flat_map(|it| it.each("page")));
    let (mut marked, mut done) = (String::new(), 0);
    for (slide, number) in slides.iter().zip(1..) {
        marked.extend([&content[done..slide.range().start], &marking_slide(number)]);
        done = slide.range().start;
    }
    marked += &content[done..];
    let document = parse(&package.with(&[(CONTENT, &marked)])?, Format::Odp)?;
    let mut contents = pages::slides(document, slides.len(), false)?;
    for (leaf, slide) in contents.leaves.iter_mut().zip(slides) {
        leaf.add(objects(&package, slide)?);
    }
    Ok(contents)
}

/// A slide that only says that the next one has this number.
fn marking_slide(number: usize) -> String {
    let (urn, mark) = ("urn:oasis:names:tc:opendocument:xmlns", pages::slide_mark(number));
    format!(
        r#"<d:page xmlns:d="{urn}:drawing:1.0" xmlns:t="{urn}:text:1.0"><d:rect><t:p>{mark}</t:p></d:rect></d:page>"#
    )
}

/// The charts within `node`.
fn objects(package: &Package<'_>, node: Node) -> Result<Drawings> {
    let mut drawings = Drawings::default();
    for folder in node.all("object").filter_map(target) {
        drawings.blocks.extend(charts::of_odf(&package.text(&format!("{folder}/{CONTENT}")))?);
    }
    Ok(drawings)
}

fn target<'a>(node: Node<'a, 'a>) -> Option<&'a str> {
    node.value("href").map(|it| it.trim_start_matches("./").trim_end_matches('/'))
}
