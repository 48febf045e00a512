//! The last step for every record of a job: the schema's warnings, and a person's corrections.

use std::sync::Arc;

use super::Call;
use crate::{
    corrections::Corrections,
    error::{Error, ErrorKind, Result},
    job::Job,
    record::{Record, Status},
    schema::Schema,
};

impl Call {
    pub(super) async fn finish(&self, job: &Job, mut record: Record) -> Record {
        let warnings = job.schema.iter().flat_map(Schema::warnings);
        record.notes.extend(warnings.map(|warning| format!("schema: {warning}")));
        record.drop_repeated_doubts();
        match self.corrections(job).await {
            Ok(None) => record,
            Ok(Some(_)) if job.is_reviewed => record,
            // A stranger's names stay out of the log.
            Ok(Some(all)) => all.apply(record, job.schema_or_any(), !self.scope.is_untrusted),
            // Values that a person may have corrected are not given without the corrections.
            Err(error) => {
                let Record { source, sources, page, part, usage, attempts, .. } = record;
                let (status, error) = (Status::Error, Some(error));
                Record {
                    source,
                    sources,
                    page,
                    part,
                    status,
                    error,
                    usage,
                    attempts,
                    ..Record::default()
                }
            }
        }
    }

    pub(crate) async fn corrections(&self, job: &Job) -> Result<Option<Arc<Corrections>>> {
        let Some(path) = &job.corrections else { return Ok(None) };
        let configured = self.stages.providers.env.config.server().corrections.as_ref();
        if self.scope.is_untrusted && configured != Some(path) {
            let message = "only the configuration may name corrections, in `server.corrections`";
            return Err(Error::new(ErrorKind::Denied, message));
        }
        self.stages
            .corrections
            .get(path)
            .await
            .map(Some)
            .map_err(|cause| self.about_own_file(cause, "corrections"))
    }

    /// An error names a path of this machine and may quote the file, so a stranger gets another.
    pub(super) fn about_own_file(&self, cause: Error, what: &str) -> Error {
        if !self.scope.is_untrusted {
            return cause;
        }
        tracing::error!("{cause}");
        Error::new(ErrorKind::Unavailable, format!("the server's {what} cannot be read"))
    }
}
