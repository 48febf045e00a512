//! A format's code as its sections and their parts.

use std::cmp::Ordering;

use regex::regex;

#[derive(Default)]
pub(super) struct Section {
    pub condition: Option<Condition>,
    pub parts: Vec<Part>,
    /// Its names of months and days are in another language than English.
    pub is_foreign: bool,
    /// It counts its years or writes its digits in another way.
    pub has_other_calendar: bool,
}

/// Such as `[>=100]`.
#[derive(Clone, Copy)]
pub(super) struct Condition {
    /// Whether it holds below its limit, at it, and above it.
    sides: [bool; 3],
    limit: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Part {
    Literal(String),
    /// `0`, `#` or `?`.
    Digit(char),
    Point,
    Comma,
    Percent,
    Slash,
    /// Such as `E+`.
    Exponent(String),
    General,
    Text,
    /// A unit of a date or a time, by its small letter and as it is written.
    Unit(char, String),
    /// One in brackets, where it counts on past a day, with its least width.
    Elapsed(char, usize),
    /// Such as `AM/PM`.
    HalfOfDay(String),
}

pub(super) fn sections(code: &str) -> Vec<Section> {
    let token = regex!(
        r#"(?is)"[^"]*"?|\[[^\]]*\]?|[\\_*].|general|standard|g/標準|g/通用格式|am/pm|a/p|上午/下午|e[+-]|y+|m+|d+|h+|s+|e+|g+|b+|a{3,}|n{2,}|."#
    );
    let (mut sections, mut section) = (Vec::new(), Section::default());
    for token in token.find_iter(code).map(|it| it.as_str()) {
        match token {
            ";" => sections.push(std::mem::take(&mut section)),
            _ if token.starts_with('[') => section.add_bracket(token.trim_matches(['[', ']'])),
            _ => section.parts.extend(part(token)),
        }
    }
    sections.push(section);
    sections
}

fn part(token: &str) -> Option<Part> {
    let (lower, first) = (token.to_lowercase(), token.chars().next()?);
    Some(match (lower.as_str(), first.to_ascii_lowercase()) {
        (_, '"') => Part::Literal(token.trim_matches('"').into()),
        (_, '\\') => Part::Literal(token[1..].into()),
        // A space as wide as a character, and a character that fills the cell.
        (_, '_') => Part::Literal(" ".into()),
        (_, '*') => return None,
        (_, '0' | '#' | '?') => Part::Digit(first),
        (".", _) => Part::Point,
        (",", _) => Part::Comma,
        ("%", _) => Part::Percent,
        ("/", _) => Part::Slash,
        ("@", _) => Part::Text,
        ("e+" | "e-", _) => Part::Exponent(token.into()),
        ("general" | "standard" | "g/標準" | "g/通用格式", _) => Part::General,
        ("am/pm", _) => Part::HalfOfDay("AM/PM".into()),
        ("a/p" | "上午/下午", _) => Part::HalfOfDay(token.into()),
        (_, unit @ ('y' | 'm' | 'd' | 'h' | 's' | 'e' | 'g' | 'b')) => {
            Part::Unit(unit, token.into())
        }
        (_, unit @ ('a' | 'n')) if token.len() > 1 => Part::Unit(unit, token.into()),
        _ => Part::Literal(token.into()),
    })
}

impl Section {
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Programs write `CHF 0.00` and `0 kg` without quotes. A time has digits only after its seconds.
    pub fn is_temporal(&self) -> bool {
        let is_second = |part: &Part| matches!(part, Part::Unit('s', _) | Part::Elapsed('s', _));
        let is_number = |(at, part): (usize, &Part)| {
            let mut before =
                self.parts[..at].iter().rev().skip_while(|it| **it == Part::Digit('0'));
            let is_decimal =
                before.next() == Some(&Part::Point) && before.next().is_some_and(is_second);
            matches!(part, Part::Digit(_) | Part::General) && !is_decimal
        };
        self.parts.iter().any(|part| matches!(part, Part::Unit(..) | Part::Elapsed(..)))
            && !self.parts.iter().enumerate().any(is_number)
    }

    /// What is neither of these is a colour.
    fn add_bracket(&mut self, text: &str) {
        let lower = text.to_lowercase();
        if let Some(locale) = text.strip_prefix('$') {
            let (currency, locale) = locale.split_once('-').unwrap_or((locale, ""));
            self.parts.extend((!currency.is_empty()).then(|| Part::Literal(currency.into())));
            let number = u32::from_str_radix(locale, 16).ok();
            let is_english =
                number.map_or(locale.is_empty() || locale.starts_with("en"), |it| it & 0xff == 9);
            self.is_foreign |= !is_english;
            self.has_other_calendar |= number.is_some_and(|it| (it >> 16) & 0xff > 2);
        } else if let Some(comparison) = regex!("^([<>=]+)(.+)$").captures(text) {
            let sides = ['<', '=', '>'].map(|side| comparison[1].contains(side));
            self.condition =
                comparison[2].trim().parse().ok().map(|limit| Condition { sides, limit });
        } else if regex!("^(?:h+|m+|s+)$").is_match(&lower) {
            self.parts.extend(lower.chars().next().map(|unit| Part::Elapsed(unit, lower.len())));
        }
    }
}

impl Condition {
    pub fn holds(self, number: f64) -> bool {
        match number.partial_cmp(&self.limit) {
            Some(Ordering::Less) => self.sides[0],
            Some(Ordering::Equal) => self.sides[1],
            _ => self.sides[2],
        }
    }
}

impl Part {
    /// What it shows where it has no other meaning.
    pub fn literal(&self) -> &str {
        match self {
            Self::Literal(text)
            | Self::Exponent(text)
            | Self::HalfOfDay(text)
            | Self::Unit(_, text) => text,
            Self::Point => ".",
            Self::Comma => ",",
            Self::Percent => "%",
            Self::Slash => "/",
            _ => "",
        }
    }
}
