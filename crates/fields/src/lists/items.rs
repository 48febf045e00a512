//! From the rows of a list's tables to its items, each cell with its place and its doubt.

use medialens_document::{
    printed::{Decimal, Side},
    tables::{Entry, Row, RowKind, Sort, multiplies},
};
use serde_json::Value;

use super::{
    columns::{AMOUNT, Match, NAMED, PRICE, QUANTITY, Wanted, field_of, may_be_missed},
    signs::{Sides, Sign},
    sources::Source,
    years::Period,
};
use crate::{
    Answer, Cell, Doubt, Field, Form, Place,
    kinds::Kind,
    scoring::{Group, Signal},
    shape::Type,
    view::View,
    vocabulary::group,
};

/// The most rows that are named as left out.
const MAX_NAMED: usize = 5;

/// Reads the rows of one list.
pub(super) struct Items<'a> {
    pub list: &'a Field,
    /// `None` for a list of plain values, which has one field.
    pub form: Option<&'a Form>,
    pub wanted: &'a [Wanted<'a>],
    pub view: &'a View<'a>,
    /// For dates that are printed without a year.
    pub period: Option<Period>,
}

impl Items<'_> {
    /// The list of the tables' items, and perhaps of the charges and discounts among their sums.
    pub fn answer(&self, sources: &[Source], is_adjusted: bool) -> Answer {
        let amount =
            field_of(self.wanted, AMOUNT).filter(|at| self.wanted[*at].field.shape.is_numeric());
        let amounts =
            Vec::from_iter(sources.iter().filter_map(|it| Some((it, it.matches[amount?]?))));
        let (mut list, mut items, is_copy) = (Answer::default(), Vec::new(), self.is_copy());
        let mut is_unsummed = false;
        for source in sources {
            let sides = amount.and_then(|at| {
                Some((at, Sides::of(source, source.matches[at]?, &amounts, self.view)))
            });
            // Each balance vouches for the rows before it.
            is_unsummed |= source.adds_up == Some(false)
                && !sides.as_ref().is_some_and(|(_, it)| it.has_balances());
            list.left_out.extend(joined_rows(source));
            // A subtotal says nothing of the rows that its table has under it.
            let last_sum = source.table.rows_of(RowKind::Sum).last().and_then(Row::place);
            let line = |place: Option<Place>| place.map(|it| (it.page_index, it.line));
            let is_past_sums = |row: &Row| {
                row.is_inside && !source.table.is_inferred && line(row.place()) > line(last_sum)
            };
            let mut is_summed = false;
            for (section, row) in
                source.sections.iter().flat_map(|it| it.rows.iter().map(move |row| (it, row)))
            {
                is_summed |= row.kind == RowKind::Sum;
                let taught = source.taught.is_item(row);
                let is_taken = match row.kind {
                    _ if let Some(is_item) = taught => is_item,
                    RowKind::Item => true,
                    RowKind::Section | RowKind::Note => false,
                    _ if is_copy => row.is_inside && !source.table.is_inferred,
                    RowKind::Adjustment => is_adjusted,
                    RowKind::Unsure => !is_summed && source.adds_up != Some(true),
                    _ => false,
                };
                if !is_taken {
                    let is_vouched_for = source.adds_up == Some(true) && !is_past_sums(row);
                    let is_doubtful =
                        row.kind == RowKind::Unsure && !is_vouched_for && taught.is_none();
                    let passed = row.place().filter(|_| is_doubtful);
                    list.left_out.extend(passed.map(|Place { page_index, line, .. }| {
                        Doubt::PassedOver { page_index, line }
                    }));
                    continue;
                }
                let mut cells = Vec::from_iter(
                    (0..self.wanted.len()).map(|at| self.cell(row, at, &source.matches)),
                );
                self.name_section(&section.rows[0], &source.matches, &mut cells);
                if let Some((at, sides)) = &sides {
                    let is_discount = row.kind == RowKind::Adjustment
                        && self.view.meaning(&row.words()).has("discount");
                    // Among the sums, a discount is often printed without its sign.
                    give_sign(
                        &mut cells[*at],
                        if is_discount { Sign::Of(Side::Debit) } else { sides.sign(row, section) },
                    );
                }
                self.check_product(row, source, &mut cells);
                if let Some(first) = cells
                    .iter_mut()
                    .find(|it| it.place.is_some())
                    .filter(|_| row.kind == RowKind::Unsure && !is_copy && taught.is_none())
                {
                    first.doubt = Some(Doubt::MayBeNoRow);
                }
                self.push(cells, source, &mut items, &mut list);
            }
        }
        list.left_out.truncate(MAX_NAMED);
        let is_missed = || {
            sources.iter().all(|it| {
                !it.has_taught_columns
                    && may_be_missed(it.table, self.wanted, &it.matches, self.view.conventions)
            })
        };
        let doubt = match () {
            _ if items.is_empty() && list.left_out.is_empty() => Some(Doubt::NoRows),
            _ if is_unsummed && !is_adjusted && !is_copy => Some(Doubt::Unsummed),
            _ => is_missed().then_some(Doubt::NoColumn),
        };
        Answer { value: Some(items.into()), doubt, ..list }
    }

    /// Whether the list asks for a table as it is printed, with its sums: as `rows` of mere text.
    fn is_copy(&self) -> bool {
        let name = &self.list.wording.name;
        !name.is_empty()
            && name.without(group("copies")).is_empty()
            && self.wanted.iter().all(|it| it.field.shape.of == Type::Text)
    }

    /// Adds a row's item, unless it has no value, or lacks one that the schema demands.
    fn push(
        &self,
        mut cells: Vec<Answer>,
        source: &Source,
        items: &mut Vec<Value>,
        list: &mut Answer,
    ) {
        let Some(Place { page_index, line, .. }) = cells.iter().find_map(|cell| cell.place) else {
            return;
        };
        self.imply_single_piece(&mut cells);
        let fields = || self.wanted.iter().map(|wanted| wanted.field);
        if let Some((field, _)) =
            fields().zip(&cells).find(|(field, it)| it.value.is_none() && !field.may_be_absent)
        {
            let field = field.pointer.trim_start_matches('/').into();
            return list.left_out.push(Doubt::RowLacks { page_index, line, field });
        }
        let (index, mut values) = (items.len(), cells.iter().map(|cell| cell.value.clone()));
        items.push(match self.form {
            Some(form) => form.assemble(&mut values),
            None => values.next().flatten().unwrap_or_default(),
        });
        let pointer =
            |field: &Field| format!("/{index}{}", self.form.map_or("", |_| &field.pointer));
        for cell in &mut cells {
            cell.group = Group::Cell;
            cell.signals.set(Signal::Cell, true);
            cell.signals.set(Signal::Summed, source.adds_up == Some(true));
            cell.signals.set(Signal::Unsummed, source.adds_up == Some(false));
            cell.signals.set(Signal::Inferred, source.table.is_inferred);
            if let Some((source, weight)) = source.taught.support() {
                cell.signals.set(Signal::BorneOut, weight.ln_1p() / 2.0);
                cell.lesson = Some(source.into());
            }
        }
        list.inner.extend(fields().zip(cells).map(|(field, it)| Cell::new(pointer(field), it)));
    }

    /// A field such as `category` that has no column takes the name of its row's section.
    fn name_section(&self, first: &Row, matches: &[Option<Match>], cells: &mut [Answer]) {
        let title =
            first.entries().next().filter(|_| first.kind == RowKind::Section && first.is_inside);
        let is_open = |at: &usize| {
            matches[*at].is_none()
                && self.wanted[*at].field.wording.name.has_any(&["type", "section"])
        };
        if let Some((title, at)) = title.zip((0..cells.len()).find(is_open)) {
            let value = self.read(self.wanted[at].field, title);
            cells[at] = Answer {
                value,
                place: Some(title.place),
                doubt: Some(Doubt::GuessedColumn),
                ..Answer::default()
            };
        }
    }

    /// A priced line without a count is for one piece, if the schema demands a count or a price.
    fn imply_single_piece(&self, cells: &mut [Answer]) {
        let [quantity, price, amount] =
            [QUANTITY, PRICE, AMOUNT].map(|part| field_of(self.wanted, part));
        let value = |at: Option<usize>| cells[at?].value.clone();
        let is_single = value(amount).or(value(price)).is_some()
            && value(quantity).is_none_or(|it| it == 1)
            && value(price).is_none_or(|it| Some(it) == value(amount));
        let implied = [(quantity, Some(1.into())), (price, value(amount))];
        for (at, value) in implied.into_iter().filter_map(|(at, value)| Some((at?, value?))) {
            let field = self.wanted[at].field;
            if is_single
                && cells[at].place.is_none()
                && !field.may_be_absent
                && field.shape.is_numeric()
                && field.shape.allows(&value)
            {
                cells[at] =
                    Answer { value: Some(value), doubt: Some(Doubt::StandIn), ..Answer::default() };
            }
        }
    }

    fn cell(&self, row: &Row, at: usize, matches: &[Option<Match>]) -> Answer {
        let (field, found) = (self.wanted[at].field, matches[at]);
        let debit =
            found.and_then(|it| row.get(it.debits?)).filter(|it| it.number != Some(Decimal::ZERO));
        let Some(entry) = debit.or(found.and_then(|it| row.get(it.column))) else {
            return match field.shape.of {
                _ if field.is_list() => super::no_rows(),
                // In a column of ticks, an empty cell says no.
                Type::Boolean if found.is_some() && !field.may_be_absent => {
                    Answer { value: Some(false.into()), ..Answer::default() }
                }
                _ => Answer::default(),
            };
        };
        let mut cell = Answer {
            value: self.read(field, entry),
            place: Some(entry.place),
            ..Answer::default()
        };
        cell.note_reading([(entry.confidence, entry.text.len())]);
        cell.signals.set(Signal::Words, entry.sort == Sort::Words);
        let dated = self.period.filter(|_| cell.value.is_none() && field.kind == Kind::Date);
        let dated = dated.and_then(|period| period.date(&entry.text, self.view));
        if let Some((date, _)) = dated {
            cell.value = field.shape.read(&date.to_string(), field.kind, self.view.conventions);
            cell.is_derived = true;
        }
        let doubts = [
            (dated.is_some_and(|(_, is_sure)| !is_sure), Doubt::YearImplied),
            (cell.value.is_none(), Doubt::Unreadable),
            (found.is_some_and(|it| it.fit < NAMED - 0.05), Doubt::GuessedColumn),
        ];
        cell.value = cell.value.or(field.is_list().then(|| Value::Array(Vec::new())));
        Answer {
            doubt: doubts.into_iter().find(|(holds, _)| *holds).map(|(_, doubt)| doubt),
            ..cell
        }
    }

    fn read(&self, field: &Field, entry: &Entry) -> Option<Value> {
        let (Field { shape, kind, .. }, conventions) = (field, self.view.conventions);
        if let Some(schema) = field.items() {
            let one = Field::new(&[], schema, &field.schema, false, &field.vocabulary);
            let read = |text: &str| one.shape.read(text.trim(), one.kind, conventions);
            return entry
                .text
                .split_terminator([',', ';'])
                .map(read)
                .collect::<Option<Vec<_>>>()
                .map(Value::Array);
        }
        if shape.is_numeric() && *kind != Kind::Choice {
            // The digits of a date or of `#DIV/0!` are not its value.
            let is_other = matches!(entry.sort, Sort::Date | Sort::Code);
            return shape.number(conventions.numbers(&entry.text).first().filter(|_| !is_other)?);
        }
        // A `price_band` is named like an amount, and its column holds words.
        let is_worded = *kind == Kind::Amount && !entry.text.contains(char::is_numeric);
        shape.read(&entry.text, if is_worded { Kind::Text } else { *kind }, conventions)
    }

    /// Doubts the amount of a row that does not multiply out, unless another of its numbers may be
    /// a discount, a tax or the size of a unit.
    fn check_product(&self, row: &Row, source: &Source, cells: &mut [Answer]) {
        let Some(columns) = source.product else { return };
        let [Some(quantity), Some(price), Some(amount)] = columns.map(|at| row.number(at)) else {
            // Of a row that has an amount, OCR may have missed a number.
            let is_gap = |it: &Match| {
                columns[..2].contains(&it.column)
                    && row.get(it.column).is_none()
                    && row.kind == RowKind::Item
                    && row.get(columns[2]).is_some_and(|it| it.confidence < 1.0)
                    && !source.table.is_inferred
            };
            let gaps = cells
                .iter_mut()
                .zip(&source.matches)
                .filter(|(_, it)| it.as_ref().is_some_and(is_gap));
            gaps.for_each(|(cell, _)| cell.doubt = Some(Doubt::Unreadable));
            return;
        };
        let explains = |other: Decimal| {
            let share = other.abs() / Decimal::ONE_HUNDRED;
            let factors = [Decimal::ONE - share, Decimal::ONE + share];
            factors.iter().any(|it| multiplies(quantity.saturating_mul(*it), price, amount))
                || [other, -other].iter().any(|it| multiplies(quantity, price, amount + it))
        };
        if !row.entries().filter_map(|it| it.number).chain([Decimal::ZERO]).any(explains) {
            let is_factor = |found: &Option<Match>| {
                found.is_some_and(|it| {
                    columns[..2].contains(&it.column)
                        || (it.column == columns[2] && source.adds_up != Some(true))
                })
            };
            for (cell, _) in cells.iter_mut().zip(&source.matches).filter(|(_, it)| is_factor(it)) {
                cell.doubt.get_or_insert(Doubt::Unmultiplied);
            }
        }
    }
}

