//! What the layout's weights are fitted on: the features that extraction itself computes, each
//! with whether its value is right.

use std::collections::HashMap;

use futures_util::{StreamExt, stream};
use medialens_fields::{Chooser, Weights};
use serde_json::{Value, json};

use super::{Group, LabelledSet, Leniency, compare};
use crate::{
    call::Call,
    error::{self, Result},
    fetch::Input,
    job::Job,
    record::Record,
};

impl LabelledSet {
    /// Gives `sink` the priors, and then a line for each labelled value and cell, as the layout
    /// answers with these `weights`. The lines are for `tools/fit`, and may change in any version.
    #[doc(hidden)]
    pub async fn examples(
        &self,
        call: &Call,
        job: &Job,
        weights: &str,
        mut sink: impl FnMut(Value),
    ) -> Result<()> {
        let weights = &Weights::parse(weights)
            .map_err(|line| error::config(format!("`{line}` is no weight")))?;
        sink(json!({"priors": Weights::priors()}));
        let all = self
            .0
            .iter()
            .flat_map(|Group { schema, inputs }| inputs.iter().map(move |it| (schema, it)));
        let readings = Vec::from_iter(all.map(|(schema, (path, label))| async move {
            (schema, path, label, call.document(job, &Input::path(path)).await)
        }));
        let mut readings = stream::iter(readings).buffered(call.jobs());
        while let Some((schema, path, label, reading)) = readings.next().await {
            let (document, settings) = reading?;
            let chooser = Chooser { weights, ..Chooser::default() };
            let Some(extraction) = schema.extract(&document, &settings, chooser) else {
                continue;
            };
            let answers = HashMap::<_, _>::from_iter(extraction.entries());
            let record = Record { data: Some(extraction.data()), ..Record::default() };
            for verdict in compare::verdicts(&record, label, Leniency::Loose) {
                let Some(answer) =
                    answers.get(&verdict.pointer).filter(|_| !verdict.label.is_array())
                else {
                    continue;
                };
                let mut line = answer.example();
                let candidates =
                    line.pointer_mut("/ranking/candidates").and_then(Value::as_array_mut);
                for candidate in candidates.into_iter().flatten() {
                    let is_right =
                        |leniency| compare::is_same(&candidate["value"], &verdict.label, leniency);
                    (candidate["is_right"], candidate["is_exact"]) =
                        (is_right(Leniency::Loose).into(), is_right(Leniency::Strict).into());
                }
                line["input"] = json!(path.to_string_lossy());
                line["verdict"] = json!(compare::Verdict {
                    confidence: Some(answer.confidence.into()),
                    ..verdict
                });
                sink(line);
            }
        }
        Ok(())
    }
}
