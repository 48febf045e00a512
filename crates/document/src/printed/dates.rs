//! Dates, in digits or with the month's name.

use std::ops::Range;

use jiff::civil;

use super::script::{Plain, fold};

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

/// Words inside a date, as in `3rd day of June` and `3 de junio de 2018`.
const FILLERS: [&str; 10] = ["st", "nd", "rd", "th", "day", "of", "de", "del", "er", "o"];

/// Years without a century are from this one on.
const FIRST_SHORT_YEAR: i16 = 1970;

/// How to read a date in digits, such as `03/06/18`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// Day, month, year: 3 June 2018.
    Dmy,
    /// Month, day, year: 6 March 2018.
    Mdy,
    /// Year, month, day: 18 June 2003.
    Ymd,
}

/// A date as it is printed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Date {
    /// Its bytes.
    pub range: Range<usize>,
    /// Every way to read it, of which there is at least one, in the order of [`Order`].
    pub readings: Vec<(Order, civil::Date)>,
    /// If not, its readings lie between 1970 and 2069.
    pub has_century: bool,
}

impl Date {
    /// Its reading in this order, if it has one.
    pub fn read(&self, order: Order) -> Option<civil::Date> {
        self.readings.iter().find(|(own, _)| *own == order).map(|(_, date)| *date)
    }
}

/// The dates in a text. One that names its month may run over the end of a line.
pub fn dates(text: &str) -> Vec<Date> {
    let plain = Plain::new(text);
    let tokens = tokens(&plain.text);
    let mut dates: Vec<Date> = Vec::new();
    for (parts, range) in (0..tokens.len()).filter_map(|at| parts(&tokens[at..])) {
        let Some(date) = read(parts, plain.source(range)) else { continue };
        match dates.last_mut().filter(|last| date.range.start < last.range.end) {
            // `12 May 14, 2018` is a number and a date.
            Some(last) if date.has_century && !last.has_century => *last = date,
            Some(_) => {}
            None => dates.push(date),
        }
    }
    dates
}

fn read([a, b, c]: [&str; 3], range: Range<usize>) -> Option<Date> {
    let orders = [(Order::Dmy, [c, b, a]), (Order::Mdy, [c, a, b]), (Order::Ymd, [a, b, c])];
    let readings: Vec<_> =
        orders.into_iter().filter_map(|(order, parts)| Some((order, date(parts)?))).collect();
    let has_century = [a, c].iter().any(|part| part.len() == 4 && part.parse::<u16>().is_ok());
    (!readings.is_empty()).then_some(Date { range, readings, has_century })
}

fn date([year, month, day]: [&str; 3]) -> Option<civil::Date> {
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (2, short) => FIRST_SHORT_YEAR + (short - FIRST_SHORT_YEAR).rem_euclid(100),
        (4, year @ 1000..) => year,
        _ => return None,
    };
    let short = |part: &str| part.parse().ok().filter(|_| part.len() <= 2);
    civil::Date::new(year, short(month).or_else(|| month_named(month))?, short(day)?).ok()
}

fn month_named(word: &str) -> Option<i8> {
    if word.len() < 3 || !word.starts_with(char::is_alphabetic) {
        return None;
    }
    let is_meant = |names: &&str| names.split(' ').any(|name| name.starts_with(word));
    let mut months = (1..).zip(MONTHS).filter(|(_, names)| is_meant(names));
    months.next().filter(|_| months.next().is_none()).map(|(month, _)| month)
}

/// A run of digits or of letters.
struct DateToken {
    text: String,
    range: Range<usize>,
    /// What stands between it and the one before.
    gap: String,
    /// Whether it is tied to a number before it by the same mark that follows it.
    is_mid_chain: bool,
}

impl DateToken {
    fn is_number(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }
}

fn tokens(text: &str) -> Vec<DateToken> {
    let (mut tokens, mut gap) = (Vec::<DateToken>::new(), String::new());
    for (at, printed) in text.char_indices() {
        let range = at..at + printed.len_utf8();
        for c in fold(if "年月년월".contains(printed) { '/' } else { printed }) {
            match tokens.last_mut() {
                _ if !c.is_ascii_alphanumeric() => gap.push(c),
                Some(last) if gap.is_empty() && last.is_number() == c.is_ascii_digit() => {
                    last.text.push(c);
                    last.range.end = range.end;
                }
                _ => {
                    let (gap, range) = (std::mem::take(&mut gap), range.clone());
                    tokens.push(DateToken { text: c.into(), range, gap, is_mid_chain: false });
                }
            }
        }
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

/// The three parts of what is laid out as a date at the start of `tokens`, and their bytes.
fn parts(tokens: &[DateToken]) -> Option<([&str; 3], Range<usize>)> {
    let DateToken { text: compact, range, .. } = tokens.first()?;
    if tokens[0].is_number() && compact.len() == 8 {
        return Some(([&compact[..4], &compact[4..6], &compact[6..]], range.clone()));
    }
    let [a, b, c] = tokens.first_chunk()?;
    let marks = [b.gap.trim(), c.gap.trim()];
    let goes_on = |marks: &[&str]| {
        tokens.get(3).is_some_and(|next| next.is_number() && marks.contains(&next.gap.as_str()))
    };
    let mut last = c.text.as_str();
    let is_date = if a.is_number() && b.is_number() {
        let is_marked = marks[0] == marks[1] && matches!(marks[0], "/" | "-" | ".");
        let is_spaced = marks == ["", ""]
            && !(b.gap.contains('\n') || c.gap.contains('\n'))
            && a.text.len() + c.text.len() == 6;
        // OCR glues an hour to the date before it, as in `22-05-201819:54`.
        let has_hour =
            matches!(last.len(), 4 | 6) && last.len() == c.range.len() && goes_on(&[":"]);
        if is_marked && has_hour {
            last = &last[..last.len() - 2];
        }
        // Not three groups out of a longer number, such as a telephone's.
        (is_marked || is_spaced) && !a.is_mid_chain && !c.is_mid_chain
    } else {
        // Neither `3 June 18:30` nor `2 Mac 12.50` gives a year.
        let is_cents = b.is_number() && c.gap.len() == 1 && c.gap != " ";
        let is_other =
            c.text.len() == 2 && (goes_on(&[":", ".", ","]) || (is_cents && c.gap != b.gap));
        let is_mark = |c: char| "/-.,'".contains(c) || c.is_whitespace();
        !is_other && marks.iter().all(|mark| mark.chars().all(is_mark))
    };
    let end = c.range.end - (c.text.len() - last.len());
    is_date.then_some(([&a.text, &b.text, last], a.range.start..end))
}
