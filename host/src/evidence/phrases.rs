//! Text, whatever its case, accents, spacing and punctuation.
//!
//! Longer phrases may differ by a few slips of OCR, found by a weighted edit distance. Only letters
//! can slip: every digit must be there, in a number of the same extent.

use std::ops::Range;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// A phrase may cost one for every four of its letters, up to this.
const MAX_COST: u32 = 12;
const LOOK_ALIKE: u32 = 1;
const SLIP: u32 = 3;
/// One letter changes a short word into another, as `East` into `Last`.
const SLIP_IN_SHORT_WORD: u32 = 5;
const FORBIDDEN: u32 = 1_000;

/// Characters that OCR takes for each other, in either case.
const LOOK_ALIKES: [&str; 12] =
    ["o0dq", "il1", "lt", "s5", "b8", "g6", "z2", "ce", "mnh", "uv", "vy", "ft"];

/// From this many digits on, a number is a code, which people group as they like.
const CODE_DIGITS: usize = 7;

/// A letter or digit.
#[derive(Clone, Copy)]
struct Unit {
    character: char,
    line: usize,
    starts_word: bool,
    /// How a digit is tied to the digit before it, and to the one after.
    ties: [Tie; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tie {
    None,
    /// Across a space or a dash, say.
    Loose,
    /// Across a decimal or thousands mark.
    Marked,
    Tight,
}

/// The letters and digits of a document.
pub(super) struct Phrases(Vec<Unit>);

impl Phrases {
    pub fn new(lines: &[String]) -> Self {
        Self(units(lines.iter().map(String::as_str)))
    }

    /// The line on which `text` starts.
    pub fn find(&self, text: &str) -> Option<usize> {
        let whole = self.search(&Phrase::new(text), 0..self.0.len());
        whole
            .map(|found| found.start)
            .or_else(|| self.find_in_pieces(text))
            .map(|at| self.0[at].line)
    }

    /// The lines of an address are often read with another column's text between them.
    fn find_in_pieces(&self, text: &str) -> Option<usize> {
        const MIN_LENGTH: usize = 16;
        const MAX_STARTS: usize = 32;
        let pieces = text.split('\n').flat_map(|line| line.split(", ")).map(Phrase::new);
        let pieces: Vec<_> = pieces.filter(|piece| !piece.0.is_empty()).collect();
        let (first, rest) = pieces.split_first()?;
        if rest.is_empty() || pieces.iter().map(|piece| piece.0.len()).sum::<usize>() < MIN_LENGTH {
            return None;
        }
        let follow = |end: usize, piece: &Phrase| {
            let line = self.0[end - 1].line;
            let limit = self.0.partition_point(|unit| unit.line <= line + 2);
            let found = self.search(piece, end..limit)?;
            (found.start == end || self.0[found.start].line > line).then_some(found.end)
        };
        let search_from = |at| self.search(first, at..self.0.len());
        let starts = std::iter::successors(search_from(0), |found| search_from(found.end));
        let mut starts = starts.take(MAX_STARTS);
        starts.find(|found| rest.iter().try_fold(found.end, follow).is_some()).map(|it| it.start)
    }

    /// The first of the closest matches that start and end with a word.
    fn search(&self, phrase: &Phrase, within: Range<usize>) -> Option<Range<usize>> {
        let wanted = &phrase.0;
        let letters = wanted.iter().filter(|it| !it.unit.character.is_numeric()).count();
        let mut budget = MAX_COST.min(u32::try_from(letters / 4).unwrap_or(MAX_COST));
        // The cost of starting without the first letters.
        let mut openings = vec![0];
        for wanted in wanted {
            match openings[openings.len() - 1] + wanted.slip {
                cost if cost <= budget => openings.push(cost),
                _ => break,
            }
        }
        let mut best = None;
        // `costs[n]` is the cheapest way to have matched `n` units here, and where it started.
        // It ends with the last one within budget, so it is nearly always short.
        let mut costs: Vec<(u32, usize)> = Vec::new();
        let mut next = Vec::new();
        for at in within {
            let unit = &self.0[at];
            if unit.starts_word {
                costs.resize(costs.len().max(openings.len()), (FORBIDDEN, at));
                for (cost, &opening) in costs.iter_mut().zip(&openings) {
                    *cost = (opening, at).min(*cost);
                }
            }
            next.clear();
            next.push((FORBIDDEN, at));
            for (index, wanted) in wanted.iter().enumerate() {
                let step = |from: Option<&(u32, usize)>, cost: u32| {
                    from.map_or((FORBIDDEN, at), |(so_far, start)| (so_far + cost, *start))
                };
                let cheapest = step(costs.get(index), wanted.cost_of_reading(unit))
                    .min(step(costs.get(index + 1), wanted.cost_of_extra(unit)))
                    .min(step(next.get(index), wanted.slip));
                if cheapest.0 > budget && index >= costs.len() {
                    break;
                }
                next.push(cheapest);
            }
            while next.pop_if(|(cost, _)| *cost > budget).is_some() {}
            std::mem::swap(&mut costs, &mut next);

            let ends_word = self.0.get(at + 1).is_none_or(|next| next.starts_word);
            if let Some(&(cost, start)) = costs.get(wanted.len()).filter(|_| ends_word) {
                best = Some(start..at + 1);
                let Some(less) = cost.checked_sub(1) else { break };
                budget = less;
            }
        }
        best
    }
}

/// Text to look for.
struct Phrase(Vec<Wanted>);

struct Wanted {
    unit: Unit,
    /// The cost of finding another letter in its place, or none.
    slip: u32,
    /// Whether it may be printed as something that looks like it.
    is_in_word: bool,
    is_in_code: bool,
}

impl Phrase {
    fn new(text: &str) -> Self {
        let units = units(text.lines());
        let is_digit = |unit: &Unit| unit.character.is_ascii_digit();
        let runs = units.chunk_by(|a, b| if is_digit(a) { is_digit(b) } else { !b.starts_word });
        let wanted = runs.flat_map(|run| {
            let is_number = is_digit(&run[0]);
            let slip = match run.len() {
                _ if is_number => FORBIDDEN,
                0..=3 => FORBIDDEN,
                4..=5 => SLIP_IN_SHORT_WORD,
                _ => SLIP,
            };
            let is_in_word = !is_number && run.len() >= 3;
            let is_in_code = is_number && run.len() >= CODE_DIGITS;
            run.iter().map(move |&unit| Wanted { unit, slip, is_in_word, is_in_code })
        });
        Self(wanted.collect())
    }
}

impl Wanted {
    fn cost_of_reading(&self, printed: &Unit) -> u32 {
        let (ours, theirs) = (self.unit.character, printed.character);
        if ours == theirs {
            let agree = |side: usize| match (self.unit.ties[side], printed.ties[side]) {
                (Tie::None | Tie::Loose, Tie::None | Tie::Loose) => true,
                (Tie::Loose, _) | (_, Tie::Loose) => self.is_in_code,
                (ours, theirs) => ours == theirs,
            };
            return if agree(0) && agree(1) { 0 } else { FORBIDDEN };
        }
        if !self.is_in_word {
            FORBIDDEN
        } else if LOOK_ALIKES.iter().any(|group| group.contains(ours) && group.contains(theirs)) {
            LOOK_ALIKE
        } else if theirs.is_numeric() {
            FORBIDDEN
        } else {
            self.slip
        }
    }

    /// The cost of a stray character after this one.
    fn cost_of_extra(&self, printed: &Unit) -> u32 {
        let is_mid_number = matches!(self.unit.ties[1], Tie::Tight | Tie::Marked);
        if is_mid_number || printed.character.is_numeric() { FORBIDDEN } else { SLIP }
    }
}

/// A character in lower case, without accents and with ligatures undone.
pub(super) fn fold(character: char) -> impl Iterator<Item = char> {
    let bare = std::iter::once(character).nfkd().filter(|&c| !is_accent(c));
    bare.flat_map(char::to_uppercase).flat_map(char::to_lowercase)
}

/// The marks of other scripts are vowels, which tell words apart.
fn is_accent(character: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&character)
}

fn units<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Unit> {
    let mut units: Vec<Unit> = Vec::new();
    let mut gap = String::new();
    for (line, text) in lines.enumerate() {
        let folded: Vec<char> = text.chars().flat_map(fold).collect();
        for (at, &character) in folded.iter().enumerate() {
            let precedes_letter = folded.get(at + 1).is_some_and(|next| next.is_alphabetic());
            let is_misread_s = matches!(character, '$' | '§') && precedes_letter;
            let character = if is_misread_s { 's' } else { character };
            if !character.is_alphanumeric() && !is_combining_mark(character) {
                gap.push(character);
                continue;
            }
            let mut unit = Unit { character, line, starts_word: true, ties: [Tie::None; 2] };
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
