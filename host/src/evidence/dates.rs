//! Dates, in digits or with the month's name.

use std::{fmt, str::FromStr};

use super::{Hit, phrases::fold};
use crate::error::{self, Error};

/// In English, German, French, Spanish, Italian, Portuguese, Dutch, Malay and Indonesian. The first
/// three or more letters of a name stand for it too.
const MONTHS: [&str; 12] = [
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz maerz mrz mars marzo marco maart mrt mac maret",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho julai",
    "august aout agosto augustus ogos agustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro disember desember",
];

/// Words inside a date, as in `3rd of June` and `3 de junio de 2018`.
const FILLERS: [&str; 9] = ["st", "nd", "rd", "th", "of", "de", "del", "er", "o"];

/// How to read a date in digits, such as `03/06/18`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DateOrder {
    /// Day, month, year: 3 June 2018.
    Dmy,
    /// Month, day, year: 6 March 2018.
    Mdy,
    /// Year, month, day: 18 June 2003.
    Ymd,
}

impl DateOrder {
    const ALL: [Self; 3] = [Self::Dmy, Self::Mdy, Self::Ymd];
}

impl fmt::Display for DateOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dmy => "dmy",
            Self::Mdy => "mdy",
            Self::Ymd => "ymd",
        })
    }
}

impl FromStr for DateOrder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let named = Self::ALL.into_iter().find(|it| it.to_string().eq_ignore_ascii_case(text));
        named.ok_or_else(|| error::config("a date order is `dmy`, `mdy` or `ymd`"))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Date {
    /// Under 100 when printed without its century.
    year: u16,
    month: u16,
    day: u16,
}

impl Date {
    /// Reads `YYYY-MM-DD` from the start of `text`, and returns the rest too.
    pub fn from_iso(text: &str) -> Option<(Self, &str)> {
        let (date, rest) = text.split_at_checked(10)?;
        let [year, month, day] = date.split('-').collect::<Vec<_>>()[..] else { return None };
        Some((Self::new(year, month, day).filter(|_| year.len() == 4)?, rest))
    }

    fn new(year: &str, month: &str, day: &str) -> Option<Self> {
        let has_lengths = matches!(year.len(), 2 | 4) && day.len() <= 2;
        let month = month.parse().ok().filter(|_| month.len() <= 2).or_else(|| month_named(month));
        let date = Self { year: year.parse().ok()?, month: month?, day: day.parse().ok()? };
        let days = match date.month {
            2 => 28 + u16::from(date.year.is_multiple_of(4)),
            4 | 6 | 9 | 11 => 30,
            1..=12 => 31,
            _ => 0,
        };
        let has_year = year.len() == 2 || date.year >= 1000;
        (has_lengths && has_year && (1..=days).contains(&date.day)).then_some(date)
    }

    fn matches(self, other: Self) -> bool {
        let (short, long) = (self.year.min(other.year), self.year.max(other.year));
        (self.month, self.day) == (other.month, other.day)
            && (short == long || (short < 100 && [1900, 2000].contains(&(long - short))))
    }
}

fn month_named(word: &str) -> Option<u16> {
    if word.len() < 3 || !word.starts_with(char::is_alphabetic) {
        return None;
    }
    let is_meant = |names: &&str| names.split(' ').any(|name| name.starts_with(word));
    let mut months = (1..).zip(MONTHS).filter(|(_, names)| is_meant(names));
    months.next().filter(|_| months.next().is_none()).map(|(month, _)| month)
}

/// The dates in a document.
pub(super) struct Dates {
    printed: Vec<Printed>,
    order: Option<DateOrder>,
}

struct Printed {
    line: usize,
    readings: Vec<(DateOrder, Date)>,
}

impl Dates {
    pub fn new(lines: &[String], order: Option<DateOrder>) -> Self {
        let tokens = tokens(lines);
        let printed = (0..tokens.len()).filter_map(|at| {
            let readings = readings(parts(&tokens[at..])?, order);
            (!readings.is_empty()).then_some(Printed { line: tokens[at].line, readings })
        });
        Self { printed: printed.collect(), order }
    }

