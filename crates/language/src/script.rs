//! The characters that different scripts and typesetters use for the same thing.

use std::{iter, ops::Range, sync::LazyLock};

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
    text.chars().for_each(|c| push_bare(c, &mut bare));
    bare
}

/// Whether two [`bare`] names are one, though one may lack its legal form or have a slip of OCR's.
pub fn are_alike(a: &str, b: &str) -> bool {
    /// A shorter name is the start of too many others.
    const MIN_LETTERS: usize = 4;
    const LETTERS_TO_A_SLIP: usize = 8;
    /// Comparing takes the square of this.
    const MAX_LETTERS: usize = 100;

    let shared = a.chars().zip(b.chars()).count().min(MAX_LETTERS);
    let [own, other] = [a, b].map(|it| String::from_iter(it.chars().take(shared)));
    a == b
        || (shared >= MIN_LETTERS
            && strsim::levenshtein(&own, &other) <= shared / LETTERS_TO_A_SLIP)
}

fn push_bare(c: char, to: &mut String) {
    match c {
        _ if c.is_ascii() => to.extend(c.is_ascii_alphanumeric().then(|| c.to_ascii_lowercase())),
        _ if is_ideograph(c) => to.push(c),
        _ if let Some(folded) = alphabets(c) => to.push(folded),
        _ if c.is_alphanumeric() || is_voicing(c) => to.extend(fold(c)),
        _ => {}
    }
}

/// A Latin, Greek or Cyrillic letter, folded, if that gives one. Unicode's own tables are slow.
fn alphabets(c: char) -> Option<char> {
    static FOLDED: LazyLock<Vec<Option<char>>> = LazyLock::new(|| {
        let folded =
            |c: char| String::from_iter(fold(c)).parse().ok().filter(|_| c.is_alphabetic());
        ('\0'..'\u{530}').map(folded).collect()
    });
    *FOLDED.get(c as usize)?
}

fn is_ideograph(c: char) -> bool {
    ('\u{4e00}'..='\u{9fff}').contains(&c)
}

fn is_letter(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphabetic();
    }
    is_ideograph(c) || alphabets(c).is_some() || c.is_alphabetic()
}

fn is_sign(c: char) -> bool {
    matches!(c, '#' | '№') || is_currency_sign(c)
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
        let (start, first) = characters.find(|(_, c)| is_letter(*c) || is_sign(*c))?;
        let mut end = start + first.len_utf8();
        let goes_on = |c: char| match is_unspaced(first) {
            true => is_voicing(c),
            false => !is_sign(first) && (is_accent(c) || (is_letter(c) && !is_unspaced(c))),
        };
        while let Some((at, c)) = characters.next_if(|(_, c)| goes_on(*c)) {
            end = at + c.len_utf8();
        }
        Some(Word { range: start..end, bare: key(&text[start..end]) })
    })
}

/// A spelling as it is looked up: its words, bare and run together.
pub(crate) fn key(spelling: &str) -> String {
    let mut key = String::with_capacity(spelling.len());
    for c in spelling.chars() {
        match c {
            '#' | '№' => key.push('#'),
            _ if is_sign(c) => key.extend(fold(c)),
            _ if is_letter(c) || is_voicing(c) => push_bare(c, &mut key),
            _ => {}
        }
    }
    key
}
