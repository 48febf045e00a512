//! Number formats (ECMA-376, part 1, 18.8.30 and 18.8.31), which `ssfmt` applies.

use regex::regex;
pub(crate) use ssfmt::DateSystem;
use ssfmt::{FormatOptions, NumberFormat};

use super::{Cell, value::general};

/// The day after the last that a spreadsheet has, which is in the year 9999.
const END_OF_DAYS: f64 = 2_958_466.0;

/// Spreadsheets take no longer code.
const MAX_CODE_CHARS: usize = 255;

const DATE: &str = "yyyy-mm-dd";
const DATE_AND_TIME: &str = "yyyy-mm-dd hh:mm:ss";

/// How a cell shows its value.
#[derive(Clone, Default)]
pub(crate) struct Format {
    /// It has none if it is `General`, or not understood.
    code: Option<NumberFormat>,
    kind: Kind,
    options: FormatOptions,
}

#[derive(Clone, Default)]
enum Kind {
    #[default]
    Number,
    /// With the format of its value.
    Date(NumberFormat),
    /// A time of day, or a duration.
    Time,
}

impl Format {
    /// One that a file names by its number alone.
    pub fn built_in(id: u32, dates: DateSystem) -> Self {
        let code = match id {
            // These look as the reader's country has them, which the file does not say.
            14 | 27..=31 | 34..=36 | 50..=58 | 71..=74 | 81 => DATE,
            22 | 77 => "yyyy-mm-dd hh:mm",
            32 | 75 => "h:mm",
            33 | 76 => "h:mm:ss",
            5 | 6 | 41 | 42 => "#,##0;(#,##0)",
            7 | 8 | 43 | 44 => "#,##0.00;(#,##0.00)",
            47 => "mm:ss.0",
            _ => ssfmt::format_code_from_id(id).unwrap_or_default(),
        };
        Self::new(code, dates)
    }

    pub fn new(code: &str, dates: DateSystem) -> Self {
        let literals = regex!(
            r#"(?i)"[^"]*"|[\\_*].|\[[^\]hms][^\]]*\]|\[magenta\]|general|e[+-]|a(?:m/pm|/p)"#
        );
        let letters = literals.replace_all(code, "").to_lowercase();
        let has_time = letters.contains(['h', 's']);
        let has_date =
            letters.contains(['y', 'd', 'e', 'g']) || (letters.contains('m') && !has_time);
        let has_date = has_date && !letters.contains(['[', '#', '?']);
        let iso = if has_time { DATE_AND_TIME } else { DATE };
        let parse = |code: &str| NumberFormat::parse(code).ok();
        let code = if has_date && is_foreign(code, &letters) { iso } else { code };
        let is_plain = matches!(code, "" | "@") || code.eq_ignore_ascii_case("general");
        let code = Some(code)
            .filter(|it| !is_plain && it.chars().count() <= MAX_CODE_CHARS)
            .and_then(parse);
        let (code, kind) = match parse(iso).filter(|_| has_date) {
            Some(iso) => {
                (code.filter(NumberFormat::is_date_format).or(Some(iso.clone())), Kind::Date(iso))
            }
            None if code.as_ref().is_some_and(NumberFormat::is_date_format) => (code, Kind::Time),
            None => (code, Kind::Number),
        };
        Self { code, kind, options: FormatOptions { date_system: dates, ..Default::default() } }
    }

    /// Whether it shows a date or a time.
    pub fn is_temporal(&self) -> bool {
        !matches!(self.kind, Kind::Number)
    }

    /// Whether it shows nothing for any number, as `;;;` does.
    pub fn hides_numbers(&self) -> bool {
        let sections = self.code.as_ref().map_or(&[][..], NumberFormat::sections);
        sections.len() > 2 && sections.iter().take(3).all(|it| it.parts.is_empty())
    }

    /// The same for text.
    pub fn hides_text(&self) -> bool {
        self.code.as_ref().and_then(|it| it.sections().get(3)).is_some_and(|it| it.parts.is_empty())
    }

