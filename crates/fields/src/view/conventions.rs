//! How one document writes its numbers and dates.

use std::sync::LazyLock;

use jiff::civil;
use medialens_document::printed::{self, Order, Sign};
use regex::Regex;

use super::TextCell;

/// The end of an address in the United States, such as `Austin, TX 78701`.
static STATE_AND_ZIP: LazyLock<Regex> =
    LazyLock::new(|| crate::regex(r"[A-Za-z],? [A-Z]{2},? [0-9]{5}(?:-[0-9]{4})?(?:$|,| US)"));

/// The cells from which the conventions are learnt.
const SAMPLE: usize = 2_000;

#[derive(Clone, Copy)]
pub(crate) struct Conventions {
    pub decimal_mark: char,
    pub date_order: Order,
    /// Whether it has an address in the United States.
    pub is_american: bool,
}

impl Conventions {
    pub(super) fn of(cells: &[TextCell], date_order: Option<Order>) -> Self {
        let texts = || cells.iter().take(SAMPLE).map(|cell| cell.text.as_str());
        let numbers = texts().flat_map(printed::numbers);
        let commas: i32 = numbers
            .filter_map(|number| number.decimal_mark())
            .map(|mark| if mark == ',' { 1 } else { -1 })
            .sum();
        let is_american = texts().any(|text| STATE_AND_ZIP.is_match(text));
        let date_order = date_order.unwrap_or_else(|| {
            let in_digits = |text| {
                let is_digits = |it: &str| !it.contains(char::is_alphabetic);
                let dates = printed::dates(text).into_iter();
                dates.filter(move |date| is_digits(&text[date.range.clone()]))
            };
            let fits = |date: &printed::Date, order| i32::from(date.read(order).is_some());
            let month_first: i32 = texts()
                .flat_map(in_digits)
                .map(|it| fits(&it, Order::Mdy) - fits(&it, Order::Dmy))
                .sum();
            if month_first > 0 || (month_first == 0 && is_american) {
                Order::Mdy
            } else {
                Order::Dmy
            }
        });
        Self { decimal_mark: if commas > 0 { ',' } else { '.' }, date_order, is_american }
    }

    pub fn date(self, date: &printed::Date) -> civil::Date {
        date.read(self.date_order).unwrap_or(date.readings[0].1)
    }

    /// As decimal text, with its sign.
    pub fn number(self, number: &printed::Number) -> String {
        let magnitude = &number.read(self.decimal_mark).magnitude;
        let is_negative = number.sign == Sign::Minus && magnitude != "0";
        format!("{}{magnitude}", if is_negative { "-" } else { "" })
    }
}
