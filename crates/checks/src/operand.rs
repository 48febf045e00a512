//! The values that a rule works with, and what its operators make of them.

use std::{cmp::Ordering, fmt};

use jiff::{
    Span,
    civil::{Date, Time},
    fmt::temporal::Pieces,
    tz::Offset,
};
use rust_decimal::{Decimal, prelude::ToPrimitive};
use serde_json::Value;

use crate::expression::{Binary, Comparison, Unary};

/// Amounts this near are the same to the cent, whichever way the printed one was rounded.
const HALF_A_CENT: Decimal = Decimal::from_parts(5, 0, 0, false, 3);
const MAX_QUOTED_CHARACTERS: usize = 60;
const TOO_LARGE: &str = "a number is too large";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operand<'a> {
    Null,
    Truth(bool),
    Number(Decimal),
    /// A date too, until it is used as one.
    Text(&'a str),
    Date(Moment),
    Object,
}

/// A date, with as much of a time as was given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Moment {
    date: Date,
    time: Option<Time>,
    offset: Option<Offset>,
}

/// An operand, or in words why there is none.
pub(crate) type Outcome<'a> = Result<Operand<'a>, String>;

/// The number that was written, of which a float is only the nearest.
pub(crate) fn decimal(number: f64) -> Option<Decimal> {
    number.to_string().parse().ok()
}

impl<'a> Operand<'a> {
    pub fn of(value: &'a Value) -> Outcome<'a> {
        Ok(match value {
            Value::Null => Self::Null,
            Value::Bool(truth) => Self::Truth(*truth),
            Value::Number(number) => {
                let whole = number.as_i64().map(Decimal::from);
                let whole = whole.or_else(|| number.as_u64().map(Decimal::from));
                Self::Number(whole.or_else(|| decimal(number.as_f64()?)).ok_or(TOO_LARGE)?)
            }
            Value::String(text) => Self::Text(text),
            Value::Array(_) | Value::Object(_) => Self::Object,
        })
    }

    pub fn unary(self, operator: Unary) -> Outcome<'a> {
        Ok(match (operator, self) {
            (Unary::IsNull, _) => Self::Truth(self == Self::Null),
            (_, Self::Null) => Self::Null,
            (Unary::Not, Self::Truth(truth)) => Self::Truth(!truth),
            (Unary::Negate, Self::Number(number)) => Self::Number(-number),
            (Unary::Abs, Self::Number(number)) => Self::Number(number.abs()),
            (Unary::Valid(scheme), Self::Text(text)) => {
                scheme.verify(text).map_or(Self::Null, Self::Truth)
            }
            _ => return Err(format!("{self} is of the wrong type")),
        })
    }

