//! Numbers, however their digits are grouped. They are read exactly, as decimal text.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{regex, script::Plain};

/// Digits and the marks between them. A letter that may be a misread digit is taken in too, which
/// makes the whole unreadable: `1O5` holds neither 1 nor 5.
static NUMERAL: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"[0-9]+(?:[OoIlSB]*[.,'\u{a0}\u{202f}\u{2009}]?[OoIl]*[0-9]+)*(?:[.,]?[Oo]+(?-u:\b))?")
});
/// What a typesetter or OCR may have spread out, from its start: `1 234,50` and `13 .80`.
static SPACED: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"^(?:[0-9]{1,3}(?: [0-9]{3}){1,5}(?:[.,][0-9]+)?|[0-9][0-9,]*(?: [.,] ?|\. )[0-9]{2})")
});
/// Times and dates, whose parts are not numbers of their own.
static COMPOUND: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"[0-9]+(?::[0-9]{2})+(?<cents>[.,][0-9]{2})?(?-u:\b)|[0-9]+(?:[/-][0-9]+){2,}")
});
static MINUS_BEFORE: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?:^|[^A-Za-zÀ-ž0-9-]|(?-u:\b)[A-Z]{2,3})-(?:[A-Z]{0,3}\p{Sc} ?|[A-Z]{2,3} ?)?\.?$")
});
/// A dash or bracket that may or may not be a sign.
static SIGN_BEFORE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?:\(|(?:^|\s)- +)(?:[A-Z]{0,3}\p{Sc}? ?)\.?$"));

/// As speech is transcribed and as prose has them.
const WORDS: [&str; 13] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve",
];

/// A number as it is printed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Number {
    /// The bytes of its digits, without a sign or a currency.
    pub range: Range<usize>,
    /// One, or two for the likes of `1,234`: first that with a decimal point.
    pub readings: Vec<Reading>,
    /// What stands before or after it.
    pub sign: Sign,
    /// Whether `%` follows.
    pub is_percentage: bool,
    /// What it holds if its spaces part numbers: `2 150.00` may be a quantity and a price.
    pub parts: Vec<Number>,
}

/// One value that a number may have.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reading {
    /// With a decimal point, and without a sign or needless zeros: `1234.5`.
    pub magnitude: String,
    /// The decimal mark that this reading implies, if it implies one.
    pub mark: Option<char>,
    /// How many digits are printed after the decimal mark.
    pub decimals: usize,
}

/// Whether a number is negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// It has no sign.
    None,
    /// As in `-5.00` and `-$5.00`.
    Minus,
    /// As in `(5.00)`, `5.00-`, `5.00 CR` and `Tea - 5.00`.
    Perhaps,
}

impl Number {
    /// Its reading in a document that uses this decimal mark.
    pub fn read(&self, mark: char) -> &Reading {
        self.readings.iter().find(|it| it.mark == Some(mark)).unwrap_or(&self.readings[0])
    }

    /// The decimal mark that it shows its document to use, if it can be read in only one way.
    pub fn decimal_mark(&self) -> Option<char> {
        self.readings[0].mark.filter(|_| self.readings.len() == 1)
    }
}

/// The numbers in a line, in digits or up to twelve in English words.
///
/// The parts of a time or a date are left out, but for a year.
pub fn numbers(line: &str) -> Vec<Number> {
    let plain = Plain::new(line);
    let text = plain.text.as_str();
    let numerals = numerals(text);
    let mut found = Vec::new();
    let mut rest = &numerals[..];
    while let [first, ..] = rest {
        let spaced = SPACED.find(&text[first.start..]).and_then(|spaced| {
            let end = first.start + spaced.end();
            let last = rest.binary_search_by_key(&end, |numeral| numeral.end).ok()?;
            Some((number(&plain, first.start..end)?, last + 1))
        });
        let taken = spaced.as_ref().map_or(1, |(_, taken)| *taken);
        let parts = rest[..taken].iter().flat_map(|numeral| listed(&plain, numeral.clone()));
        match spaced {
            Some((whole, _)) => found.push(Number { parts: parts.collect(), ..whole }),
            None => found.extend(parts),
        }
        rest = &rest[taken..];
    }
    found.extend(in_words(&plain));
    found.sort_by_key(|number| number.range.start);
    found
}

