//! Which tables hold a list, and which of their sections.

use medialens_document::tables::{LogicalTable, Row, RowKind, Sort};

use super::{
    columns::{self, AMOUNT, DESCRIPTION, Match, NAMED, Wanted},
    lessons::Taught,
    signs, sums,
};
use crate::{
    Field,
    kinds::Kind,
    matching::is_slight,
    shape::Type,
    view::View,
    vocabulary::{Meaning, bare, group},
};

/// The score under which a table is not the list, and the difference at which another may be.
const FITTING: f32 = 0.2;
const CLOSE: f32 = 0.04;
/// The share of the best table's score from which another may be the rest of it.
const REST: f32 = 0.7;
/// For a table that the list's name calls, for one whose amounts add up, and for its length.
const CALLED: f32 = 0.25;
const ADDS_UP: f32 = 0.2;
const LONGER: f32 = 0.03;
/// For one that a lesson is about.
const TAUGHT: f32 = 1.0;
/// What a table loses if its items have no description.
const NAMELESS: f32 = 0.2;
/// What is left of the score of a receipt's lines, whose heads are made to fit.
const INFERRED: f32 = 0.7;
/// The same for a table that does not make its sum, and for one that only sums up taxes.
const UNSUMMED: f32 = 0.85;
const OF_TAXES: f32 = 0.2;

/// A table that may hold the list.
pub(super) struct Source<'a> {
    pub table: &'a LogicalTable,
    /// A column or none for each field.
    pub matches: Vec<Option<Match>>,
    /// The columns of a quantity, a price and their product.
    pub product: Option<[usize; 3]>,
    /// Those of its sections that the list asks for.
    pub sections: Vec<Section<'a>>,
    /// Whether its amounts make one of its sums, if it has both.
    pub adds_up: Option<bool>,
    score: f32,
    /// Whether a section or a head has the list's name.
    is_called: bool,
    /// Whether the list asks only for the sections that have its name.
    pub is_picky: bool,
    /// Whether a section was left out whose name is not understood.
    has_other_sections: bool,
    /// Whether it has a date and an amount for each row, as a statement has.
    pub is_ledger: bool,
    pub taught: Taught<'a>,
    /// Whether lessons say of each field which column it has, if any.
    pub has_taught_columns: bool,
}

/// The rows under one name.
pub(super) struct Section<'a> {
    /// With that of the caption that it is under.
    pub name: Meaning,
    pub caption: Meaning,
    /// The letters of both.
    title: String,
    pub rows: &'a [Row],
}

