//! Where right values come from: a labelled folder, or the corrections of a reviewed run.

use std::path::Path;

use futures_util::TryStreamExt;

use super::{LabelledSet, records};
use crate::{
    call::Call,
    error::{self, Result},
    job::Job,
    labels::{self, Group, files},
    pointer,
    schema::Schema,
};

impl LabelledSet {
    /// The files in these folders that have a `NAME.json` of right values beside them. Without
    /// `schema`, a file's is the `NAME.schema.json` beside it, or else its folder's `schema.json`.
    pub fn of_folders(folders: &[impl AsRef<Path>], schema: Option<&Schema>) -> Result<Self> {
        labels::of_folders(folders, schema).map(Self)
    }

    /// The files in these folders about which a person has decided anything. Their right values are
    /// the job's answers with those decisions, but for the values that are still in doubt.
    pub async fn of_review(
        folders: &[impl AsRef<Path>],
        corrections: &Path,
        call: &Call,
        job: &Job,
    ) -> Result<Self> {
        let needs_schema = || error::config("corrections need the run's --schema or --preset");
        let schema = job.schema().ok_or_else(needs_schema)?.clone();
        if !corrections.exists() {
            return Err(error::config(format!(
                "there are no corrections at {}",
                corrections.display()
            )));
        }
        let (job, paths) = (job.clone().corrections(corrections), files(folders)?);
        call.check(&job).await?;
        let mut inputs = Vec::new();
        let all: Vec<_> =
            records(call, paths.iter().map(|path| (job.clone(), path))).try_collect().await?;
        for (record, path) in all.into_iter().zip(paths) {
            let Some(mut values) =
                record.data.clone().filter(|_| !record.corrected.is_empty() && !record.excluded)
            else {
                continue;
            };
            let is_open = |at: &&str| !record.corrected.iter().any(|it| pointer::is_within(at, it));
            for at in record.doubts().map(|(at, _)| at).filter(is_open) {
                let (outer, key) = (pointer::ancestors(at).last(), pointer::steps(at).last());
                let members = outer.and_then(|it| values.pointer_mut(it)?.as_object_mut());
                members.zip(key).map(|(members, key)| members.shift_remove(&key));
            }
            inputs.push((path, values));
        }
        if inputs.is_empty() {
            return Err(error::config(format!(
                "{} has no decision about these inputs",
                corrections.display()
            )));
        }
        Ok(Self(vec![Group { schema, inputs }]))
    }
}
