//! Text as people save it.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Decodes text as people save it: UTF-8, UTF-16 or a legacy code page, with or without a BOM.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    decode_guessing(bytes).0
}

/// Like [`decode`], with the name of the encoding if that had to be guessed.
pub fn decode_guessing(bytes: &[u8]) -> (Cow<'_, str>, Option<&'static str>) {
    let (text, encoding, _) = encoding_of(bytes).decode(bytes);
    let is_guess =
        encoding != UTF_8 && Encoding::for_bom(bytes).is_none() && declared(bytes).is_none();
    (text, is_guess.then(|| encoding.name()))
}

/// A BOM overrides this when the text is decoded.
fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    match utf16_of(bytes) {
        Some(encoding) => encoding,
        // The detector would say the same, but only after weighing every other encoding.
        None if str::from_utf8(bytes).is_ok() => UTF_8,
        None => declared(bytes).unwrap_or_else(|| {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            detector.guess(None, Utf8Detection::Allow)
        }),
    }
}

/// The legacy encoding that an XML declaration names. Valid UTF-8 overrules it, since a mail program
/// or an editor converts a file and leaves its declaration.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration =
        regex::bytes::regex!(r#"(?-u)^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)"#);
    Encoding::for_label(&declaration.captures(bytes)?[1]).filter(|it| it.output_encoding() != UTF_8)
}

/// The kind of UTF-16 that some text, or its start, is in. Every other encoding extends ASCII.
pub fn utf16_of(bytes: &[u8]) -> Option<&'static Encoding> {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return (encoding != UTF_8).then_some(encoding);
    }
    // The detector knows no UTF-16, which shows in the zero half of its ASCII characters.
    let pairs = &bytes.as_chunks::<2>().0[..(bytes.len() / 2).min(512)];
    let zeros = |half: usize| pairs.iter().filter(|pair| pair[half] == 0).count();
    match (zeros(0), zeros(1)) {
        (0, odd) if odd * 2 > pairs.len() => Some(UTF_16LE),
        (even, 0) if even * 2 > pairs.len() => Some(UTF_16BE),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    #[test]
    fn decodes_text_however_it_was_saved() {
        let text = "Café crème, très bien: 4,50 €";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let saved = [
            [b"\xef\xbb\xbf", text.as_bytes()].concat(),
            [&b"\xff\xfe"[..], &little].concat(),
            [&b"\xfe\xff"[..], &big].concat(),
            little,
            big,
            WINDOWS_1252.encode(text).0.into_owned(),
        ];
        for bytes in saved {
            assert_eq!(decode(&bytes), text);
        }
    }

    #[test]
    fn an_xml_declaration_is_obeyed() {
        let xml = "<?xml version='1.0' encoding='ISO-8859-15'?><a>Cœur 1 €</a>";
        assert_eq!(decode_guessing(&encoding_rs::ISO_8859_15.encode(xml).0), (xml.into(), None));
        assert_eq!(decode(xml.as_bytes()), xml);
    }

    #[test]
    fn a_guessed_encoding_is_named() {
        for (text, encoding) in [
            ("Łukasz", WINDOWS_1250),
            ("name,city\nŁukasz Nowak,Warszawa", WINDOWS_1250),
            ("Café crème, très bien", WINDOWS_1252),
            ("Łódź, ulica Żeromskiego, zapłacono gotówką", WINDOWS_1250),
            ("Итого к оплате 120 рублей", WINDOWS_1251),
            ("合计金额一百二十元，谢谢惠顾", GBK),
            ("合計金額は千二百円です", SHIFT_JIS),
        ] {
            assert_eq!(
                decode_guessing(&encoding.encode(text).0),
                (text.into(), Some(encoding.name()))
            );
            assert_eq!(decode_guessing(text.as_bytes()), (text.into(), None));
        }
        assert_eq!(decode_guessing(b"\xff\xfea\0"), ("a".into(), None));
    }
}
