//! Dates, in digits or with the month's name.

use std::ops::Range;

use jiff::civil;
use medialens_language::Order;

use super::{
    Conventions, Readings,
    date_tokens::{Layout, Token, is_digits, tokens},
    plain::Plain,
};

/// A short year is at most so many years ahead, and so many if it is known not to be long past.
const AHEAD: i16 = 30;
const FAR_AHEAD: i16 = 70;
/// As Poles and others write months.
const ROMAN: [&str; 12] =
    ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii"];

/// A date as it is printed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Date {
    /// Its bytes.
    pub range: Range<usize>,
    /// If the user has named an order that it fits, there is only that one.
    pub readings: Readings<civil::Date>,
    /// If not, its readings lie within the last 70 years and the next 30.
    pub has_century: bool,
    today: civil::Date,
}

/// What is known of a date, whatever its digits. It tells the century of a short year.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tense {
    /// It has been, as a birth has.
    Past,
    /// It is not long past, as an expiry is not.
    Future,
    /// Nothing.
    Any,
}

impl Date {
    /// Its likeliest value.
    pub fn value(&self, tense: Tense) -> civil::Date {
        let date = self.readings.best();
        let centuries = match tense {
            _ if self.has_century => 0,
            Tense::Past => -i16::from(date > self.today),
            Tense::Future => i16::from(date.year() + 100 <= self.today.year() + FAR_AHEAD),
            Tense::Any => 0,
        };
        date.with().year(date.year() + 100 * centuries).build().unwrap_or(date)
    }
}

/// A date before the document has been asked what it means.
pub(super) struct Spelling {
    pub range: Range<usize>,
    /// There is at least one.
    pub readings: Vec<(Order, civil::Date)>,
    pub has_century: bool,
    /// What stands between its parts, if they are all digits.
    pub mark: Option<char>,
}

impl Spelling {
    pub fn read(&self, order: Order) -> Option<civil::Date> {
        self.readings.iter().find(|(own, _)| *own == order).map(|(_, date)| *date)
    }
}

impl Conventions {
    /// The dates in a text. One that names its month may run over the end of a line.
    pub fn dates(&self, text: &str) -> Vec<Date> {
        let plain = Plain::new(text);
        let date = |spelling: Spelling| {
            let named = self.date_order.filter(|_| spelling.mark.is_some());
            let named = named.and_then(|order| spelling.read(order)).map(Readings::only);
            let weighed = |(order, date): &(Order, civil::Date)| {
                (*date, self.dates.weight(&spelling, *order, *date, self.today))
            };
            let readings =
                named.or_else(|| Readings::weighed(spelling.readings.iter().map(weighed)))?;
            let (range, has_century) = (plain.source(spelling.range), spelling.has_century);
            Some(Date { range, readings, has_century, today: self.today })
        };
        self.spellings(&plain.text).into_iter().filter_map(date).collect()
    }

    /// The days that the first date in a text may be if a person typed it, each with whether the
    /// document writes dates in that order. A slip must not pass for a date in another order.
    pub fn typed_days(&self, text: &str) -> Vec<(civil::Date, bool)> {
        let Some(spelling) = self.spellings(&Plain::new(text).text).into_iter().next() else {
            return Vec::new();
        };
        let is_own = |order| match (order, spelling.mark, self.date_order) {
            (Order::Ymd, ..) if spelling.has_century => true,
            (Order::Dmy | Order::Mdy, None, _) => true,
            (_, Some(_), Some(named)) => order == named,
            _ => self.dates.allows(&spelling, order),
        };
        let days = spelling.readings.iter().map(|(order, day)| (*order, *day, is_own(*order)));
        // `31.04.26` is far more often a slip than a day in 2031.
        let days = days.filter(|(order, _, is_own)| *is_own || *order != Order::Ymd);
        days.map(|(_, day, is_own)| (day, is_own)).collect()
    }

    pub(super) fn spellings(&self, text: &str) -> Vec<Spelling> {
        if !text.contains(|c: char| c.is_ascii_digit() || c == '年') {
            return Vec::new();
        }
        let tokens = tokens(text, self.vocabulary());
        let is_weak = |it: &Spelling| {
            !it.has_century
                || text[it.range.clone()].contains('\n')
                || it.readings[0].1.year() < 1900
        };
        let mut dates: Vec<Spelling> = Vec::new();
        for date in (0..tokens.len()).filter_map(|at| self.spelling(&tokens[at..])) {
            match dates.last_mut().filter(|last| date.range.start < last.range.end) {
                // `12 May 14, 2018` is a number and a date.
                Some(last) if date.has_century && is_weak(last) => *last = date,
                Some(_) => {}
                None => dates.push(date),
            }
        }
        dates
    }

    /// The date at the start of some tokens.
    fn spelling(&self, tokens: &[Token]) -> Option<Spelling> {
        let Layout { parts: [a, b, c], range, mark, is_tied } = Layout::of(tokens)?;
        let mut orders =
            vec![(Order::Dmy, [c, b, a]), (Order::Mdy, [c, a, b]), (Order::Ymd, [a, b, c])];
        // Latvian has `2026. gada 14. marts`.
        if mark.is_none() && is_digits(a) && is_digits(b) {
            orders = vec![(Order::Ymd, [a, c, b])];
        }
        // `84/1/1` is an invoice's number, unless dates are written so.
        if a.len() == 2 && b.len() + c.len() < 4 && !self.writes_year_first() {
            orders.retain(|(order, _)| *order != Order::Ymd);
        }
        let has_century = [a, c].iter().any(|part| part.len() == 4 && is_digits(part));
        let mut readings = Vec::new();
        for (order, [year, month, day]) in orders {
            let Some((year, day)) = self.year(year).zip(short(day)) else { continue };
            let months = match short(month) {
                Some(month) => vec![month],
                None if is_digits(month) => continue,
                None => self.months(month, is_tied, has_century),
            };
            let dates = months.into_iter().filter_map(|it| civil::Date::new(year, it, day).ok());
            readings.extend(dates.map(|date| (order, date)));
        }
        (!readings.is_empty()).then_some(Spelling { range, readings, has_century, mark })
    }

    fn writes_year_first(&self) -> bool {
        self.date_order == Some(Order::Ymd)
            || self.vocabulary().languages().any(|it| it.date_order.contains(&Order::Ymd))
    }

    fn year(&self, digits: &str) -> Option<i16> {
        let latest = self.today.year() + AHEAD;
        match (digits.len(), digits.parse::<i16>().ok()?) {
            (2, short) => Some(latest - (latest - short).rem_euclid(100)),
            (4, year @ 1000..) => Some(year),
            _ => None,
        }
    }

    fn months(&self, word: &str, is_tied: bool, has_century: bool) -> Vec<i8> {
        // `2 x 2000` is a product.
        let is_roman = |it: &(i8, &str)| it.1 == word && has_century && (is_tied || word.len() > 1);
        match (1..).zip(ROMAN).find(is_roman) {
            Some((month, _)) => vec![month],
            None => self.vocabulary().months(word, is_tied),
        }
    }
}

fn short(part: &str) -> Option<i8> {
    part.parse().ok().filter(|_| part.len() <= 2)
}
