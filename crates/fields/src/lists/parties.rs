//! A list of a contract's parties, which running text gives.

use serde_json::Value;

use crate::{
    Answer, Cell, Doubt, Field, Form,
    field::spaced,
    kinds::Kind,
    prose::Prose,
    scoring::{Group, Signal, Signals},
    view::View,
};

/// `None` unless the list asks for them, and they are found. `fields` are those of an item.
pub(super) fn answer(
    list: &Field,
    form: Option<&Form>,
    fields: &[&Field],
    prose: &Prose,
    view: &View,
) -> Option<Answer> {
    let name = spaced(list.pointer.rsplit('/').next()?);
    let is_name =
        |it: &&Field| form.is_none() || it.kind == Kind::Name || it.wording.name.has("name");
    let own = fields.iter().position(is_name)?;
    let is_asked = name.split(' ').any(|word| list.vocabulary.has(|it| &it.prose.parties, word));
    let (parties, are_stated) = is_asked.then(|| prose.parties())?;
    let (mut items, mut inner) = (Vec::<Value>::new(), Vec::new());
    for (name, pieces) in parties {
        let mut cells =
            vec![Answer { doubt: Some(Doubt::NeedsModel), ..Answer::default() }; fields.len()];
        cells[own] = Answer {
            value: Some(fields[own].shape.read(&name, Kind::Name, view.conventions)?),
            place: Some(view.place(&pieces)),
            doubt: (!are_stated).then_some(Doubt::Unlabelled),
            group: Group::Cell,
            signals: Signals::of(Signal::Cell, true)
                .with(Signal::Words, true)
                .with(Signal::Inferred, true),
            ..Answer::default()
        };
        if fields
            .iter()
            .zip(&cells)
            .any(|(field, cell)| cell.value.is_none() && !field.may_be_absent)
        {
            return None;
        }
        let mut values = cells.iter().map(|cell| cell.value.clone());
        let pointer =
            |field: &&Field| format!("/{}{}", items.len(), form.map_or("", |_| &field.pointer));
        let pointers = Vec::from_iter(fields.iter().map(pointer));
        items.push(
            form.map_or_else(|| cells[own].value.clone().into(), |it| it.assemble(&mut values)),
        );
        inner.extend(pointers.into_iter().zip(cells).map(|(at, it)| Cell::new(at, it)));
    }
    (!items.is_empty()).then(|| Answer { value: Some(items.into()), inner, ..Answer::default() })
}
