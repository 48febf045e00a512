//! Dates and times, in whichever way they are printed.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use jiff::{civil, fmt::temporal::Pieces};
use medialens_document::printed::{self, Order};

use super::{DateOrder, Doubt, Hit, starting_within};

/// The dates and times in a document.
#[derive(Default)]
pub(super) struct Dates {
    /// Under each date that they may be.
    dates: HashMap<civil::Date, Vec<PrintedDate>>,
    /// The dates that are somewhere printed so that they can be no other.
    certain: HashSet<civil::Date>,
    /// Each also under its whole minute, which matches whatever seconds are printed.
    times: HashMap<civil::Time, Vec<Range<usize>>>,
    order: Option<Order>,
}

struct PrintedDate {
    range: Range<usize>,
    /// Another way to read it.
    rival: Option<civil::Date>,
}

impl Dates {
    pub fn new(text: &str, order: Option<DateOrder>) -> Self {
        let mut all = Self { order: order.map(DateOrder::printed), ..Self::default() };
        printed::dates(text).iter().for_each(|date| all.add(date));
        for printed::Time { range, time, .. } in printed::times(text) {
            for key in HashSet::from([time, civil::time(time.hour(), time.minute(), 0, 0)]) {
                all.times.entry(key).or_default().push(range.clone());
            }
        }
        all
    }

    fn add(&mut self, printed: &printed::Date) {
        let readings = self.readings(printed);
        for &(_, date) in &readings {
            // Nearly any `25/04/18` could have its year first, but few do: that casts no doubt.
            let rival = readings.iter().find(|(order, it)| *order != Order::Ymd && *it != date);
            let centuries =
                if printed.has_century { vec![date.year() / 100] } else { vec![19, 20] };
            for century in centuries {
                let moved = |date: civil::Date| {
                    date.with().year(century * 100 + date.year() % 100).build().ok()
                };
                let (Some(date), rival) = (moved(date), rival.and_then(|it| moved(it.1))) else {
                    continue;
                };
                self.certain.extend(rival.is_none().then_some(date));
                let range = printed.range.clone();
                self.dates.entry(date).or_default().push(PrintedDate { range, rival });
            }
        }
    }

    /// Every way to read a date, or just the way that the user named if it allows that.
    fn readings(&self, date: &printed::Date) -> Vec<(Order, civil::Date)> {
        let named = self.order.and_then(|order| Some(vec![(order, date.read(order)?)]));
        named.unwrap_or_else(|| date.readings.clone())
    }

    /// Looks for a date, perhaps with a time, as JSON has it. `None` if `text` is not one.
    pub fn find_iso(&self, text: &str, within: &Range<usize>) -> Option<Option<Hit>> {
        let pieces = Pieces::parse(text).ok().filter(|_| text.get(4..5) == Some("-"))?;
        // Midnight is how a date without a time is fitted into a format that needs one.
        let time = pieces.time().filter(|time| *time != civil::Time::midnight());
        let has_time = time.is_none_or(|time| self.times.contains_key(&whole_seconds(time)));
        Some(self.find(pieces.date(), within).filter(|_| has_time))
    }

    /// Finds text that is one date or one time, in whichever spelling the document has it.
    pub fn find_spelled(&self, text: &str, within: &Range<usize>) -> Option<Hit> {
        if let Some(time) = time_of(text) {
            let all = starting_within(self.times.get(&time)?, within, |range| range.start);
            return all.first().cloned().map(Hit::sure);
        }
        let is_bare = |text: &str| !text.contains(|c: char| c.is_ascii_alphanumeric());
        let date = printed::dates(text).pop();
        let date =
            date.filter(|it| is_bare(&text[..it.range.start]) && is_bare(&text[it.range.end..]))?;
        let mut readings = self.readings(&date);
        if readings.len() > 1 {
            readings.retain(|(order, _)| *order != Order::Ymd);
        }
        Hit::best(readings.into_iter().filter_map(|(_, date)| self.find(date, within)))
    }

    fn find(&self, wanted: civil::Date, within: &Range<usize>) -> Option<Hit> {
        let all = starting_within(self.dates.get(&wanted)?, within, |it| it.range.start);
        let PrintedDate { range, rival } = all.first()?;
        let has_order = self.order.is_some();
        let rival = rival.filter(|_| !self.certain.contains(&wanted));
        let doubt = rival.map(|it| Doubt::DateOrder { other: it.to_string(), has_order });
        Some(Hit { doubt, ..Hit::sure(range.clone()) })
    }
}

/// Reads text that is a time and at most a fraction and a zone, which are ignored.
fn time_of(text: &str) -> Option<civil::Time> {
    let time = printed::times(text).into_iter().next().filter(|it| it.range.start == 0)?;
    let rest = &text[time.range.end..];
    let is_zone = time.has_seconds
        && rest.starts_with(['.', 'Z', '+', '-'])
        && rest.chars().all(|c| c.is_ascii_digit() || ".Z+-:".contains(c));
    (rest.is_empty() || is_zone).then_some(time.time)
}

fn whole_seconds(time: civil::Time) -> civil::Time {
    civil::time(time.hour(), time.minute(), time.second(), 0)
}
