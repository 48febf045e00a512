//! Number formats (ECMA-376, part 1, 18.8.30 and 18.8.31).

mod code;
mod dates;
mod digits;

use jiff::civil::{Date, DateTime};

use self::code::{Part, Section};
pub(crate) use self::dates::DateSystem;
use super::{Cell, value::general};

/// Spreadsheets take no longer code.
const MAX_CODE_CHARS: usize = 255;

/// The fourth section is that for text.
const NUMBER_SECTIONS: usize = 3;

/// How a cell shows its value.
#[derive(Default)]
pub(crate) struct Format {
    /// It has none if it is `General`.
    numbers: Vec<Section>,
    text: Option<Section>,
    dates: DateSystem,
}

impl Format {
    /// One that a file names by its number alone.
    pub fn built_in(id: u32, dates: DateSystem) -> Self {
        let code = match id {
            1 | 59 => "0",
            2 | 60 => "0.00",
            3 | 61 => "#,##0",
            4 | 62 => "#,##0.00",
            5 | 6 | 37 | 38 | 41 | 42 => "#,##0;(#,##0)",
            7 | 8 | 39 | 40 | 43 | 44 => "#,##0.00;(#,##0.00)",
            9 | 67 => "0%",
            10 | 68 => "0.00%",
            11 => "0.00E+00",
            12 | 69 => "# ?/?",
            13 | 70 => "# ??/??",
            // These look as the reader's country has them, which the file does not say.
            14 | 27..=31 | 34..=36 | 50..=58 | 71..=74 | 81 => "yyyy-mm-dd",
            22 | 77 => "yyyy-mm-dd hh:mm",
            15 => "d-mmm-yy",
            16 => "d-mmm",
            17 => "mmm-yy",
            18 => "h:mm AM/PM",
            19 => "h:mm:ss AM/PM",
            20 | 32 | 75 => "h:mm",
            21 | 33 | 76 => "h:mm:ss",
            45 | 78 => "mm:ss",
            46 | 79 => "[h]:mm:ss",
            47 | 80 => "mm:ss.0",
            48 => "##0.0E+0",
            _ => "",
        };
        Self::new(code, dates)
    }

    pub fn new(code: &str, dates: DateSystem) -> Self {
        let is_read = !code.is_empty() && code.chars().count() <= MAX_CODE_CHARS;
        let mut numbers = if is_read { code::sections(code) } else { Vec::new() };
        numbers.truncate(NUMBER_SECTIONS + 1);
        let count = numbers.len();
        let text =
            numbers.pop_if(|last| count > NUMBER_SECTIONS || last.parts.contains(&Part::Text));
        Self { numbers, text, dates }
    }

    /// Whether it shows a date or a time.
    pub fn is_temporal(&self) -> bool {
        self.numbers.iter().any(Section::is_temporal)
    }

    /// Whether it shows nothing for any number, as `;;;` does.
    pub fn hides_numbers(&self) -> bool {
        !self.numbers.is_empty() && self.numbers.iter().all(Section::is_empty)
    }

    /// The same for text.
    pub fn hides_text(&self) -> bool {
        self.text.as_ref().is_some_and(Section::is_empty)
    }

    pub fn number(&self, number: f64) -> Cell {
        let plain = || Cell::of_number(number, general(number));
        match self.section(number) {
            Some((section, _)) if section.is_empty() && number == 0.0 => Cell::default(),
            Some((section, _)) if section.is_temporal() => {
                dates::show(section, number, self.dates).unwrap_or_else(plain)
            }
            Some((section, needs_sign)) if !section.is_empty() => {
                let shown = digits::show(&section.parts, number.abs());
                let has_sign = needs_sign && shown.contains(|c| matches!(c, '1'..='9'));
                Cell::of_number(number, if has_sign { format!("-{shown}") } else { shown })
            }
            _ => plain(),
        }
    }

