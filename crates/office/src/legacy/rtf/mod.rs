//! RTF, with its headers and footers.

mod runs;
mod tokens;

use std::sync::LazyLock;

use anydoc::Format;
use medialens_plugin_api::Result;
use regex::bytes::{Captures, Regex};

use crate::{Contents, pages, parse};

static MARGIN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\{\\(header|footer)[lrf]?\b").expect("the pattern is valid")
});

/// The end of a heading's entry among the styles.
static HEADING_STYLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)(\\[a-z]+\d*) (heading ([1-9]);\})").expect("the pattern is valid")
});

pub(crate) fn read(bytes: &[u8]) -> Result<Contents> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    let shown = runs::as_shown(bytes);
    // The parser skips these groups by their names, and reads any other where it stands.
    let with_margins = MARGIN.replace_all(&shown.rtf, br"{\par");
    // It knows a heading by its level, which LibreOffice does not write.
    let with_levels = HEADING_STYLE.replace_all(&with_margins, |style: &Captures| {
        let level = format!(r"\outlinelevel{} ", style[3][0] - b'1');
        [&style[1], level.as_bytes(), &style[2]].concat()
    });
    let mut contents = pages::running(parse(&with_levels, Format::Rtf)?)?;
    let has = |word: &[u8]| bytes.windows(word.len()).any(|window| window == word);
    contents.note_changes(shown.has_changes);
    contents.leave_out(shown.has_hidden_text, "its hidden text");
    contents.leave_out(has(br"\annotation"), "its comments");
    contents.leave_out(has(br"\objemb"), "the objects embedded in it");
    Ok(contents)
}
