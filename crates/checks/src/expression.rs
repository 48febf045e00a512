//! The parts of a rule, and how they are written.

use std::{fmt, slice};

use rust_decimal::Decimal;

use crate::Scheme;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Null,
    Truth(bool),
    Number(Decimal),
    Text(String),
    Field(Path),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    /// Over the rows of the list that its operand names.
    Aggregate(Aggregate, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Unary {
    Not,
    Negate,
    Abs,
    IsNull,
    /// Whether its check digits are right.
    Valid(Scheme),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Binary {
    Or,
    And,
    Compare(Comparison),
    Add,
    Subtract,
    Multiply,
    Divide,
    /// The second operand, where the first is null.
    Default,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Aggregate {
    Sum,
    Count,
    Min,
    Max,
}

/// The way to a field. It passes through every item of a list, unless it has an index there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path(pub Vec<Step>);

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// A property's name.
    Key(String),
    /// An item of a list, from 0.
    Index(usize),
}

impl Expr {
    pub fn operands(&self) -> slice::Iter<'_, Self> {
        match self {
            Self::Unary(_, operand) | Self::Aggregate(_, operand) => {
                slice::from_ref(&**operand).iter()
            }
            Self::Binary(_, operands) => operands.iter(),
            _ => [].iter(),
        }
    }

    /// The fields that it names, each once.
    pub fn fields(&self) -> Vec<&Path> {
        let (mut fields, mut pending) = (Vec::new(), vec![self]);
        while let Some(expr) = pending.pop() {
            match expr {
                Self::Field(path) if !fields.contains(&path) => fields.push(path),
                _ => pending.extend(expr.operands().rev()),
            }
        }
        fields
    }

    pub fn is_literal(&self) -> bool {
        matches!(self, Self::Null | Self::Truth(_) | Self::Number(_) | Self::Text(_))
    }

    /// How tightly it binds.
    fn precedence(&self) -> u8 {
        match self {
            Self::Binary(Binary::Or, _) => 1,
            Self::Binary(Binary::And, _) => 2,
            Self::Binary(Binary::Compare(_), _) | Self::Unary(Unary::IsNull, _) => 3,
            Self::Binary(Binary::Add | Binary::Subtract, _) => 4,
            Self::Binary(Binary::Multiply | Binary::Divide, _) => 5,
            _ => 6,
        }
    }
}

impl Binary {
    pub const INFIX: [(&str, Self); 12] = [
        ("||", Self::Or),
        ("&&", Self::And),
        ("==", Self::Compare(Comparison::Equal)),
        ("!=", Self::Compare(Comparison::Unequal)),
        ("<", Self::Compare(Comparison::Less)),
        ("<=", Self::Compare(Comparison::AtMost)),
        (">", Self::Compare(Comparison::Greater)),
        (">=", Self::Compare(Comparison::AtLeast)),
        ("+", Self::Add),
        ("-", Self::Subtract),
        ("*", Self::Multiply),
        ("/", Self::Divide),
    ];

    pub fn symbol(self) -> &'static str {
        Self::INFIX.iter().find(|(_, it)| *it == self).map_or("default", |(symbol, _)| symbol)
    }
}

impl Comparison {
    /// The same with its sides swapped.
    pub fn reversed(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            Self::Equal | Self::Unequal => self,
        }
    }
}

impl Aggregate {
    pub const ALL: [Self; 4] = [Self::Sum, Self::Count, Self::Min, Self::Max];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::Count => "count",
            Self::Min => "min",
            Self::Max => "max",
        }
    }
}

impl Path {
    /// The names of its properties, from the outside in.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|step| match step {
            Step::Key(key) => Some(key.as_str()),
            Step::Index(_) => None,
        })
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(at, step)| {
            let dot = if at == 0 { "" } else { "." };
            match step {
                Step::Key(key) if key.chars().all(is_in_name) => write!(f, "{dot}{key}"),
                Step::Key(key) => write!(f, "{dot}`{key}`"),
                Step::Index(index) => write!(f, "[{index}]"),
            }
        })
    }
}

pub(crate) fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let own = self.precedence();
        let inner = |operand: &Self, least: u8| {
            if operand.precedence() < least { format!("({operand})") } else { operand.to_string() }
        };
        match self {
            Self::Null => f.write_str("null"),
            Self::Truth(truth) => write!(f, "{truth}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Field(path) => write!(f, "{path}"),
            Self::Unary(Unary::Not, operand) => write!(f, "!{}", inner(operand, own)),
            Self::Unary(Unary::Negate, operand) => write!(f, "-{}", inner(operand, own)),
            Self::Unary(Unary::Abs, operand) => write!(f, "abs({operand})"),
            Self::Unary(Unary::Valid(scheme), operand) => write!(f, "{}({operand})", scheme.name()),
            Self::Unary(Unary::IsNull, operand) => write!(f, "{} == null", inner(operand, own)),
            Self::Binary(Binary::Default, both) => write!(f, "default({}, {})", both[0], both[1]),
            Self::Binary(operator, both) => {
                let (left, right) = (inner(&both[0], own), inner(&both[1], own + 1));
                write!(f, "{left} {} {right}", operator.symbol())
            }
            Self::Aggregate(aggregate, operand) => write!(f, "{}({operand})", aggregate.name()),
        }
    }
}
