//! RTF, with its headers and footers.

use std::sync::LazyLock;

use anydoc::Format;
use medialens_plugin_api::Result;
use regex::bytes::Regex;

use crate::{Contents, pages, parse};

static MARGIN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\{\\(header|footer)[lrf]?\b").expect("the pattern is valid")
});

pub(crate) fn read(bytes: &[u8]) -> Result<Contents> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    // The parser skips these groups by their names, and reads any other where it stands.
    let mut contents = pages::running(parse(&MARGIN.replace_all(bytes, br"{\par"), Format::Rtf)?)?;
    let has = |word: &[u8]| bytes.windows(word.len()).any(|window| window == word);
    contents.leave_out(has(br"\annotation"), "its comments");
    contents.leave_out(has(br"\objemb"), "the objects embedded in it");
    Ok(contents)
}
