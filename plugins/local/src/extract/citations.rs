//! An answer's place, confidence and doubts, as the host takes them.

use std::collections::BTreeMap;

use jsonptr::Token;
use medialens_fields::Answer;
use medialens_plugin_api::{Citation, Value};

/// A place means something only in the host's own document.
pub fn add(pointer: &str, answer: Answer, has_places: bool, all: &mut BTreeMap<String, Citation>) {
    let mut citation = Citation::default();
    if let Some(place) = answer.place.filter(|_| has_places) {
        citation.page_index = u32::try_from(place.page_index).ok();
        citation.line = Some(place.line);
        citation.bounds = place.bounds.map(Into::into);
    }
    (citation.confidence, citation.is_derived) = (Some(answer.confidence), answer.is_derived);
    citation.doubts.extend(answer.doubt.or(answer.weakness).into_iter().chain(answer.left_out));
    (citation.runner_up, citation.lesson) = (answer.runner_up, answer.lesson);
    if let Some(first) = answer.inner.first().map(|first| first.pointer.clone()) {
        for cell in answer.inner {
            let own = cell.answer(answer.value.as_ref());
            add(&format!("{pointer}{}", cell.pointer), own, has_places, all);
        }
        // A doubt about a list as a whole stands once, at its first cell.
        all.entry(format!("{pointer}{first}")).or_default().doubts.splice(..0, citation.doubts);
    } else {
        let value = answer.value.as_ref().unwrap_or(&Value::Null);
        all.extend(leaves(pointer.into(), value).into_iter().map(|it| (it, citation.clone())));
    }
}

/// The pointers of the single values in a value.
fn leaves(pointer: String, value: &Value) -> Vec<String> {
    let under =
        |key: &str, inner| leaves(format!("{pointer}/{}", Token::new(key).encoded()), inner);
    match value {
        Value::Array(items) if !items.is_empty() => {
            items.iter().enumerate().flat_map(|(at, it)| under(&at.to_string(), it)).collect()
        }
        Value::Object(members) => members.iter().flat_map(|(key, it)| under(key, it)).collect(),
        _ => vec![pointer],
    }
}
