//! Numbers, however they are printed. They are compared exactly, as decimals.

use std::{collections::HashMap, ops::Range};

use medialens_document::printed::{self, Conventions, Decimal};
use regex::regex;
use serde_json::{Number, Value};

use super::{Doubt, Hit, starting_within};

/// The numbers in the documents, under each value that they may be taken for.
#[derive(Default)]
pub(super) struct Numbers(HashMap<Decimal, Vec<PrintedNumber>>);

#[derive(Clone)]
struct PrintedNumber {
    range: Range<usize>,
    /// What else it may be, unless it is surely this value.
    rival: Option<Decimal>,
    /// The number that it is a part of, by its spaces or by a word such as `million`.
    part_of: Option<Range<usize>>,
    is_unscaled: bool,
}

impl Numbers {
    /// Adds those of a line that starts at this byte.
    pub fn add(&mut self, line: &str, start: usize, conventions: &Conventions) {
        for number in conventions.numbers(line) {
            let whole = self.add_readings(&number, start, None);
            for part in &number.parts {
                self.add_readings(part, start, Some(whole.clone()));
            }
        }
    }

    /// Returns its bytes.
    fn add_readings(
        &mut self,
        number: &printed::Number,
        start: usize,
        part_of: Option<Range<usize>>,
    ) -> Range<usize> {
        let range = start + number.range.start..start + number.range.end;
        let readings = || number.readings.iter().map(|(value, _)| value);
        // A value that has lost its minus is found too, and doubted.
        let unsigned = readings().map(|it| it.abs()).filter(|it| readings().all(|own| own != *it));
        for value in readings().chain(unsigned) {
            let rival = number.readings.rival_of(value);
            let mut add = |divisor: Decimal, part_of, is_unscaled| {
                let Some(value) = value.checked_div(divisor) else { return };
                let rival = rival.and_then(|it| it.checked_div(divisor));
                let all = self.0.entry(value).or_insert_with(|| Vec::with_capacity(1));
                all.push(PrintedNumber { range: range.clone(), rival, part_of, is_unscaled });
            };
            add(Decimal::ONE, part_of.clone(), false);
            if number.is_percentage {
                add(Decimal::ONE_HUNDRED, part_of.clone(), false);
            }
            if number.scale != Decimal::ONE {
                add(number.scale, Some(range.clone()), true);
            }
        }
        range
    }

    /// `counts_in_scale` tells whether 2.5 is the whole of `2.5 million` for this field.
    pub fn find(
        &self,
        number: &Number,
        within: &Range<usize>,
        counts_in_scale: impl Fn() -> bool,
    ) -> Option<Hit> {
        // Unlike JSON's, Rust's own spelling of a float has no exponent.
        let float = number.as_f64().filter(|_| number.is_f64());
        let digits = float.map_or_else(|| number.to_string(), |it| it.to_string());
        self.find_value(Decimal::from_str_exact(&digits).ok()?, within, counts_in_scale)
    }

    /// Looks for the number that `text` spells, such as `$1,234.50`. `None` if it spells none.
    pub fn find_amount(
        &self,
        text: &str,
        within: &Range<usize>,
        conventions: &Conventions,
    ) -> Option<Option<Hit>> {
        let amount = regex!(
            r"^-?(?<before>[A-Z]{0,3})\p{Sc}? ?-?(?<digits>[0-9](?:[0-9.,']*[0-9])?) ?\p{Sc}?(?<after>[A-Z]{0,3})$"
        );
        let amount = amount.captures(text)?;
        let digits = &amount["digits"];
        let has_letters = !amount["before"].is_empty() || !amount["after"].is_empty();
        let has_cents = digits.rfind(['.', ',']).is_some_and(|mark| digits.len() - mark == 3);
        let is_padded = digits.starts_with('0') && digits[1..].starts_with(char::is_numeric);
        // `INV204` and `007` are codes.
        if is_padded || (has_letters && !has_cents) {
            return None;
        }
        let number =
            conventions.numbers(digits).pop().filter(|it| it.range.len() == digits.len())?;
        let values =
            number.readings.iter().map(|(it, _)| if text.contains('-') { -it } else { it });
        let hit = Hit::best(values.filter_map(|value| self.find_value(value, within, || false)));
        // As text it is what is printed, whichever number that is.
        Some(hit.map(|hit| Hit {
            doubt: hit.doubt.filter(|it| *it != Doubt::DecimalMark),
            rival: None,
            ..hit
        }))
    }

    fn find_value(
        &self,
        value: Decimal,
        within: &Range<usize>,
        counts_in_scale: impl Fn() -> bool,
    ) -> Option<Hit> {
        let all = starting_within(self.0.get(&value)?, within, |it| it.range.start);
        Hit::best(all.iter().cloned().map(
            |PrintedNumber { range, rival, part_of, is_unscaled }| {
                let doubt =
                    |rival: Decimal| match rival.is_sign_negative() == value.is_sign_negative() {
                        true => Doubt::DecimalMark,
                        false => Doubt::MinusSign,
                    };
                Hit {
                    doubt: rival.map(doubt),
                    rival: rival
                        .and_then(|it| it.normalize().to_string().parse().ok())
                        .map(Value::Number),
                    part_of: part_of.filter(|_| !(is_unscaled && counts_in_scale())),
                    ..Hit::sure(range)
                }
            },
        ))
    }
}