    pub fn number(&self, number: f64) -> Cell {
        let show = |code: &NumberFormat| code.try_format(number, &self.options).ok();
        let is_day = (0.0..END_OF_DAYS).contains(&number);
        let shown = self.code.as_ref().filter(|_| is_day || !self.is_temporal()).and_then(show);
        match (shown.filter(|it| !it.trim().is_empty()), &self.kind) {
            (None, _) => Cell::of_number(number, general(number)),
            (Some(shown), Kind::Number) => Cell::of_number(number, shown),
            (Some(shown), Kind::Date(iso)) => {
                Cell { value: show(iso).filter(|it| *it != shown), shown, column: 0 }
            }
            (Some(shown), Kind::Time) => Cell { shown, ..Cell::default() },
        }
    }

    /// A day and a time as ISO 8601 has them.
    pub fn date(&self, iso: &str) -> Option<Cell> {
        let parts =
            regex!(r"^([0-9]{4})-([0-9]{2})-([0-9]{2})(?:T([0-9]{2}):([0-9]{2})(?::([0-9.]+))?)?");
        let parts = parts.captures(iso)?;
        let part = |at: usize| parts.get(at).and_then(|it| it.as_str().parse().ok()).unwrap_or(0.0);
        let (year, month, day) = (part(1) as i32, part(2) as u32, part(3) as u32);
        let time = ((part(4) * 60.0 + part(5)) * 60.0 + part(6)) / 86_400.0;
        let dates = self.options.date_system;
        let is_valid = (1..=12).contains(&month) && (1..=31).contains(&day);
        let days = match year {
            // A time alone is given on the day before the first.
            1899 if (month, day) >= (12, 30) => 0.0,
            _ if is_valid && year >= dates.epoch_year() => {
                ssfmt::date_serial::date_to_serial(year, month, day, dates)
            }
            _ => return None,
        };
        Some(match self.is_temporal() {
            true => self.number(days + time),
            false => {
                Self::new(if time > 0.0 { DATE_AND_TIME } else { DATE }, dates).number(days + time)
            }
        })
    }

    pub fn text(&self, text: &str) -> Cell {
        let shown = self.code.as_ref().map(|it| it.format_text(text, &self.options));
        match shown.filter(|it| it.trim() != text.trim() && !it.trim().is_empty()) {
            Some(shown) => Cell { value: Some(text.into()), shown, column: 0 },
            None => Cell::of_text(text),
        }
    }
}

/// Whether a date has an era, another calendar, or names in another language than English, for
/// none of which `ssfmt` has the words.
fn is_foreign(code: &str, letters: &str) -> bool {
    let locale = regex!(r"\[\$[^\]-]*-([^\]]+)\]").captures(code).map(|it| it[1].to_lowercase());
    let is_english = |it: &str| (it.len() <= 4 && it.ends_with("09")) || it.starts_with("en");
    let has_names = letters.contains("mmm") || letters.contains("ddd");
    letters.contains(['e', 'g', 'b', 'a', 'n'])
        || locale.is_some_and(|it| !is_english(&it) && (has_names || it.len() > 5))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_what_a_spreadsheet_does() {
        for (code, number, shown, value) in [
            ("General", 4_006_381_333_931.0, "4006381333931", None),
            ("0.00;[Red]0.00", -60.5, "-60.50", None),
            ("[Red][<0]0.00;0.00", -60.5, "-60.50", None),
            ("#,##0.00 [$€-407]", 1234.5, "1,234.50 €", None),
            ("0.0 \"days\"", 1.5, "1.5 days", None),
            ("0", 21.5, "22", Some("21.5")),
            ("dd/mm/yy", 46085.0, "04/03/26", Some("2026-03-04")),
            ("[$-411]ggge\"年\"m\"月\"d\"日\"", 46100.0, "2026-03-19", None),
            ("[$-407]d. mmmm yyyy", 46085.0, "2026-03-04", None),
            ("yyyy\"年\"m\"月\"d\"日\"", 46085.0, "2026年3月4日", Some("2026-03-04")),
            ("[h]:mm", 1.5, "36:00", None),
            ("h:mm AM/PM", 0.75, "6:00 PM", None),
            ("yyyy-mm-dd", -3.0, "-3", None),
        ] {
            let cell = Format::new(code, DateSystem::Date1900).number(number);
            assert_eq!((cell.shown.trim(), cell.value.as_deref()), (shown, value), "{code}");
        }
        assert_eq!(Format::built_in(14, DateSystem::Date1904).number(1.0).shown, "1904-01-02");
    }
}
