//! Numbers in words. One grammar serves all languages: a value adds, and a scale multiplies.

use std::{cmp::Reverse, ops::Range};

use crate::{
    NumberWords, Vocabulary,
    lexicon::LanguageId,
    script::{self, Word, is_unspaced, key, letters},
};

/// The most words of one spelling, as in `quatre-vingt-dix-sept`, and the most bytes of a compound.
const MAX_WORDS: usize = 4;
const MAX_BYTES: usize = 160;
/// A scale with fewer letters is an abbreviation, which only follows digits.
const SPELLED_OUT: usize = 3;
/// A foreign number of fewer bytes is rather some word.
const FOREIGN_BYTES: usize = 6;
/// The most digits after the decimal mark.
const MAX_DECIMALS: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NumberWord {
    Value(u64),
    Scale(u64),
    Joiner,
    Point,
    /// As in `two and a half`.
    Half,
}

/// One language's number words, bare and sorted.
#[derive(Default)]
pub(crate) struct Numerals {
    words: Vec<(String, NumberWord)>,
    /// Each with the decimals of the unit that it is.
    fractions: Vec<(String, u32)>,
    units_first: bool,
}

/// A number that is spelled out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpelledNumber {
    /// Its bytes.
    pub range: Range<usize>,
    /// Its digits, of which the last `decimals` follow the decimal mark.
    pub digits: u64,
    /// How many do.
    pub decimals: u32,
    /// Whether its words are as likely to mean something else, as `un`, `to` and `千` are.
    pub is_ambiguous: bool,
}

/// The parts of a number so far, the greatest first: 2000, 300 and 4.
#[derive(Clone, Default)]
struct Sum(Vec<u64>);

impl Vocabulary {
    /// The numbers that a text spells out in its languages. One that names a currency with no digits
    /// at it may also have an amount in another.
    pub fn spelled_numbers(&self, text: &str, has_currency: bool) -> Vec<SpelledNumber> {
        let (words, mut found) = (Vec::from_iter(script::words(text)), Vec::new());
        let foreign =
            (0..self.all.entries.len()).filter(|id| has_currency && !self.own.contains(id));
        let mut rest = &words[..];
        while let [first, ..] = rest {
            let read = |(rank, id): (usize, LanguageId)| {
                let (count, number) = self.all.entries[id].numerals.read(text, rest)?;
                let is_own = rank < self.own.len();
                (is_own || number.range.len() >= FOREIGN_BYTES).then_some((
                    count,
                    Reverse(rank),
                    number,
                ))
            };
            let languages = self.own.iter().copied().chain(foreign.clone()).enumerate();
            let longest = languages.filter_map(read).max_by_key(|it| (it.0, it.1));
            let Some((count, Reverse(rank), mut number)) = longest else {
                rest = &rest[1..];
                continue;
            };
            number.is_ambiguous |= first.bare.starts_with(is_unspaced)
                || rank >= self.own.len()
                || (count == 1 && (rank > 0 || self.label(&first.bare).is_some()));
            found.push(number);
            rest = &rest[count..];
        }
        found
    }

    /// The scale that a text starts with, such as `million` or `万`, and its bytes.
    pub fn scale_at_start(&self, text: &str) -> Option<(u64, usize)> {
        let word = first_word(text)?;
        let scale = self.entries().find_map(|entry| entry.numerals.scale(&word.bare))?;
        Some((scale, word.range.end))
    }

    /// What a field's name or description says that it counts in, as `revenue_in_millions` does.
    pub fn unit_of(&self, wording: &str) -> Option<u64> {
        let words =
            Vec::from_iter(wording.split([' ', '_', '(', ')', ',']).filter(|it| !it.is_empty()));
        words.iter().enumerate().find_map(|(at, word)| {
            let (scale, length) = self.scale_at_start(word)?;
            // Neither the `b` of `series_b` nor an example, as in `such as 2 million`.
            let is_unit = length > 1 || (at + 1 == words.len() && matches!(*word, "k" | "m"));
            let is_example = words[..at].last().is_some_and(|it| it.ends_with(char::is_numeric));
            (is_unit && length == word.trim_end_matches('.').len() && !is_example).then_some(scale)
        })
    }

