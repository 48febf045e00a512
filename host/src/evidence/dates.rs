//! Dates and times, in whichever way they are printed.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use jiff::{civil, fmt::temporal::Pieces, tz::Offset};
use medialens_document::printed::{self, Conventions};

use super::{Doubt, Hit, starting_within};

/// The dates and times in the documents.
#[derive(Default)]
pub(super) struct Dates {
    /// Under each date that they may be.
    dates: HashMap<civil::Date, Vec<PrintedDate>>,
    /// The dates that are somewhere printed so that they are sure.
    sure: HashSet<civil::Date>,
    /// Each also under its whole minute, which matches whatever seconds are printed.
    times: HashMap<civil::Time, Vec<PrintedTime>>,
    /// The zones that are printed.
    offsets: Vec<Offset>,
    has_order: bool,
}

struct PrintedDate {
    range: Range<usize>,
    /// Another way to read it, unless this one is sure.
    rival: Option<civil::Date>,
}

struct PrintedTime {
    range: Range<usize>,
    offset: Option<Offset>,
}

impl Dates {
    /// Adds those of a document's text, which starts at this byte.
    pub fn add(&mut self, text: &str, start: usize, conventions: &Conventions, has_order: bool) {
        let placed = |range: &Range<usize>| start + range.start..start + range.end;
        self.has_order = has_order;
        for printed in conventions.dates(text) {
            for (date, _) in printed.readings.iter() {
                let own = date.year() / 100;
                // Only the field tells the century of a short year.
                for century in if printed.has_century { own..=own } else { 19..=20 } {
                    let moved = |date: civil::Date| {
                        date.with().year(century * 100 + date.year() % 100).build().ok()
                    };
                    let rival = printed.readings.rival_of(date).and_then(moved);
                    let Some(date) = moved(date) else { continue };
                    self.sure.extend(rival.is_none().then_some(date));
                    let range = placed(&printed.range);
                    self.dates.entry(date).or_default().push(PrintedDate { range, rival });
                }
            }
        }
        for printed::Time { range, time, offset, .. } in conventions.times(text) {
            self.offsets.extend(offset.filter(|it| !self.offsets.contains(it)));
            for key in HashSet::from([time, civil::time(time.hour(), time.minute(), 0, 0)]) {
                self.times
                    .entry(key)
                    .or_default()
                    .push(PrintedTime { range: placed(&range), offset });
            }
        }
    }

    /// Looks for a date, perhaps with a time, as JSON has it. `None` if `text` is not one.
    pub fn find_iso(&self, text: &str, within: &Range<usize>) -> Option<Option<Hit>> {
        let pieces = Pieces::parse(text).ok().filter(|_| text.get(4..5) == Some("-"))?;
        let (date, offset) = (pieces.date(), pieces.to_numeric_offset());
        let Some(time) = pieces.time() else { return Some(self.find(date, within)) };
        let moment = date.to_datetime(civil::time(time.hour(), time.minute(), time.second(), 0));
        let found = |(local, printed): (civil::DateTime, &PrintedTime)| {
            let hit = self.find(local.date(), within)?;
            Some(Hit { doubt: hit.doubt.or(printed.doubt(offset)), rival: None, ..hit })
        };
        let hit = Hit::best(self.clocks(moment, offset).filter_map(found));
        // Midnight is how a date without a time is fitted into a format that needs one.
        Some(hit.or_else(|| self.find(date, within).filter(|_| time == civil::Time::midnight())))
    }

    /// The printed times that show a moment, each with the moment on its own clock.
    fn clocks(
        &self,
        moment: civil::DateTime,
        offset: Option<Offset>,
    ) -> impl Iterator<Item = (civil::DateTime, &PrintedTime)> {
        let zones = self.offsets.iter().copied().map(Some).chain([None]);
        zones.filter_map(move |zone| {
            let local = match offset.zip(zone) {
                Some((own, zone)) => zone.to_datetime(own.to_timestamp(moment).ok()?),
                None => moment,
            };
            Some((local, self.times.get(&local.time())?.iter().find(|it| it.offset == zone)?))
        })
    }

    /// Finds text that is one date or one time, in whichever spelling the document has it.
    pub fn find_spelled(
        &self,
        text: &str,
        within: &Range<usize>,
        conventions: &Conventions,
    ) -> Option<Hit> {
        if let Some(time) = conventions.times(text).first().filter(|it| it.range == (0..text.len()))
        {
            let moment = civil::Date::default().to_datetime(time.time);
            return Hit::best(self.clocks(moment, time.offset).filter_map(|(local, printed)| {
                let all = starting_within(&self.times[&local.time()], within, |it| it.range.start);
                let range = all.iter().find(|it| it.offset == printed.offset)?.range.clone();
                Some(Hit { doubt: printed.doubt(time.offset), ..Hit::sure(range) })
            }));
        }
        let is_bare = |text: &str| !text.contains(|c: char| c.is_ascii_alphanumeric());
        let date = conventions.dates(text).pop();
        let date =
            date.filter(|it| is_bare(&text[..it.range.start]) && is_bare(&text[it.range.end..]))?;
        Hit::best(date.readings.likely().filter_map(|date| self.find(date, within)))
    }

    fn find(&self, wanted: civil::Date, within: &Range<usize>) -> Option<Hit> {
        let all = starting_within(self.dates.get(&wanted)?, within, |it| it.range.start);
        let PrintedDate { range, rival } = all.first()?;
        let other = rival.filter(|_| !self.sure.contains(&wanted)).map(|it| it.to_string());
        let doubt =
            other.clone().map(|other| Doubt::DateOrder { other, has_order: self.has_order });
        Some(Hit { doubt, rival: other.map(Into::into), ..Hit::sure(range.clone()) })
    }
}

impl PrintedTime {
    /// What is to be said of a value that gives it this zone.
    fn doubt(&self, given: Option<Offset>) -> Option<Doubt> {
        (given.is_some() && self.offset.is_none()).then_some(Doubt::ZoneAssumed)
    }
}
