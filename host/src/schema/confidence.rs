//! The confidence under which a schema wants a field reviewed.

use serde_json::Value;

use super::{Mistake, Schema, keywords::inner_schemas};
use crate::{error, pointer};

pub(super) const KEYWORD: &str = "x-min-confidence";

impl Schema {
    /// That of the value at a JSON pointer, or else of the nearest object or list around it.
    pub(crate) fn min_confidence(&self, at: &str) -> Option<f64> {
        let shapes = self.shapes();
        let (mut here, mut least) = (vec![shapes.root], shapes[shapes.root].min_confidence);
        for step in pointer::steps(at) {
            let variants = shapes.non_null_variants(&here);
            here = variants
                .filter_map(|it| it.member(&step).or_else(|| it.item(step.parse().ok()?)))
                .collect();
            here.sort_unstable();
            here.dedup();
            least =
                here.iter().filter_map(|id| shapes[*id].min_confidence).reduce(f64::max).or(least);
        }
        least
    }
}

/// Refuses one that is no share, since it would be passed over in silence.
pub(super) fn check(root: &Value) -> Result<(), Mistake> {
    let mut pending = vec![String::new()];
    while let Some(at) = pending.pop() {
        let Some(Value::Object(keywords)) = root.pointer(&at) else { continue };
        if keywords
            .get(KEYWORD)
            .is_some_and(|it| it.as_f64().is_none_or(|it| !(0.0..=1.0).contains(&it)))
        {
            let error =
                error::config("it must be a number from 0 to 1").with_hint("for 95%, write 0.95");
            return Err(Mistake::at(pointer::child(&at, KEYWORD), error));
        }
        pending.extend(inner_schemas(&at, keywords));
    }
    Ok(())
}
