//! Times of day, on either clock, and their zones.

use std::ops::Range;

use jiff::{civil, tz::Offset};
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
            r"(?x) (?: [0-9]{1,2}[-/.][0-9]{2}[-/.](?:[0-9]{4}|[0-9]{2})(?<glued>[0-9]{2}): | (?<hour>[0-9]+)[:h時时]? )
            (?: (?<minute>[0-9]+) (?::(?<second>[0-9]+)(?:\.[0-9]{3,9})?)? )? (?: \s?(?<half>[AaPp])\.?[Mm](?-u:\b)\.? )?"
        );
        let (plain, mut times, mut from) = (Plain::new(text), Vec::new(), 0);
        while let Some(found) = pattern.captures_at(&plain.text, from) {
            from = found.get_match().end();
            let Some(hour) = found.name("hour").or(found.name("glued")) else { continue };
            let Some(time) = hour.as_str().parse().ok().and_then(|it| clock(it, &found)) else {
                continue;
            };
            let has_seconds = found.name("second").is_some();
            let is_stamp = has_seconds || plain.text[..hour.start()].ends_with('T');
            let (offset, length) = self.zone(&plain.text[from..], time, is_stamp).unzip();
            from += length.unwrap_or(0);
            times.push(Time { range: plain.source(hour.start()..from), time, has_seconds, offset });
        }
        times
    }

    /// The zone at the start of a text, and its bytes. `is_stamp` if a machine wrote the time.
    fn zone(&self, text: &str, time: civil::Time, is_stamp: bool) -> Option<(Offset, usize)> {
        // A short word, such as `Uhr`, may come first.
        let pattern = regex!(
            r"(?x) ^ (?:\ [A-Za-z][a-z]{0,2}(?-u:\b))? (?<space>\ ?) \(? (?<name>[A-Z]{1,5}(?-u:\b))?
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
                let is_span = is_west && (found["space"].is_empty() || hours >= time.hour().into());
                let is_plain = number("minutes").is_some() && (is_stamp || !is_span);
                let minutes = hours * 60 + number("minutes").unwrap_or(0);
                (named.is_some() || is_plain).then_some(if is_west { -minutes } else { minutes })?
            }
            (named, _) => named?,
        };
        Some((Offset::from_seconds(minutes * 60).ok()?, found[0].len()))
    }
}

fn clock(hour: i8, found: &Captures<'_>) -> Option<civil::Time> {
    let part = |name| found.name(name).map(|part| part.as_str());
    let hour = match part("half") {
        Some("A" | "a") if hour == 12 => 0,
        Some("P" | "p") if hour < 12 => hour + 12,
        _ => hour,
    };
    let minute = match part("minute") {
        Some(minute) => minute.parse().ok().filter(|_| minute.len() == 2)?,
        // `9pm` is a time, and `9` is not.
        None => part("half").map(|_| 0)?,
    };
    let second = part("second").map_or(Some(0), |second| second.parse().ok())?;
    civil::Time::new(hour, minute, second, 0).ok()
}
