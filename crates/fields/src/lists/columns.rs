//! Matches an item's fields to columns: by their heads, by arithmetic, and by their content.

use std::sync::LazyLock;

use medialens_document::{
    printed::{Decimal, Side},
    tables::{Entry, Head, LogicalTable, Sort, multiplies},
};

use super::{signs, sums};
use crate::{
    Field,
    kinds::Kind,
    matching::{Query, is_slight},
    shape::Type,
    view::Conventions,
    vocabulary::{Meaning, Term, bare, group, groups, parties},
    wording::Wording,
};

/// The fit from which a head names a field, and that from which it may.
pub(super) const NAMED: f32 = 0.55;
const POSSIBLE: f32 = 0.4;
/// For a column that arithmetic gives a field's part, and for one that only holds its kind.
const MULTIPLIED: f32 = 0.7;
const GUESSED: f32 = 0.25;
/// What is left of a fit by a head's name without its group's, and by the group's alone.
const BY_NAME: f32 = 0.9;
const BY_GROUP: f32 = 0.55;
/// The share of a column's entries from which it is of a field's kind.
const SUITED: f32 = 0.6;
/// The rows by which a column is judged.
const SAMPLE: usize = 200;

/// The parts of a line item, by their keys in roles.txt. The first that a name fits is the field's.
const PARTS: [&str; 5] = [QUANTITY, AMOUNT, PRICE, DESCRIPTION, CODE];
const CODE: &str = "code";
pub(super) const DESCRIPTION: &str = "description";
pub(super) const QUANTITY: &str = "quantity";
pub(super) const PRICE: &str = "price";
pub(super) const AMOUNT: &str = "amount";

/// The heads of each part, with their strength.
static HEADS: LazyLock<Vec<(&str, f32, Vec<Meaning>)>> = LazyLock::new(|| {
    let list = |(key, heads): (&'static str, Vec<&'static str>)| {
        let (part, percent) = key.split_once(' ')?;
        let heads = heads.iter().map(|it| Meaning::of_concepts(&Vec::from_iter(it.split(' '))));
        Some((part, percent.parse::<f32>().ok()? / 100.0, heads.collect()))
    };
    groups("column").filter_map(list).collect()
});

/// One field of an item.
pub(super) struct Wanted<'a> {
    pub field: &'a Field,
    wording: &'a Wording,
    pub part: Option<&'static str>,
}

/// The column that a field takes.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub column: usize,
    /// The column of debits, if `column` has only the credits.
    pub debits: Option<usize>,
    pub fit: f32,
}