    /// The scale that a text starts with in any language, if all that have the word agree on it.
    pub fn foreign_scale_at_start(&self, text: &str) -> Option<(u64, usize)> {
        let word = first_word(text).filter(|word| word.bare.len() > 1)?;
        let mut scales = self.all.entries.iter().filter_map(|it| it.numerals.scale(&word.bare));
        let first = scales.next()?;
        scales.all(|scale| scale == first).then_some((first, word.range.end))
    }

    /// The decimals of the minor unit that a text starts with, such as `cents`, and its bytes.
    pub fn fraction_at_start(&self, text: &str) -> Option<(u32, usize)> {
        let word = first_word(text)?;
        let mut fractions = self.entries().flat_map(|entry| &entry.numerals.fractions);
        fractions.find(|(own, _)| *own == word.bare).map(|(_, places)| (*places, word.range.end))
    }
}

impl Numerals {
    pub fn extend(
        &mut self,
        words: Vec<(String, NumberWord)>,
        fractions: Vec<(String, u32)>,
        file: &NumberWords,
    ) {
        // The sort keeps them before those of earlier files.
        self.words.splice(..0, words.into_iter().map(|(word, meaning)| (key(&word), meaning)));
        self.words.extend(file.joiners.iter().map(|word| (key(word), NumberWord::Joiner)));
        self.words.extend(file.point.iter().map(|word| (key(word), NumberWord::Point)));
        self.words.extend(file.half.iter().map(|word| (key(word), NumberWord::Half)));
        self.words.retain(|(word, _)| !word.is_empty());
        self.words.sort_by(|a, b| a.0.cmp(&b.0));
        self.fractions.extend(fractions.into_iter().map(|(word, places)| (key(&word), places)));
        self.units_first |= file.units_first;
    }

    /// Those that have the first byte of some letters.
    fn starting_like(&self, letters: &str) -> &[(String, NumberWord)] {
        let first = |word: &str| word.bytes().next();
        let later = &self.words[self.words.partition_point(|it| first(&it.0) < first(letters))..];
        &later[..later.partition_point(|it| first(&it.0) == first(letters))]
    }

    fn meanings(&self, word: &str) -> impl Iterator<Item = &NumberWord> {
        self.starting_like(word).iter().filter(move |it| it.0 == word).map(|it| &it.1)
    }

    fn scale(&self, word: &str) -> Option<u64> {
        self.meanings(word).find_map(|meaning| match meaning {
            NumberWord::Scale(scale) => Some(*scale),
            _ => None,
        })
    }

    /// The pieces of one word, such as `zwei|hundert|drei`, the longest first.
    fn split(&self, word: &str, tries: &mut usize) -> Option<Vec<NumberWord>> {
        if word.is_empty() {
            return Some(Vec::new());
        }
        *tries = tries.checked_sub(1)?;
        let is_piece = |(own, meaning): &&(String, NumberWord)| {
            word.starts_with(own)
                && (letters(own) >= SPELLED_OUT || !matches!(meaning, NumberWord::Scale(_)))
        };
        self.starting_like(word).iter().rev().filter(is_piece).find_map(|(own, meaning)| {
            Some([vec![*meaning], self.split(&word[own.len()..], tries)?].concat())
        })
    }

    /// The pieces of the first of some words, or of the spelling that it starts, and how many
    /// words they take.
    fn pieces(&self, text: &str, words: &[Word]) -> Option<(usize, Vec<NumberWord>)> {
        let first = words.first().filter(|word| word.bare.len() <= MAX_BYTES)?;
        let is_start =
            |(own, _): &(String, _)| own.len() > first.bare.len() && own.starts_with(&first.bare);
        let phrase = |count: usize| {
            let words = words.get(..count)?;
            let is_joined = words.windows(2).all(|pair| are_joined(text, &pair[0], &pair[1]));
            let joined = String::from_iter(words.iter().map(|word| word.bare.as_str()));
            let meaning = self.meanings(&joined).next().filter(|_| is_joined)?;
            Some((count, vec![*meaning]))
        };
        let may_go_on = self.starting_like(&first.bare).iter().any(is_start);
        let longer = (2..=MAX_WORDS).rev().filter(|_| may_go_on).find_map(phrase);
        longer.or_else(|| Some((1, self.split(&first.bare, &mut { MAX_BYTES })?)))
    }

