//! The characters that different scripts and typesetters use for the same thing.

use std::{iter, ops::Range};

use unicode_normalization::UnicodeNormalization;

/// Arabic, Persian, Devanagari, Bengali and Thai.
const ZEROS: [u32; 5] = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50];

/// Text with the digits, dashes and full-width forms of other scripts in ASCII, one for one.
pub fn plain(text: &str) -> String {
    text.chars().map(|c| ascii(c).unwrap_or(c)).collect()
}

fn ascii(c: char) -> Option<char> {
    match c {
        _ if c.is_ascii() => Some(c),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
        '\u{2019}' => Some('\''),
        '\u{66b}' => Some('.'),
        '\u{66c}' => Some(','),
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(c) - 0xfee0),
        _ => ZEROS.iter().find_map(|zero| char::from_digit(u32::from(c).checked_sub(*zero)?, 10)),
    }
}

/// A character without its case and accents. A ligature gives several.
pub fn fold(character: char) -> impl Iterator<Item = char> {
    // The marks of other scripts are vowels, which tell words apart.
    let bare = iter::once(character).nfkd().filter(|c| !('\u{300}'..='\u{36f}').contains(c));
    bare.flat_map(char::to_uppercase).flat_map(char::to_lowercase)
}

/// [`plain`] text that knows where each of its characters came from.
pub(super) struct Plain {
    pub text: String,
    /// From each of these bytes on, the source lies so many bytes further.
    shifts: Vec<(usize, usize)>,
}

impl Plain {
    pub fn new(source: &str) -> Self {
        let (mut text, mut shifts) = (String::with_capacity(source.len()), Vec::new());
        for (at, c) in source.char_indices() {
            let plain = ascii(c).unwrap_or(c);
            text.push(plain);
            if plain != c {
                shifts.push((text.len(), at + c.len_utf8() - text.len()));
            }
        }
        Self { text, shifts }
    }

    /// The bytes of the source that gave these.
    pub fn source(&self, range: Range<usize>) -> Range<usize> {
        let shifted = |at: usize| {
            let passed = &self.shifts[..self.shifts.partition_point(|(from, _)| *from <= at)];
            at + passed.last().map_or(0, |(_, shift)| *shift)
        };
        shifted(range.start)..shifted(range.end)
    }
}