fn numerals(text: &str) -> Vec<Range<usize>> {
    // `3:12.50` is a label and an amount.
    let compounds = COMPOUND.captures_iter(text).filter(|found| found.name("cents").is_none());
    let compounds: Vec<_> = compounds.map(|found| found.get_match().range()).collect();
    let stands_alone = |found: &regex::Match<'_>| {
        let next = compounds.partition_point(|range| range.end <= found.start());
        let is_year = found.len() == 4 && ("1900".."2100").contains(&found.as_str());
        is_year || !compounds.get(next).is_some_and(|range| range.contains(&found.start()))
    };
    NUMERAL.find_iter(text).filter(stands_alone).map(|found| found.range()).collect()
}

/// The number in a numeral or, if it is not one, those of a list without spaces.
fn listed(plain: &Plain, numeral: Range<usize>) -> Vec<Number> {
    if let Some(number) = number(plain, numeral.clone()) {
        return vec![number];
    }
    let items = pieces(&plain.text[numeral.clone()], |c| c == ',');
    items.filter_map(|it| number(plain, numeral.start + it.start..numeral.start + it.end)).collect()
}

fn in_words(plain: &Plain) -> impl Iterator<Item = Number> {
    pieces(&plain.text, |c| !c.is_alphabetic() && c != '-').filter_map(|word| {
        let value =
            WORDS.iter().position(|it| it.eq_ignore_ascii_case(&plain.text[word.clone()]))?;
        let (range, readings) = (plain.source(word), readings(&value.to_string()));
        Some(Number { range, readings, sign: Sign::None, is_percentage: false, parts: Vec::new() })
    })
}

/// The bytes of what lies between separators.
fn pieces(text: &str, parts: fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    text.split_inclusive(parts).filter_map(move |piece| {
        let range = start..start + piece.trim_end_matches(parts).len();
        start += piece.len();
        (!range.is_empty()).then_some(range)
    })
}

fn number(plain: &Plain, mut range: Range<usize>) -> Option<Number> {
    let text = &plain.text;
    let before = &text[text.floor_char_boundary(range.start.saturating_sub(12))..range.start];
    let after = &text[range.end..];
    let mut numeral = text[range.clone()].replace(' ', "");
    // `.50` is a half, but `No.50` and `Total...50` are not.
    if before.strip_suffix('.').is_some_and(|before| {
        !before.ends_with(|c: char| c.is_alphanumeric() || c == '.') && !numeral.contains('.')
    }) {
        numeral.insert_str(0, "0.");
        range.start -= 1;
    }
    let readings = Some(readings(&numeral)).filter(|readings| !readings.is_empty())?;
    let (sign, is_percentage) = (sign(before, after), after.trim_start().starts_with('%'));
    Some(Number { range: plain.source(range), readings, sign, is_percentage, parts: Vec::new() })
}

fn sign(before: &str, after: &str) -> Sign {
    if MINUS_BEFORE.is_match(before) {
        Sign::Minus
    } else if SIGN_BEFORE.is_match(before)
        || after.trim_start().starts_with("CR")
        || after.strip_prefix('-').is_some_and(|it| !it.starts_with(char::is_alphanumeric))
    {
        Sign::Perhaps
    } else {
        Sign::None
    }
}

fn readings(numeral: &str) -> Vec<Reading> {
    match (reading(numeral, '.'), reading(numeral, ',')) {
        (Some(point), Some(comma)) if point.magnitude == comma.magnitude => {
            vec![Reading { mark: None, ..point }]
        }
        (point, comma) => point.into_iter().chain(comma).collect(),
    }
}

fn reading(numeral: &str, mark: char) -> Option<Reading> {
    let (whole, fraction) = numeral.split_once(mark).unwrap_or((numeral, ""));
    let groups: Vec<&str> = whole.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let is_grouped = match groups[..] {
        // Indian grouping has pairs before the last three.
        [first, ref middle @ .., last] => {
            (first.len() <= 3 && !first.starts_with('0') && last.len() == 3)
                && [2, 3].iter().any(|size| middle.iter().all(|group| group.len() == *size))
        }
        _ => true,
    };
    let whole = groups.concat();
    if !is_grouped || !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let whole = Some(whole.trim_start_matches('0')).filter(|it| !it.is_empty()).unwrap_or("0");
    let magnitude = match fraction.trim_end_matches('0') {
        "" => whole.into(),
        fraction => format!("{whole}.{fraction}"),
    };
    Some(Reading { magnitude, mark: Some(mark), decimals: fraction.len() })
}