impl<'a> Wanted<'a> {
    pub fn all(fields: &[&'a Field]) -> Vec<Self> {
        let wanted = |field: &&'a Field| {
            let wording = &field.wording;
            let is_number = matches!(field.shape.of, Type::Number | Type::Integer);
            let best = |said: &Meaning| {
                let parts = PARTS.into_iter().filter(|part| match *part {
                    DESCRIPTION => !is_number,
                    // A `cost_centre` is no cost.
                    PRICE | AMOUNT => is_number || said.is_known(),
                    _ => true,
                });
                let fits = parts.rev().map(|part| (part_fit(part, said), part));
                fits.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(fit, _)| *fit >= NAMED)
            };
            let described = || best(&wording.described).filter(|_| !wording.name.is_known());
            let part = best(&wording.name).or_else(described).map(|(_, part)| part);
            Self { field, part: part.filter(|_| field.is_printed()), wording }
        };
        let mut all: Vec<Self> = fields.iter().map(wanted).collect();
        // A lone `price` is what the line costs, unless it is said to be that of a unit.
        let has = |part| all.iter().any(|it| it.part == Some(part));
        if !has(AMOUNT) {
            let is_lone = |it: &&mut Self| {
                it.part == Some(PRICE)
                    && !it.wording.name.and(&it.wording.described).has_any(&["unit", "rate"])
            };
            all.iter_mut().filter(is_lone).for_each(|it| it.part = Some(AMOUNT));
        }
        all
    }

    /// From 0 to 1, how well a head names it.
    pub fn fit(&self, head: &str, said: &Meaning) -> f32 {
        let own = self.wording.fit(head, said);
        // `Name` heads whatever is named.
        let is_text = matches!(self.field.kind, Kind::Name | Kind::Text);
        let is_name = is_text && said.has("name") && said.0.len() == 1;
        let as_name = if self.field.kind == Kind::Name { NAMED } else { POSSIBLE };
        let by_part = self.part.map_or(0.0, |part| 0.95 * part_fit(part, said));
        // And a field `name` takes whoever a column lists.
        let wants_name = self.wording.name == Meaning::of_concepts(&["name"])
            && said.0.len() == 1
            && said.has_any(parties());
        let by_name = if wants_name { NAMED + 0.1 } else { as_name * f32::from(is_name) };
        // `SKU` and `Item` mean the same, but a table may have both.
        let is_spelled =
            bare(head) == bare(self.field.pointer.rsplit('/').next().unwrap_or_default());
        own.max(by_part).max(by_name) + 0.05 * f32::from(is_spelled && !head.is_empty())
    }

    /// The same for a column's head, with or without the name of its group.
    pub fn fit_of_head(&self, head: &Head, conventions: &Conventions) -> f32 {
        let fit = |text: &str| self.fit(text, &Meaning::of(text, conventions.vocabulary()));
        match head.group.is_empty() {
            true => fit(&head.name),
            false => {
                fit(&head.text()).max(BY_NAME * fit(&head.name)).max(BY_GROUP * fit(&head.group))
            }
        }
    }

    /// Whether a column may be its own, though the head does not name it.
    fn may_be_in(&self, head: &Meaning, entries: &[&Entry], conventions: &Conventions) -> bool {
        let (is_text, kind) = (self.field.shape.of == Type::Text, self.field.kind);
        let mut shared = head.0.iter().filter(|term| self.wording.name.has_like(term));
        let suits = self.suits(entries, conventions) > SUITED;
        // A head that is understood and does not name the field is as a rule another's.
        let is_understood = head.is_known() && self.wording.name.is_known();
        match self.part {
            _ if suits && !is_understood => true,
            // `SKU` for a `product_code`.
            Some(CODE) => suits && !counts_rows(entries) && !head.has_any(group("column values")),
            Some(DESCRIPTION) => suits,
            // `Result` for a `value`.
            Some(AMOUNT) => {
                suits
                    && !head.has_any(group("column values"))
                    && !head.has_any(group("generic"))
                    && !counts_rows(entries)
            }
            Some(_) => false,
            // `Date` for a `spent_on`.
            None if kind == Kind::Date
                && [head, &self.wording.name].contains(&&Meaning::of_concepts(&["date"])) =>
            {
                suits
            }
            // `Reference` for a `reference_range`.
            None if is_text && head.0.len() == 1 => shared.next().is_some(),
            None => suits && shared.any(|term| kind == Kind::Identifier || !is_slight(term)),
        }
    }

    /// From 0 to 1, how many of these entries are of its kind.
    fn suits(&self, entries: &[&Entry], conventions: &Conventions) -> f32 {
        let Field { shape, kind, .. } = self.field;
        let is_number = matches!(shape.of, Type::Number | Type::Integer);
        let suits = |entry: &&&Entry| match kind {
            _ if is_number => entry.sort == Sort::Number,
            Kind::Amount | Kind::Quantity | Kind::Rate => entry.sort == Sort::Number,
            Kind::Date | Kind::DateTime => entry.sort == Sort::Date,
            Kind::Identifier | Kind::Time | Kind::Phone => entry.sort.is_value(),
            Kind::Email => entry.text.contains('@'),
            Kind::Choice => shape.read(&entry.text, *kind, conventions).is_some(),
            Kind::Name | Kind::Text | Kind::Address(_) => entry.sort == Sort::Words,
            _ => false,
        };
        entries.iter().filter(suits).count() as f32 / entries.len().max(1) as f32
    }
}

/// How well some words name a part of a line item.
fn part_fit(part: &str, said: &Meaning) -> f32 {
    let allowed = group(&format!("column {part} allows"));
    let is_allowed = |term: &Term| term.is_among(allowed);
    let fit = |wanted: &Meaning| match wanted.0.iter().all(|term| said.0.contains(term)) {
        true => Query::new(wanted).allowing(&is_allowed).compare(said).left_by_others(),
        false => 0.0,
    };
    let own = HEADS.iter().filter(|(own, ..)| *own == part);
    own.flat_map(|(_, strength, heads)| heads.iter().map(move |it| strength * fit(it)))
        .fold(0.0, f32::max)
}

/// The index of the field that is an item's quantity, price or other part.
pub(super) fn field_of(wanted: &[Wanted], part: &str) -> Option<usize> {
    wanted.iter().position(|own| own.part == Some(part))
}

