//! Works a rule out over a value, row by row where it names the items of a list.

use std::{cmp::Ordering, collections::HashMap, ptr};

use rust_decimal::Decimal;
use serde_json::Value;

use crate::{
    expression::{Aggregate, Binary, Expr, Path, Step},
    operand::{Operand, Outcome},
};

/// A value, and the row that is being looked at in each of some lists inside each other.
pub(crate) struct Scope<'a> {
    pub root: &'a Value,
    pub rows: Vec<RowCursor<'a>>,
    /// Aggregates by their address and their list's, since each row may ask for the same one.
    known: HashMap<(*const Expr, *const Value), Outcome<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct RowCursor<'a> {
    pub list: &'a [Value],
    pub index: usize,
}

/// Why an expression has no one value.
pub(crate) enum Halt<'a> {
    /// It has one for each row of this list, which lies inside the scope's first `depth` rows.
    List {
        list: &'a [Value],
        depth: usize,
    },
    Fault(String),
}

impl<'a> Scope<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self { root, rows: Vec::new(), known: HashMap::new() }
    }

    /// Visits the outcome of `expr`: one, or one for each row of the lists that it names.
    pub fn for_each_row(&mut self, expr: &'a Expr, visit: &mut dyn FnMut(&mut Self, Outcome<'a>)) {
        match self.evaluate(expr) {
            Ok(operand) => visit(self, Ok(operand)),
            Err(Halt::Fault(fault)) => visit(self, Err(fault)),
            Err(Halt::List { depth, .. }) if depth < self.rows.len() => {
                visit(self, Err("it mixes the rows of two lists".into()));
            }
            Err(Halt::List { list, .. }) => {
                for index in 0..list.len() {
                    self.rows.push(RowCursor { list, index });
                    self.for_each_row(expr, visit);
                    self.rows.pop();
                }
            }
        }
    }

    pub fn evaluate(&mut self, expr: &'a Expr) -> Result<Operand<'a>, Halt<'a>> {
        let outcome = match expr {
            Expr::Null => Ok(Operand::Null),
            Expr::Truth(truth) => Ok(Operand::Truth(*truth)),
            Expr::Number(number) => Ok(Operand::Number(*number)),
            Expr::Text(text) => Ok(Operand::Text(text)),
            Expr::Field(path) => Operand::of(self.follow(path, |_| {})?),
            Expr::Unary(operator, operand) => self.evaluate(operand)?.unary(*operator),
            Expr::Binary(operator @ (Binary::Or | Binary::And), both) => {
                // One side settles it, even if the other is null or divides by zero.
                let decisive = Operand::Truth(*operator == Binary::Or);
                match [self.evaluate(&both[0]), self.evaluate(&both[1])] {
                    [Ok(side), _] | [_, Ok(side)] if side == decisive => Ok(side),
                    [Err(list @ Halt::List { .. }), _] | [_, Err(list @ Halt::List { .. })] => {
                        return Err(list);
                    }
                    // An alternative that cannot be judged does not excuse one that fails.
                    [Ok(side), Ok(Operand::Null)] | [Ok(Operand::Null), Ok(side)]
                        if *operator == Binary::Or =>
                    {
                        Ok(side)
                    }
                    [left, right] => left?.binary(*operator, right?),
                }
            }
            Expr::Binary(operator, both) => {
                self.evaluate(&both[0])?.binary(*operator, self.evaluate(&both[1])?)
            }
            Expr::Aggregate(aggregate, operand) => self.aggregate(*aggregate, operand),
        };
        outcome.map_err(Halt::Fault)
    }

    /// The value at `path`, or null. `on_step` sees each key and index on the way.
    pub fn follow(
        &self,
        path: &Path,
        mut on_step: impl FnMut(&Step),
    ) -> Result<&'a Value, Halt<'a>> {
        let (mut value, mut depth, mut steps) = (self.root, 0, path.0.iter().peekable());
        loop {
            value = match (value, steps.peek().copied()) {
                (Value::Array(list), None | Some(Step::Key(_))) => {
                    let row = self.rows.get(depth).filter(|row| ptr::eq(row.list, &list[..]));
                    let index = row.ok_or(Halt::List { list, depth })?.index;
                    on_step(&Step::Index(index));
                    depth += 1;
                    &list[index]
                }
                (_, None) => return Ok(value),
                (_, Some(step)) => {
                    on_step(step);
                    steps.next();
                    match step {
                        Step::Key(key) => &value[key],
                        Step::Index(index) => &value[index],
                    }
                }
            };
        }
    }

    /// Runs `work` with the rows left behind that an aggregate of `operand` runs over, and gives it
    /// their list. Within a row of `items`, `sum(items.amount)` is still over all of them.
    pub fn around_list<T>(
        &mut self,
        operand: &'a Expr,
        work: impl FnOnce(&mut Self, &'a [Value]) -> T,
    ) -> Option<T> {
        let rows = self.rows.clone();
        let list = loop {
            match self.evaluate(operand) {
                Err(Halt::List { list, depth }) => {
                    self.rows.truncate(depth);
                    break Some(list);
                }
                Ok(Operand::Null) => break None,
                _ if self.rows.pop().is_none() => break None,
                _ => {}
            }
        };
        let result = list.map(|list| work(self, list));
        self.rows = rows;
        result
    }

    fn aggregate(&mut self, aggregate: Aggregate, operand: &'a Expr) -> Outcome<'a> {
        let is_in_row = !self.rows.is_empty();
        let outcome = self.around_list(operand, |scope, list| {
            let key = (ptr::from_ref(operand), list.as_ptr());
            if let Some(known) = scope.known.get(&key) {
                return known.clone();
            }
            let outcome = scope.fold(aggregate, operand);
            if is_in_row {
                scope.known.insert(key, outcome.clone());
            }
            outcome
        });
        outcome.unwrap_or(Ok(Operand::Null))
    }

    fn fold(&mut self, aggregate: Aggregate, operand: &'a Expr) -> Outcome<'a> {
        let is_total = matches!(aggregate, Aggregate::Sum | Aggregate::Count);
        let mut result = is_total.then_some(Ok(Operand::Number(Decimal::ZERO)));
        self.for_each_row(operand, &mut |_, next| {
            result = Some(match result.take() {
                Some(so_far) => so_far.and_then(|so_far| accumulate(aggregate, so_far, next?)),
                None => next,
            });
        });
        result.unwrap_or(Ok(Operand::Null))
    }
}

fn accumulate<'a>(aggregate: Aggregate, so_far: Operand<'a>, next: Operand<'a>) -> Outcome<'a> {
    match (aggregate, so_far, next) {
        (Aggregate::Count, _, Operand::Null | Operand::Truth(false)) => Ok(so_far),
        (Aggregate::Count, ..) => so_far.binary(Binary::Add, Operand::Number(Decimal::ONE)),
        (_, Operand::Null, _) | (.., Operand::Null) => Ok(Operand::Null),
        (Aggregate::Sum, _, Operand::Number(_)) => so_far.binary(Binary::Add, next),
        _ => match (aggregate, next.order(so_far)) {
            (Aggregate::Min, Some(Ordering::Less)) | (Aggregate::Max, Some(Ordering::Greater)) => {
                Ok(next)
            }
            (_, Some(_)) => Ok(so_far),
            (_, None) => Err(format!("{next} is of the wrong type for {}", aggregate.name())),
        },
    }
}
