//! The values that are typed into a form's fields, each with the labels that stand around it.

use medialens_document::{
    Bounds, FormField, Page,
    tables::{Place, TextLine},
};

use super::{
    Offer, Source, dates,
    label::Label,
    print::{Phrase, Print},
};
use crate::{Answer, Doubt, Field, field::spaced, kinds::Kind, view::View};

/// An empty field gives way to a filled one with the same label.
const EMPTY: f32 = 0.9;

pub(super) struct TypedValue {
    text: String,
    pub place: Place,
    /// Each with how far it is believed.
    pub labels: Vec<(String, f32)>,
}

pub(super) fn values(page: &Page, page_index: usize, lines: &[TextLine]) -> Vec<TypedValue> {
    let is_typed = |at: Bounds| {
        page.fields.iter().any(|it| it.bounds.has_middle_of(at) && !it.value.is_empty())
    };
    let (mut print, mut typed) = (Vec::new(), Vec::new());
    for line in lines.iter().filter(|_| !page.fields.is_empty()) {
        let is_own = |at: usize| line.tokens[at].word.bounds.is_some_and(is_typed);
        let places = Vec::from_iter(0..line.tokens.len());
        let runs = line.runs.iter().filter_map(|run| places.get(run.clone()));
        for run in runs.flat_map(|run| run.chunk_by(|a, b| is_own(*a) == is_own(*b))) {
            let run = run[0]..run[0] + run.len();
            let Some((entry, at)) =
                line.entry(&run).and_then(|it| Some((it.clone(), it.place.bounds?)))
            else {
                continue;
            };
            match is_own(run.start) {
                true => typed.push(entry.place),
                // A line's number, such as `4(b)`, is no label.
                false if entry.text.matches(char::is_alphabetic).count() > 1 => {
                    print.push(Phrase { text: entry.text, at })
                }
                false => {}
            }
        }
    }
    let aspect = page.size.map_or(1.0, |[width, height]| width / height);
    let print = Print::new(print, page, aspect);
    let value = |field: FormField| {
        let own =
            typed.iter().filter(|it| it.bounds.is_some_and(|at| field.bounds.has_middle_of(at)));
        let (line, bounds) = (
            own.clone().next().map_or(1, |it| it.line),
            Bounds::around(own.filter_map(|it| it.bounds)),
        );
        let mut labels = print.labels(field.bounds);
        // A name such as `f1_7[0]` has no words, and fits nothing.
        let name = field
            .name
            .rsplit('.')
            .next()
            .filter(|_| !field.name.contains(' '))
            .map_or(field.name.clone(), spaced);
        labels.push((name, 1.0));
        TypedValue {
            text: field.value,
            place: Place { page_index, line, bounds: bounds.or(Some(field.bounds)) },
            labels,
        }
    };
    joined(&page.fields, aspect).into_iter().map(value).collect()
}

/// A number or a date may have a field for each of its groups.
fn joined(fields: &[FormField], aspect: f32) -> Vec<FormField> {
    let mut fields = fields.to_vec();
    fields.dedup_by(|next, field| {
        let (own, other) = (field.bounds, next.bounds);
        let is_group =
            |it: &str| it.len() < 12 && it.bytes().all(|it| it.is_ascii_digit() || it == b'-');
        let gap = (other.left - own.right) * aspect / own.height();
        let is_next =
            (own.top - other.top).abs() < own.height() / 4.0 && (0.25..0.8).contains(&gap);
        let is_short = field.value.rsplit('-').next().is_some_and(|it| it.len() <= 4)
            && own.width() * aspect < 1.1 * own.height() * field.value.len().max(3) as f32;
        let are_groups = is_group(&field.value)
            && is_group(&next.value)
            && field.value.is_empty() == next.value.is_empty();
        let goes_on = is_next && is_short && are_groups;
        if goes_on {
            field.bounds.right = other.right;
            if !next.value.is_empty() {
                field.value = format!("{}-{}", field.value, next.value);
            }
        }
        goes_on
    });
    fields
}

pub(super) fn offers<'a>(
    values: &'a [TypedValue],
    at: usize,
    field: &'a Field,
    view: &'a View,
) -> impl Iterator<Item = Offer> + 'a {
    let offer = move |(index, value): (usize, &TypedValue)| {
        let fit =
            |(text, belief): &(String, f32)| belief * Label::new(text, "", view).fit(field, view);
        let fit = value.labels.iter().map(fit).fold(0.0, f32::max);
        let has_both = value
            .labels
            .iter()
            .any(|(it, _)| view.meaning(it).has("name") && view.meaning(it).has("address"));
        let wants_both = field.wording.name.has("name") && field.wording.name.has("address");
        let (part, text) =
            match (value.text.split_once('\n').filter(|_| has_both && !wants_both), field.kind) {
                (Some((name, _)), Kind::Name) => (1, name),
                (Some((_, address)), Kind::Address(_)) => (2, address),
                _ => (0, value.text.as_str()),
            };
        let text = Vec::from_iter(text.split_whitespace()).join(" ");
        let as_date =
            || value.labels.iter().find_map(|(label, _)| dates::read(&text, label, field, view));
        let as_printed =
            field.shape.read(&text, field.kind, view.conventions).filter(|_| !text.is_empty());
        let answer = as_printed
            .map(|value| Answer { value: Some(value), ..Answer::default() })
            .or_else(as_date)
            .unwrap_or_default();
        let fit = match (&answer.value, text.is_empty()) {
            (Some(_), _) => fit,
            (None, true) if field.may_be_absent && field.is_printed() => fit * EMPTY,
            _ => return None,
        };
        let place = answer.value.is_some().then_some(value.place);
        Some(Offer {
            field: at,
            source: Source::Typed(index, part),
            fit,
            answer: Answer { place, ..answer },
        })
    };
    // A blank form answers nothing.
    let is_filled = values.iter().any(|it| !it.text.is_empty());
    values.iter().enumerate().filter(move |_| is_filled).filter_map(offer)
}

/// Whether an answer is one of these values, or a part of one.
pub(super) fn holds(values: &[TypedValue], answer: &Answer) -> bool {
    let Some(Place { page_index, bounds: Some(own), .. }) = answer.place else { return false };
    let is_in = |it: &TypedValue| {
        it.place.page_index == page_index && it.place.bounds.is_some_and(|at| at.has_middle_of(own))
    };
    values.iter().any(|it| !it.text.is_empty() && is_in(it))
}

/// On a form that is filled in, words that nobody typed are seldom a value.
pub(super) fn doubt_small_print(values: &[TypedValue], field: &Field, answer: &mut Answer) {
    let is_worded = matches!(field.kind, Kind::Text | Kind::Name | Kind::Address(_));
    if !is_worded
        || values.iter().filter(|it| !it.text.is_empty()).count() < 2
        || holds(values, answer)
    {
        return;
    }
    let is_sentence =
        |text: &str| text.split(' ').filter(|it| it.starts_with(char::is_lowercase)).count() > 2;
    match answer.value.as_ref().and_then(|it| it.as_str()) {
        Some(text) if is_sentence(text) && field.may_be_absent => {
            *answer = Answer { doubt: Some(Doubt::NothingFits), ..Answer::default() }
        }
        Some(_) => answer.doubt = Some(Doubt::Unlabelled),
        None => {}
    }
}
