//! Whether a document's dates in digits have the day, the month or the year first.

use std::collections::{HashMap, HashSet};

use jiff::civil;
use medialens_language::{Country, Currency, Order};
use regex::regex;

use super::{Conventions, dates::Spelling, places::Places};

// The log-odds that each clue gives the day over the month.

/// The likes of `dd/mm/yyyy`.
const STATED: f32 = 9.0;
/// A date that fits one order only, or is printed in words too: for those with its marks, and for
/// all others.
const SAME_MARKS: f32 = 7.0;
const OTHER_MARKS: f32 = 2.5;
/// Two dates that are a usual term of payment apart in one order only.
const TERM: f32 = 2.5;
const OF_PLACE: f32 = 3.5;
const OF_LANGUAGE: f32 = 3.5;
/// For a currency that is not written `$`, and against a dollar.
const OF_CURRENCY: f32 = 2.5;
const OF_DOLLAR: f32 = 0.8;
/// Against a telephone number of North America, and for one from elsewhere.
const OF_TELEPHONE: f32 = 1.5;
/// Points between the parts of a date, and a decimal comma.
const OF_POINTS: f32 = 2.5;
const OF_COMMA: f32 = 1.5;
/// `14 March` or `March 14`.
const OF_WORDING: f32 = 0.8;

// The log-odds that a short year comes first.
const YEAR_FIRST: f32 = -5.0;
/// In a language that writes it so, and after a date with the same marks whose long year is first.
const YEAR_FIRST_USUAL: f32 = 9.0;
const YEAR_FIRST_SHOWN: f32 = 7.0;
/// For dashes, in a language that may write it so.
const YEAR_FIRST_DASHED: f32 = 3.5;
/// For a reading in a year that the document prints in full, and against one in the far future.
const SAME_YEAR: f32 = 3.0;
const FUTURE: f32 = -2.0;

/// The log-odds under which an order is not the document's.
const UNUSUAL: f32 = -2.2;

/// In days.
const TERMS: [i32; 11] = [7, 8, 10, 14, 15, 20, 21, 30, 45, 60, 90];
/// Terms are looked for among so many dates.
const FIRST_DATES: usize = 6;

/// Where the month comes first, and where either may.
const MONTH_FIRST: [Country; 3] = [Country::US, Country::PH, Country::PR];
const EITHER: [Country; 6] =
    [Country::CA, Country::CN, Country::JP, Country::KR, Country::TW, Country::PA];

/// What a document shows of the order of its dates.
#[derive(Clone, Debug, Default)]
pub(super) struct DateClues {
    /// The log-odds of the day over the month, and of a year that comes first.
    day_first: f32,
    year_first: f32,
    /// What the dates with each mark add to those two.
    by_mark: HashMap<char, [f32; 2]>,
    years: HashSet<i16>,
}

impl DateClues {
    pub fn of(text: &str, conventions: &Conventions, places: &Places) -> Self {
        let spellings = conventions.spellings(text);
        let mut clues = Self { day_first: by_origin(text, conventions, places), ..Self::default() };
        let vocabulary = conventions.vocabulary();
        let chief = vocabulary.languages().next().map_or(&[][..], |it| &it.date_order);
        let lead = vocabulary.lead(|it| it.date_order == [Order::Ymd]);
        let is_possible = chief.contains(&Order::Ymd);
        clues.year_first = YEAR_FIRST_USUAL * lead.max(0.5 * f32::from(is_possible));
        clues.day_first += STATED * stated_order(text);

        let is_certain = |it: &&Spelling| it.readings.iter().all(|own| own.1 == it.readings[0].1);
        let certain = HashSet::<civil::Date>::from_iter(
            spellings.iter().filter(is_certain).map(|it| it.readings[0].1),
        );
        let (mut wording, mut votes) = (0.0_f32, HashMap::<char, [f32; 2]>::new());
        for spelling in &spellings {
            clues.years.extend(spelling.has_century.then(|| spelling.readings[0].1.year()));
            let [day, month] = [Order::Dmy, Order::Mdy].map(|order| spelling.read(order));
            let side = |is_so: &dyn Fn(Option<civil::Date>) -> bool| {
                f32::from(is_so(day)) - f32::from(is_so(month))
            };
            let Some(mark) = spelling.mark else {
                wording += side(&|it| it.is_some());
                continue;
            };
            let [day_first, year_first] = votes.entry(mark).or_default();
            *day_first += match day.zip(month) {
                Some(_) => side(&|it| it.is_some_and(|it| certain.contains(&it))),
                None => side(&|it| it.is_some()),
            };
            *year_first += f32::from(day.or(month).is_none());
        }
        // Spaces part other numbers too.
        let all: f32 = votes.iter().filter(|it| *it.0 != ' ').map(|(_, [day, _])| day).sum();
        clues.day_first += OF_WORDING * wording.clamp(-1.0, 1.0) + TERM * by_terms(&spellings);
        for (mark, [day, year]) in votes {
            let day_first =
                SAME_MARKS * day.clamp(-1.0, 1.0) + OTHER_MARKS * (all - day).clamp(-1.0, 1.0);
            let by_points = OF_POINTS * f32::from(mark == '.');
            // Swedes write `26-03-14` as the standard does, and `14/3 26` as their neighbours do.
            let by_dashes = YEAR_FIRST_DASHED * f32::from(mark == '-' && is_possible);
            clues.by_mark.insert(
                mark,
                [day_first + by_points, by_dashes + YEAR_FIRST_SHOWN * year.min(1.0)],
            );
        }
        clues
    }

