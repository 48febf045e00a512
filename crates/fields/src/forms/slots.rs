//! What a form's fields and tick boxes ask for, for a proposed schema.

use std::collections::HashSet;

use medialens_document::Document;

use super::{
    boxes::{Group, TickBox},
    read,
    ticks::yes_or_no,
};
use crate::{
    ValueType,
    proposal::{Sign, Slot, name_of},
    view::View,
    vocabulary::bare,
};

/// How far print is believed that starts inside a sentence, or has more words than a label.
const PROSE: f32 = 0.6;
const LABEL_WORDS: usize = 8;

pub(crate) fn slots(document: &Document, view: &View) -> Vec<Slot> {
    let (values, boxes) = read(document, view);
    let typed = values.iter().filter_map(|value| {
        let names = value.labels.iter().filter_map(|(label, belief)| {
            let name = name_of(label)?;
            let is_prose =
                name.starts_with(char::is_lowercase) || name.split(' ').count() > LABEL_WORDS;
            Some((name, belief * if is_prose { PROSE } else { 1.0 }))
        });
        // Of equals, the first is the print, which is a better name than the file's own.
        let (name, _) = names.reduce(|best, next| if next.1 > best.1 { next } else { best })?;
        Some(Slot { name, place: value.place, sign: Sign::Typed })
    });
    let ticked =
        boxes.groups.iter().flat_map(|it| of_group(it, &boxes.boxes[it.boxes.clone()], view));
    typed.chain(ticked).collect()
}

/// One for a question and its answers, or else one for each box.
fn of_group(group: &Group, boxes: &[TickBox], view: &View) -> Vec<Slot> {
    let slot = |name, own: &TickBox, value_type| Slot {
        name,
        place: own.place,
        sign: Sign::Ticks(value_type),
    };
    let choices = Vec::from_iter(boxes.iter().filter_map(|it| name_of(&it.label)));
    let are_distinct =
        HashSet::<_>::from_iter(choices.iter().map(|it| bare(it))).len() == boxes.len();
    let is_asked = group.question.ends_with([':', '?']) || view.meaning(&group.question).is_known();
    let value_type = match boxes {
        _ if boxes.iter().all(|it| yes_or_no(it, view).is_some()) => Some(ValueType::Boolean),
        [_] if choices.is_empty() => Some(ValueType::Boolean),
        [_] => None,
        _ if !are_distinct || !is_asked => None,
        _ if boxes.iter().filter(|it| it.is_ticked).count() > 1 => Some(ValueType::SomeOf(choices)),
        _ => Some(ValueType::OneOf(choices)),
    };
    match name_of(&group.question).zip(value_type).zip(boxes.first()) {
        Some(((name, value_type), first)) => vec![slot(name, first, value_type)],
        None => {
            let single = |own: &TickBox| Some(slot(name_of(&own.label)?, own, ValueType::Boolean));
            boxes.iter().filter_map(single).collect()
        }
    }
}
