//! A failed rule in words that need no knowledge of the rule.

use rust_decimal::Decimal;
use serde_json::Value;

use crate::{
    Path, Status, Step,
    evaluate::Scope,
    expression::{Aggregate, Binary, Comparison, Expr, Unary},
    operand::Operand,
};

/// What a sentence needs to know of the fields of a rule.
pub trait Glossary {
    /// What a field is called after `the`, such as `due date`.
    fn noun(&self, field: &Path) -> String;

    /// Whether it is money, which is written with its cents.
    fn is_amount(&self, field: &Path) -> bool;
}

/// Of the first row that breaks the rule. It starts in lower case and has no full stop.
pub(crate) fn of<'a>(rule: &'a Expr, value: &'a Value, words: &dyn Glossary) -> Option<String> {
    let (mut first, mut more) = (None, 0);
    Scope::new(value).for_each_row(rule, &mut |scope, outcome| match &first {
        _ if Status::of(&outcome) != Status::Failed => {}
        Some(_) => more += 1,
        None => {
            let rows = scope.rows.iter().rev().map(|row| format!("row {}", row.index + 1));
            let place = rows.reduce(|inner, outer| format!("{inner} of {outer}"));
            let mut writer = Writer { scope, words };
            let clause = match outcome {
                Ok(_) => writer.clause(rule),
                Err(cause) => format!("{} cannot be checked, since {cause}", writer.fields(rule)),
            };
            first = Some(place.map_or(clause.clone(), |place| format!("in {place}, {clause}")));
        }
    });
    first.map(|first| match more {
        0 => first,
        1 => format!("{first}, and one more row is wrong too"),
        _ => format!("{first}, and {more} more rows are wrong too"),
    })
}

struct Writer<'s, 'a> {
    scope: &'s mut Scope<'a>,
    words: &'s dyn Glossary,
}