    /// A number as a file spells it.
    pub fn spelled_number(&self, text: &str) -> Option<Cell> {
        text.trim().parse().ok().filter(|it: &f64| it.is_finite()).map(|it| self.number(it))
    }

    /// A day and a time as ISO 8601 has them.
    pub fn date(&self, iso: &str) -> Option<Cell> {
        let iso = iso.trim().trim_end_matches('Z');
        let moment: DateTime = iso.parse().or_else(|_| iso.parse::<Date>().map(Into::into)).ok()?;
        let serial = self.dates.serial(moment)?;
        let code = if serial.fract() > 0.0 { "yyyy-mm-dd hh:mm:ss" } else { "yyyy-mm-dd" };
        Some(if self.is_temporal() {
            self.number(serial)
        } else {
            Self::new(code, self.dates).number(serial)
        })
    }

    pub fn text(&self, text: &str) -> Cell {
        let part = |part: &'_ Part| {
            if *part == Part::Text { text.into() } else { part.literal().to_owned() }
        };
        let shown = self.text.as_ref().map(|it| String::from_iter(it.parts.iter().map(part)));
        match shown.filter(|it| it.trim() != text.trim() && !it.trim().is_empty()) {
            // Unlike a unit, a word in its place is no part of its value.
            Some(shown) => {
                Cell { value: (!shown.contains(text)).then(|| text.into()), shown, column: 0 }
            }
            None => Cell::of_text(text),
        }
    }

    /// The one for a number, and whether that leaves the minus to be added.
    fn section(&self, number: f64) -> Option<(&Section, bool)> {
        let count = self.numbers.len();
        let has_conditions = self.numbers.iter().any(|it| it.condition.is_some());
        let holds = |at: usize, number: f64| match (self.numbers[at].condition, at) {
            (Some(condition), _) => condition.holds(number),
            _ if at + 1 == count => true,
            (None, 0) => number > 0.0 || (number == 0.0 && count == 2),
            (None, _) => number < 0.0,
        };
        let at = (0..count).find(|at| holds(*at, number))?;
        let is_for_negatives = match self.numbers[at].condition {
            Some(condition) => !condition.holds(f64::MIN_POSITIVE) && !condition.holds(f64::MAX),
            None => at == 1 && (count > 2 || !has_conditions),
        };
        Some((&self.numbers[at], number < 0.0 && !is_for_negatives))
    }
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
            ("[h]:mm", -0.0625, "-1:30", None),
            ("mm:ss.0", 0.000_714, "01:01.7", None),
            ("dddd, mmm d", 46_085.999_999_9, "Thursday, Mar 5", Some("2026-03-05")),
            ("0.00", 1.005, "1.01", Some("1.0050")),
            ("#,##0,\"k\"", 1_234_567.0, "1,235k", Some("1234567")),
            ("0.0%", -0.0125, "-1.3%", Some("-1.25%")),
            ("##0.0E+0", 12345.0, "12.3E+3", Some("12345")),
            ("0.00E+00", 0.099_99, "1.00E-01", Some("0.09999")),
            ("# ?/?", 1.5, "1 1/2", Some("1.5")),
            ("# ??/16", 0.25, "4/16", Some("0.25")),
            ("[<=9999999]###-####;(###) ###-####", 2_025_550_142.0, "(202) 555-0142", None),
            ("_($* #,##0.00_);_($* (#,##0.00);_($* \"-\"??_)", 0.0, "$-", Some("0")),
            ("CHF 0.00", 1234.5, "CHF 1234.50", None),
            ("Rs. 0", 250.0, "Rs. 250", None),
            ("0;-0;;@", 0.0, "", None),
            ("yyyy-mm-dd", -3.0, "-3", None),
        ] {
            let cell = Format::new(code, DateSystem::From1900).number(number);
            assert_eq!((cell.shown.trim(), cell.value.as_deref()), (shown, value), "{code}");
        }
        assert_eq!(Format::built_in(14, DateSystem::From1904).number(1.0).shown, "1904-01-02");
    }
}