impl<'a> Source<'a> {
    /// `None` if it does not fit the list.
    pub fn new(
        table: &'a LogicalTable,
        list: &Field,
        wanted: &[Wanted],
        view: &View,
        taught: Taught<'a>,
    ) -> Option<Self> {
        let (mut matches, product) = columns::matches(table, wanted, view.conventions);
        let has_taught_columns = taught.assign(&mut matches, wanted, table);
        let is_taught = taught.support().is_some();
        let found = |part| matches[columns::field_of(wanted, part)?];
        let adds_up = found(AMOUNT).and_then(|it| sums::adds_up(table, it, view.conventions));
        // Amounts that nobody asks for vouch for the rows too.
        let unasked = || {
            let amounts = Match { column: product?[2], debits: None, fit: 1.0 };
            sums::adds_up(table, amounts, view.conventions)
                .filter(|it| *it && columns::field_of(wanted, AMOUNT).is_none())
        };
        let adds_up = adds_up.or_else(unasked);
        let own = &list.wording.name;
        let calls = |said: &Meaning| said.0.iter().any(|it| !is_slight(it) && own.has_like(it));

        let mut sections = sections(table, view);
        let has_items = |it: &&Section| it.rows.iter().any(|row| row.kind == RowKind::Item);
        // Sales, purchases and expenses are one concept, so their own words must tell them apart.
        let is_titled = |it: &Section| own.has("sales") && list.wording.is_spelled_in(&it.title);
        let has_titled = sections.iter().filter(has_items).any(is_titled);
        let is_called = |it: &Section| match has_titled {
            true => is_titled(it),
            false => calls(&it.name) || calls(&it.caption),
        };
        let has_called = sections.iter().filter(has_items).any(is_called);
        let is_picky = has_titled || (has_called && !own.without(group("all rows")).is_empty());
        let has_other_sections = is_picky
            && sections.iter().filter(has_items).any(|it| !is_called(it) && !it.name.is_known());
        sections.retain(|it| !is_picky || is_called(it));
        // A statement's summary may have the heads of its transactions.
        if !is_picky && sections.iter().filter(has_items).any(|it| !it.is_summary()) {
            sections.retain(|it| {
                !it.is_summary() || table.heads.iter().all(|it| !view.meaning(&it.name).has("date"))
            });
        }
        let said = Vec::from_iter(table.heads.iter().map(|it| view.meaning(&it.text())));
        let is_called = has_called || said.iter().any(calls);

        let count = table.items().count() as f32;
        let named = found(DESCRIPTION)
            .map_or(0, |it| table.column(it.column).filter(|it| it.sort == Sort::Words).count());
        let wants_names = wanted.iter().any(|it| it.part == Some(DESCRIPTION));
        let empty = if table.is_inferred { 0.0 } else { 0.5 };
        let fit = |it: &Match| {
            it.fit.min(1.0)
                * if it.debits.is_some() || table.column(it.column).next().is_some() {
                    1.0
                } else {
                    empty
                }
        };
        let fit = matches.iter().flatten().map(fit).sum::<f32>() / matches.len() as f32;
        let extras = CALLED * f32::from(is_called)
            + ADDS_UP * f32::from(adds_up == Some(true))
            + LONGER * count.ln()
            - NAMELESS * f32::from(wants_names) * (1.0 - named as f32 / count);
        let is_of_taxes = said.iter().any(|it| it.has("tax"))
            && !said
                .iter()
                .any(|it| it.has_any(&["description", "item", "quantity", "date", "price"]))
            && count < 6.0;
        let share = match () {
            _ if is_of_taxes && wants_names && !own.has("tax") => OF_TAXES,
            _ if table.is_inferred => INFERRED,
            _ if adds_up == Some(false) => UNSUMMED,
            _ => 1.0,
        };
        let score = fit * share + extras * (2.0 * fit).min(1.0) + TAUGHT * f32::from(is_taught);

        // Any text suits a field of text, so only names can show that such a list is meant.
        let pairs = || wanted.iter().zip(&matches).filter_map(|(own, it)| Some((own, (*it)?)));
        let is_typed = |own: &Wanted| {
            own.field.shape.of != Type::Text || !matches!(own.field.kind, Kind::Text | Kind::Name)
        };
        let is_vague = |own: &Wanted| own.field.wording.name.without(&["name"]).is_empty();
        let named = || pairs().filter(|(_, it)| it.fit > NAMED);
        let is_meant = is_taught
            || pairs().any(|(own, _)| is_typed(own))
            || own.without(group("all rows")).is_empty()
            || named().any(|(own, _)| is_called || !is_vague(own));
        let is_ledger = found(AMOUNT).is_some()
            && pairs().any(|(own, _)| own.field.kind == Kind::Date)
            && !table.is_inferred;
        (score >= FITTING && is_meant).then_some(Self {
            table,
            matches,
            product,
            sections,
            adds_up,
            score,
            is_called,
            is_picky,
            has_other_sections,
            is_ledger,
            taught,
            has_taught_columns,
        })
    }

    /// Whether a head names its first field.
    pub fn is_named(&self) -> bool {
        self.matches[0].is_some_and(|it| it.fit >= NAMED)
    }

    /// The heads of the columns that the fields take.
    fn heads(&self) -> Vec<Option<String>> {
        self.matches.iter().map(|it| Some(bare(&self.table.heads[(*it)?.column].name))).collect()
    }

    /// Whether it lists money that went in or out, by what stands over it.
    fn has_side(&self) -> bool {
        self.is_ledger && self.sections.iter().any(|it| signs::section_side(it, false).is_some())
    }

