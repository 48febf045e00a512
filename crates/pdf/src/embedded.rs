//! The files that are embedded in a PDF: its attachments, and a portfolio's members.

use std::{borrow::Cow, collections::HashSet};

use hayro::hayro_syntax::{
    Pdf,
    object::{self, Array, Dict, Object, Stream},
};
use regex::bytes::regex;

use crate::{annotations, streams};

/// The tree of names can be made a ring.
const MAX_NODES: usize = 100_000;

/// A file in a PDF.
pub struct Embedded<'a> {
    /// It may be empty, or any path.
    pub name: String,
    stream: Stream<'a>,
}

/// Whether a PDF is worth opening to look for embedded files.
pub fn may_embed_files(bytes: &[u8]) -> bool {
    // What the dictionary of an embedded file has. That of a stream is never compressed.
    let sign = regex!(r"(?-u)/EmbeddedFile|/FileAttachment|/Params\b");
    sign.is_match(bytes)
}

impl Embedded<'_> {
    /// Its bytes, unless they are damaged.
    pub fn bytes(&self) -> Option<Cow<'_, [u8]>> {
        self.stream.decoded().ok().filter(|_| !streams::is_damaged(&self.stream))
    }
}

/// Those of the document, and then those that are pinned to its pages, each once.
pub(crate) fn files(pdf: &Pdf) -> Vec<Embedded<'_>> {
    let Some(catalog) = pdf.xref().get::<Dict>(pdf.xref().root_id()) else { return Vec::new() };
    let root = catalog.get::<Dict>("Names").and_then(|names| names.get::<Dict>("EmbeddedFiles"));
    let (mut specifications, mut nodes, mut done) = (Vec::new(), Vec::from_iter(root), 0);
    while let Some(node) = nodes.get(done).cloned().filter(|_| nodes.len() <= MAX_NODES) {
        specifications.extend(dictionaries(&node, "Names"));
        nodes.extend(dictionaries(&node, "Kids"));
        done += 1;
    }
    specifications.extend(dictionaries(&catalog, "AF"));
    let pinned = pdf.pages().iter().flat_map(|page| dictionaries(page.raw(), "Annots"));
    specifications.extend(pinned.filter_map(|annotation| annotation.get::<Dict>("FS")));

    let mut seen = HashSet::new();
    specifications.iter().filter_map(file).filter(|it| seen.insert(it.stream.obj_id())).collect()
}

fn file<'a>(specification: &Dict<'a>) -> Option<Embedded<'a>> {
    let streams: Dict = specification.get("EF")?;
    let stream = streams.get("F").or_else(|| streams.get("UF"))?;
    let name = ["UF", "F"].into_iter().find_map(|key| specification.get::<object::String>(key));
    let name = name.map(|name| annotations::decode(name.as_bytes())).unwrap_or_default();
    // Distiller adds its own settings.
    (!name.ends_with(".joboptions")).then_some(Embedded { name, stream })
}

fn dictionaries<'a>(parent: &Dict<'a>, key: &str) -> Vec<Dict<'a>> {
    let entries = parent.get::<Array>(key);
    entries.iter().flat_map(Array::iter).filter_map(Object::into_dict).collect()
}
