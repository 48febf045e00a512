//! What is ticked answers a yes or no, a choice, or a list of choices.

use serde_json::Value;

use super::{
    Offer, Source,
    boxes::{Boxes, TickBox},
    label::Label,
};
use crate::{
    Answer, Cell, Doubt, Field,
    kinds::Kind,
    matching::Query,
    shape::{self, Type},
    view::View,
    vocabulary::bare,
};

/// The fit of a group that has all of a field's choices, whatever its question.
const HAS_CHOICES: f32 = 0.8;
/// A field of text may well have been typed somewhere too.
const AS_TEXT: f32 = 0.75;

impl Boxes {
    pub fn offers(&self, at: usize, field: &Field, view: &View) -> Vec<Offer> {
        let offer = |source, fit, answer| Offer { field: at, source, fit, answer };
        let item =
            field.items().map(|it| Field::new(&[], it, &field.schema, false, &field.vocabulary));
        let one = item.as_ref().unwrap_or(field);
        if !matches!(one.shape.of, Type::Text | Type::Boolean) && one.shape.choices.is_none() {
            return Vec::new();
        }
        let mut offers = Vec::new();
        for (index, group) in self.groups.iter().enumerate() {
            let boxes = &self.boxes[group.boxes.clone()];
            let asked = Label::new(&group.question, &group.heading, view).fit(field, view);
            let is_yes_or_no = boxes.iter().filter(|it| yes_or_no(it, view).is_some()).count()
                > usize::from(boxes.len() > 2);
            let (fit, values) = match one.shape.of {
                Type::Boolean if is_yes_or_no => (
                    asked,
                    Vec::from_iter(boxes.iter().map(|it| yes_or_no(it, view).map(Value::from))),
                ),
                Type::Boolean => {
                    let single = |(at, own): (usize, &TickBox)| {
                        let fit = Label::new(&own.label, &group.question, view).fit(field, view);
                        let fit = if boxes.len() == 1 { fit.max(asked) } else { fit };
                        offer(Source::Box(at), fit, answer(Some(own.is_ticked.into()), own))
                    };
                    offers.extend(group.boxes.clone().zip(boxes).map(single));
                    continue;
                }
                _ if item.is_none() && one.shape.choices.is_none() => {
                    choices(boxes, one, AS_TEXT * asked, view)
                }
                _ => choices(boxes, one, asked, view),
            };
            let mut ticked =
                Vec::from_iter(boxes.iter().zip(values).filter(|(it, _)| it.is_ticked));
            // A box that is none of the choices may answer another question.
            if ticked.iter().any(|(_, value)| value.is_some()) {
                ticked.retain(|(_, value)| value.is_some());
            }
            let answer = match (&item, &ticked[..]) {
                (Some(_), _) => list(&ticked),
                // A tick may have hidden its box.
                (None, []) if field.may_be_absent => {
                    Answer { doubt: Some(Doubt::NothingFits), ..Answer::default() }
                }
                (None, [(own, None)]) if field.may_be_absent => {
                    Answer { doubt: Some(Doubt::Unreadable), ..answer(None, own) }
                }
                (None, [(own, value @ Some(_)), others @ ..]) => {
                    let doubt = (!others.is_empty()).then_some(Doubt::NearTie);
                    Answer {
                        doubt,
                        runner_up: others.first().and_then(|it| it.1.clone()),
                        ..answer(value.clone(), own)
                    }
                }
                _ => continue,
            };
            offers.push(offer(Source::Group(index), fit, answer));
        }
        offers
    }
}

fn answer(value: Option<Value>, own: &TickBox) -> Answer {
    Answer { value, place: Some(own.place), ..Answer::default() }
}

fn list(ticked: &[(&TickBox, Option<Value>)]) -> Answer {
    let read = Vec::from_iter(ticked.iter().filter(|(_, value)| value.is_some()));
    let inner = read
        .iter()
        .enumerate()
        .map(|(at, (own, value))| Cell::new(format!("/{at}"), answer(value.clone(), own)));
    let value = Some(read.iter().flat_map(|(_, value)| value.clone()).collect());
    Answer {
        value,
        inner: inner.collect(),
        doubt: (read.len() < ticked.len()).then_some(Doubt::Unreadable),
        ..Answer::default()
    }
}

pub(super) fn yes_or_no(own: &TickBox, view: &View) -> Option<bool> {
    let first = own.label.split([' ', ',', '.', ';']).next()?;
    shape::answer(first, view.vocabulary()).filter(|_| {
        own.label.len() == first.len()
            || !own.label[first.len()..].trim_start().starts_with(char::is_alphabetic)
    })
}

/// How well a group fits a field of text or of choices, and the value that each of its boxes stands for.
fn choices(boxes: &[TickBox], field: &Field, asked: f32, view: &View) -> (f32, Vec<Option<Value>>) {
    let Some(choices) = &field.shape.choices else {
        let read = |it: &TickBox| field.shape.read(&it.label, Kind::Text, view.conventions);
        let is_worded = matches!(field.kind, Kind::Text | Kind::Name) && boxes.len() > 1;
        return (asked * f32::from(is_worded), boxes.iter().map(read).collect());
    };
    let choices = Vec::from_iter(choices.iter().filter_map(Value::as_str));
    let fit = |choice: &str, own: &TickBox| {
        let (wanted, said) = (view.meaning(&choice.replace('_', " ")), view.meaning(&own.label));
        match () {
            _ if bare(choice) == bare(&own.label) => 3.0,
            _ if field
                .shape
                .read(&own.label, Kind::Choice, view.conventions)
                .is_some_and(|it| it == choice) =>
            {
                2.5
            }
            _ if bare(&own.label).starts_with(&bare(choice)) => {
                1.0 + bare(choice).len() as f32 / own.label.len() as f32
            }
            _ => {
                Query::new(&wanted).coverage(|term| said.has_like(term)).powf(1.5)
                    * 0.98_f32.powi(said.0.len() as i32)
            }
        }
    };
    let choice_of = |own: &TickBox| {
        let best = choices.iter().map(|it| (fit(it, own), *it)).max_by(|a, b| a.0.total_cmp(&b.0));
        best.filter(|(best, choice)| {
            *best > 0.3 && boxes.iter().all(|other| fit(choice, other) <= *best)
        })
        .map(|(_, it)| it.into())
    };
    let values = Vec::from_iter(boxes.iter().map(choice_of));
    let share = values.iter().flatten().count() as f32 / choices.len().max(2) as f32;
    let is_yes_or_no = boxes.iter().all(|it| yes_or_no(it, view).is_some());
    let by_choices = if is_yes_or_no { 0.0 } else { HAS_CHOICES * share.min(1.0) };
    ((by_choices + (1.0 - by_choices) * asked) * f32::from(share > 0.0), values)
}
