//! A value as Excel holds it.

use jiff::civil::DateTime;
use rust_xlsxwriter::ExcelDateTime;
use serde_json::{Number, Value};

use crate::{schema::FieldKind, text};

/// Excel keeps 15 digits of a number.
const MAX_EXACT: u64 = 999_999_999_999_999;

/// What goes into one cell.
pub struct StyledCell {
    pub content: CellValue,
    /// Excel's code for how it is shown.
    pub format: String,
    /// About how many characters that takes.
    pub width: usize,
    /// Why the cell is tinted.
    pub doubts: Vec<String>,
    pub is_corrected: bool,
}

pub enum CellValue {
    Blank,
    Text(String),
    Number(f64),
    Boolean(bool),
}

impl StyledCell {
    /// What Excel could not hold exactly is text.
    pub fn of(value: &Value, kind: FieldKind) -> Self {
        match (value, kind) {
            // The format is for whoever types there.
            (Value::Null, FieldKind::Text) => Self::new(CellValue::Blank, "@", 0),
            (Value::Null, _) => Self::new(CellValue::Blank, "General", 0),
            (Value::Bool(value), _) => Self::new(CellValue::Boolean(*value), "General", 6),
            (Value::Number(number), _) => {
                Self::number(number, kind).unwrap_or_else(|| Self::text(&number.to_string()))
            }
            (Value::String(text), FieldKind::Date | FieldKind::DateTime) => {
                Self::moment(text, kind).unwrap_or_else(|| Self::text(text))
            }
            (Value::String(text), _) => Self::text(text),
            (other, _) => Self::text(&text::inert_json(&other.to_string())),
        }
    }

    /// In place of a list that has its own sheet.
    pub fn rows(count: usize) -> Self {
        Self::new(CellValue::Number(count as f64), r#"[=1]0" row";0" rows""#, 9)
    }

    pub fn text(text: &str) -> Self {
        let text = text::printable(text).into_owned();
        let width = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
        Self::new(CellValue::Text(text), "@", width)
    }

    fn number(number: &Number, kind: FieldKind) -> Option<Self> {
        let whole = number.as_u64().or(number.as_i64().map(i64::unsigned_abs));
        let value = number.as_f64().filter(|_| whole.is_none_or(|whole| whole <= MAX_EXACT))?;
        // `General` would show a long whole number as 1.2E+11, and 9.50 as 9.5.
        let format = match kind {
            FieldKind::Number if value == 0.0 || (1e-4..1e15).contains(&value.abs()) => {
                "0.00########"
            }
            _ if whole.is_some() => "0",
            _ => "General",
        };
        Some(Self::new(CellValue::Number(value), format, number.to_string().len() + 3))
    }

    /// Excel has no zones, so the cell holds the time as it is printed, and its format the zone.
    fn moment(text: &str, kind: FieldKind) -> Option<Self> {
        let zone_at = text.get(10..)?.find(['Z', 'z', '+', '-']).map_or(text.len(), |at| at + 10);
        let (local, zone) = text.split_at(zone_at);
        // Programs disagree on the days before March 1900.
        let at = local.parse().ok().filter(|at: &DateTime| (at.year(), at.month()) >= (1900, 3))?;
        let day =
            ExcelDateTime::from_ymd(at.year() as u16, at.month() as u8, at.day() as u8).ok()?;
        let seconds = at.duration_since(at.start_of_day()).as_secs_f64();
        let format = match (kind, zone) {
            (FieldKind::Date, _) => "yyyy-mm-dd".into(),
            (_, "") => "yyyy-mm-dd hh:mm:ss".into(),
            _ => format!(r#"yyyy-mm-dd hh:mm:ss" {zone}""#),
        };
        Some(Self::new(
            CellValue::Number(day.to_excel() + seconds / 86_400.0),
            &format,
            format.len(),
        ))
    }

    fn new(content: CellValue, format: &str, width: usize) -> Self {
        Self { content, format: format.into(), width, doubts: Vec::new(), is_corrected: false }
    }
}
