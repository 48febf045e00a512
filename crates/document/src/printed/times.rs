//! Times of day, on either clock.

use std::{ops::Range, sync::LazyLock};

use jiff::civil;
use regex::{Captures, Regex};

use super::{regex, script::Plain};

/// OCR glues a time to the date before it, as in `22-05-201819:54`.
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?:[0-9]{1,2}[-/.][0-9]{2}[-/.](?:[0-9]{4}|[0-9]{2})(?<glued>[0-9]{2}):|(?<hour>[0-9]+)[:h]?)",
        r"(?:(?<minute>[0-9]+)(?::(?<second>[0-9]+))?)?(?:\s?(?<half>[AaPp])\.?[Mm](?-u:\b)\.?)?",
    ))
});

/// A time of day.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Time {
    /// Its bytes.
    pub range: Range<usize>,
    /// On the 24-hour clock.
    pub time: civil::Time,
    /// Whether seconds are printed.
    pub has_seconds: bool,
}

/// The times in a text, such as `19:54:52`, `19h54` and `9pm`.
pub fn times(text: &str) -> Vec<Time> {
    let plain = Plain::new(text);
    let time = |found: Captures<'_>| {
        let hour = found.name("hour").or(found.name("glued"))?;
        let range = plain.source(hour.start()..found.get_match().end());
        let time = clock(hour.as_str().parse().ok()?, &found)?;
        Some(Time { range, time, has_seconds: found.name("second").is_some() })
    };
    TIME.captures_iter(&plain.text).filter_map(time).collect()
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
