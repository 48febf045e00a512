//! Dates as they are printed.

use std::sync::LazyLock;

use regex::Regex;

use super::{numbers::pattern, page::Page};

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// The dates in some text and their bytes. Names of months are English.
pub fn find(text: &str) -> impl Iterator<Item = (usize, &str)> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        let (day, year, month) = (
            "[0-9]{1,2}(?:st|nd|rd|th)?",
            "(?:[0-9]{4}|[0-9]{2})",
            format!(r"(?:{})[a-z]*\.?", MONTHS.join("|")),
        );
        let numeric = format!(
            "[0-9]{{4}}[./-][0-9]{{1,2}}[./-][0-9]{{1,2}}|[0-9]{{1,2}}[./-][0-9]{{1,2}}[./-]{year}"
        );
        pattern(&format!(
            r"(?i)\b(?:{numeric}|{day}[ ./-]*{month}[ ,./-]*{year}|{month} {day},? {year})\b"
        ))
    });
    // A telephone number may start like one.
    let stands_alone = |found: &regex::Match| {
        !matches!(text.as_bytes()[found.end()..], [b'.' | b'-' | b'/', b'0'..=b'9', ..])
    };
    let dates =
        DATE.find_iter(text).filter(stands_alone).map(|found| (found.start(), found.as_str()));
    dates.filter(|(_, date)| ORDERS.iter().any(|order| read(date, order).is_some()))
}

const ORDERS: [&str; 3] = ["dmy", "mdy", "ymd"];

/// Reads a document's dates in one order where they allow it.
pub struct Reader {
    order: &'static str,
}

impl Reader {
    /// The order is the user's, else the first that fits most of the document's dates.
    pub fn new(page: &Page, order: Option<&str>) -> Self {
        let text = page.text(0..page.words.len());
        let misfits =
            |order: &&str| find(&text).filter(|(_, date)| read(date, order).is_none()).count();
        let named = ORDERS.into_iter().find(|known| Some(*known) == order);
        Self {
            order: named.or(ORDERS[..2].iter().copied().min_by_key(misfits)).unwrap_or(ORDERS[0]),
        }
    }

    pub fn iso(&self, printed: &str) -> Option<String> {
        std::iter::once(self.order).chain(ORDERS).find_map(|order| read(printed, order))
    }
}

fn read(printed: &str, order: &str) -> Option<String> {
    let lower = printed.to_lowercase();
    let digits: Vec<&str> =
        lower.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).collect();
    let named =
        MONTHS.iter().position(|month| lower.contains(month)).map(|index| (index + 1).to_string());
    let (year, month, day) = match (digits.as_slice(), &named, order) {
        (&[day, year], Some(month), _) => (year, month.as_str(), day),
        (&[year, month, day], None, _) if year.len() == 4 => (year, month, day),
        (&[day, month, year], None, "dmy")
        | (&[month, day, year], None, "mdy")
        | (&[year, month, day], None, "ymd") => (year, month, day),
        _ => return None,
    };
    let (year, month, day): (u32, usize, u32) =
        (year.parse().ok()?, month.parse().ok()?, day.parse().ok()?);
    let year = year
        + match year {
            0..70 => 2000,
            70..100 => 1900,
            _ => 0,
        };
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let days = *[31, 28 + u32::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
        .get(month.checked_sub(1)?)?;
    ((1..=days).contains(&day) && (1000..2200).contains(&year))
        .then(|| format!("{year}-{month:02}-{day:02}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_all(text: &str, order: Option<&str>) -> Vec<String> {
        let reader = Reader::new(&Page::new(text), order);
        find(text).filter_map(|(_, date)| reader.iso(date)).collect()
    }

    #[test]
    fn reads_spellings_and_leaves_lookalikes() {
        let text =
            "2026-03-14, 14/JUN/2017, 3rd May 2026, Oct. 5, 2025; Tel 05.12.95.66.66 or 31/02/2020";
        assert_eq!(read_all(text, None), ["2026-03-14", "2017-06-14", "2026-05-03", "2025-10-05"]);
    }

    #[test]
    fn takes_the_order_from_the_user_or_from_the_other_dates() {
        assert_eq!(read_all("03/06/18", None), ["2018-06-03"]);
        assert_eq!(read_all("03/06/18", Some("mdy")), ["2018-03-06"]);
        assert_eq!(read_all("03/06/18 and 03/26/18", None), ["2018-03-06", "2018-03-26"]);
    }
}
