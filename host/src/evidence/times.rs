//! Times of day, on either clock.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Hit;

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"([0-9]+)(?:[:h]([0-9]+)(?::([0-9]+))?)?(?:\s?([AaPp])\.?[Mm]\b\.?)?";
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Clone, Copy)]
pub(super) struct Time {
    hour: u8,
    minute: u8,
    second: u8,
}

impl Time {
    pub const MIDNIGHT: Self = Self { hour: 0, minute: 0, second: 0 };

    /// Reads text that is a time and at most a fraction and a zone, which are ignored.
    pub fn parse(text: &str) -> Option<Self> {
        let found = TIME.captures(text)?;
        let rest = text.strip_prefix(&found[0])?;
        let is_zone = rest.starts_with(['.', 'Z', '+', '-'])
            && found.get(3).is_some()
            && rest.chars().all(|c| c.is_ascii_digit() || ".Z+-:".contains(c));
        Self::of(&found).filter(|_| rest.is_empty() || is_zone)
    }

    pub fn is_midnight(self) -> bool {
        (self.hour, self.minute, self.second) == (0, 0, 0)
    }

    fn of(found: &Captures<'_>) -> Option<Self> {
        let hour: u8 = found[1].parse().ok()?;
        let hour = match found.get(4).map(|half| half.as_str()) {
            Some("A" | "a") if hour == 12 => 0,
            Some("P" | "p") if hour < 12 => hour + 12,
            _ => hour,
        };
        let minute = match found.get(2) {
            Some(minute) => minute.as_str().parse().ok().filter(|_| minute.len() == 2)?,
            // `9pm` is a time, and `9` is not.
            None => found.get(4).map(|_| 0)?,
        };
        let second = found.get(3).map_or(Some(0), |second| second.as_str().parse().ok())?;
        (hour < 24 && minute < 60).then_some(Self { hour, minute, second })
    }
}

/// The times in a document, with their lines.
pub(super) struct Times(Vec<(usize, Time)>);

impl Times {
    pub fn new(lines: &[String]) -> Self {
        let times = lines.iter().enumerate().flat_map(|(line, text)| {
            TIME.captures_iter(text).filter_map(move |found| Some((line, Time::of(&found)?)))
        });
        Self(times.collect())
    }

    /// A time without seconds matches whatever seconds are printed.
    pub fn find(&self, wanted: Time) -> Option<Hit> {
        let is_wanted = |time: &Time| {
            (time.hour, time.minute) == (wanted.hour, wanted.minute)
                && (wanted.second == 0 || time.second == wanted.second)
        };
        self.0.iter().find(|(_, time)| is_wanted(time)).map(|(line, _)| Hit::sure(*line))
    }
}
