//! RTF as its groups, control words and characters.

use std::iter;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Open,
    Close,
    /// With its parameter. A control symbol is a word of one sign.
    Word(&'a [u8], Option<i32>),
    /// One byte of text, as it is or in hexadecimal.
    Byte(u8),
    /// A line's end in the file, or binary data.
    Other,
}

/// Each with the bytes that it is written as. Together those are the whole file.
pub(super) fn tokens(mut rest: &[u8]) -> impl Iterator<Item = (Token<'_>, &[u8])> {
    iter::from_fn(move || {
        let (token, length) = match rest {
            [] => return None,
            [b'{', ..] => (Token::Open, 1),
            [b'}', ..] => (Token::Close, 1),
            [b'\r' | b'\n', ..] => (Token::Other, 1),
            [b'\\', b'\'', hex @ ..] => {
                let byte = hex
                    .get(..2)
                    .and_then(|it| u8::from_str_radix(str::from_utf8(it).ok()?, 16).ok());
                byte.map_or((Token::Other, 2), |byte| (Token::Byte(byte), 4))
            }
            [b'\\', sign @ (b'\\' | b'{' | b'}'), ..] => (Token::Byte(*sign), 2),
            [b'\\', first, ..] if first.is_ascii_alphabetic() => word(rest),
            [b'\\', b'\r' | b'\n', ..] => (Token::Word(b"par", None), 2),
            [b'\\', _, ..] => (Token::Word(&rest[1..2], None), 2),
            [byte, ..] => (Token::Byte(*byte), 1),
        };
        let own;
        (own, rest) = rest.split_at(length.min(rest.len()));
        Some((token, own))
    })
}

fn word(rtf: &[u8]) -> (Token<'_>, usize) {
    let end = |start: usize, is_part: fn(&u8) -> bool| {
        start + rtf[start..].iter().take_while(|it| is_part(it)).count()
    };
    let name_end = end(1, u8::is_ascii_alphabetic);
    let has_minus = matches!(rtf[name_end..], [b'-', b'0'..=b'9', ..]);
    let number_end = end(name_end + usize::from(has_minus), u8::is_ascii_digit);
    let number = str::from_utf8(&rtf[name_end..number_end]).ok().and_then(|it| it.parse().ok());
    let length = number_end + usize::from(rtf.get(number_end) == Some(&b' '));
    match (&rtf[1..name_end], number) {
        (b"bin", Some(bytes @ 1..)) => (Token::Other, length + bytes as usize),
        (name, number) => (Token::Word(name, number), length),
    }
}
