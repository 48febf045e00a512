//! Times of day, on either clock, and their zones.

use std::ops::Range;

use jiff::{civil, tz::Offset};
use medialens_language::HalfDay;
use regex::{Captures, regex};

use super::{Conventions, plain::Plain};

/// In hours.
const MAX_OFFSET: i32 = 14;

/// A time of day.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Time {
    /// Its bytes, with those of its zone.
    pub range: Range<usize>,
    /// On the 24-hour clock.
    pub time: civil::Time,
    /// Whether seconds are printed.
    pub has_seconds: bool,
    /// Its zone, if one is printed that has only one meaning.
    pub offset: Option<Offset>,
}

impl Conventions {
    /// The times in a text, such as `19:54:52`, `19h54`, `9pm` and `14:30 +02:00`.
    pub fn times(&self, text: &str) -> Vec<Time> {
        // OCR glues a time to the date before it, as in `22-05-201819:54`.
        let pattern = regex!(
            r"(?x) (?: [0-9]{1,2}[-/.][0-9]{2}[-/.](?:[0-9]{4}|[0-9]{2})(?<glued>[0-9]{2}): | (?<hour>[0-9]+)[:h時时点]? )
            (?: (?<minute>[0-9]+) 分? (?::(?<second>[0-9]+)(?:\.[0-9]{3,9})?)? )?"
        );
        let (plain, mut times, mut from) = (Plain::new(text), Vec::new(), 0);
        let text = plain.text.as_str();
        while let Some(found) = pattern.captures_at(text, from) {
            from = found.get_match().end();
            let Some(hour) = found.name("hour").or(found.name("glued")) else { continue };
            let (before, mut start) = (&text[..hour.start()], hour.start());
            let after = self.vocabulary().half_day_at_start(&text[from..]);
            from += after.map_or(0, |(_, length)| length);
            let half = after.or_else(|| {
                let half =
                    found.name("minute").and_then(|_| self.vocabulary().half_day_at_end(before));
                half.inspect(|(_, length)| start -= length)
            });
            let Some(time) = clock(hour.as_str(), &found, half.map(|it| it.0)) else { continue };
            let has_seconds = found.name("second").is_some();
            let is_stamp = has_seconds || before.ends_with('T');
            let (offset, length) = self.zone(&text[from..], time, is_stamp).unzip();
            from += length.unwrap_or(0);
            times.push(Time { range: plain.source(start..from), time, has_seconds, offset });
        }
        times
    }

    /// The zone at the start of a text, and its bytes. `is_stamp` if a machine wrote the time.
    fn zone(&self, text: &str, time: civil::Time, is_stamp: bool) -> Option<(Offset, usize)> {
        // A word or two may come first, such as `Uhr` or `local time`.
        let pattern = regex!(
            r"(?x) ^ (?:\ [A-Za-z][a-z]{0,4}(?-u:\b)){0,2} (?<space>\ {0,2}) \(? (?<name>[A-Z]{1,5}(?-u:\b)|[А-Я]{3})?
            (?: \ ? (?<sign>[+-]) (?<hours>[0-9]{1,2}) (?: :? (?<minutes>00|30|45) )? (?-u:\b) )? \)?"
        );
        let found = pattern.captures(text)?;
        let number = |name| found.name(name).and_then(|it| it.as_str().parse::<i32>().ok());
        let named = match found.name("name").map(|it| it.as_str()) {
            Some("Z") if found["space"].is_empty() => Some(0),
            Some(name) => Some(self.vocabulary().zone(name)?),
            None => None,
        };
        let minutes = match (named, number("hours")) {
            (None | Some(0), Some(hours @ ..=MAX_OFFSET)) => {
                let is_west = &found["sign"] == "-";
                // `09:00-12:00` is a span of time, and `18:00 +1` is the next day.
                let is_later = i32::from(time.hour()) < hours && time.minute() == 0;
                let is_span = is_west && (found["space"].len() != 1 || is_later);
                let is_plain = match number("minutes") {
                    _ if text[found[0].len()..].starts_with(':') => false,
                    Some(_) => is_stamp || !is_span,
                    None => is_stamp && found["space"].is_empty() && found["hours"].len() == 2,
                };
                let minutes = hours * 60 + number("minutes").unwrap_or(0);
                (named.is_some() || is_plain).then_some(if is_west { -minutes } else { minutes })?
            }
            (named, _) => named?,
        };
        Some((Offset::from_seconds(minutes * 60).ok()?, found[0].len()))
    }
}

fn clock(hour: &str, found: &Captures<'_>, half: Option<HalfDay>) -> Option<civil::Time> {
    let part = |name| found.name(name).map(|part| part.as_str());
    let hour = match (hour.parse().ok()?, half) {
        (12, Some(HalfDay::Morning)) => 0,
        (hour @ ..12, Some(HalfDay::Afternoon)) => hour + 12,
        (hour, _) => hour,
    };
    let minute = match part("minute") {
        Some(minute) => minute.parse().ok().filter(|_| minute.len() == 2)?,
        // `9pm` is a time, and `9` is not.
        None => half.map(|_| 0)?,
    };
    let second = part("second").map_or(Some(0), |second| second.parse().ok())?;
    civil::Time::new(hour, minute, second, 0).ok()
}
