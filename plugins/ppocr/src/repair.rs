//! Corrects the recognizer's usual errors. It knows 18,000 characters, and in unclear print it
//! picks rare ones. The rest of the page shows whether those are plausible.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use crate::{ctc::Glyph, figures};

/// From this probability up, a character is taken to be there.
const SURE: f32 = 0.9;

/// What a page is known to be printed in.
pub struct Repertoire {
    /// Chinese or Japanese.
    has_ideographs: bool,
    /// In lower case.
    accented: HashSet<char>,
}

impl Repertoire {
    pub fn of<'a>(lines: impl Iterator<Item = &'a [Glyph]>) -> Self {
        let mut found = Self { has_ideographs: false, accented: HashSet::new() };
        for line in lines {
            let is_sure = |glyph: &Glyph| glyph.probability >= SURE;
            found.has_ideographs |= line.array_windows().any(|[a, b]| {
                a.character != b.character
                    && [a, b].into_iter().all(|it| is_sure(it) && is_ideograph(it.character))
            });
            let sure = line.iter().filter(|glyph| is_sure(glyph)).map(|glyph| glyph.character);
            let accented = sure.filter(|letter| without_accent(*letter).is_some());
            found.accented.extend(accented.flat_map(char::to_lowercase));
        }
        found
    }

    pub fn repair(&self, line: &mut Vec<Glyph>) {
        if self.has_ideographs && line.iter().any(|glyph| is_ideograph(glyph.character)) {
            return;
        }
        // A row of stars or dashes looks like one ideograph over and over, and surely so.
        for run in line.chunk_by_mut(|a, b| a.character == b.character) {
            if run.len() > 1 && is_ideograph(run[0].character) {
                run.iter_mut().for_each(|glyph| glyph.probability = 0.0);
            }
        }
        let mut space = 0.0_f32;
        line.retain_mut(|glyph| {
            space = space.max(glyph.space_before);
            let Some(repaired) = self.repaired(*glyph) else { return false };
            *glyph = Glyph { space_before: std::mem::take(&mut space), ..repaired };
            true
        });
        figures::restore_points(line);
        figures::settle_lookalikes(line);
    }

    fn repaired(&self, glyph: Glyph) -> Option<Glyph> {
        let Glyph { character, probability, plain: (rival, rival_probability), .. } = glyph;
        let read_as = |character, probability| Some(Glyph { character, probability, ..glyph });
        if let Some(narrow) = narrow(character) {
            // Both are the same sign, so their probabilities add up.
            return read_as(narrow, probability + f32::from(narrow == rival) * rival_probability);
        }
        if probability >= SURE {
            return Some(glyph);
        }
        if is_ideograph(character) {
            return read_as(rival, rival_probability).filter(|_| rival_probability >= 0.05);
        }
        let is_foreign = !character.to_lowercase().all(|letter| self.accented.contains(&letter));
        // A page that has other accents may well have this one.
        let doubt = if self.accented.is_empty() { 0.05 } else { 0.3 };
        if is_foreign && without_accent(character) == Some(rival) && rival_probability >= doubt {
            return read_as(rival, rival_probability);
        }
        Some(glyph)
    }
}

/// Kana count too.
pub fn is_ideograph(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..)
}

/// The usual form of a sign that is as wide as an ideograph.
fn narrow(character: char) -> Option<char> {
    match character {
        '！'..='～' | '￥' => character.nfkc().next(),
        '。' => Some('.'),
        '、' => Some(','),
        '【' | '〔' => Some('['),
        '】' | '〕' => Some(']'),
        _ => None,
    }
}

fn without_accent(letter: char) -> Option<char> {
    letter.nfd().next().filter(|base| *base != letter && base.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first line, repaired. Its `unsure` character might also be `rival`.
    fn repaired(page: &[&str], unsure: char, rival: (char, f32)) -> String {
        let mut lines: Vec<_> = page.iter().map(|text| Glyph::line(text)).collect();
        for glyph in lines[0].iter_mut().filter(|glyph| glyph.character == unsure) {
            (glyph.probability, glyph.plain) = (0.6, rival);
        }
        Repertoire::of(lines.iter().map(Vec::as_slice)).repair(&mut lines[0]);
        Glyph::text(&lines[0])
    }

    #[test]
    fn wide_signs_stay_only_among_ideographs() {
        assert_eq!(repaired(&["Total：（９）", "合计"], '-', ('-', 0.0)), "Total:(9)");
        assert_eq!(repaired(&["合计：９"], '-', ('-', 0.0)), "合计：９");
    }

    #[test]
    fn a_stray_ideograph_gives_way() {
        assert_eq!(repaired(&["N口. 5"], '口', ('O', 0.3)), "NO. 5");
        assert_eq!(repaired(&["Cash 司5"], '司', ('J', 0.001)), "Cash 5");
        assert_eq!(repaired(&["家家家 Tax"], '-', ('-', 0.0)), " Tax");
        assert_eq!(repaired(&["500 円"], '-', ('-', 0.0)), "500 円");
        assert_eq!(repaired(&["人口", "合计"], '口', ('O', 0.3)), "人口");
    }

    #[test]
    fn an_unsure_accent_needs_company() {
        assert_eq!(repaired(&["STRÉET", "Total"], 'É', ('E', 0.35)), "STREET");
        assert_eq!(repaired(&["CAFÉ", "Réglé"], 'É', ('E', 0.35)), "CAFÉ");
        assert_eq!(repaired(&["Café"], '-', ('-', 0.0)), "Café");
    }
}
