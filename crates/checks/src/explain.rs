//! Which values a rule read, and why it failed.

use std::{collections::HashSet, ptr};

use jsonptr::PointerBuf;
use medialens_plugin_api::Violation;
use serde_json::Value;

use crate::{
    Failure, Status,
    evaluate::Scope,
    expression::{Binary, Expr, Path, Step},
    operand::Operand,
};

const MAX_VIOLATIONS: usize = 5;

pub(crate) fn failure<'a>(rule: &'a Expr, value: &'a Value) -> Option<Failure> {
    let (mut read, mut violations, mut more) = (PointersRead::default(), Vec::new(), 0);
    Scope::new(value).for_each_row(rule, &mut |scope, outcome| {
        if Status::of(&outcome) != Status::Failed {
            return;
        }
        read.note(rule, scope);
        if violations.len() == MAX_VIOLATIONS {
            more += 1;
            return;
        }
        let terms = if outcome.is_ok() { terms(rule, scope) } else { Vec::new() };
        let row = scope.rows.iter().map(|row| row.index).collect();
        violations.push(Violation { row, terms, error: outcome.err() });
    });
    (!violations.is_empty()).then_some(Failure { pointers: read.pointers, violations, more })
}

/// The values behind an expression that is false.
fn terms<'a>(expr: &'a Expr, scope: &mut Scope<'a>) -> Vec<(String, Value)> {
    let term = |expr: &'a Expr, scope: &mut Scope<'a>| {
        let value = scope.evaluate(expr).ok().filter(|_| !expr.is_literal())?;
        Some((expr.to_string(), value.into()))
    };
    match expr {
        Expr::Binary(Binary::Or | Binary::And, both) => {
            let sides = both.iter().flat_map(|side| match scope.evaluate(side) {
                Ok(Operand::Truth(false)) => terms(side, scope),
                _ => Vec::new(),
            });
            sides.collect()
        }
        Expr::Binary(Binary::Compare(_), both) => {
            both.iter().filter_map(|side| term(side, scope)).collect()
        }
        Expr::Unary(_, operand) => Vec::from_iter(term(operand, scope)),
        _ => Vec::from_iter(term(expr, scope)),
    }
}

/// The pointers to the values that were read, each once and in order.
#[derive(Default)]
struct PointersRead {
    pointers: Vec<String>,
    seen: HashSet<*const Value>,
    aggregates: HashSet<(*const Expr, *const Value)>,
}

impl PointersRead {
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
        let mut pointer = PointerBuf::new();
        let value = scope.follow(path, |step| match step {
            Step::Key(key) => pointer.push_back(key.as_str()),
            Step::Index(index) => pointer.push_back(*index),
        });
        if value.is_ok_and(|value| !value.is_null() && self.seen.insert(value)) {
            self.pointers.push(pointer.to_string());
        }
    }
}
