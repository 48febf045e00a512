//! Text as people save it.

use std::{borrow::Cow, fs, path::Path};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::error::{self, Result};

/// Decodes text as people save it: UTF-8, UTF-16 or a legacy code page, with or without a BOM.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_of(bytes).decode(bytes).0
}

/// The encoding of some text, or of its start.
pub(crate) fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return encoding;
    }
    // Without a BOM, UTF-16 shows in the zero half of its ASCII characters.
    let pairs = &bytes.as_chunks::<2>().0[..(bytes.len() / 2).min(512)];
    let zeros = |half: usize| pairs.iter().filter(|pair| pair[half] == 0).count();
    match (zeros(0), zeros(1)) {
        (0, odd) if odd * 2 > pairs.len() => return UTF_16LE,
        (even, 0) if even * 2 > pairs.len() => return UTF_16BE,
        _ => {}
    }
    if is_mostly_utf8(bytes) {
        return UTF_8;
    }
    if has_western_signs(bytes) {
        return WINDOWS_1252;
    }
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, chardetng::Utf8Detection::Allow)
}

/// Reads a file that the user wrote, such as a schema or the configuration.
pub(crate) fn read(path: &Path) -> Result<String> {
    let bytes = fs::read(path).map_err(|cause| error::config(error::io(cause)))?;
    let text = decode(&bytes);
    if text.trim_end_matches('\0').contains('\0') {
        return Err(error::config("it is not a text file"));
    }
    Ok(text.into_owned())
}

/// UTF-8 with a stray byte, or cut in the middle of its last character, is still UTF-8.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let Err(first_fault) = str::from_utf8(bytes) else { return true };
    let (wide, faults) = bytes.utf8_chunks().fold((0, 0), |(wide, faults), chunk| {
        let more = chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        (wide + more, faults + usize::from(!chunk.invalid().is_empty()))
    });
    wide >= 2 * faults || (wide > 0 && first_fault.error_len().is_none())
}

/// The detector goes by letters, and takes the signs of English text for Polish or Chinese.
fn has_western_signs(bytes: &[u8]) -> bool {
    const POUND: u8 = 0xa3;
    /// `€ … ‘ ’ “ ” • – —`, the no-break space and `§ © ® ° ± ² µ ¼ ½`.
    const SIGNS: &[u8] =
        b"\x80\x85\x91\x92\x93\x94\x95\x96\x97\xa0\xa7\xa9\xae\xb0\xb1\xb2\xb5\xbc\xbd";
    let has_price = |[before, sign, after]: &[u8; 3]| {
        before.is_ascii() && *sign == POUND && after.is_ascii_digit()
    };
    let is_sign =
        |run: &[u8]| matches!(run, [] | [POUND]) || matches!(run, [only] if SIGNS.contains(only));
    bytes.array_windows().any(has_price) || bytes.split(u8::is_ascii).all(is_sign)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251};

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
            encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
        ];
        for bytes in saved {
            assert_eq!(decode(&bytes), text);
        }
    }

    #[test]
    fn signs_without_letters_are_western_and_other_scripts_are_not() {
        for (text, encoding) in [
            ("TESCO STORES,£23.50", WINDOWS_1252),
            ("Café Nero,£3.20\nCafé Nero,£2.90", WINDOWS_1252),
            ("at 25°C and 5µm", WINDOWS_1252),
            ("Łódź, ulica Żeromskiego, zapłacono gotówką", WINDOWS_1250),
            ("Итого к оплате 120 рублей", WINDOWS_1251),
            ("合计金额一百二十元，谢谢惠顾", GBK),
            ("合計金額は千二百円です", SHIFT_JIS),
        ] {
            assert_eq!(decode(&encoding.encode(text).0), text);
        }
    }

    #[test]
    fn one_bad_byte_costs_one_character() {
        assert_eq!(decode(b"caf\xc3\xa9 \xf0\x9f"), "café \u{fffd}");
        assert_eq!(decode(b"Gr\xc3\xbc\xc3\x9fe \xff aus"), "Grüße \u{fffd} aus");
    }
}
