//! What a document's layout gives for a schema, as a second opinion on a model's answer.

use std::{borrow::Cow, collections::HashMap};

use medialens_document::{Document, printed::Settings};
use medialens_fields::{Answer, Chooser};
use serde_json::Value;

use crate::{pointer, schema::Schema};

/// What the layout says of one of the model's values.
#[derive(Clone)]
pub(crate) struct Opinion {
    /// That of the layout's own value.
    pub confidence: f64,
    /// That value, if it is another.
    pub rival: Option<Value>,
}

/// By JSON pointer. Where the layout has no value it has no opinion: it may only lack a label.
pub(crate) fn opinions(
    data: &Value,
    schema: &Schema,
    document: &Document,
    settings: &Settings,
    chooser: Chooser,
) -> HashMap<String, Opinion> {
    let Some(extraction) = schema.extract(document, settings, chooser) else {
        return HashMap::new();
    };
    let own = extraction.data();
    let agree = |a: &Value, b: &Value| extraction.agree(a, b);
    // Rows are compared only if they are the same rows, which differ in one cell at most.
    let is_aligned = |at: &str| {
        pointer::ancestors(at).filter(|outer| own.pointer(outer).is_some_and(Value::is_array)).all(
            |list| {
                let length =
                    |whole: &Value| whole.pointer(list).and_then(Value::as_array).map(Vec::len);
                let row = pointer::ancestors(at)
                    .find(|it| it.len() > list.len())
                    .and_then(|it| own.pointer(it).zip(data.pointer(it)));
                let cells = row.and_then(|(own, other)| Some((own.as_object()?, other)));
                let differing = cells.map(|(own, other)| {
                    own.iter().filter(|(key, it)| !agree(it, &other[key])).count()
                });
                length(&own) == length(data) && differing.is_some_and(|count| count < 2)
            },
        )
    };
    let opinion = |(at, answer): (String, Cow<Answer>)| {
        let value = answer.value.as_ref().filter(|it| !it.is_array() && !it.is_null())?;
        let rival =
            (!agree(value, data.pointer(&at).unwrap_or(&Value::Null))).then(|| value.clone());
        (rival.is_none() || is_aligned(&at))
            .then(|| (at, Opinion { confidence: answer.confidence.into(), rival }))
    };
    extraction.entries().filter_map(opinion).collect()
}
