//! Marks the words whose extracted text may differ from what is drawn.

use crate::{
    glyphs::Glyph,
    letters::{Letters, UNKNOWN},
    words::GlyphWord,
};

/// It takes this many words, of this many characters, to tell gibberish from text.
const MIN_WORDS: usize = 5;
const MIN_LENGTH: usize = 4;

pub(crate) fn mark(words: &mut [GlyphWord], glyphs: &[Glyph], letters: &Letters) {
    // The glyphs of Type 3 fonts and of OCR layers have no shapes to hold their text against.
    let shapeless = words.iter().filter(|it| it.weight().is_none() && it.text.len() >= MIN_LENGTH);
    let (all, garbled) =
        (shapeless.clone().count(), shapeless.filter(|it| is_garbled(&it.text)).count());
    let is_gibberish = all >= MIN_WORDS && garbled * 2 > all;

    for word in words {
        let glyphs = &glyphs[word.glyphs.clone()];
        let is_of_wrong_font = |glyph: &Glyph| letters.is_of_wrong_font(glyph.letter);
        word.is_doubtful = word.text.contains(UNKNOWN)
            || is_of_other_code_page(&word.text)
            || match word.weight() {
                Some(_) => {
                    glyphs.iter().any(is_of_wrong_font) || has_lost_ligature(glyphs, letters)
                }
                None => is_gibberish,
            };
    }
}

fn is_garbled(word: &str) -> bool {
    let is_odd = |[a, b]: &[u8; 2]| {
        (a.is_ascii_lowercase() && b.is_ascii_uppercase()) || b"!\"#$%&*+;<=>?@\\^`{|}~".contains(b)
    };
    word.trim_end_matches(['!', '?', ';', '%', '"']).as_bytes().array_windows().any(is_odd)
}

/// Old Cyrillic and Greek fonts put their letters where Latin has its accented ones.
fn is_of_other_code_page(word: &str) -> bool {
    let accented = word.chars().filter(|c| ('À'..='ÿ').contains(c)).count();
    accented >= MIN_LENGTH - 1 && !word.contains(|c: char| c.is_ascii_alphabetic())
}

/// Ligatures stand among small letters, which a formula's large brackets do not.
fn has_lost_ligature(word: &[Glyph], letters: &Letters) -> bool {
    let is_small = |glyph: &Glyph| letters[glyph.letter].text.starts_with(char::is_lowercase);
    let is_lost = |(at, glyph): (usize, &Glyph)| {
        let [before, after] =
            [word[..at].last(), word.get(at + 1)].map(|it| it.is_some_and(is_small));
        ((before || after) && letters.is_lost_ligature(glyph.letter))
            || (before && after && !is_small(glyph) && letters.has_rival(glyph.letter))
    };
    word.len() > 2 && word.iter().enumerate().any(is_lost)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gibberish_is_told_from_words() {
        assert!(["=RcS`fc", "HeReZ", "+12.**"].into_iter().all(is_garbled));
        assert!(!["Total!", "(12.5%", "HARBOUR", "don't", "$4.50"].into_iter().any(is_garbled));
        assert!(is_of_other_code_page("Ïðèâåò,") && !is_of_other_code_page("hétérogénéité"));
    }
}
