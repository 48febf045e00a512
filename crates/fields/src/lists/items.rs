//! From a table's rows to a list's items, each cell with its place and its doubt.

use medialens_document::printed::Decimal;
use serde_json::Value;

use super::{
    columns::{AMOUNT, DESCRIPTION, Match, NAMED, PRICE, QUANTITY, Wanted, may_be_missed},
    content::{Sort, multiplies},
    table::{self, ListEntry, ListRow, ListTable},
};
use crate::{
    Answer, Doubt, Field, Form, answer::LEGIBLE, kinds::Kind, shape::Type, view::Conventions,
    vocabulary::Meaning,
};

/// What the rounding of its lines may take from a sum, or add to it: 0.03.
const ROUNDING: Decimal = Decimal::from_parts(3, 0, 0, false, 2);

/// The most bytes of a word for a credit or a debit.
const MAX_SIDE: usize = 6;

/// Reads the rows of one table.
pub(super) struct Items<'a> {
    /// `None` for a list of plain values, which has one field.
    pub form: Option<&'a Form>,
    pub wanted: &'a [Wanted<'a>],
    pub matches: &'a [Option<Match>],
    pub conventions: &'a Conventions,
    /// For dates that are printed without one.
    pub year: Option<i16>,
}

impl Items<'_> {
    /// The list of a table's rows, and perhaps of the charges and discounts among its sums.
    pub fn answer(&self, table: &ListTable, is_adjusted: bool) -> Answer {
        let adjustments = table.adjustments.iter().filter(|_| is_adjusted);
        let rows =
            table.rows.iter().map(|row| (row, false)).chain(adjustments.map(|it| (it, true)));
        let (mut items, mut inner) = (Vec::new(), Vec::new());
        let mut passed_over = table.passed_over.first().copied();
        for (row, is_adjustment) in rows {
            let mut cells = Vec::from_iter((0..self.wanted.len()).map(|at| self.cell(row, at)));
            if cells.iter().all(|cell| cell.place.is_none()) {
                continue;
            }
            if is_adjustment {
                self.take_off_discount(row, &mut cells);
            }
            self.check_product(row, &mut cells);
            let fields = || self.wanted.iter().map(|wanted| wanted.field);
            if fields().zip(&cells).any(|(field, it)| it.value.is_none() && !field.may_be_absent) {
                passed_over = passed_over.or(cells.iter().find_map(|cell| cell.place));
                continue;
            }
            let index = items.len();
            let mut values = cells.iter().map(|cell| cell.value.clone());
            items.push(match self.form {
                Some(form) => form.assemble(&mut values),
                None => values.next().flatten().unwrap_or_default(),
            });
            let pointer = |field: &Field| match self.form {
                Some(_) => format!("/{index}{}", field.pointer),
                None => format!("/{index}"),
            };
            let cells = fields().map(pointer).zip(cells);
            inner.extend(cells.filter(|(_, cell)| cell.place.is_some() || cell.doubt.is_some()));
        }
        let doubt = match passed_over {
            Some(place) => {
                Some(Doubt::PassedOver { page_index: place.page_index, line: place.line })
            }
            None if !is_adjusted && self.adds_up(table) == Some(false) => Some(Doubt::Unsummed),
            None => may_be_missed(table, self.wanted, self.matches, self.conventions)
                .then_some(Doubt::NoColumn),
        };
        Answer { value: Some(items.into()), doubt, inner, ..Answer::default() }
    }

    /// Whether the amounts make one of the table's sums, if it has both.
    pub fn adds_up(&self, table: &ListTable) -> Option<bool> {
        let found =
            self.found(AMOUNT).filter(|it| it.debits.is_none() && !table.sums.is_empty())?;
        let amounts = table.column(found.column).filter_map(|it| it.number(self.conventions));
        // Sections have sums of their own, and a balance goes from one sum to another.
        let is_sum =
            |sum: Decimal| table.sums.iter().any(|own| (own.abs() - sum.abs()).abs() <= ROUNDING);
        let (all, section) =
            amounts.fold((Decimal::ZERO, Decimal::ZERO), |(all, section), amount| {
                (
                    all + amount,
                    if is_sum(section + amount) { Decimal::ZERO } else { section + amount },
                )
            });
        Some(
            is_sum(all) || is_sum(table.sums[0] + all) || (section.is_zero() && !table.is_inferred),
        )
    }

    /// The share of a table's rows that lack words for the items' description, if they have one.
    pub fn nameless(&self, table: &ListTable) -> f32 {
        let is_wanted = self.wanted.iter().any(|wanted| wanted.part == Some(DESCRIPTION));
        let entries = self.found(DESCRIPTION).into_iter().flat_map(|it| table.column(it.column));
        let named = entries.filter(|entry| entry.sort == Sort::Words).count();
        f32::from(is_wanted) * (1.0 - named as f32 / table.rows.len() as f32)
    }

    fn found(&self, part: &str) -> Option<Match> {
        self.matches[self.wanted.iter().position(|it| it.part == Some(part))?]
    }

    fn cell(&self, row: &ListRow, at: usize) -> Answer {
        let (wanted, found) = (&self.wanted[at], self.matches[at]);
        let filled = |column: usize| row[column].as_ref().filter(|it| it.sort != Sort::Blank);
        let debit = found.and_then(|found| filled(found.debits?));
        let entry = debit.or(found.and_then(|found| filled(found.column)));
        let marked = found
            .filter(|_| debit.is_none())
            .and_then(|it| self.with_side(wanted.field, row, it.column));
        let value = marked.or_else(|| self.read(wanted.field, entry?));
        let dated = entry.filter(|_| value.is_none()).and_then(|it| self.in_year(wanted.field, it));
        let (is_dated, value) = (dated.is_some(), value.or(dated));
        let value = value.map(|value| if debit.is_some() { negated(value) } else { value });
        let doubts = [
            (is_dated, Doubt::YearImplied),
            (entry.is_some() && value.is_none(), Doubt::Unreadable),
            (value.is_none() && !wanted.field.may_be_absent, Doubt::StandIn),
            (
                entry.is_some() && found.is_some_and(|it| it.fit < NAMED - 0.05),
                Doubt::GuessedColumn,
            ),
            (
                entry.is_some_and(|entry| entry.confidence < LEGIBLE),
                Doubt::Illegible { word: None },
            ),
        ];
        Answer {
            value: value.or_else(|| stand_in(wanted).filter(|_| !wanted.field.may_be_absent)),
            place: entry.map(|entry| entry.place),
            doubt: doubts.into_iter().find(|(holds, _)| *holds).map(|(_, doubt)| doubt),
            ..Answer::default()
        }
    }

    fn read(&self, field: &Field, entry: &ListEntry) -> Option<Value> {
        let Field { shape, kind, .. } = field;
        if shape.is_numeric() && *kind != Kind::Choice {
            // The digits of a date or of `#DIV/0!` are not its value.
            let is_other = matches!(entry.sort, Sort::Date | Sort::Code);
            return shape
                .number(self.conventions.numbers(&entry.text).first().filter(|_| !is_other)?);
        }
        // A `price_band` is named like an amount, and its column holds words.
        let is_worded = *kind == Kind::Amount && !entry.text.contains(char::is_numeric);
        shape.read(&entry.text, if is_worded { Kind::Text } else { *kind }, self.conventions)
    }

    /// An amount with the `CR`, `S` or `Af` that stands in a column next to it.
    fn with_side(&self, field: &Field, row: &ListRow, column: usize) -> Option<Value> {
        let amount = row[column]
            .as_ref()
            .filter(|it| it.sort == Sort::Number && field.kind == Kind::Amount)?;
        let beside = [Some(column + 1), column.checked_sub(1)].into_iter().flatten();
        let mut marks = beside
            .filter_map(|at| row.get(at)?.as_ref())
            .filter(|it| it.sort == Sort::Words && it.text.len() <= MAX_SIDE);
        marks.find_map(|mark| {
            let text = format!("{}  {}", amount.text, mark.text);
            let number = self.conventions.numbers(&text).into_iter().next()?;
            let is_signed = number.readings.iter().any(|(it, _)| it.is_sign_negative());
            field.shape.number(&number).filter(|_| number.extent.end == text.len() && is_signed)
        })
    }

    /// The date of `3 Jan`, `03.01.` or `01/03`.
    fn in_year(&self, field: &Field, entry: &ListEntry) -> Option<Value> {
        let (day, year) = (entry.text.trim_end_matches('.'), self.year?);
        let joint = day.chars().rfind(|c| "./-".contains(*c) && !day.contains(' ')).unwrap_or(' ');
        let text = format!("{day}{joint}{year}");
        field.shape.read(&text, field.kind, self.conventions).filter(|_| field.kind == Kind::Date)
    }

    /// Among the sums, a discount is often printed without its sign.
    fn take_off_discount(&self, row: &ListRow, cells: &mut [Answer]) {
        let amount = self.wanted.iter().position(|it| it.part == Some(AMOUNT));
        if let Some(at) = amount.filter(|_| {
            Meaning::of(&table::words(row), self.conventions.vocabulary()).has("discount")
        }) {
            cells[at].value = cells[at].value.take().map(negated);
        }
    }

    /// Doubts the amount of a row that does not multiply out, unless another of its numbers may be
    /// a discount, a tax or the size of a unit.
    fn check_product(&self, row: &ListRow, cells: &mut [Answer]) {
        let number = |part| row[self.found(part)?.column].as_ref()?.number(self.conventions);
        let (Some(quantity), Some(price), Some(amount)) =
            (number(QUANTITY), number(PRICE), number(AMOUNT))
        else {
            return;
        };
        let others = row.iter().flatten().filter_map(|entry| entry.number(self.conventions));
        let explains = |other: Decimal| {
            let share = other.abs() / Decimal::ONE_HUNDRED;
            [Decimal::ONE - share, Decimal::ONE + share]
                .iter()
                .any(|it| multiplies(quantity.saturating_mul(*it), price, amount))
                || [other, -other].iter().any(|it| multiplies(quantity, price, amount + it))
        };
        if !others.chain([Decimal::ZERO]).any(explains) {
            let parts = self.wanted.iter().map(|wanted| wanted.part).zip(cells);
            for (_, cell) in
                parts.filter(|(part, _)| matches!(*part, Some(QUANTITY | PRICE | AMOUNT)))
            {
                cell.doubt.get_or_insert(Doubt::Unmultiplied);
            }
        }
    }
}

/// What stands for a value that the schema demands and the row lacks.
fn stand_in(wanted: &Wanted) -> Option<Value> {
    let shape = &wanted.field.shape;
    let value = match shape.of {
        _ if shape.choices.is_some() => shape.choices.as_ref()?.first()?.clone(),
        Type::Number | Type::Integer => u8::from(wanted.part == Some(QUANTITY)).into(),
        Type::Text if shape.format.is_none() => "".into(),
        Type::Boolean => false.into(),
        Type::Other if wanted.field.schema["type"] == "array" => Value::Array(Vec::new()),
        Type::Text | Type::Other => return None,
    };
    shape.allows(&value).then_some(value)
}

fn negated(value: Value) -> Value {
    match (value.as_i64(), value.as_f64()) {
        (Some(whole), _) => (-whole.saturating_abs()).into(),
        (_, Some(number)) => (-number.abs()).into(),
        _ => value,
    }
}
