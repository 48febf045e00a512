//! ODT, ODS and ODP.

mod chart;
mod runs;
mod sheets;

use std::collections::HashSet;

use anydoc::Format;
use bytes::Bytes;
use medialens_containers::types;
use medialens_plugin_api::Result;
use roxmltree::Node;

use self::runs::Rewriter;
use crate::{
    Contents, Leaf,
    package::Package,
    pages::{self, Drawings},
    parse,
    xml::{self, Lookup},
};

const CONTENT: &str = "content.xml";

pub(crate) fn read(bytes: &Bytes, mime: &str) -> Result<Contents> {
    let package = Package::open(bytes.clone())?;
    if package.text("META-INF/manifest.xml").is_ok_and(|it| it.contains(":encryption-data")) {
        return Err(types::encrypted());
    }
    // The parser reads what is struck out by itself.
    let mut rewriter = Rewriter::new(mime == types::ODS);
    let styles =
        package.text("styles.xml").and_then(|it| rewriter.as_shown(&it)).unwrap_or_default();
    let content = rewriter.as_shown(&package.text(CONTENT)?)?;
    let tree = xml::parse(&content)?;
    let mut contents = match mime {
        types::ODS => sheets::read(&package, tree.root_element())?,
        types::ODP => slides(&package, tree.root_element())?,
        _ => text(&package, tree.root_element(), &styles)?,
    };
    contents.note_changes(rewriter.has_changes);
    contents.leave_out(rewriter.has_hidden_text, "its hidden text");
    contents.leave_out(rewriter.has_comments, "its comments");
    contents.leave_out(content.contains(":object-ole"), "the objects embedded in it");
    contents.leave_out(package.mentions("Basic/") || package.mentions("Scripts/"), "its macros");
    Ok(contents)
}

fn text(package: &Package, root: Node, styles: &str) -> Result<Contents> {
    let content = root.document().input_text();
    let read =
        |content: &str| pages::running(parse(&package.with(&[(CONTENT, content)])?, Format::Odt)?);
    let mut contents = read(content)?;
    contents.leaves[0].add(objects(package, root)?);
    let body = root.at("body/text").map(Lookup::inside).filter(|it| !it.is_empty());
    if let Some((body, masters)) = body.zip(xml::parse(styles).ok()) {
        // The parser reads only the body, so the margins are made that.
        let margins = |side: &str| -> Result<Vec<Leaf>> {
            let all = masters.root().all("master-page").flat_map(|page| page.children());
            let all = all.filter(|it| {
                it.tag_name().name().starts_with(side) && it.flag("display") != Some(false)
            });
            let markup = String::from_iter(all.map(|it| &styles[it.inside()]));
            if markup.is_empty() {
                return Ok(Vec::new());
            }
            Ok(read(&[&content[..body.start], &markup, &content[body.end..]].concat())?.leaves)
        };
        contents.add_margins(margins("header")?, margins("footer")?);
    }
    Ok(contents)
}

fn slides(package: &Package, root: Node) -> Result<Contents> {
    let content = root.document().input_text();
    let slides =
        Vec::from_iter(root.at("body/presentation").into_iter().flat_map(|it| it.each("page")));
    let hiding = styles_with(root, "drawing-page-properties", "visibility", "hidden");
    let is_hidden = |slide: Node| slide.value("style-name").is_some_and(|it| hiding.contains(it));
    let (mut marked, mut done) = (String::new(), 0);
    for (slide, number) in slides.iter().zip(1..) {
        marked.extend([&content[done..slide.range().start], &marking_slide(number)]);
        done = if is_hidden(*slide) { slide.range().end } else { slide.range().start };
    }
    marked += &content[done..];
    let document = parse(&package.with(&[(CONTENT, &marked)])?, Format::Odp)?;
    let mut contents = pages::slides(document, slides.len(), false)?;
    for (leaf, slide) in contents.leaves.iter_mut().zip(slides) {
        match is_hidden(slide) {
            true => contents.left_out.push(format!("the hidden slide {}", leaf.number())),
            false => leaf.add(objects(package, slide)?),
        }
    }
    Ok(contents)
}

/// The names of the styles that give a property this value.
fn styles_with<'a>(
    root: Node<'a, 'a>,
    properties: &'a str,
    name: &str,
    value: &str,
) -> HashSet<&'a str> {
    let all = root.each("automatic-styles").flat_map(|it| it.all(properties));
    all.filter(|it| it.value(name) == Some(value))
        .filter_map(|it| it.parent()?.value("name"))
        .collect()
}

/// A slide that only says that the next one has this number.
fn marking_slide(number: usize) -> String {
    let (urn, mark) = ("urn:oasis:names:tc:opendocument:xmlns", pages::slide_mark(number));
    format!(
        r#"<d:page xmlns:d="{urn}:drawing:1.0" xmlns:t="{urn}:text:1.0"><d:rect><t:p>{mark}</t:p></d:rect></d:page>"#
    )
}

/// The charts within `node`.
fn objects(package: &Package, node: Node) -> Result<Drawings> {
    let mut drawings = Drawings::default();
    for folder in node.all("object").filter_map(target) {
        drawings.blocks.extend(chart::blocks(
            &package.text(&format!("{folder}/{CONTENT}")).unwrap_or_default(),
        )?);
    }
    Ok(drawings)
}

fn target<'a>(node: Node<'a, 'a>) -> Option<&'a str> {
    node.value("href").map(|it| it.trim_start_matches("./").trim_end_matches('/'))
}
