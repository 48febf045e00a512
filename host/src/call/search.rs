//! One search in many inputs.

use futures_util::StreamExt;

use super::Call;
use crate::{dispatch::Trail, fetch::Input, job::Job, note::Note, pipeline, record::Record};

const NOT_SEARCHED: &str = "not searched";

impl Record {
    /// Whether it is of a search in many inputs, of which one could not be read.
    pub fn lacks_an_input(&self) -> bool {
        self.left_out.iter().any(|note| note.contains(NOT_SEARCHED))
    }
}

impl Call {
    /// An input that cannot be read is left out, unless all are.
    pub(super) async fn search(&self, job: &Job, inputs: &[Input]) -> Record {
        let (source, sources) = match inputs {
            [only] => (only.source(), Vec::new()),
            _ => (String::new(), inputs.iter().map(Input::source).collect()),
        };
        let failed = |error| Record {
            source: source.clone(),
            sources: sources.clone(),
            ..Record::of_outcome(Err(error))
        };
        if let Err(cause) = job.check() {
            return failed(cause.into());
        }
        let mut batch = self.run_each(&job.reading_chunks(), inputs.to_vec());
        let (mut chunks, mut trail, mut kind, mut first_error) =
            (None, Trail::default(), None, None);
        while let Some(mut read) = StreamExt::next(&mut batch).await {
            let own = Some(read.source.clone()).filter(|it| *it != source);
            let named = |note: Note| if own.is_some() { note.about(&read.name()) } else { note };
            let Trail { notes, usage, .. } = read.trail();
            trail.note(notes.into_iter().map(named));
            trail.note(
                read.cause().map(|cause| named(Note::left_out(format!("{NOT_SEARCHED}: {cause}")))),
            );
            trail.spend(usage);
            kind = read.kind.filter(|_| own.is_none());
            first_error = first_error.or(read.error.take());
            if let Some(mut found) = read.chunks {
                found
                    .iter_mut()
                    .for_each(|chunk| chunk.source = chunk.source.take().or(own.clone()));
                chunks.get_or_insert_with(Vec::new).append(&mut found);
            }
        }
        if let Some(error) =
            batch.stopped_by().cloned().or(first_error.filter(|_| chunks.is_none()))
        {
            return failed(error.into());
        }
        match pipeline::search(self.context(job), chunks.unwrap_or_default()).await {
            Ok(hits) => {
                Record { source, sources, kind, hits: Some(hits), ..Record::of_trail(trail) }
            }
            Err(failure) => failed(failure),
        }
    }
}
