//! Text in the encoding that its mail declares.

use std::borrow::Cow;

use encoding_rs::Encoding;
use mail_parser::decoders::charsets::map::charset_decoder;

/// Text in a MIME `charset`, if that is known and says anything.
pub(super) fn by_label<'a>(bytes: &'a [u8], label: &str) -> Option<Cow<'a, str>> {
    let label = Some(label.trim().as_bytes()).filter(|it| !medialens_text::is_ascii_label(it))?;
    Some(match Encoding::for_label_no_replacement(label) {
        Some(encoding) => encoding.decode(bytes).0,
        // Mail has some that the web has not, such as UTF-7.
        None => charset_decoder(label)?(bytes).into(),
    })
}

/// Text in one of Windows' code pages, if that is known.
pub(super) fn by_code_page(bytes: &[u8], code_page: u32) -> Option<Cow<'_, str>> {
    let encoding = codepage::to_encoding_no_replacement(code_page.try_into().ok()?)?;
    Some(encoding.decode(bytes).0)
}