    /// The weight of one reading of a date.
    pub fn weight(
        &self,
        spelling: &Spelling,
        order: Order,
        date: civil::Date,
        today: civil::Date,
    ) -> f32 {
        let by_order = self.log_odds(spelling, order);
        // A date that fits one of the first two orders is no less likely for it.
        let has_both = spelling.read(Order::Dmy).and(spelling.read(Order::Mdy)).is_some();
        let by_order = if order == Order::Ymd || has_both { by_order } else { 0.0 };
        let by_year = SAME_YEAR * f32::from(self.years.contains(&date.year()))
            + FUTURE * f32::from(date.year() > today.year() + 1);
        (by_order + by_year).exp()
    }

    /// Whether the document may write a date in this order.
    pub fn allows(&self, spelling: &Spelling, order: Order) -> bool {
        self.log_odds(spelling, order) > UNUSUAL
    }

    /// Of an order against the likelier of the day and the month first, whatever the digits.
    fn log_odds(&self, spelling: &Spelling, order: Order) -> f32 {
        let by_mark = |mark| {
            self.by_mark.get(&mark).copied().unwrap_or([OF_POINTS * f32::from(mark == '.'), 0.0])
        };
        let [day_first, year_first] = spelling.mark.map_or([0.0, -self.year_first], by_mark);
        let day_first = self.day_first + day_first;
        match order {
            Order::Dmy => day_first.min(0.0),
            Order::Mdy => -day_first.max(0.0),
            Order::Ymd => YEAR_FIRST + self.year_first + year_first,
        }
    }
}

/// 1 if a text spells out that the day comes first, as `dd/mm` and `TT.MM.` do, and -1 for the month.
fn stated_order(text: &str) -> f32 {
    let day_first = regex!(r"(?i-u)\b(?:dd|jj|tt|gg|zz)[./-](?:mm|ll)[./-]");
    let month_first = regex!(r"(?i-u)(?:^|[\s(:])mm[./-]dd[./-]");
    f32::from(day_first.is_match(text)) - f32::from(month_first.is_match(text))
}

/// The log-odds of the day over the month, by where a document is from.
fn by_origin(text: &str, conventions: &Conventions, places: &Places) -> f32 {
    let is_day_first = |it| !MONTH_FIRST.contains(&it) && !EITHER.contains(&it);
    let by_place = places.weight(is_day_first) - places.weight(|it| MONTH_FIRST.contains(&it));
    let by_currency =
        conventions.currencies.commonest.as_ref().map_or(0.0, |currency| match currency.best() {
            Currency::USD => -OF_DOLLAR,
            other => OF_CURRENCY * f32::from(other.used_by().into_iter().any(is_day_first)),
        });
    let is_american = regex!(r"\+1[ (.-]|(?:\([2-9][0-9]{2}\) ?|(?-u:\b)[2-9][0-9]{2}[.-])[2-9][0-9]{2}[.-][0-9]{4}(?-u:\b)").is_match(text);
    let is_foreign = regex!(r"\+[2-9][0-9 ()/-]{8}").is_match(text);
    let lead = conventions.vocabulary().lead(|it| it.date_order.contains(&Order::Dmy));
    let against = conventions.vocabulary().lead(|it| it.date_order == [Order::Mdy]);
    OF_PLACE * by_place
        + by_currency
        + OF_TELEPHONE * (f32::from(is_foreign) - f32::from(is_american))
        + OF_LANGUAGE * (lead.max(0.0) - against.max(0.0))
        + OF_COMMA * f32::from(conventions.comma > OF_LANGUAGE)
}

/// From -1 to 1, the order in which two of the first dates are a usual term apart.
fn by_terms(spellings: &[Spelling]) -> f32 {
    let has_term = |order| {
        let read = |it: &Spelling| it.read(order).unwrap_or(it.readings[0].1);
        let dates = Vec::from_iter(spellings.iter().take(FIRST_DATES).map(read));
        let is_term = |pair: &[civil::Date]| TERMS.contains(&(pair[1] - pair[0]).get_days());
        f32::from(dates.windows(2).any(is_term))
    };
    has_term(Order::Dmy) - has_term(Order::Mdy)
}
