//! Numbers, however their digits are grouped. They are compared exactly, as decimal text.

use std::{collections::HashMap, ops::Range, sync::LazyLock};

use regex::Regex;
use serde_json::Number;

use super::Hit;

/// Digits and the marks between them. A letter that may be a misread digit is taken in too, which
/// makes the whole unreadable: `1O5` holds neither 1 nor 5.
static NUMERAL: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"[0-9]+(?:[OoIlSB]*[.,'\u{a0}\u{202f}\u{2009}]?[OoIl]*[0-9]+)*(?:[.,]?[Oo]+\b)?")
});
/// What OCR or a typesetter may have spread out: `1 234,50` and `13 .80`.
static SPACED: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"[0-9]{1,3}(?: [0-9]{3})+(?:[.,][0-9]+)?|[0-9][0-9,]*(?: [.,] ?|\. )[0-9]{2}")
});
/// Times and dates, whose parts are not numbers of their own.
static COMPOUND: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"[0-9]+(?::[0-9]{2})+(?<cents>[.,][0-9]{2})?\b|[0-9]+(?:[/-][0-9]+){2,}")
});
static MINUS_BEFORE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?:^|[^\w-]|\b[A-Z]{2,3})-(?:[A-Z]{0,3}\p{Sc} ?|[A-Z]{2,3} ?)?\.?$"));
/// A dash or bracket that may or may not be a sign.
static SIGN_BEFORE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?:\(|(?:^|\s)- +)(?:[A-Z]{0,3}\p{Sc}? ?)\.?$"));
static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"^-?(?<before>[A-Z]{0,3})\p{Sc}? ?-?(?<digits>[0-9](?:[0-9.,']*[0-9])?) ?\p{Sc}?(?<after>[A-Z]{0,3})$",
    )
});

/// As speech is transcribed and as prose has them.
const WORDS: [&str; 13] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve",
];

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// The numbers in a document, by magnitude.
#[derive(Default)]
pub(super) struct Numbers {
    printed: HashMap<String, Vec<Printed>>,
    /// The decimal marks of numbers that can be read in only one way.
    decimal_marks: Vec<char>,
}

struct Printed {
    line: usize,
    sign: Sign,
    /// For the likes of `1,234`: the decimal mark under which it has this value.
    assumes: Option<char>,
}

#[derive(Clone, Copy)]
enum Sign {
    None,
    Minus,
    /// As in `(5.00)` and `5.00-`.
    Perhaps,
}

impl Numbers {
    pub fn new(lines: &[String]) -> Self {
        let mut numbers = Self::default();
        for (line, text) in lines.iter().enumerate() {
            numbers.read_line(line, text);
        }
        numbers
    }

    pub fn find(&self, number: &Number) -> Option<Hit> {
        // Unlike JSON's, Rust's own spelling of a float has no exponent.
        let float = number.as_f64().filter(|_| number.is_f64());
        let text = float.map_or_else(|| number.to_string(), |float| float.to_string());
        let magnitude = text.trim_start_matches('-');
        self.find_magnitude(magnitude, text.starts_with('-') && magnitude != "0")
    }

    /// Looks for the number that `text` spells, such as `$1,234.50`. `None` if it spells none.
    pub fn find_amount(&self, text: &str) -> Option<Option<Hit>> {
        let amount = AMOUNT.captures(text)?;
        let digits = &amount["digits"];
        let has_letters = !amount["before"].is_empty() || !amount["after"].is_empty();
        let has_cents = digits.rfind(['.', ',']).is_some_and(|mark| digits.len() - mark == 3);
        let is_padded = digits.starts_with('0') && digits[1..].starts_with(char::is_numeric);
        let readings = readings(digits);
        // `INV204` and `007` are codes.
        if readings.is_empty() || is_padded || (has_letters && !has_cents) {
            return None;
        }
        let is_negative = text.contains('-');
        let hits = readings.iter().filter_map(|(it, _)| self.find_magnitude(it, is_negative));
        Some(Hit::best(hits))
    }

    fn find_magnitude(&self, magnitude: &str, is_negative: bool) -> Option<Hit> {
        Hit::best(self.printed.get(magnitude)?.iter().filter_map(|printed| {
            let is_unusual = printed.assumes.is_some_and(|mark| {
                !self.decimal_marks.is_empty() && !self.decimal_marks.contains(&mark)
            });
            let review = match (printed.sign, is_negative) {
                (Sign::None, true) => return None,
                (Sign::Minus, false) => Some("the number is printed with a minus sign"),
                _ if is_unusual => Some("the document's other numbers use the other decimal mark"),
                _ => None,
            };
            Some(Hit { line: printed.line, review: review.map(Into::into) })
        }))
    }