/// A column or none for each field, and the columns that multiply out.
pub(super) fn matches(
    table: &LogicalTable,
    wanted: &[Wanted],
    conventions: &Conventions,
) -> (Vec<Option<Match>>, Option<[usize; 3]>) {
    let meaning = |text: &str| Meaning::of(text, conventions.vocabulary());
    let said = Vec::from_iter(table.heads.iter().map(|head| meaning(&head.text())));
    let sample = |at| Vec::from_iter(table.column(at).take(SAMPLE));
    let entries = Vec::from_iter((0..said.len()).map(sample));
    let product = product(table, &said);

    let mut fits = Vec::new();
    for (field, own) in wanted.iter().enumerate() {
        for (column, sample) in entries.iter().enumerate() {
            let (suits, is_empty) = (own.suits(sample, conventions), sample.is_empty());
            let mut fit = own.fit_of_head(&table.heads[column], conventions);
            let parts = [QUANTITY, PRICE, AMOUNT].into_iter().zip(product.into_iter().flatten());
            for (part, _) in parts.filter(|(_, at)| *at == column && own.part.is_some()) {
                fit = if own.part == Some(part) { fit.max(MULTIPLIED) + 0.2 } else { fit * 0.85 };
            }
            // A `material_number` is not the row's own.
            if own.part == Some(CODE) && !own.wording.name.is_known() && counts_rows(sample) {
                continue;
            }
            // Text may be anything under a head that names it, but a number must be one.
            let least = if own.field.shape.of == Type::Text || is_empty { 0.75 } else { 0.35 };
            let least = if own.part == Some(DESCRIPTION) && !is_empty { 0.6 } else { least };
            // Of two columns of amounts the later is the line's own. Else the first counts.
            let lean = if own.part == Some(AMOUNT) { 0.002 } else { -0.002 } * column as f32;
            fits.push((
                fit * (least + (1.0 - least) * (2.0 * suits).min(1.0)) + lean,
                field,
                column,
            ));
        }
    }
    fits.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut matches, mut is_taken) = (vec![None; wanted.len()], vec![false; said.len()]);
    let at = |part| field_of(wanted, part);
    if let Some((amount, found)) =
        at(AMOUNT).zip(debits_and_credits(table, &said, &entries, conventions))
    {
        // Other fields may ask for these columns too.
        matches[amount] = Some(found);
    }
    for (fit, field, column) in fits.into_iter().take_while(|(fit, ..)| *fit >= POSSIBLE - 0.03) {
        if matches[field].is_none() && !is_taken[column] {
            (matches[field], is_taken[column]) = (Some(Match { column, debits: None, fit }), true);
        }
    }

    // The only prices are the lines' own if nothing multiplies them, or if they make a sum.
    if let (Some(price), Some(amount)) = (at(PRICE), at(AMOUNT))
        && let (Some(Match { column, .. }), None) = (matches[price], matches[amount])
    {
        let sum: Decimal = table.column(column).filter_map(|entry| entry.number).sum();
        let is_single = at(QUANTITY).is_some_and(|quantity| matches[quantity].is_none());
        if is_single || sums::printed(table, conventions).contains(&sum) {
            matches.swap(price, amount);
        }
    }

    for (own, found) in wanted.iter().zip(&mut matches).filter(|(_, found)| found.is_none()) {
        let is_open = |at: &usize| !is_taken[*at] && !table.is_inferred;
        // A table need not say that its first column names its rows.
        let has_stub = table.heads[0].name.is_empty()
            && table.heads.iter().any(|it| !it.name.is_empty())
            && !counts_rows(&entries[0]);
        if has_stub
            && is_open(&0)
            && own.field.shape.of == Type::Text
            && matches!(own.field.kind, Kind::Name | Kind::Text)
        {
            (*found, is_taken[0]) = (Some(Match { column: 0, debits: None, fit: NAMED }), true);
            continue;
        }
        let mut free = (0..said.len())
            .filter(|at| is_open(at) && own.may_be_in(&said[*at], &entries[*at], conventions));
        let length = |at: &usize| entries[*at].iter().map(|entry| entry.text.len()).sum::<usize>();
        let is_whole =
            |at: &usize| entries[*at].iter().all(|it| !it.text.contains(['.', ',', '%']));
        let column = match own.part {
            // A row that must have words for it has at least its number, as a cheque has.
            Some(DESCRIPTION) => free.max_by_key(length).or_else(|| {
                let is_number =
                    |at: &usize| is_open(at) && said[*at].has_any(&["number", "reference"]);
                (0..said.len()).find(is_number).filter(|_| !own.field.may_be_absent)
            }),
            Some(AMOUNT) => free.next_back(),
            Some(QUANTITY) => free.find(|at| is_whole(at) && !counts_rows(&entries[*at])),
            _ if own.field.shape.of == Type::Integer => free.find(is_whole),
            _ => free.next(),
        };
        column.inspect(|at| is_taken[*at] = true);
        // A row's first date is its own, whatever that is called.
        let is_date = own.field.kind == Kind::Date
            && own.wording.name.without(&["date", "transaction"]).is_empty();
        // And its words are its description, if it has no others to speak of.
        let is_longest = |at| {
            (0..said.len()).all(|other| {
                other == at
                    || is_taken[other]
                    || own.suits(&entries[other], conventions) < SUITED
                    || 3 * length(&other) < length(&at)
            })
        };
        let is_plain = is_date
            || (own.part == Some(DESCRIPTION)
                && column.is_some_and(|at| {
                    own.suits(&entries[at], conventions) > SUITED && is_longest(at)
                }));
        *found = column.map(|column| Match {
            column,
            debits: None,
            fit: if is_plain { NAMED } else { GUESSED },
        });
    }
    let named = |part| Some(matches[at(part)?]?.column);
    let named = || Some([named(QUANTITY)?, named(PRICE)?, named(AMOUNT)?]);
    let product = product.or_else(named);
    (matches, product)
}

