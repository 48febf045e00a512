//! DOCX, with its headers and footers.

use std::collections::HashSet;

use anydoc::Format;
use medialens_plugin_api::Result;

use super::{ROOT_RELATIONS, main_part, note_programs, relations, relationship, relationships};
use crate::{
    Contents, Leaf,
    package::Package,
    pages, parse,
    xml::{self, Lookup},
};

/// Each costs a pass over the file. A letter has up to six, and a book repeats its chapters' titles.
const MAX_MARGINS: usize = 12;

pub(crate) fn read(bytes: &[u8]) -> Result<Contents> {
    let package = Package::open(bytes)?;
    let mut contents = pages::running(parse(bytes, Format::Docx)?)?;
    let related = relations(&package, &main_part(&package, "word/document.xml"));

    let (mut seen, mut margins) = (HashSet::new(), [Vec::new(), Vec::new()]);
    for relation in &related {
        let Some(side) = ["header", "footer"].iter().position(|it| *it == relation.kind) else {
            continue;
        };
        if let Some((words, body)) = as_body(&package.text(&relation.part))
            && seen.insert(words)
            && seen.len() <= MAX_MARGINS
        {
            margins[side].extend(margin(&package, &relation.part, &body)?);
        }
    }
    let [headers, footers] = margins;
    contents.add_margins(headers, footers);
    contents.leave_out(seen.len() > MAX_MARGINS, "the headers and footers of its later sections");

    let mut comments = related.iter().filter(|it| it.kind == "comments");
    contents
        .leave_out(comments.any(|it| package.text(&it.part).contains(":comment ")), "its comments");
    contents.leave_out(related.iter().any(|it| it.kind == "aFChunk"), "the files inserted into it");
    note_programs(&package, &mut contents);
    Ok(contents)
}

/// A header's words, and its markup as that of a document, unless it shows nothing.
fn as_body(header: &str) -> Option<(String, String)> {
    let tree = xml::parse(header).ok()?;
    let root = tree.root_element();
    let shown = root.descendants().filter(|it| it.is("t") || it.is("blip") || it.is("imagedata"));
    let words = String::from_iter(shown.map(|it| it.text().unwrap_or("(picture)")));
    let declare = |it: &roxmltree::Namespace| {
        format!(
            r#" xmlns{}="{}""#,
            it.name().map(|name| format!(":{name}")).unwrap_or_default(),
            it.uri()
        )
    };
    let declarations = String::from_iter(root.namespaces().map(declare));
    let (own, inside) = (root.tag_name().namespace()?, &header[root.inside()]);
    let body = format!(
        r#"<own:document xmlns:own="{own}"{declarations}><own:body>{inside}</own:body></own:document>"#
    );
    (!words.trim().is_empty()).then_some((words, body))
}

/// The parser reads only a package's main part, so the header is made that.
fn margin(package: &Package<'_>, part: &str, body: &str) -> Result<Vec<Leaf>> {
    let root = relationships(&relationship("main", "officeDocument", part));
    let mut document =
        parse(&package.with(&[(ROOT_RELATIONS, &root), (part, body)])?, Format::Docx)?;
    document.notes.clear();
    Ok(pages::running(document)?.leaves)
}
