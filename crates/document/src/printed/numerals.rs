//! Runs of digits, however they are grouped, and what they come to under each decimal mark.

use std::ops::Range;

use regex::regex;
use rust_decimal::Decimal;

/// Digits with the marks between them, and nothing around them.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Numeral {
    pub range: Range<usize>,
    /// Its value if the decimal mark is a point, and if it is a comma. It has at least one, and each
    /// keeps the decimals that are printed.
    pub by_point: Option<Decimal>,
    pub by_comma: Option<Decimal>,
    /// What it holds if its spaces part numbers: `2 150.00` may be a quantity and a price.
    pub parts: Vec<Numeral>,
}

/// The numerals in a line of plain text. The parts of a time or a date are none, but for a year.
pub(super) fn numerals(text: &str) -> Vec<Numeral> {
    // What a typesetter or OCR may have spread out, from its start: `1 234,50` and `13 .80`.
    let spread = regex!(
        r"^(?:[0-9]{1,3}(?: [0-9]{3}){1,5}(?:[.,][0-9]+)?|[0-9][0-9,]*(?: [.,] ?|\. )[0-9]{2})"
    );
    let (runs, mut found) = (runs(text), Vec::new());
    let mut rest = &runs[..];
    while let [first, ..] = rest {
        let spaced = spread.find(&text[first.start..]).and_then(|spaced| {
            let end = first.start + spaced.end();
            let last = rest.binary_search_by_key(&end, |run| run.end).ok()?;
            Some((Numeral::new(text, first.start..end)?, last + 1))
        });
        let taken = spaced.as_ref().map_or(1, |(_, taken)| *taken);
        let parts = rest[..taken].iter().flat_map(|run| listed(text, run.clone()));
        match spaced {
            Some((whole, _)) => found.push(Numeral { parts: parts.collect(), ..whole }),
            None => found.extend(parts),
        }
        rest = &rest[taken..];
    }
    found
}

fn runs(text: &str) -> Vec<Range<usize>> {
    // A letter that may be a misread digit is taken in too, which makes the whole unreadable: `1O5`
    // holds neither 1 nor 5.
    let run = regex!(
        r"[0-9]+(?:[OoIlSB]*[.,'\u{a0}\u{202f}\u{2009}]?[OoIl]*[0-9]+)*(?:[.,]?[Oo]+(?-u:\b))?"
    );
    // Times and dates. `3:12.50` is a label and an amount.
    let compound =
        regex!(r"[0-9]+(?::[0-9]{2})+(?<cents>[.,][0-9]{2})?(?-u:\b)|[0-9]+(?:[/-][0-9]+){2,}");
    let compounds = compound.captures_iter(text).filter(|found| found.name("cents").is_none());
    let compounds: Vec<_> = compounds.map(|found| found.get_match().range()).collect();
    let stands_alone = |found: &regex::Match<'_>| {
        let next = compounds.partition_point(|range| range.end <= found.start());
        crate::spelling::is_year(found.as_str())
            || !compounds.get(next).is_some_and(|range| range.contains(&found.start()))
    };
    run.find_iter(text).filter(stands_alone).map(|found| found.range()).collect()
}

/// The numeral that a run is or, if it is none, those of a list without spaces.
fn listed(text: &str, run: Range<usize>) -> Vec<Numeral> {
    if let Some(numeral) = Numeral::new(text, run.clone()) {
        return vec![numeral];
    }
    let mut start = run.start;
    let item = |item: &str| {
        let range = start..start + item.len();
        start = range.end + 1;
        Numeral::new(text, range)
    };
    text[run.clone()].split(',').filter_map(item).collect()
}

impl Numeral {
    fn new(text: &str, mut range: Range<usize>) -> Option<Self> {
        let mut digits = text[range.clone()].replace(' ', "");
        // `.50` is a half, but `No.50` and `Total...50` are not.
        if text[..range.start].strip_suffix('.').is_some_and(|before| {
            !before.ends_with(|c: char| c.is_alphanumeric() || c == '.') && !digits.contains('.')
        }) {
            digits.insert_str(0, "0.");
            range.start -= 1;
        }
        let (by_point, by_comma) = (value(&digits, '.'), value(&digits, ','));
        by_point.or(by_comma).map(|_| Self { range, by_point, by_comma, parts: Vec::new() })
    }

    /// A number that has no marks, as one in words has none.
    pub fn exact(range: Range<usize>, value: Decimal) -> Self {
        Self { range, by_point: Some(value), by_comma: Some(value), parts: Vec::new() }
    }

    /// The one mark of the likes of `1,234`, which may be a decimal mark or group thousands.
    pub fn open_mark(&self) -> Option<char> {
        let (point, comma) = self.by_point.zip(self.by_comma).filter(|(a, b)| a != b)?;
        Some(if point < comma { '.' } else { ',' })
    }
}

fn value(digits: &str, mark: char) -> Option<Decimal> {
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    let groups: Vec<&str> = whole.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let is_grouped = match groups[..] {
        // Indian grouping has pairs before the last three.
        [first, ref middle @ .., last] => {
            (first.len() <= 3 && !first.starts_with('0') && last.len() == 3)
                && [2, 3].iter().any(|size| middle.iter().all(|group| group.len() == *size))
        }
        _ => true,
    };
    let mantissa = (groups.concat() + fraction).parse().ok().filter(|_| is_grouped)?;
    Decimal::try_from_i128_with_scale(mantissa, fraction.len().try_into().ok()?).ok()
}