/// The two columns of a statement that has no other for its amounts.
fn debits_and_credits(
    table: &LogicalTable,
    said: &[Meaning],
    entries: &[Vec<&Entry>],
    conventions: &Conventions,
) -> Option<Match> {
    let has_numbers =
        |at: &usize| Sort::usual(entries[*at].iter().copied()).is_none_or(|it| it == Sort::Number);
    let headed = |side| {
        let is_so = |at: &usize| {
            conventions.side(&table.heads[*at].name).or(signs::named_side(&said[*at])) == Some(side)
        };
        (0..said.len()).filter(has_numbers).find(is_so)
    };
    // Beside deposits, `Payments` are what goes out.
    let payments = || {
        (0..said.len())
            .filter(has_numbers)
            .find(|at| said[*at].has_any(&["payment", "paid"]) && !said[*at].has("credit"))
    };
    let (column, debits) = (headed(Side::Credit)?, headed(Side::Debit).or_else(payments)?);
    Some(Match { column, debits: Some(debits), fit: 1.0 })
}

/// Whether a field that has no column may be in one that has no field.
pub(super) fn may_be_missed(
    table: &LogicalTable,
    wanted: &[Wanted],
    matches: &[Option<Match>],
    conventions: &Conventions,
) -> bool {
    let is_taken = |at| matches.iter().flatten().any(|it| it.column == at || it.debits == Some(at));
    let lacking =
        wanted.iter().zip(matches).filter(|(own, it)| it.is_none() && own.field.is_printed());
    let may_hold_one = |(at, head): (usize, &Head)| {
        let entries = Vec::from_iter(table.column(at).take(SAMPLE));
        let said = Meaning::of(&head.text(), conventions.vocabulary());
        let could_be_its = |(own, _): (&Wanted, _)| {
            !said.is_known()
                || own.fit_of_head(head, conventions) >= NAMED
                || own.suits(&entries, conventions) > SUITED
        };
        !is_taken(at)
            && !entries.is_empty()
            && !counts_rows(&entries)
            && lacking.clone().any(could_be_its)
    };
    !table.is_inferred && table.heads.iter().enumerate().any(may_hold_one)
}

/// Whether a column only numbers the rows.
fn counts_rows(entries: &[&Entry]) -> bool {
    let counts_by = |step: usize| {
        entries.iter().zip(1..).all(|(entry, at)| entry.text.parse() == Ok(at * step))
    };
    entries.len() > 1 && (counts_by(1) || counts_by(10))
}

/// The columns of the quantity, the price and the amount, if most rows multiply out.
fn product(table: &LogicalTable, said: &[Meaning]) -> Option<[usize; 3]> {
    const MAX_COLUMNS: usize = 10;

    let rows = Vec::from_iter(table.items().take(SAMPLE));
    let is_numeric =
        |at: &usize| Sort::usual(rows.iter().filter_map(|row| row.get(*at))) == Some(Sort::Number);
    let numbers = |at: usize| (at, Vec::from_iter(rows.iter().map(|row| row.number(at))));
    let columns =
        Vec::from_iter((0..said.len()).rev().filter(is_numeric).take(MAX_COLUMNS).map(numbers));
    let mut best = (0.0, None);
    for (last, (amount, amounts)) in columns.iter().enumerate() {
        for (quantity, quantities) in &columns[last + 1..] {
            for (price, prices) in columns[last + 1..].iter().filter(|(at, _)| at != quantity) {
                let holds = |at: &usize| {
                    let all = quantities[*at].zip(prices[*at]).zip(amounts[*at]);
                    all.is_some_and(|((a, b), all)| !all.is_zero() && multiplies(a, b, all))
                };
                let share = (0..rows.len()).filter(holds).count() as f32 / rows.len() as f32;
                let wholes = quantities.iter().flatten().filter(|it| it.is_integer()).count();
                let score = share
                    + 0.3 * (part_fit(QUANTITY, &said[*quantity]) + part_fit(PRICE, &said[*price]))
                    + 0.1 * wholes as f32 / rows.len() as f32
                    + 0.01 * f32::from(quantity < price);
                if share > 0.5 && score > best.0 {
                    best = (score, Some([*quantity, *price, *amount]));
                }
            }
        }
    }
    best.1
}
