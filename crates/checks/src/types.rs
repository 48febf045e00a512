//! Finds the mistakes in a rule that do not depend on any value.

use std::fmt;

use crate::{
    Mistake,
    expression::{Aggregate, Binary, Comparison, Expr, Path, Unary},
    operand::Moment,
};

/// What a field holds, apart from null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// It is not known, or there are several.
    Any,
    /// True or false.
    Truth,
    /// A number.
    Number,
    /// A date, with or without a time.
    Date,
    /// Any other string.
    Text,
    /// An object, which can only be counted.
    Object,
}

/// What a schema says of a field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldType {
    /// Of the field, or of its items if it is a list.
    pub holds: Type,
    /// The lists through whose every item the path passes, from the outside in, if that is known.
    pub lists: Option<Vec<Path>>,
}

impl FieldType {
    /// A field that may be anything.
    pub const UNKNOWN: Self = Self { holds: Type::Any, lists: None };
}

type Describe<'a> = &'a dyn Fn(&Path) -> Result<FieldType, Mistake>;

pub(crate) fn check(rule: &Expr, describe: Describe<'_>) -> Result<(), Mistake> {
    match (rule, infer(rule, describe)?.holds) {
        (Expr::Null | Expr::Binary(Binary::Add | Binary::Subtract, _), _)
        | (_, Type::Number | Type::Date | Type::Text | Type::Object) => {
            let mistake = Mistake::new("its result is not true or false");
            Err(mistake.with_hint("compare two values, as in `net + tax == total`"))
        }
        (_, Type::Any | Type::Truth) => Ok(()),
    }
}

fn infer(expr: &Expr, describe: Describe<'_>) -> Result<FieldType, Mistake> {
    let single = |holds| Ok(FieldType { holds, lists: Some(Vec::new()) });
    match expr {
        Expr::Null => single(Type::Any),
        Expr::Truth(_) => single(Type::Truth),
        Expr::Number(_) => single(Type::Number),
        Expr::Text(_) => single(Type::Text),
        Expr::Field(path) => describe(path),
        Expr::Unary(operator, operand) => {
            let FieldType { holds, lists } = infer(operand, describe)?;
            let holds = match operator {
                Unary::IsNull => Type::Truth,
                Unary::Not => expect(operand, holds, &[Type::Truth])?,
                Unary::Valid(_) => expect(operand, holds, &[Type::Text]).map(|_| Type::Truth)?,
                Unary::Negate | Unary::Abs => expect(operand, holds, &[Type::Number])?,
            };
            Ok(FieldType { holds, lists })
        }
        Expr::Binary(operator, both) => {
            let (left, right) = (infer(&both[0], describe)?, infer(&both[1], describe)?);
            let holds = combine(*operator, both, [left.holds, right.holds])?;
            let lists = left.lists.zip(right.lists).map(|(left, right)| nested(left, right));
            Ok(FieldType { holds, lists: lists.transpose()? })
        }
        Expr::Aggregate(aggregate, operand) => {
            let FieldType { holds, lists } = infer(operand, describe)?;
            if lists.is_some_and(|lists| lists.is_empty()) {
                let mistake = Mistake::new(format_args!("`{operand}` is not in a list"));
                return Err(mistake.with_hint("name a list's field, as in `sum(items.amount)`"));
            }
            single(match aggregate {
                Aggregate::Count => Type::Number,
                Aggregate::Sum => expect(operand, holds, &[Type::Number])?,
                _ => expect(operand, holds, &[Type::Number, Type::Date])?,
            })
        }
    }
}

/// The type of an operator's result.
fn combine(operator: Binary, both: &[Expr; 2], types: [Type; 2]) -> Result<Type, Mistake> {
    // A quoted date is one, unless it stands beside text.
    let [left, right] = [0, 1].map(|side| match &both[side] {
        Expr::Text(text) if types[1 - side] != Type::Text && Moment::parse(text).is_some() => {
            Type::Date
        }
        _ => types[side],
    });
    let expect_both = |allowed: &[Type]| {
        expect(&both[0], left, allowed).and_then(|_| expect(&both[1], right, allowed))
    };
    let alike = || match (left, right) {
        (Type::Any, one) | (one, Type::Any) => Ok(one),
        _ if left == right => Ok(left),
        _ => {
            Err(Mistake::new(format_args!("`{}` is {left}, but `{}` is {right}", both[0], both[1]))
                .with_hint(advice(if left == Type::Text { left } else { right })))
        }
    };
    match operator {
        Binary::Or | Binary::And => expect_both(&[Type::Truth]),
        Binary::Multiply | Binary::Divide => expect_both(&[Type::Number]),
        Binary::Default => alike(),
        Binary::Compare(comparison) => {
            let types = [Type::Number, Type::Date, Type::Text, Type::Truth];
            let is_order = !matches!(comparison, Comparison::Equal | Comparison::Unequal);
            alike().and(expect_both(if is_order { &types[..2] } else { &types }))?;
            Ok(Type::Truth)
        }
        Binary::Add | Binary::Subtract => {
            expect_both(&[Type::Number, Type::Date])?;
            match (left, operator, right) {
                (Type::Number, _, Type::Number) | (Type::Date, Binary::Subtract, Type::Date) => {
                    Ok(Type::Number)
                }
                (Type::Date, _, Type::Number) | (Type::Number, Binary::Add, Type::Date) => {
                    Ok(Type::Date)
                }
                (Type::Any, ..) | (.., Type::Any) => Ok(Type::Any),
                _ => expect(&both[1], right, &[Type::Number]),
            }
        }
    }
}

/// The type of `operand`, if it may be one of those allowed.
fn expect(operand: &Expr, holds: Type, allowed: &[Type]) -> Result<Type, Mistake> {
    match allowed {
        [only] if holds == Type::Any => Ok(*only),
        _ if holds == Type::Any || allowed.contains(&holds) => Ok(holds),
        _ => {
            let allowed: Vec<_> = allowed.iter().map(Type::to_string).collect();
            let message = format!("`{operand}` is {holds}, not {}", allowed.join(" or "));
            Err(Mistake::new(message).with_hint(advice(holds)))
        }
    }
}

fn advice(misplaced: Type) -> &'static str {
    match misplaced {
        Type::Text => {
            "give a field its type in the schema, as in `total float` or `due date`, and write a \
             date as '2025-03-14'"
        }
        Type::Object => "name one of its fields, as in `items.amount`",
        _ => "compare like with like, and join comparisons with && or ||",
    }
}

/// The longer of two chains of lists, one of which must lie along the other.
fn nested(left: Vec<Path>, right: Vec<Path>) -> Result<Vec<Path>, Mistake> {
    match left.iter().zip(&right).find(|(left, right)| left != right) {
        None => Ok(if left.len() > right.len() { left } else { right }),
        Some((left, right)) => {
            let message = format!("it mixes the rows of `{left}` with those of `{right}`");
            Err(Mistake::new(message).with_hint("take the sum, count, min or max of one of them"))
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Any => "anything",
            Self::Truth => "a truth value",
            Self::Number => "a number",
            Self::Date => "a date",
            Self::Text => "text",
            Self::Object => "an object",
        })
    }
}
