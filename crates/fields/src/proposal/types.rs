//! The type of a proposed field: what printed values show, and what suits all the samples.

use std::collections::HashMap;

use medialens_document::tables::Entry;
use serde_json::{Map, Value, json};

use super::key;
use crate::{Field, kinds::Kind, shape, view::View, vocabulary::group};

/// A plain number of more digits is rather a code than a count.
const COUNT_DIGITS: usize = 3;
/// The type of a column is that of so many first cells.
const CELLS: usize = 200;

/// A field of a proposed schema.
#[derive(Clone, Debug, PartialEq)]
pub struct ProposedField {
    /// Its label.
    pub name: String,
    /// What it holds.
    pub value_type: ValueType,
    /// Whether a document may lack it.
    pub is_optional: bool,
}

/// What a [`ProposedField`] holds.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueType {
    /// Any text.
    Text,
    /// A whole number.
    Integer,
    /// Any number.
    Number,
    /// Yes or no.
    Boolean,
    /// A day.
    Date,
    /// A time of day.
    Time,
    /// One of these choices.
    OneOf(Vec<String>),
    /// Any number of them.
    SomeOf(Vec<String>),
    /// Rows with these columns.
    List(Vec<ProposedField>),
}

impl ProposedField {
    /// The fields of several samples as one list. Those of one name are one.
    pub fn merge(samples: Vec<Vec<Self>>) -> Vec<Self> {
        let (mut all, mut places) = (Vec::<(&str, Vec<Option<&Self>>)>::new(), HashMap::new());
        for (sample, fields) in samples.iter().enumerate() {
            for field in fields.iter().filter(|it| !key(&it.name).is_empty()) {
                let at = *places.entry(key(&field.name)).or_insert(all.len());
                all.resize(all.len().max(at + 1), (&field.name, vec![None; samples.len()]));
                all[at].1[sample].get_or_insert(field);
            }
        }
        let merged = |(name, own): (&str, Vec<Option<&Self>>)| {
            let mut field =
                Self::of(name, own.iter().map(|it| it.map(|it| it.value_type.clone())))?;
            field.is_optional |= own.iter().flatten().any(|it| it.is_optional);
            Some(field)
        };
        all.into_iter().filter_map(merged).collect()
    }

    /// From its type in each sample that has it. `None` if none has.
    pub(super) fn of(
        name: &str,
        types: impl IntoIterator<Item = Option<ValueType>>,
    ) -> Option<Self> {
        let types = Vec::from_iter(types);
        let is_optional = types.contains(&None);
        let value_type = types.into_iter().flatten().reduce(ValueType::or)?;
        Some(Self { name: name.into(), value_type, is_optional })
    }

    /// Its columns too.
    pub(super) fn make_optional(&mut self) {
        self.is_optional = true;
        if let ValueType::List(columns) = &mut self.value_type {
            columns.iter_mut().for_each(Self::make_optional);
        }
    }
}

impl ValueType {
    /// That of a label that has no value in any sample.
    pub(super) fn of_name(name: &str, view: &View) -> Self {
        match kind_of(name, view) {
            Kind::Amount | Kind::Rate => Self::Number,
            Kind::Date => Self::Date,
            _ => Self::Text,
        }
    }

    pub(super) fn of_value(name: &str, text: &str, view: &View) -> Self {
        Self::of_kind(name, kind_of(name, view), text, view)
    }

    fn of_kind(name: &str, kind: Kind, text: &str, view: &View) -> Self {
        let (conventions, whole) = (view.conventions, 0..text.len());
        let is_code = matches!(
            kind,
            Kind::Identifier | Kind::TaxNumber | Kind::Iban | Kind::Phone | Kind::Address(_)
        );
        let numbers = conventions.numbers(text);
        let number = numbers.first().filter(|it| {
            let is_all = text[it.extent.end..].trim_matches([' ', '%']).is_empty();
            it.extent.start == 0 && is_all && text.contains(|c: char| c.is_ascii_digit())
        });
        let is_date = || match &conventions.dates(text)[..] {
            // It may follow its weekday.
            [only] => {
                only.range.end == text.len() && !text[..only.range.start].contains(char::is_numeric)
            }
            _ => false,
        };
        let is_plain = text.bytes().all(|it| it.is_ascii_digit());
        let is_measured = || view.meaning(name).has_any(group("measures"));
        match number {
            _ if !is_plain && is_date() => Self::Date,
            _ if conventions.times(text).first().is_some_and(|it| it.range == whole) => Self::Time,
            Some(it) if it.currency.is_some() || it.is_percentage => Self::Number,
            Some(_) if is_plain && text.len() > 1 && text.starts_with('0') => Self::Text,
            Some(_) if is_code && !view.meaning(name).has("quantity") => Self::Text,
            Some(_) if matches!(kind, Kind::Amount | Kind::Rate) || is_measured() => Self::Number,
            // That two samples have whole numbers does not show that the next one will.
            Some(_) if is_plain && text.len() <= COUNT_DIGITS => Self::Number,
            Some(_) if !is_plain && !text.contains(' ') => Self::Number,
            None if shape::answer(text, view.vocabulary()).is_some() => Self::Boolean,
            _ => Self::Text,
        }
    }

    /// That of nearly all its cells, if it has any.
    pub(super) fn of_column<'a>(
        name: &str,
        cells: impl Iterator<Item = &'a Entry>,
        view: &View,
    ) -> Option<Self> {
        let kind = kind_of(name, view);
        let types =
            Vec::from_iter(cells.take(CELLS).map(|it| Self::of_kind(name, kind, &it.text, view)));
        let typed = Vec::from_iter(types.iter().filter(|it| **it != Self::Text).cloned());
        match 10 * typed.len() >= 9 * types.len() {
            true => typed.into_iter().reduce(Self::or),
            false => Some(Self::Text),
        }
    }

    /// The narrowest that holds the values of both.
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::List(a), Self::List(b)) => Self::List(ProposedField::merge(vec![a, b])),
            (list @ Self::List(_), _) | (_, list @ Self::List(_)) => list,
            (a, b) if a == b => a,
            (Self::Integer | Self::Number, Self::Integer | Self::Number) => Self::Number,
            (Self::SomeOf(all), Self::OneOf(_) | Self::SomeOf(_))
            | (Self::OneOf(_), Self::SomeOf(all)) => Self::SomeOf(all),
            _ => Self::Text,
        }
    }

    /// As far as choosing a value needs it.
    pub(super) fn schema(&self) -> Value {
        match self {
            Self::Text | Self::Time => json!({"type": "string"}),
            Self::Integer | Self::Number => json!({"type": "number"}),
            Self::Boolean => json!({"type": "boolean"}),
            Self::Date => json!({"type": "string", "format": "date"}),
            Self::OneOf(all) => json!({"enum": all}),
            Self::SomeOf(all) => json!({"type": "array", "items": {"enum": all}}),
            Self::List(columns) => {
                let columns = columns.iter().map(|it| (it.name.clone(), it.value_type.schema()));
                json!({"type": "array", "items": {"properties": Map::from_iter(columns)}})
            }
        }
    }
}

fn kind_of(name: &str, view: &View) -> Kind {
    Field::new(&[name], &ValueType::Text.schema(), &Value::Null, true, view.vocabulary()).kind
}
