//! What speaks against a null.

use std::collections::HashSet;

use serde_json::Value;

use crate::{
    Answer, Doubt, Field,
    candidate::{LABELLED, first_day},
    kinds::{AddressPart, Kind},
    lists::Lists,
    mentions::Mention,
    prompts::Prompts,
    roles::Proposer,
    scoring::{Feature, Group, Signal},
    target::Role,
    view::View,
};

/// The fit of a label that says just what the field's name does.
const NAMED: f32 = 0.88;
/// So many labels show how well a document's words are known.
const SAMPLE: usize = 200;
/// With this share of them unknown, its language may be.
const MOSTLY: f32 = 0.5;
/// So many dates in rows may be those of a document's head. More are a table's.
const HEAD_DATES: usize = 3;

/// Gives each field that has no value the doubts and the signals that bear on that.
pub(crate) fn doubt(
    answers: &mut [Answer],
    fields: &[&Field],
    proposer: &mut Proposer,
    prompts: &Prompts,
    lists: &Lists,
) {
    if answers.iter().all(|it| it.value.is_some()) {
        return;
    }
    let (view, taken) = (proposer.view, taken(answers));
    let is_scanned = view.is_scanned();
    let unknown = unknown_labels(view);
    let has_total = answers.iter().any(|it| it.group == Group::Total && it.has_value());
    let issued = answers.iter().filter(|it| it.group == Group::Issued);
    let issued =
        issued.filter_map(|it| first_day(it.value.as_ref()?.as_str()?, view.conventions)).min();
    for (at, (answer, field)) in answers.iter_mut().zip(fields).enumerate() {
        // A form's field that is left empty says so itself, and so may a lesson.
        if answer.value.is_some() || answer.signals.has(Signal::Filled) || answer.lesson.is_some() {
            continue;
        }
        let is_spelled = prompts.is_spelled(at);
        answer.signals.set(Signal::UnknownName, !field.target.is_understood());
        answer.signals.set(Signal::Spelled, is_spelled);
        answer.signals.set(Signal::UnknownLabels, unknown);
        answer.signals.set(Signal::Scanned, is_scanned);

        // Nothing is due of what is paid.
        let is_settled = answer.signals.has(Signal::Unnamed)
            && match field.target.role {
                Some(Role::Due) => has_total,
                Some(Role::Deadline) => view.is_receipt(),
                _ => false,
            };
        let is_expected = matches!(
            answer.group,
            Group::Total | Group::Due | Group::Issued | Group::Issuer | Group::Merchant
        ) || field.kind == Kind::Address(AddressPart::Whole);
        let is_worded = matches!(field.kind, Kind::Text | Kind::Choice | Kind::Other);
        let read = |it: &Mention| {
            field.shape.read_with(&it.text, it.number.as_ref(), field.kind, view.conventions)
        };
        let mentions = proposer.mentions(field.kind);
        // Nothing is due before it is billed.
        let earliest = issued.filter(|_| field.target.role_in(view) == Some(Role::Deadline));
        // Most documents have a code with a label of their own, which is no known field's.
        let is_known_code = (answer.group == Group::Code || field.kind == Kind::TaxNumber)
            && field.target.is_understood()
            && (unknown < MOSTLY || view.named_type.is_some());
        let unclaimed = unexplained(&mentions, field.kind, view, lists)
            .filter(|_| !is_known_code)
            .filter(|it| earliest.is_none() || first_day(&it.text, view.conventions) >= earliest)
            .filter_map(read)
            .find(|value| !taken.contains(&key(value)));
        let doubt = match unclaimed {
            _ if view.cells.is_empty() => Some(Doubt::NoText),
            _ if is_settled => None,
            _ if is_unreadable(field.kind, || prompts.answers(at), &taken, view) => {
                Some(Doubt::Unreadable)
            }
            Some(value) => {
                answer.runner_up.get_or_insert(value);
                Some(Doubt::Unclaimed)
            }
            None if is_worded && !is_spelled && !field.target.is_payment_method() => {
                Some(Doubt::NeedsModel)
            }
            // Few documents lack these, and OCR misses handwriting.
            None if is_expected || (is_spelled && is_scanned) => Some(Doubt::NothingFits),
            None => None,
        };
        answer.doubt = answer.doubt.take().or(doubt);
    }
}

