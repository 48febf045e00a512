//! A number of days as a date, a time of day or a duration.

use jiff::{
    SignedDuration, ToSpan,
    civil::{Date, DateTime, date},
};

use super::code::{Part, Section};
use crate::sheet::Cell;

const SECONDS_PER_DAY: u64 = 86_400;

/// The day after the last that a spreadsheet has, which is in the year 9999.
const END_OF_DAYS: f64 = 2_958_466.0;

/// Spreadsheets count a 29 February 1900, which is this day.
const LEAP_DAY: i64 = 60;

const MAX_DECIMALS: usize = 3;

/// The year from which a workbook counts its days.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum DateSystem {
    #[default]
    From1900,
    From1904,
}

/// A number of days, rounded to what a section shows.
struct Moment {
    day: Date,
    /// Since the first day began.
    seconds: u64,
    /// The digits after those.
    decimals: String,
}

impl DateSystem {
    fn day(self, serial: i64) -> Option<Date> {
        let first = match self {
            Self::From1904 => date(1904, 1, 1),
            Self::From1900 if serial < LEAP_DAY => date(1899, 12, 31),
            Self::From1900 => date(1899, 12, 30),
        };
        first.checked_add(serial.days()).ok()
    }

    /// A time alone is written on the last day of 1899.
    pub(super) fn serial(self, moment: DateTime) -> Option<f64> {
        let since = |first: Date| {
            moment.duration_since(first.into()).div_duration_f64(SignedDuration::from_hours(24))
        };
        let serial = match since(date(1899, 12, 31)) {
            early if early < LEAP_DAY as f64 => early,
            _ if self == Self::From1904 => since(date(1904, 1, 1)),
            serial => serial + 1.0,
        };
        (serial >= 0.0).then_some(serial)
    }
}

/// A date has its value as ISO 8601 writes it. Nothing is given for a day that there is not.
pub(super) fn show(section: &Section, serial: f64, system: DateSystem) -> Option<Cell> {
    let parts = &section.parts;
    let units = || (0..parts.len()).filter_map(|at| unit(parts, at));
    let has_date = units().any(|(unit, _)| !"his".contains(unit));
    if serial.abs() >= END_OF_DAYS || (has_date && serial < 0.0) {
        return None;
    }
    let places =
        parts.iter().skip_while(|it| **it != Part::Point).filter(|it| **it == Part::Digit('0'));
    let moment = Moment::of(serial.abs(), places.count().min(MAX_DECIMALS), system)?;
    if !has_date {
        let sign = if serial < 0.0 { "-" } else { "" };
        return Some(Cell::of_text(&format!(
            "{sign}{}",
            moment.show(parts).trim_start_matches('-')
        )));
    }
    let iso = moment.iso(units().any(|(unit, _)| "his".contains(unit)));
    // Only English names are at hand, and no eras.
    let is_unknown = |(unit, width): (char, usize)| {
        "egban".contains(unit) || (section.is_foreign && unit != 'y' && width > 2)
    };
    let shown = if section.has_other_calendar || units().any(is_unknown) {
        iso.clone()
    } else {
        moment.show(parts)
    };
    Some(Cell { value: Some(iso).filter(|it| *it != shown), shown, column: 0 })
}

/// The letter and the width of a unit. Minutes, which `m` is beside an hour or a second, have `i`.
fn unit(parts: &[Part], at: usize) -> Option<(char, usize)> {
    let own = |part: &Part| match part {
        Part::Unit(unit, text) => Some((*unit, text.len())),
        Part::Elapsed('m', width) => Some(('i', *width)),
        Part::Elapsed(unit, width) => Some((*unit, *width)),
        _ => None,
    };
    let is_minute = || {
        let (before, after) =
            (parts[..at].iter().rev().find_map(own), parts[at + 1..].iter().find_map(own));
        let is_in_date = matches!(after, Some(('d' | 'y', _)));
        matches!(before, Some(('h', _)))
            || matches!(after, Some(('s', _)))
            || (matches!(before, Some(('s', _))) && !is_in_date)
    };
    own(&parts[at]).map(|(unit, width)| {
        (if unit == 'm' && width < 3 && is_minute() { 'i' } else { unit }, width)
    })
}

impl Moment {
    fn of(serial: f64, decimals: usize, system: DateSystem) -> Option<Self> {
        let per_second = 10_u64.pow(decimals as u32);
        let ticks = (serial * (SECONDS_PER_DAY * per_second) as f64).round() as u64;
        let seconds = ticks / per_second;
        let day = system.day((seconds / SECONDS_PER_DAY) as i64)?;
        Some(Self { day, seconds, decimals: format!("{:0decimals$}", ticks % per_second) })
    }

    fn iso(&self, has_time: bool) -> String {
        let (hour, minute, second) =
            (self.seconds / 3600 % 24, self.seconds / 60 % 60, self.seconds % 60);
        match (has_time, second) {
            (false, _) => self.day.to_string(),
            (true, 0) => format!("{} {hour:02}:{minute:02}", self.day),
            (true, _) => format!("{} {hour:02}:{minute:02}:{second:02}", self.day),
        }
    }

    fn show(&self, parts: &[Part]) -> String {
        let (mut text, mut decimals) = (String::new(), self.decimals.chars());
        for (at, part) in parts.iter().enumerate() {
            match (unit(parts, at), part) {
                (Some((unit, width)), _) => text += &self.unit(unit, width, parts),
                (_, Part::Digit(_)) => text.extend(decimals.next()),
                (_, Part::HalfOfDay(halves)) => {
                    text.extend(halves.split('/').nth((self.seconds / 3600 % 24 / 12) as usize))
                }
                (_, part) => text += part.literal(),
            }
        }
        text
    }

    fn unit(&self, unit: char, width: usize, parts: &[Part]) -> String {
        let name = |code: &str| self.day.strftime(code).to_string();
        let counts_on =
            |letter| parts.iter().any(|it| matches!(it, Part::Elapsed(own, _) if *own == letter));
        let has_halves = || parts.iter().any(|it| matches!(it, Part::HalfOfDay(_)));
        let number = match (unit, width) {
            ('y', ..3) => return name("%y"),
            ('y', _) => return name("%Y"),
            ('m', 3) => return name("%b"),
            ('m', 5) => return name("%b")[..1].into(),
            ('m', 4..) => return name("%B"),
            ('d', 3) => return name("%a"),
            ('d', 4..) => return name("%A"),
            ('m', _) => self.day.month() as u64,
            ('d', _) => self.day.day() as u64,
            ('h', _) if counts_on('h') => self.seconds / 3600,
            ('h', _) if has_halves() => (self.seconds / 3600 + 11) % 12 + 1,
            ('h', _) => self.seconds / 3600 % 24,
            ('i', _) if counts_on('m') => self.seconds / 60,
            ('i', _) => self.seconds / 60 % 60,
            _ if counts_on('s') => self.seconds,
            _ => self.seconds % 60,
        };
        format!("{number:0width$}", width = width.min(2))
    }
}