    pub fn binary(self, operator: Binary, other: Self) -> Outcome<'a> {
        let misfit = || format!("{self} {} {other} has no meaning", operator.symbol());
        match (operator, self, other) {
            (Binary::Default, Self::Null, _) => Ok(other),
            (Binary::Default, ..) => Ok(self),
            (_, Self::Null, _) | (.., Self::Null) => Ok(Self::Null),
            (Binary::Or, Self::Truth(a), Self::Truth(b)) => Ok(Self::Truth(a || b)),
            (Binary::And, Self::Truth(a), Self::Truth(b)) => Ok(Self::Truth(a && b)),
            (Binary::Compare(comparison), ..) => {
                self.compare(comparison, other).map(Self::Truth).ok_or_else(misfit)
            }
            (Binary::Divide, _, Self::Number(by)) if by.is_zero() => {
                Err("it divides by zero".into())
            }
            (_, Self::Number(a), Self::Number(b)) => {
                let result = match operator {
                    Binary::Add => a.checked_add(b),
                    Binary::Subtract => a.checked_sub(b),
                    Binary::Multiply => a.checked_mul(b),
                    Binary::Divide => a.checked_div(b),
                    _ => return Err(misfit()),
                };
                Ok(Self::Number(result.ok_or(TOO_LARGE)?))
            }
            (Binary::Add, date, Self::Number(days)) | (Binary::Add, Self::Number(days), date) => {
                date.later_by(days).ok_or_else(misfit)
            }
            (Binary::Subtract, _, Self::Number(days)) => self.later_by(-days).ok_or_else(misfit),
            (Binary::Subtract, ..) => self.days_since(other).ok_or_else(misfit),
            _ => Err(misfit()),
        }
    }

    /// The exact order of two numbers or two dates.
    pub fn order(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => Some(a.cmp(&b)),
            _ => self.moment()?.order(other.moment()?),
        }
    }

    fn compare(self, comparison: Comparison, other: Self) -> Option<bool> {
        let order = self.order(other);
        let is_equal = match (self, other, order) {
            (Self::Number(a), Self::Number(b), _) => {
                a.checked_sub(b).is_some_and(|gap| gap.abs() <= HALF_A_CENT)
            }
            (.., Some(order)) => order.is_eq(),
            (Self::Text(_), Self::Text(_), _) | (Self::Truth(_), Self::Truth(_), _) => {
                self == other
            }
            _ => return None,
        };
        Some(match comparison {
            Comparison::Equal => is_equal,
            Comparison::Unequal => !is_equal,
            Comparison::Less => order?.is_lt(),
            Comparison::Greater => order?.is_gt(),
            Comparison::AtMost => order?.is_lt() || is_equal,
            Comparison::AtLeast => order?.is_gt() || is_equal,
        })
    }

    fn moment(self) -> Option<Moment> {
        match self {
            Self::Date(moment) => Some(moment),
            Self::Text(text) => Moment::parse(text),
            _ => None,
        }
    }

    fn later_by(self, days: Decimal) -> Option<Self> {
        let (moment, days) = (self.moment()?, days.to_i64().filter(|_| days.is_integer())?);
        let date = moment.date.checked_add(Span::new().try_days(days).ok()?).ok()?;
        Some(Self::Date(Moment { date, ..moment }))
    }

    fn days_since(self, other: Self) -> Option<Self> {
        let span = self.moment()?.date.since(other.moment()?.date).ok()?;
        Some(Self::Number(span.get_days().into()))
    }
}

impl Moment {
    /// Reads `2025-03-14`, perhaps with a time and a zone.
    pub fn parse(text: &str) -> Option<Self> {
        // Without its dashes, a date is more likely a code.
        let pieces = Pieces::parse(text).ok().filter(|_| text.get(4..5) == Some("-"))?;
        Some(Self { date: pieces.date(), time: pieces.time(), offset: pieces.to_numeric_offset() })
    }

    /// Compares only what both give.
    fn order(self, other: Self) -> Option<Ordering> {
        let (Some(ours), Some(theirs)) = (self.time, other.time) else {
            return Some(self.date.cmp(&other.date));
        };
        let (ours, theirs) = (self.date.to_datetime(ours), other.date.to_datetime(theirs));
        Some(match (self.offset, other.offset) {
            (Some(a), Some(b)) => a.to_timestamp(ours).ok()?.cmp(&b.to_timestamp(theirs).ok()?),
            _ => ours.cmp(&theirs),
        })
    }
}

/// As a fact of a failure, and so rounded and cut short.
impl From<Operand<'_>> for Value {
    fn from(operand: Operand<'_>) -> Self {
        match operand {
            Operand::Text(text) => {
                text.chars().take(MAX_QUOTED_CHARACTERS).collect::<String>().into()
            }
            Operand::Object => Self::Object(Default::default()),
            plain => plain.to_string().parse().unwrap_or_default(),
        }
    }
}

impl fmt::Display for Operand<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Truth(truth) => write!(f, "{truth}"),
            Self::Number(number) => write!(f, "{}", number.round_dp(6).normalize()),
            Self::Text(text) => {
                write!(f, "{:?}", text.chars().take(MAX_QUOTED_CHARACTERS).collect::<String>())
            }
            Self::Date(moment) => write!(f, "\"{}\"", moment.date),
            Self::Object => f.write_str("an object"),
        }
    }
}
