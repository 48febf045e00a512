//! The years of the dates that a list prints as a day and a month.

use jiff::{ToSpan, civil::Date};

use crate::view::{TextCell, View};

/// The cells that are the top of a document.
const TOP: usize = 120;

/// A payment may be booked so many days after it is made.
const BOOKING_DAYS: i64 = 10;

/// The days that a document covers: as it states them, or else the month before its date.
#[derive(Clone, Copy)]
pub(super) struct Period {
    start: Date,
    end: Date,
}

impl Period {
    pub fn of(view: &View) -> Option<Self> {
        let dates = |cell: &TextCell| {
            Vec::from_iter(cell.conventions.dates(&cell.text).iter().map(|it| it.readings.best()))
        };
        let top = || view.cells.iter().take(TOP);
        let stated = |cell: &TextCell| {
            let (own, label) = (dates(cell), cell.left.map(|at| view.cells[at].meaning()));
            let is_named = label
                .into_iter()
                .chain([cell.meaning()])
                .any(|it| it.has_any(&["period", "statement", "closing"]));
            match own[..] {
                [start, end] if start < end && end <= start.saturating_add(1.year()) => {
                    Some(Self { start, end })
                }
                [end] if is_named => Some(Self::month_before(end)),
                _ => None,
            }
        };
        let widest =
            top().filter_map(stated).min_by_key(|it| it.start == Self::month_before(it.end).start);
        widest.or_else(|| top().flat_map(dates).next().map(Self::month_before))
    }

    fn month_before(end: Date) -> Self {
        Self { start: end.saturating_sub(32.days()), end }
    }

    /// The date nearest to it that a day and a month may be, and whether it surely lies within.
    pub fn date(self, text: &str, view: &View) -> Option<(Date, bool)> {
        let outside = |date: Date| {
            let days = |from: Date, to: Date| to.duration_since(from).as_hours() / 24;
            days(date, self.start).max(days(self.end, date)).max(0)
        };
        let years = self.start.year() - 1..=self.end.year() + 1;
        let printed = Vec::from_iter(years.filter_map(|year| view.conventions.day_in(text, year)));
        // The period also tells which of two numbers is the month.
        let readings = printed.iter().flat_map(|date| date.readings.likely());
        let within =
            readings.filter(|date| outside(*date) <= BOOKING_DAYS).min_by_key(|it| outside(*it));
        let nearest = || printed.iter().map(|it| it.readings.best()).min_by_key(|it| outside(*it));
        Some((within.or_else(nearest)?, within.is_some()))
    }
}
