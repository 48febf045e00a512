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

/// Decodes the names of one container. One name is too short to show its encoding, so those that
/// are not UTF-8 are taken to share one.
pub fn decode_names(names: &[Vec<u8>]) -> impl Iterator<Item = Cow<'_, str>> {
    let encoding = shared_encoding(names.iter().map(Vec::as_slice));
    names.iter().map(move |name| utf8_or(encoding, name))
}

/// The encoding of those of these texts that are not UTF-8.
pub fn shared_encoding<'a>(texts: impl IntoIterator<Item = &'a [u8]>) -> &'static Encoding {
    let legacy = texts.into_iter().filter(|text| str::from_utf8(text).is_err());
    detect(legacy.flat_map(|text| [text, b"\n"]))
}

/// Text as UTF-8 if it is that, and else in this encoding.
pub fn utf8_or<'a>(encoding: &'static Encoding, text: &'a [u8]) -> Cow<'a, str> {
    str::from_utf8(text).map_or_else(|_| encoding.decode_without_bom_handling(text).0, Cow::from)
}

/// A BOM overrides this when the text is decoded.
fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    match utf16_of(bytes) {
        Some(encoding) => encoding,
        // ISO-2022-JP is ASCII with escapes.
        None if bytes.is_ascii() && bytes.contains(&0x1b) => detect([bytes]),
        // The detector would say the same, but only after weighing every other encoding.
        None if str::from_utf8(bytes).is_ok() => UTF_8,
        None => declared(bytes).unwrap_or_else(|| detect([bytes])),
    }
}

fn detect<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    for piece in pieces {
        detector.feed(piece, false);
    }
    detector.feed(&[], true);
    detector.guess(None, Utf8Detection::Allow)
}

/// The legacy encoding that an XML declaration or HTML's `meta` names. Valid UTF-8 overrules it, since
/// a mail program or an editor converts a file and leaves its declaration.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let xml = regex::bytes::regex!(r#"(?-u)^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)"#);
    let html =
        regex::bytes::regex!(r#"(?is-u)^\s*(?:<.*?)??<meta\s[^>]*charset\s*=\s*["']?([\w.:-]+)"#);
    let head = &bytes[..bytes.len().min(4096)];
    let label = &xml.captures(head).or_else(|| html.captures(head))?[1];
    Encoding::for_label(label).filter(|it| it.output_encoding() != UTF_8 && !is_ascii_label(label))
}

/// Whether this is a name of ASCII. Programs write it by default, so it declares nothing.
pub fn is_ascii_label(label: &[u8]) -> bool {
    ["us-ascii", "ascii", "ansi_x3.4-1968"]
        .iter()
        .any(|it| label.eq_ignore_ascii_case(it.as_bytes()))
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
    fn the_charset_of_a_page_is_obeyed() {
        let html = "<html><meta content='text/html; charset=iso-8859-15'><p>Cœur 1 €";
        assert_eq!(decode(&encoding_rs::ISO_8859_15.encode(html).0), html);
        let html = "<meta charset=us-ascii><p>Итого к оплате 120 рублей";
        assert_eq!(decode(&WINDOWS_1251.encode(html).0), html);
    }

    #[test]
    fn the_colours_of_a_log_are_no_japanese() {
        let log = "\x1b[31mfailed\x1b(B\x1b[m";
        assert_eq!(decode_guessing(log.as_bytes()), (log.into(), None));
    }

    #[test]
    fn a_short_name_is_decoded_as_those_beside_it() {
        let names = ["表.txt", "三月份的发票和收据.txt", "Köln.txt"];
        let saved = [GBK.encode(names[0]).0.into(), GBK.encode(names[1]).0.into(), names[2].into()];
        assert_ne!(decode(&saved[0] as &Vec<u8>), names[0]);
        assert_eq!(Vec::from_iter(decode_names(&saved)), names);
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
            ("合計金額は千二百円です", encoding_rs::ISO_2022_JP),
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