/// A row that has only its name looks like more of the item above. Where no sum vouches for the
/// items and few have a second line, each such line is a doubt.
fn joined_rows(source: &Source) -> Vec<Doubt> {
    let rows = source.sections.iter().flat_map(|it| it.rows).filter(|it| it.kind == RowKind::Item);
    let names = rows.clone().filter_map(|row| {
        let mut doubled = row.entries().filter(|it| it.may_be_two());
        let name = row.entries().find(|it| it.sort == Sort::Words)?;
        (name.may_be_two() && doubled.nth(1).is_none()).then_some(name.place)
    });
    let places = Vec::from_iter(names.filter(|_| source.adds_up != Some(true)));
    let are_few = places.len() * 2 <= rows.count();
    let doubt = |Place { page_index, line, .. }| Doubt::PassedOver { page_index, line: line + 1 };
    places.into_iter().filter(|_| are_few).map(doubt).collect()
}

fn give_sign(cell: &mut Answer, sign: Sign) {
    let Some(value) = &mut cell.value else { return };
    let factor = match sign {
        Sign::AsPrinted => return,
        Sign::Unknown => return cell.doubt = cell.doubt.take().or(Some(Doubt::MinusSign)),
        Sign::Of(Side::Debit) => -1,
        Sign::Of(Side::Credit) => 1,
    };
    match (value.as_i64(), value.as_f64()) {
        (Some(whole), _) => *value = (whole.saturating_abs() * factor).into(),
        (_, Some(number)) => *value = number.copysign(factor as f64).into(),
        _ => {}
    }
    // Its sign is not printed with it.
    cell.is_derived = true;
}
