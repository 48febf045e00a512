//! Which values a rule read, and why it failed.

use std::{collections::HashSet, fmt::Write, ptr};

use serde_json::Value;

use crate::{
    Failure, Status,
    evaluate::Scope,
    expression::{Binary, Expr, Path, Step},
    operand::Operand,
};

const MAX_ROWS_EXPLAINED: usize = 5;

pub(crate) fn pointers<'a>(rule: &'a Expr, value: &'a Value) -> Vec<String> {
    let mut read = Read::default();
    Scope::new(value).for_each_row(rule, &mut |scope, _| read.note(rule, scope));
    read.pointers
}

pub(crate) fn failure<'a>(rule: &'a Expr, value: &'a Value) -> Option<Failure> {
    let (mut read, mut reasons, mut failures) = (Read::default(), Vec::new(), 0);
    Scope::new(value).for_each_row(rule, &mut |scope, outcome| {
        if Status::of(&outcome) != Status::Failed {
            return;
        }
        read.note(rule, scope);
        failures += 1;
        if failures <= MAX_ROWS_EXPLAINED {
            let reason = outcome.err().unwrap_or_else(|| reason(rule, scope));
            let rows: Vec<_> = scope.rows.iter().map(|row| (row.index + 1).to_string()).collect();
            let place = if rows.is_empty() {
                String::new()
            } else {
                format!("in row {}, ", rows.join("."))
            };
            reasons.push(place + &reason);
        }
    });
    if failures > MAX_ROWS_EXPLAINED {
        reasons.push(format!("and {} more", failures - MAX_ROWS_EXPLAINED));
    }
    (failures > 0).then(|| Failure { pointers: read.pointers, explanation: reasons.join("; ") })
}

/// The values behind an expression that is false.
fn reason<'a>(expr: &'a Expr, scope: &mut Scope<'a>) -> String {
    let stated = |expr: &'a Expr, scope: &mut Scope<'a>| {
        Some(format!("{expr} is {}", scope.evaluate(expr).ok().filter(|_| !expr.is_literal())?))
    };
    let (parts, joint): (Vec<_>, _) = match expr {
        Expr::Binary(Binary::Or | Binary::And, both) => {
            let reasons = both.iter().filter_map(|side| match scope.evaluate(side) {
                Ok(Operand::Truth(false)) => Some(reason(side, scope)),
                _ => None,
            });
            (reasons.collect(), "; ")
        }
        Expr::Binary(Binary::Compare(_), both) => {
            (both.iter().filter_map(|side| stated(side, scope)).collect(), " and ")
        }
        Expr::Unary(_, operand) => (stated(operand, scope).into_iter().collect(), ""),
        _ => (stated(expr, scope).into_iter().collect(), ""),
    };
    if parts.is_empty() { format!("{expr} never holds") } else { parts.join(joint) }
}

/// The pointers to the values that were read, each once and in order.
#[derive(Default)]
struct Read {
    pointers: Vec<String>,
    seen: HashSet<*const Value>,
    aggregates: HashSet<(*const Expr, *const Value)>,
}

impl Read {
    fn note<'a>(&mut self, expr: &'a Expr, scope: &mut Scope<'a>) {
        match expr {
            Expr::Field(path) => self.note_field(path, scope),
            Expr::Aggregate(_, operand) => {
                scope.around_list(operand, |scope, list| {
                    if self.aggregates.insert((ptr::from_ref(expr), list.as_ptr())) {
                        scope.for_each_row(operand, &mut |scope, _| self.note(operand, scope));
                    }
                });
            }
            _ => expr.operands().for_each(|operand| self.note(operand, scope)),
        }
    }

    fn note_field(&mut self, path: &Path, scope: &Scope<'_>) {
        let mut pointer = String::new();
        let value = scope.follow(path, |step| {
            // Writing to a string cannot fail.
            let _ = match step {
                Step::Key(key) => write!(pointer, "/{}", key.replace('~', "~0").replace('/', "~1")),
                Step::Index(index) => write!(pointer, "/{index}"),
            };
        });
        if value.is_ok_and(|value| !value.is_null() && self.seen.insert(value)) {
            self.pointers.push(pointer);
        }
    }
}