    /// The longest number that some words start with, and how many of them it takes.
    fn read(&self, text: &str, words: &[Word]) -> Option<(usize, SpelledNumber)> {
        // Most words start no number.
        let start = &words.first()?.bare;
        if !self
            .starting_like(start)
            .iter()
            .any(|(own, _)| start.starts_with(own) || own.starts_with(start))
        {
            return None;
        }
        let (mut sum, mut decimals, mut best) = (Sum::default(), None::<Vec<u64>>, None);
        let (mut count, mut has_value, mut is_open) = (0, false, true);
        // As in `eight million, two hundred`.
        let mut follows_scale = false;
        'words: while let Some((taken, pieces)) = self.pieces(text, &words[count..])
            && (count == 0
                || are_joined(text, &words[count - 1], &words[count])
                || (follows_scale && gap(text, &words[count - 1], &words[count]) == ", "))
        {
            for piece in pieces {
                let fits = match (piece, &mut decimals) {
                    (NumberWord::Joiner, None) => !is_open,
                    (NumberWord::Point, None) if !is_open => decimals.insert(Vec::new()).is_empty(),
                    (NumberWord::Half, None) => !decimals.insert(vec![5]).is_empty(),
                    (NumberWord::Value(value), None) => sum.add(value, self.units_first),
                    (NumberWord::Scale(scale), None) => sum.multiply(scale),
                    (NumberWord::Value(digit @ ..10), Some(digits)) => {
                        digits.push(digit);
                        digits.len() <= MAX_DECIMALS as usize
                    }
                    _ => false,
                };
                if !fits {
                    break 'words;
                }
                follows_scale = matches!(piece, NumberWord::Scale(1000..));
                has_value |= matches!(piece, NumberWord::Value(_));
                is_open = matches!(piece, NumberWord::Joiner | NumberWord::Point);
            }
            count += taken;
            let digits = decimals.as_deref().unwrap_or_default();
            let shifted = |all: u64, digit: &u64| all.checked_mul(10)?.checked_add(*digit);
            if let Some(all) =
                digits.iter().try_fold(sum.0.iter().sum(), shifted).filter(|_| !is_open)
            {
                let range = words[0].range.start..words[count - 1].range.end;
                let (decimals, is_ambiguous) = (digits.len() as u32, !has_value);
                best = Some((count, SpelledNumber { range, digits: all, decimals, is_ambiguous }));
            }
        }
        best
    }
}

fn first_word(text: &str) -> Option<Word> {
    text.starts_with(char::is_alphabetic).then(|| script::words(text).next())?
}

/// Whether no more than a space, a hyphen or an apostrophe parts two words.
fn are_joined(text: &str, first: &Word, second: &Word) -> bool {
    matches!(gap(text, first, second), "" | " " | "-" | "'" | "\n")
}

fn gap<'a>(text: &'a str, first: &Word, second: &Word) -> &'a str {
    &text[first.range.end..second.range.start]
}

impl Sum {
    /// The largest number in words, which leaves room to add.
    const MOST: u64 = 1_000_000_000_000_000;

    /// Whether a value can come next: `twenty one` is one number, and `one twenty` is two.
    fn add(&mut self, value: u64, units_first: bool) -> bool {
        let is_ten =
            value == 10 || (units_first && value.is_multiple_of(10) && (20..100).contains(&value));
        match self.0.last_mut() {
            Some(units @ 1..10) if is_ten => *units += value,
            // Chinese says the zeros within a number.
            Some(100..) if value == 0 => {}
            Some(last) if value == 0 || value >= lowest_place(*last) => return false,
            _ => self.0.push(value),
        }
        value <= Self::MOST
    }

    fn multiply(&mut self, scale: u64) -> bool {
        let smaller = self.0.split_off(self.0.partition_point(|part| *part >= scale));
        let factor = if smaller.is_empty() { 1 } else { smaller.iter().sum() };
        let product = scale.saturating_mul(factor);
        let fits = self.0.last().is_none_or(|last| product < lowest_place(*last));
        self.0.push(product);
        fits && product <= Self::MOST
    }
}

/// 100 for 2300.
fn lowest_place(number: u64) -> u64 {
    let places = std::iter::successors(Some(1_u64), |place| place.checked_mul(10));
    places.take_while(|place| number >= *place && number.is_multiple_of(*place)).last().unwrap_or(0)
}
