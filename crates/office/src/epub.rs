//! EPUB.

use anydoc::Format;
use bytes::Bytes;
use medialens_plugin_api::Result;
use regex::bytes::{Captures, regex};

use crate::{Contents, package::Package, pages, parse, runs::Mark};

/// The parser knows no raised or lowered text, so that is marked for it.
pub(crate) fn read(bytes: &Bytes) -> Result<Contents> {
    let (package, script) =
        (Package::open(bytes.clone())?, regex!(r"(?-u)<(su[bp])\b[^>]*>([^<\r\n]*)</su[bp]>"));
    let marked = |found: &Captures| {
        let mark = if &found[1] == b"sup" { Mark::Raised } else { Mark::Lowered };
        let mark = format!("&#{};", u32::from(mark.character()));
        [mark.as_bytes(), &found[2], mark.as_bytes()].concat()
    };
    let names = package.names();
    let chapters = names.iter().filter(|name| name.contains("htm") || name.ends_with(".xml"));
    let chapters = chapters.filter_map(|name| {
        let html = package.bytes(name).ok().filter(|html| script.is_match(html))?;
        Some((name.as_str(), script.replace_all(&html, marked).into_owned()))
    });
    pages::running(parse(&package.with(&Vec::from_iter(chapters))?, Format::Epub)?)
}
