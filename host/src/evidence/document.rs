//! A document's text, indexed for each way in which a value may be printed.

use serde_json::Number;

use super::{
    DateOrder, Evidence, EvidenceStatus, Hit, Page,
    dates::{Date, Dates},
    numbers::Numbers,
    phrases::Phrases,
    times::{Time, Times},
};
use crate::{schema::shorten, text};

const MAX_CITED_CHARACTERS: usize = 200;

pub(super) struct Document<'a> {
    lines: Vec<Line<'a>>,
    phrases: Phrases,
    numbers: Numbers,
    dates: Dates,
    times: Times,
}

struct Line<'a> {
    page: u32,
    number: u32,
    text: &'a str,
}

impl<'a> Document<'a> {
    pub fn new(pages: &'a [Page], date_order: Option<DateOrder>) -> Self {
        let lines = pages.iter().flat_map(|page| {
            let numbered = page.text.lines().zip(1..);
            numbered.map(|(text, number)| Line { page: page.number, number, text: text.trim() })
        });
        let lines: Vec<_> = lines.filter(|line| !line.text.is_empty()).collect();
        let plain: Vec<String> = lines.iter().map(|line| plain(line.text)).collect();
        Self {
            lines,
            phrases: Phrases::new(&plain),
            numbers: Numbers::new(&plain),
            dates: Dates::new(&plain, date_order),
            times: Times::new(&plain),
        }
    }

    pub fn find_number(&self, number: &Number) -> Option<Hit> {
        self.numbers.find(number)
    }

    /// Finds a string as it is, or as the date, time or amount that it spells.
    pub fn find_text(&self, text: &str) -> Option<Hit> {
        let text = &plain(text);
        let as_written = || self.phrases.find(text).map(Hit::sure);
        if let Some((date, rest)) = Date::from_iso(text) {
            let time = match rest.strip_prefix(['T', ' ']) {
                Some(time) => Time::parse(time),
                None => rest.is_empty().then_some(Time::MIDNIGHT),
            };
            let Some(time) = time else { return as_written() };
            // Midnight is how a date without a time is fitted into a format that needs one.
            let has_time = time.is_midnight() || self.times.find(time).is_some();
            return self.dates.find(date).filter(|_| has_time);
        }
        if let Some(time) = Time::parse(text) {
            return self.times.find(time).or_else(as_written);
        }
        if let Some(hit) = self.numbers.find_amount(text) {
            // Text knows no signs, but a long run of digits may be a code printed in groups.
            return hit.or_else(|| text.bytes().all(|it| it.is_ascii_digit()).then(as_written)?);
        }
        as_written().or_else(|| self.dates.find_spelled(text))
    }

    pub fn cite(&self, hit: Hit) -> Evidence {
        let line = &self.lines[hit.line];
        Evidence {
            status: EvidenceStatus::Found,
            page: Some(line.page),
            line: Some(line.number),
            text: Some(shorten(&text::printable(line.text), MAX_CITED_CHARACTERS)),
            review: hit.review,
        }
    }
}

/// Text with the digits, dashes and full-width forms of other scripts in ASCII.
fn plain(text: &str) -> String {
    // Arabic, Persian, Devanagari, Bengali and Thai.
    const ZEROS: [u32; 5] = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50];
    let ascii = |c: char| match c {
        _ if c.is_ascii() => Some(c),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
        '\u{2019}' => Some('\''),
        '\u{66b}' => Some('.'),
        '\u{66c}' => Some(','),
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(c) - 0xfee0),
        _ => ZEROS.iter().find_map(|zero| char::from_digit(u32::from(c).checked_sub(*zero)?, 10)),
    };
    text.chars().map(|c| ascii(c).unwrap_or(c)).collect()
}