    fn read_line(&mut self, line: usize, text: &str) {
        // `3:12.50` is a label and an amount.
        let compounds = COMPOUND.captures_iter(text).filter(|found| found.name("cents").is_none());
        let compounds: Vec<_> = compounds.map(|found| found.get_match().range()).collect();
        let is_in_compound = |at: usize| {
            let next = compounds.partition_point(|range| range.end <= at);
            compounds.get(next).is_some_and(|range| range.contains(&at))
        };
        let mut bounds = Vec::new();
        for found in NUMERAL.find_iter(text) {
            bounds.extend([found.start(), found.end()]);
            let is_year = found.len() == 4 && ("1900".."2100").contains(&found.as_str());
            if is_year || !is_in_compound(found.start()) {
                self.add(line, text, found.range(), found.as_str());
            }
        }
        for found in SPACED.find_iter(text) {
            if [found.start(), found.end()].iter().all(|at| bounds.binary_search(at).is_ok()) {
                self.add(line, text, found.range(), &found.as_str().replace(' ', ""));
            }
        }
        for word in text.split(|c: char| !c.is_alphabetic() && c != '-') {
            if let Some(number) = WORDS.iter().position(|it| it.eq_ignore_ascii_case(word)) {
                self.note(number.to_string(), Printed { line, sign: Sign::None, assumes: None });
            }
        }
    }

    /// Adds every reading of `numeral`, which stands at `place` in a line.
    fn add(&mut self, line: usize, text: &str, place: Range<usize>, numeral: &str) {
        let before = &text[text.floor_char_boundary(place.start.saturating_sub(12))..place.start];
        let after = &text[place.end..];
        let sign = if MINUS_BEFORE.is_match(before) {
            Sign::Minus
        } else if SIGN_BEFORE.is_match(before)
            || after.trim_start().starts_with("CR")
            || after.strip_prefix('-').is_some_and(|it| !it.starts_with(char::is_alphanumeric))
        {
            Sign::Perhaps
        } else {
            Sign::None
        };
        // `.50` is a half, but `No.50` and `Total...50` are not.
        let lacks_zero = before.strip_suffix('.').is_some_and(|before| {
            !before.ends_with(|c: char| c.is_alphanumeric() || c == '.') && !numeral.contains('.')
        });
        let mut all = readings(&format!("{}{numeral}", if lacks_zero { "0." } else { "" }));
        match all[..] {
            // Not one number, but perhaps a list without spaces.
            [] => all = numeral.split(',').flat_map(readings).collect(),
            [(_, Some(mark))] if !self.decimal_marks.contains(&mark) => {
                self.decimal_marks.push(mark);
            }
            _ => {}
        }
        let is_ambiguous = all.len() == 2;
        for (magnitude, mark) in all {
            let printed = || Printed { line, sign, assumes: mark.filter(|_| is_ambiguous) };
            if after.trim_start().starts_with('%') {
                self.note(hundredth(&magnitude), printed());
            }
            self.note(magnitude, printed());
        }
    }

    fn note(&mut self, magnitude: String, printed: Printed) {
        self.printed.entry(magnitude).or_default().push(printed);
    }
}

/// The values that a numeral may have, each with the decimal mark that it implies.
fn readings(numeral: &str) -> Vec<(String, Option<char>)> {
    if numeral.bytes().all(|byte| byte.is_ascii_digit()) {
        return vec![(decimal(numeral, ""), None)];
    }
    let read = |mark: char| {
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
        let is_digits = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
        (is_grouped && is_digits).then(|| (decimal(&whole, fraction), Some(mark)))
    };
    match (read('.'), read(',')) {
        (Some((point, _)), Some((comma, _))) if point == comma => vec![(point, None)],
        (point, comma) => point.into_iter().chain(comma).collect(),
    }
}

/// A number without needless zeros.
fn decimal(whole: &str, fraction: &str) -> String {
    let whole = Some(whole.trim_start_matches('0')).filter(|it| !it.is_empty()).unwrap_or("0");
    match fraction.trim_end_matches('0') {
        "" => whole.into(),
        fraction => format!("{whole}.{fraction}"),
    }
}

fn hundredth(magnitude: &str) -> String {
    let (whole, fraction) = magnitude.split_once('.').unwrap_or((magnitude, ""));
    let whole = format!("00{whole}");
    let (whole, moved) = whole.split_at(whole.len() - 2);
    decimal(whole, &format!("{moved}{fraction}"))
}
