//! The characters that different scripts and typesetters use for the same thing.

use std::{iter, ops::Range};

use unicode_normalization::UnicodeNormalization;

/// Arabic, Persian, Devanagari, Bengali and Thai.
const ZEROS: [u32; 5] = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50];

/// Text with the digits, dashes and full-width forms of other scripts in ASCII, one for one.
pub fn plain(text: &str) -> String {
    text.chars().map(plain_character).collect()
}

/// One character of [`plain`] text. It never has more bytes than the one that it stands for.
pub fn plain_character(c: char) -> char {
    let ascii = match c {
        _ if c.is_ascii() => None,
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
        '\u{2019}' | '\u{2bc}' => Some('\''),
        '\u{66b}' => Some('.'),
        '\u{66c}' => Some(','),
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(c) - 0xfee0),
        _ => ZEROS.iter().find_map(|zero| char::from_digit(u32::from(c).checked_sub(*zero)?, 10)),
    };
    ascii.unwrap_or(c)
}

/// A character without its case and accents. A ligature gives several.
pub fn fold(character: char) -> impl Iterator<Item = char> {
    // The marks of other scripts are vowels, which tell words apart.
    let bare = iter::once(character).nfkd().filter(|c| !is_accent(*c));
    // Unicode does not take a stroke for an accent.
    bare.flat_map(char::to_uppercase).flat_map(char::to_lowercase).map(|c| match c {
        'ł' => 'l',
        'ø' => 'o',
        'đ' => 'd',
        'ħ' => 'h',
        _ => c,
    })
}

fn is_accent(c: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&c)
}

/// Letters and digits alone, without case and accents, so that two spellings can be compared.
pub fn bare(text: &str) -> String {
    let mut bare = String::with_capacity(text.len());
    for c in text.chars().filter(|c| c.is_alphanumeric() || is_voicing(*c)) {
        match c {
            _ if c.is_ascii() => bare.push(c.to_ascii_lowercase()),
            '\u{4e00}'..='\u{9fff}' => bare.push(c),
            _ => bare.extend(fold(c)),
        }
    }
    bare
}

/// The marks that make ガ of カ, where they are characters of their own.
fn is_voicing(c: char) -> bool {
    matches!(c, '\u{3099}' | '\u{309a}' | '\u{ff9e}' | '\u{ff9f}')
}

/// Chinese and Japanese, which have no spaces between words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ff9f}')
}

/// The columns that text takes in a font of fixed width, where Chinese and Japanese take two.
pub fn columns(text: &str) -> usize {
    text.chars().map(|c| 1 + usize::from(is_unspaced(c) && c < '\u{ff61}')).sum()
}

/// Such as `$`, `€` and `฿`.
pub fn is_currency_sign(c: char) -> bool {
    matches!(
        c,
        '$' | '¢'..='¥' | '֏' | '؋' | '৲' | '৳' | '฿' | '៛' | '₠'..='\u{20cf}' | '﷼' | '￡' | '￥' | '￦'
    )
}

/// How much a bare word says, in letters of an alphabet.
pub(crate) fn letters(word: &str) -> usize {
    word.chars().map(|c| if is_unspaced(c) { 3 } else { 1 }).sum()
}

/// A run of letters, a sign, or one character of an unspaced script.
pub(crate) struct Word {
    pub range: Range<usize>,
    pub bare: String,
}

/// The words of a text.
pub(crate) fn words(text: &str) -> impl Iterator<Item = Word> {
    let mut characters = text.char_indices().peekable();
    iter::from_fn(move || {
        let is_sign = |c: char| matches!(c, '#' | '№') || is_currency_sign(c);
        let (start, first) = characters.find(|(_, c)| c.is_alphabetic() || is_sign(*c))?;
        let mut end = start + first.len_utf8();
        let goes_on = |c: char| match is_unspaced(first) {
            true => is_voicing(c),
            false => !is_sign(first) && (is_accent(c) || (c.is_alphabetic() && !is_unspaced(c))),
        };
        while let Some((at, c)) = characters.next_if(|(_, c)| goes_on(*c)) {
            end = at + c.len_utf8();
        }
        let bare = match first {
            '#' | '№' => "#".into(),
            _ if is_sign(first) => fold(first).collect(),
            _ => bare(&text[start..end]),
        };
        Some(Word { range: start..end, bare })
    })
}

/// A spelling as it is looked up: its words, bare and run together.
pub(crate) fn key(spelling: &str) -> String {
    words(spelling).map(|word| word.bare).collect()
}