    fn is_balances(&self) -> bool {
        self.is_ledger && self.sections.iter().all(Section::is_summary)
    }
}

impl Section<'_> {
    fn is_summary(&self) -> bool {
        self.caption.is_known() && self.caption.has_any(&["balance", "summary"])
    }
}

fn sections<'a>(table: &'a LogicalTable, view: &View) -> Vec<Section<'a>> {
    let mut caption = (Meaning::default(), String::new());
    let section = |rows: &'a [Row]| {
        let title = Some(&rows[0]).filter(|row| row.kind == RowKind::Section);
        let words = title.map(Row::words).unwrap_or_default();
        let (name, letters) = (view.meaning(&words), bare(&words));
        if title.is_some_and(|row| !row.is_inside) {
            caption = (name.clone(), letters.clone());
        }
        Section { name, caption: caption.0.clone(), title: letters + &caption.1, rows }
    };
    table.rows.chunk_by(|_, next| next.kind != RowKind::Section).map(section).collect()
}

/// The best table with those that hold the rest of its list, in the document's order. Also whether
/// something was left out that may be meant.
pub(super) fn best<'a>(mut all: Vec<Source<'a>>, view: &View) -> Option<(Vec<Source<'a>>, bool)> {
    // Read as a receipt, a table only loses some of its columns.
    let count = |it: &Source| it.matches.iter().flatten().count();
    let printed = Vec::from_iter(
        all.iter()
            .filter(|it| !it.table.is_inferred)
            .map(|it| (count(it), it.table.items().count())),
    );
    let is_outdone = |it: &Source| {
        printed
            .iter()
            .any(|(fields, rows)| *fields > count(it) && rows * 10 >= it.table.items().count() * 7)
    };
    all.retain(|it| !it.table.is_inferred || it.adds_up == Some(true) || !is_outdone(it));
    let at = (0..all.len()).rev().max_by(|a, b| all[*a].score.total_cmp(&all[*b].score))?;
    let best = &all[at];
    let (heads, is_printed) = (best.heads(), !best.table.is_inferred);
    let is_headed = is_printed && heads.iter().flatten().any(|head| !head.is_empty());
    let is_statement = best.is_ledger && (view.conventions.is_account() || best.has_side());
    let belongs = |other: &Source| {
        let is_alike = is_headed
            && !other.table.is_inferred
            && other.heads().iter().zip(&heads).all(are_alike)
            && (other.is_called || !best.is_picky);
        std::ptr::eq(other, best)
            || (!other.is_balances()
                && (is_alike || (is_statement && !best.is_picky && other.has_side())))
    };
    let is_rival = |other: &Source| {
        // The rest of a table may have been read with other heads.
        let is_rest = is_printed
            && other.score > REST * best.score
            && other.table.items().nth(2).is_some()
            && count(other) >= count(best)
            && best.adds_up != Some(true);
        let shared =
            other.heads().into_iter().zip(&heads).filter(|(own, head)| {
                own == *head && own.as_ref().is_some_and(|it| !it.is_empty())
            });
        let is_like =
            shared.count() * 3 > 2 * count(best) && best.adds_up != Some(true) && !best.is_picky;
        let is_close = best.score - other.score < CLOSE
            && (best.adds_up != Some(true) || other.table.items().nth(1).is_some());
        other.table.is_inferred != is_printed
            && !other.is_balances()
            && (is_close || is_rest || is_like)
    };
    let has_rival = best.has_other_sections || all.iter().any(|it| !belongs(it) && is_rival(it));
    let mut are_taken = Vec::from_iter(all.iter().map(belongs)).into_iter();
    all.retain(|_| are_taken.next() == Some(true));
    Some((all, has_rival))
}

/// Whether two tables head a column alike. On one page its head may have run into the next.
fn are_alike(heads: (&Option<String>, &Option<String>)) -> bool {
    match heads {
        (Some(a), Some(b)) if !a.is_empty() && !b.is_empty() => {
            a.starts_with(b) || b.starts_with(a)
        }
        (a, b) => a == b,
    }
}