/// Whether figures stand at the label of a date or an amount, or words at that of a choice, of which
/// one may be circled. `texts` gives all that stands there.
fn is_unreadable(
    kind: Kind,
    texts: impl FnOnce() -> Vec<Mention>,
    taken: &HashSet<String>,
    view: &View,
) -> bool {
    // `Due` may label an amount as well as a date, and `Tax` a rate.
    let is_other_kind = |text: &str| match kind {
        Kind::Amount => text.ends_with('%'),
        _ => view.conventions.numbers(text).iter().any(|it| {
            it.currency.is_some()
                || (it.is_money() && taken.contains(&it.magnitude().normalize().to_string()))
        }),
    };
    let answers = |it: &Mention| {
        it.features.get(Feature::Prompted) > NAMED
            && !it.features.has_any(&[Feature::Below, Feature::Above, Feature::Unparted])
    };
    let has_figures = |it: &Mention| {
        (it.text.contains(char::is_numeric) || it.text.contains("##")) && !is_other_kind(&it.text)
    };
    match kind {
        Kind::Date | Kind::DateTime | Kind::Amount => {
            texts().iter().any(|it| answers(it) && has_figures(it))
        }
        Kind::Choice => texts().iter().any(answers),
        _ => false,
    }
}

/// The values of a kind that neither a table nor a label explains.
fn unexplained<'a>(
    mentions: &'a [Mention],
    kind: Kind,
    view: &View,
    lists: &Lists,
) -> impl Iterator<Item = &'a Mention> {
    let is_in_row = |it: &&Mention| it.features.has(Feature::InRow);
    let is_tabled = match kind {
        Kind::Date | Kind::DateTime => mentions.iter().filter(is_in_row).count() > HEAD_DATES,
        kind => kind == Kind::Amount,
    };
    mentions
        .iter()
        .filter(move |it| !(is_tabled && is_in_row(it)) && is_unexplained(it, kind, view, lists))
}

/// Whether a value might be a field's, since nothing says what else it is.
fn is_unexplained(mention: &Mention, kind: Kind, view: &View, lists: &Lists) -> bool {
    let has = |feature| mention.features.has(feature);
    let is_free = mention.is_usual() && !mention.labels.is_understood();
    is_free
        && match kind {
            Kind::Amount => {
                !has(Feature::Zero)
                    && (follows_colon(mention, view)
                        || !lists.has_item_at(view.place(&mention.pieces)))
            }
            // A bare `Date` is the document's own.
            Kind::Date | Kind::DateTime => Role::Issued.fit(&mention.labels, view) < LABELLED,
            // Postcodes and the like are codes too, but have no label.
            Kind::Identifier | Kind::TaxNumber => {
                mention.labels.has_unknown() && follows_colon(mention, view)
            }
            Kind::Iban | Kind::Email | Kind::Phone | Kind::Website => has(Feature::Evident),
            _ => false,
        }
}

fn follows_colon(mention: &Mention, view: &View) -> bool {
    let cell = &view.cells[mention.cell()];
    let before = cell.text[..mention.pieces[0].range.start].trim_end();
    cell.left
        .filter(|_| before.is_empty())
        .map_or(before, |left| &view.cells[left].text)
        .ends_with(':')
}

/// The values that fields and cells have.
fn taken(answers: &[Answer]) -> HashSet<String> {
    let cells =
        answers.iter().flat_map(|it| it.inner.iter().map(|cell| cell.value(it.value.as_ref())));
    let single = answers.iter().filter(|it| it.inner.is_empty()).map(|it| it.value.as_ref());
    single.chain(cells).flatten().map(key).collect()
}

/// A sign may be printed apart from its number.
fn key(value: &Value) -> String {
    value.as_f64().map_or_else(|| value.to_string(), |number| number.abs().to_string())
}

/// The share of the labels that have no word of the vocabulary.
fn unknown_labels(view: &View) -> f32 {
    let labels = view.cells.iter().filter_map(|cell| Some(&cell.text[..cell.colons().next()?]));
    let is_unknown = |label| view.meaning(label).0.iter().all(|term| term.concept().is_none());
    let all = Vec::from_iter(labels.take(SAMPLE).map(is_unknown));
    all.iter().filter(|is_so| **is_so).count() as f32 / all.len().max(1) as f32
}
