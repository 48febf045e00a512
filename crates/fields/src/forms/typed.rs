//! The values that are typed into a form's fields, each with the labels that stand around it.

use medialens_document::{
    Bounds, FormField, Page,
    tables::{Place, TextLine},
};

use super::{Offer, Source, dates, label::Label};
use crate::{Answer, Doubt, Field, field::spaced, kinds::Kind, view::View};

/// In heights of a label's text: how far it may be to the left of its field, above it, and below it.
const LEFT: f32 = 40.0;
const ABOVE: f32 = 4.0;
const BELOW: f32 = 0.9;
/// How far a label is believed that is not the nearest, and one that is under its field.
const FARTHER: f32 = 0.8;
const UNDER: f32 = 0.7;
/// The most lines of a label.
const MAX_LINES: usize = 3;
/// An empty field gives way to a filled one with the same label.
const EMPTY: f32 = 0.9;

pub(super) struct TypedValue {
    text: String,
    place: Place,
    /// Each with how far it is believed.
    labels: Vec<(String, f32)>,
}

/// Printed words with no wide gap between them, outside of all fields.
struct Print {
    text: String,
    at: Bounds,
}

pub(super) fn values(page: &Page, page_index: usize, lines: &[TextLine]) -> Vec<TypedValue> {
    let is_typed = |at: Bounds| {
        page.fields.iter().any(|it| it.bounds.has_middle_of(at) && !it.value.is_empty())
    };
    let (mut print, mut typed) = (Vec::new(), Vec::new());
    for line in lines.iter().filter(|_| !page.fields.is_empty()) {
        let is_own = |at: usize| line.tokens[at].word.bounds.is_some_and(is_typed);
        let runs = line.runs.iter().map(|run| Vec::from_iter(run.clone()));
        for run in runs.flat_map(|run| {
            Vec::from_iter(
                run.chunk_by(|a, b| is_own(*a) == is_own(*b)).map(|it| it[0]..it[0] + it.len()),
            )
        }) {
            let Some((entry, at)) =
                line.entry(&run).and_then(|it| Some((it.clone(), it.place.bounds?)))
            else {
                continue;
            };
            match is_own(run.start) {
                true => typed.push(entry.place),
                // A line's number, such as `4(b)`, is no label.
                false if entry.text.matches(char::is_alphabetic).count() > 1 => {
                    print.push(Print { text: entry.text, at })
                }
                false => {}
            }
        }
    }
    let aspect = page.size.map_or(1.0, |[width, height]| width / height);
    let value = |field: FormField| {
        let own =
            typed.iter().filter(|it| it.bounds.is_some_and(|at| field.bounds.has_middle_of(at)));
        let (line, bounds) = (
            own.clone().next().map_or(1, |it| it.line),
            Bounds::around(own.filter_map(|it| it.bounds)),
        );
        let mut labels = labels(field.bounds, &print, &page.fields, aspect);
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
        let is_group = |it: &FormField| {
            it.value.bytes().all(|it| it.is_ascii_digit() || it == b'-') && it.value.len() < 12
        };
        let is_next = (own.top - other.top).abs() < own.height() / 4.0
            && (-0.1..0.8).contains(&((other.left - own.right) * aspect / own.height()));
        let is_short = field.value.rsplit('-').next().is_some_and(|it| it.len() <= 4)
            && own.width() * aspect < 2.2 * own.height() * field.value.len().max(3) as f32 / 2.0;
        let goes_on = is_next
            && is_short
            && is_group(field)
            && is_group(next)
            && field.value.is_empty() == next.value.is_empty()
            && other.left > own.right + own.height() / aspect / 4.0;
        if goes_on {
            field.value +=
                &if next.value.is_empty() { String::new() } else { format!("-{}", next.value) };
            field.bounds.right = other.right;
        }
        goes_on
    });
    fields
}

/// The print to the left of a field, above it and below it, unless another field is in the way.
fn labels(own: Bounds, print: &[Print], fields: &[FormField], aspect: f32) -> Vec<(String, f32)> {
    let others = || fields.iter().map(|it| it.bounds).filter(|it| !own.has_middle_of(*it));
    let is_clear = |way: [f32; 4]| {
        !others().any(|it| {
            it.left < way[2] && it.right > way[0] && it.top < way[3] && it.bottom > way[1]
        })
    };
    let middle = |at: Bounds| at.top.midpoint(at.bottom);
    let shares = |a: Bounds, b: Bounds| a.left < b.right && b.left < a.right;
    let to_left = |it: &Print| {
        let gap = (own.left - it.at.right) * aspect / it.at.height();
        let is_level = (own.top..own.bottom).contains(&middle(it.at));
        (is_level
            && it.at.left < own.left
            && gap < LEFT
            && is_clear([it.at.right, middle(it.at), own.left - 0.002, middle(it.at)]))
        .then_some(gap.max(0.0) / 8.0)
    };
    let above = |it: &Print| {
        let gap = (own.top - it.at.bottom) / it.at.height();
        let offset = (it.at.left - own.left).abs() * aspect / it.at.height();
        let is_over = shares(own, it.at) && middle(it.at) < middle(own) && gap < ABOVE;
        (is_over
            && is_clear([
                it.at.left.max(own.left),
                middle(it.at),
                it.at.right.min(own.right),
                own.top - 0.002,
            ]))
        .then_some(gap.max(0.0) + (offset / 8.0).min(1.0))
    };
    let has_label = print
        .iter()
        .any(|it| above(it).is_some_and(|gap| gap < 2.0 || own.height() < 3.0 * it.at.height()));
    let below = |it: &Print| {
        let gap = (it.at.top - own.bottom) / it.at.height();
        let is_anothers = others().any(|other| {
            shares(other, it.at)
                && (-1.0..ABOVE).contains(&((other.top - it.at.bottom) / it.at.height()))
                && other.top > own.bottom - 0.002
        });
        (shares(own, it.at) && (-0.3..BELOW).contains(&gap) && !(is_anothers && has_label))
            .then_some(gap)
    };
    let nearest = |distance: &dyn Fn(&Print) -> Option<f32>| {
        print.iter().filter_map(|it| Some((distance(it)?, it))).min_by(|a, b| a.0.total_cmp(&b.0))
    };
    let whole = |last: &Print| {
        let upper = |lower: &&Print| {
            let is_next = |it: &&Print| {
                (0.6..1.5).contains(&((middle(lower.at) - middle(it.at)) / lower.at.height()))
                    && (it.at.left - lower.at.left).abs() * aspect < 2.0 * lower.at.height()
            };
            print.iter().find(is_next).filter(|it| {
                !lower.text.starts_with(|c: char| c.is_uppercase() || c.is_numeric())
                    || it.text.ends_with(char::is_lowercase)
                        && is_clear([it.at.right, it.at.top, own.right, it.at.bottom])
                        && lower.text.len() < it.text.len()
            })
        };
        let lines = Vec::from_iter(
            std::iter::successors(Some(last), upper).take(MAX_LINES).map(|it| it.text.as_str()),
        );
        Vec::from_iter(lines.into_iter().rev()).join(" ")
    };
    let mut near = Vec::from_iter([nearest(&to_left), nearest(&above)].into_iter().flatten());
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    let near = near
        .into_iter()
        .zip([1.0, FARTHER])
        .flat_map(|((_, it), belief)| [(whole(it), belief), (it.text.clone(), belief * 0.95)]);
    let mut labels = Vec::from_iter(near);
    let belief = if labels.is_empty() { 1.0 } else { UNDER };
    labels.extend(nearest(&below).map(|(_, it)| (it.text.clone(), belief)));
    labels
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