    pub fn find(&self, wanted: Date) -> Option<Hit> {
        Hit::best(self.printed.iter().filter_map(|Printed { line, readings }| {
            readings.iter().find(|(_, date)| date.matches(wanted))?;
            // Nearly any `25/04/18` could have its year first, but few do: that casts no doubt.
            let is_rival = |(order, date): &&(DateOrder, Date)| {
                *order != DateOrder::Ymd && !date.matches(wanted)
            };
            let review = readings.iter().find(is_rival).map(|(_, Date { year, month, day })| {
                let year = if *year < 100 { year + wanted.year / 100 * 100 } else { *year };
                let advice = if self.order.is_none() { "; set --date-order" } else { "" };
                format!("the date could also be {year:04}-{month:02}-{day:02}{advice}")
            });
            Some(Hit { line: *line, review })
        }))
    }

    /// Finds text that is one date, in whichever spelling the document has it.
    pub fn find_spelled(&self, text: &str) -> Option<Hit> {
        let tokens = tokens(&[text.into()]);
        let parts = parts(&tokens).filter(|_| tokens.len() == 3)?;
        let mut readings = readings(parts, self.order);
        if readings.len() > 1 {
            readings.retain(|(order, _)| *order != DateOrder::Ymd);
        }
        Hit::best(readings.into_iter().filter_map(|(_, date)| self.find(date)))
    }
}

/// Every way to read three parts, or just the way that the user named if they allow it.
fn readings([a, b, c]: [&str; 3], preferred: Option<DateOrder>) -> Vec<(DateOrder, Date)> {
    let read = |order| match order {
        DateOrder::Dmy => Some((order, Date::new(c, b, a)?)),
        DateOrder::Mdy => Some((order, Date::new(c, a, b)?)),
        DateOrder::Ymd => Some((order, Date::new(a, b, c)?)),
    };
    match preferred.and_then(read) {
        Some(reading) => vec![reading],
        None => DateOrder::ALL.into_iter().filter_map(read).collect(),
    }
}

/// A run of digits or of letters.
struct Token {
    text: String,
    /// What stands between it and the one before.
    gap: String,
    line: usize,
    /// Whether it is tied to a number before it by the same mark that follows it.
    is_mid_chain: bool,
}

impl Token {
    fn is_number(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }
}

fn tokens(lines: &[String]) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut gap = String::new();
    for (line, text) in lines.iter().enumerate() {
        for c in text.chars().flat_map(|c| if "年月년월".contains(c) { fold('/') } else { fold(c) })
        {
            match tokens.last_mut() {
                _ if !c.is_ascii_alphanumeric() => gap.push(c),
                Some(last) if gap.is_empty() && last.is_number() == c.is_ascii_digit() => {
                    last.text.push(c);
                }
                _ => {
                    let gap = std::mem::take(&mut gap);
                    tokens.push(Token { text: c.into(), gap, line, is_mid_chain: false });
                }
            }
        }
        gap.push(' ');
    }
    tokens.retain(|token| !FILLERS.contains(&token.text.as_str()));
    for at in 2..tokens.len() {
        let [before, token, after] = &mut tokens[at - 2..=at] else { continue };
        token.is_mid_chain = before.is_number()
            && after.is_number()
            && token.gap == after.gap
            && matches!(token.gap.as_str(), "/" | "-" | ".");
    }
    tokens
}

/// The three parts of what is laid out as a date at the start of `tokens`.
fn parts(tokens: &[Token]) -> Option<[&str; 3]> {
    let compact = &tokens.first()?.text;
    if tokens[0].is_number() && compact.len() == 8 {
        return Some([&compact[..4], &compact[4..6], &compact[6..]]);
    }
    let [a, b, c] = tokens.first_chunk()?;
    let marks = [b.gap.trim(), c.gap.trim()];
    let is_date = if a.is_number() && b.is_number() {
        let is_marked = marks[0] == marks[1] && matches!(marks[0], "/" | "-" | ".");
        let is_spaced = marks == ["", ""] && a.line == c.line && a.text.len() + c.text.len() == 6;
        // Not three groups out of a longer number, such as a telephone's.
        (is_marked || is_spaced) && !a.is_mid_chain && !c.is_mid_chain
    } else {
        // In `3 June 18:30` no year is given.
        let starts_time = tokens.get(3).is_some_and(|it| it.gap == ":" && c.text.len() == 2);
        !starts_time && marks.iter().all(|mark| mark.chars().all(|c| "/-.,' ".contains(c)))
    };
    is_date.then_some([&a.text, &b.text, &c.text])
}
