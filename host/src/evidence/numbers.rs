//! Numbers, however their digits are grouped. They are compared exactly, as decimal text.

use std::{collections::HashMap, ops::Range, sync::LazyLock};

use medialens_document::printed::{self, Sign};
use regex::Regex;
use serde_json::Number;

use super::{Doubt, Hit, starting_within, text::lines};

static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^-?(?<before>[A-Z]{0,3})\p{Sc}? ?-?(?<digits>[0-9](?:[0-9.,']*[0-9])?) ?\p{Sc}?(?<after>[A-Z]{0,3})$";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The numbers in a document.
#[derive(Default)]
pub(super) struct Numbers {
    /// By magnitude, and once more with `-` before it if they may be negative.
    printed: HashMap<String, Vec<PrintedNumber>>,
    /// The decimal marks of numbers that can be read in only one way.
    decimal_marks: Vec<char>,
}

#[derive(Clone)]
struct PrintedNumber {
    range: Range<usize>,
    sign: Sign,
    /// For the likes of `1,234`: the decimal mark under which it has this value.
    assumes: Option<char>,
    part_of: Option<Range<usize>>,
}

impl Numbers {
    pub fn new(text: &str) -> Self {
        let mut numbers = Self::default();
        for (start, line) in lines(text) {
            for number in printed::numbers(line) {
                let whole = numbers.add(&number, start, None);
                for part in &number.parts {
                    numbers.add(part, start, Some(whole.clone()));
                }
            }
        }
        numbers
    }

    pub fn find(&self, number: &Number, within: &Range<usize>) -> Option<Hit> {
        // Unlike JSON's, Rust's own spelling of a float has no exponent. Adding zero undoes -0.
        let float = number.as_f64().filter(|_| number.is_f64());
        self.find_value(
            &float.map_or_else(|| number.to_string(), |it| (it + 0.0).to_string()),
            within,
        )
    }

    /// Looks for the number that `text` spells, such as `$1,234.50`. `None` if it spells none.
    pub fn find_amount(&self, text: &str, within: &Range<usize>) -> Option<Option<Hit>> {
        let amount = AMOUNT.captures(text)?;
        let digits = &amount["digits"];
        let has_letters = !amount["before"].is_empty() || !amount["after"].is_empty();
        let has_cents = digits.rfind(['.', ',']).is_some_and(|mark| digits.len() - mark == 3);
        let is_padded = digits.starts_with('0') && digits[1..].starts_with(char::is_numeric);
        // `INV204` and `007` are codes.
        if is_padded || (has_letters && !has_cents) {
            return None;
        }
        let number = printed::numbers(digits).pop().filter(|it| it.range.len() == digits.len())?;
        let sign = if text.contains('-') { "-" } else { "" };
        let values = number.readings.iter().map(|reading| format!("{sign}{}", reading.magnitude));
        Some(Hit::best(values.filter_map(|value| self.find_value(&value, within))))
    }

    fn find_value(&self, value: &str, within: &Range<usize>) -> Option<Hit> {
        let all = starting_within(self.printed.get(value)?, within, |it| it.range.start);
        Hit::best(all.iter().cloned().map(|PrintedNumber { range, sign, assumes, part_of }| {
            let is_unusual = assumes.is_some_and(|mark| {
                !self.decimal_marks.is_empty() && !self.decimal_marks.contains(&mark)
            });
            let doubt = if sign == Sign::Minus && !value.starts_with('-') {
                Some(Doubt::MinusSign)
            } else {
                is_unusual.then_some(Doubt::DecimalMark)
            };
            Hit { doubt, part_of, ..Hit::sure(range) }
        }))
    }

    /// Adds every reading of a number in the line that starts at `start`, and returns its bytes.
    fn add(
        &mut self,
        number: &printed::Number,
        start: usize,
        part_of: Option<Range<usize>>,
    ) -> Range<usize> {
        let mark = number.decimal_mark().filter(|mark| !self.decimal_marks.contains(mark));
        self.decimal_marks.extend(mark);
        let range = start + number.range.start..start + number.range.end;
        for reading in &number.readings {
            let assumes = reading.mark.filter(|_| number.readings.len() > 1);
            let printed = PrintedNumber {
                range: range.clone(),
                sign: number.sign,
                assumes,
                part_of: part_of.clone(),
            };
            let share = number.is_percentage.then(|| hundredth(&reading.magnitude));
            for magnitude in share.into_iter().chain([reading.magnitude.clone()]) {
                let negative = (number.sign != Sign::None).then(|| format!("-{magnitude}"));
                for value in negative.into_iter().chain([magnitude]) {
                    self.printed.entry(value).or_default().push(printed.clone());
                }
            }
        }
        range
    }
}

fn hundredth(magnitude: &str) -> String {
    let (whole, fraction) = magnitude.split_once('.').unwrap_or((magnitude, ""));
    let whole = format!("{whole:0>3}");
    let (whole, moved) = whole.split_at(whole.len() - 2);
    format!("{whole}.{moved}{fraction}").trim_end_matches('0').trim_end_matches('.').into()
}
