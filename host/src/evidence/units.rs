//! Text as bare letters and digits, and how those are tied into words and numbers.

use medialens_language::script::fold;
use unicode_normalization::char::is_combining_mark;

use super::text::lines;

/// A letter or digit.
#[derive(Clone, Copy)]
pub(super) struct Unit {
    pub character: char,
    /// Where it lies in the text.
    pub byte: u32,
    pub line: u32,
    pub starts_word: bool,
    /// How a digit is tied to the digit before it, and to the one after.
    pub ties: [Tie; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tie {
    None,
    /// Across a space or a dash, say.
    Loose,
    /// Across a decimal or thousands mark.
    Marked,
    Tight,
}

pub(super) fn units(text: &str) -> Vec<Unit> {
    let mut units: Vec<Unit> = Vec::new();
    let mut gap = String::new();
    for (line, (start, text)) in (0..).zip(lines(text)) {
        let fold = |(at, character)| fold(character).map(move |folded| (start + at, folded));
        let (bytes, folded): (Vec<_>, Vec<_>) = text.char_indices().flat_map(fold).unzip();
        for (at, &character) in folded.iter().enumerate() {
            let precedes_letter = folded.get(at + 1).is_some_and(|next| next.is_alphabetic());
            let is_misread_s = matches!(character, '$' | '§') && precedes_letter;
            let character = if is_misread_s { 's' } else { character };
            if !character.is_alphanumeric() && !is_combining_mark(character) {
                gap.push(character);
                continue;
            }
            let mut unit = Unit {
                character,
                byte: bytes[at] as u32,
                line,
                starts_word: true,
                ties: [Tie::None; 2],
            };
            if let Some(last) = units.last_mut() {
                let digits = [last.character, character].map(|c| c.is_ascii_digit());
                unit.starts_word = !gap.is_empty()
                    || digits[0] != digits[1]
                    || [last.character, character].into_iter().any(is_written_unspaced);
                if digits == [true; 2] {
                    let following = || folded[at..].iter().take_while(|c| c.is_ascii_digit());
                    unit.ties[0] = match gap.as_str() {
                        "" => Tie::Tight,
                        "." => Tie::Marked,
                        "," if following().count() <= 3 => Tie::Marked,
                        _ => Tie::Loose,
                    };
                    last.ties[1] = unit.ties[0];
                }
            }
            units.push(unit);
            gap.clear();
        }
        gap.push('\n');
    }
    units
}

/// Thai, Lao, Khmer, Japanese and Chinese have no spaces between words.
fn is_written_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{eff}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{9fff}')
}