impl<'a> Writer<'_, 'a> {
    /// For an expression that is false.
    fn clause(&mut self, expr: &'a Expr) -> String {
        match expr {
            Expr::Binary(Binary::Or | Binary::And, _) => {
                let nearest = self.false_sides(expr).into_iter().min_by_key(|it| self.gap(it));
                nearest.map(|side| self.clause(side)).unwrap_or_default()
            }
            Expr::Binary(Binary::Compare(comparison), both) => match &**both {
                [left, right] if goes_second(left, right) => {
                    self.comparison(comparison.reversed(), right, left)
                }
                [left, right] => self.comparison(*comparison, left, right),
            },
            Expr::Unary(Unary::Valid(_), operand) => {
                format!("{} is not valid, so check each of its characters", self.noun(operand))
            }
            Expr::Unary(Unary::IsNull, operand) => {
                format!("{} should be empty", self.noun(operand))
            }
            Expr::Field(_) => format!("{} should be yes", self.noun(expr)),
            Expr::Unary(Unary::Not, operand) => match &**operand {
                Expr::Unary(Unary::IsNull, inner) => format!("{} is missing", self.noun(inner)),
                Expr::Field(_) => format!("{} should be no", self.noun(operand)),
                _ => format!("{} should not be as they are", self.fields(operand)),
            },
            _ => format!("{} do not fit the rule {expr}", self.fields(expr)),
        }
    }

    /// The alternatives and conditions that fail, however they are nested.
    fn false_sides(&mut self, expr: &'a Expr) -> Vec<&'a Expr> {
        match expr {
            _ if self.value(expr) != Operand::Truth(false) => Vec::new(),
            Expr::Binary(Binary::Or | Binary::And, both) => {
                both.iter().flat_map(|side| self.false_sides(side)).collect()
            }
            _ => vec![expr],
        }
    }

    /// By how much a comparison of numbers misses. The nearest miss is most likely what was meant.
    fn gap(&mut self, expr: &'a Expr) -> Decimal {
        let Expr::Binary(Binary::Compare(_), both) = expr else { return Decimal::MAX };
        match both.each_ref().map(|side| self.value(side)) {
            [Operand::Number(a), Operand::Number(b)] => a.saturating_sub(b).abs(),
            _ => Decimal::MAX,
        }
    }

    fn comparison(&mut self, comparison: Comparison, left: &'a Expr, right: &'a Expr) -> String {
        let has_cents = [left, right].into_iter().any(|side| self.is_amount(side));
        let (own, other) = (self.value(left), self.value(right));
        let (subject, object) = (self.subject(left), self.noun(right));
        let [own_text, other_text] = [own, other].map(|it| shown(it, has_cents));
        if let (Comparison::Equal, Operand::Number(a), Operand::Number(b)) =
            (comparison, own, other)
            && !right.is_literal()
        {
            let gap = shown(Operand::Number(a.saturating_sub(b).abs()), has_cents);
            let way = if a > b { "more" } else { "less" };
            return format!("{subject} {own_text}, which is {gap} {way} than {object}");
        }
        let wanted = match (comparison, matches!(own, Operand::Number(_))) {
            (Comparison::Equal, _) => "be",
            (Comparison::Unequal, _) => "not be",
            (Comparison::Less, true) => "be less than",
            (Comparison::Less, false) => "be before",
            (Comparison::AtMost, true) => "be at most",
            (Comparison::AtMost, false) => "not be after",
            (Comparison::Greater, true) => "be more than",
            (Comparison::Greater, false) => "be after",
            (Comparison::AtLeast, true) => "be at least",
            (Comparison::AtLeast, false) => "not be before",
        };
        let object =
            if right.is_literal() { other_text } else { format!("{object}, {other_text}") };
        format!("{subject} {own_text}, but should {wanted} {object}")
    }

    /// With the verb that its value follows.
    fn subject(&mut self, expr: &'a Expr) -> String {
        let (mut added, mut taken) = (Vec::new(), Vec::new());
        self.terms(expr, &mut added, &mut taken);
        match (&added[..], &taken[..]) {
            ([Expr::Aggregate(Aggregate::Sum, _)] | [_, _, ..], []) => {
                format!("{} add up to", self.noun(expr))
            }
            ([_], []) => format!("{} is", self.noun(expr)),
            _ => format!("{} comes to", self.noun(expr)),
        }
    }

    fn noun(&mut self, expr: &'a Expr) -> String {
        match expr {
            Expr::Field(path) => format!("the {}", self.words.noun(path)),
            Expr::Binary(Binary::Add | Binary::Subtract, _) => {
                let (mut added, mut taken) = (Vec::new(), Vec::new());
                self.terms(expr, &mut added, &mut taken);
                match [added, taken].map(|all| listed(all.into_iter().map(|it| self.noun(it)))) {
                    [added, taken] if taken.is_empty() => added,
                    [added, taken] => format!("{added} less {taken}"),
                }
            }
            Expr::Binary(operator @ (Binary::Multiply | Binary::Divide), both) => {
                let word = if *operator == Binary::Multiply { "times" } else { "divided by" };
                format!("{} {word} {}", self.noun(&both[0]), self.noun(&both[1]))
            }
            Expr::Binary(Binary::Default, both) => self.noun(&both[0]),
            Expr::Unary(Unary::Abs, operand) => self.noun(operand),
            Expr::Unary(Unary::Negate, operand) => format!("minus {}", self.noun(operand)),
            Expr::Aggregate(aggregate, operand) => self.aggregate(*aggregate, operand),
            _ if expr.is_literal() => shown(self.value(expr), false),
            _ => format!("the test of {}", self.fields(expr)),
        }
    }

    fn aggregate(&mut self, aggregate: Aggregate, operand: &'a Expr) -> String {
        let Some(path) = operand.fields().into_iter().next() else { return String::new() };
        let outer = path.0.iter().rposition(|it| matches!(it, Step::Key(_))).filter(|at| *at > 0);
        let list = self.words.noun(&Path(path.0[..outer.unwrap_or(path.0.len())].to_vec()));
        let column = self.words.noun(path);
        match aggregate {
            Aggregate::Sum if outer.is_none() || self.is_amount(operand) => format!("the {list}"),
            Aggregate::Sum => format!("the {column} values of the {list}"),
            Aggregate::Count if matches!(operand, Expr::Field(_)) => {
                format!("the number of {list}")
            }
            Aggregate::Count => format!("the number of {list} with such a {column}"),
            Aggregate::Min => format!("the lowest {column} of the {list}"),
            Aggregate::Max => format!("the highest {column} of the {list}"),
        }
    }

    /// What a sum adds and takes away, without the optional parts that this document lacks.
    fn terms(&mut self, expr: &'a Expr, added: &mut Vec<&'a Expr>, taken: &mut Vec<&'a Expr>) {
        let Expr::Binary(operator @ (Binary::Add | Binary::Subtract), both) = expr else {
            return added.push(expr);
        };
        self.terms(&both[0], added, taken);
        match operator {
            _ if self.is_absent(&both[1]) => {}
            Binary::Add => self.terms(&both[1], added, taken),
            _ => self.terms(&both[1], taken, added),
        }
    }

    fn is_absent(&mut self, expr: &'a Expr) -> bool {
        match expr {
            Expr::Unary(Unary::Abs, operand) => self.is_absent(operand),
            Expr::Binary(Binary::Default, _) => self.value(expr) == Operand::Number(Decimal::ZERO),
            _ => false,
        }
    }

    fn fields(&self, expr: &Expr) -> String {
        fields(expr, self.words)
    }

    fn is_amount(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Field(path) => self.words.is_amount(path),
            Expr::Aggregate(Aggregate::Count, _) => false,
            _ => expr.operands().any(|operand| self.is_amount(operand)),
        }
    }

    fn value(&mut self, expr: &'a Expr) -> Operand<'a> {
        self.scope.evaluate(expr).unwrap_or(Operand::Null)
    }
}

/// Such as `the net, the tax and the total`.
pub(crate) fn fields(expr: &Expr, words: &dyn Glossary) -> String {
    let nouns = expr.fields().into_iter().map(|it| format!("the {}", words.noun(it)));
    Some(listed(nouns)).filter(|it| !it.is_empty()).unwrap_or("the values".into())
}

/// What is worked out is the subject, and a single field comes before a fixed value.
fn goes_second(left: &Expr, right: &Expr) -> bool {
    let rank = |expr: &Expr| match expr {
        _ if expr.is_literal() => 0,
        Expr::Field(_) => 1,
        _ => 2,
    };
    rank(left) < rank(right) && !matches!(right, Expr::Binary(Binary::Default, _))
}

fn shown(operand: Operand<'_>, has_cents: bool) -> String {
    match operand {
        Operand::Number(number) if has_cents && number.normalize().scale() < 2 => {
            format!("{number:.2}")
        }
        Operand::Truth(truth) => if truth { "yes" } else { "no" }.into(),
        Operand::Null => "empty".into(),
        Operand::Text(_) | Operand::Date(_) => Value::from(operand).as_str().unwrap_or("").into(),
        _ => operand.to_string(),
    }
}

/// `a, b and c`.
fn listed(items: impl Iterator<Item = String>) -> String {
    match &Vec::from_iter(items)[..] {
        [] => String::new(),
        [only] => only.clone(),
        [rest @ .., last] => format!("{} and {last}", rest.join(", ")),
    }
}
