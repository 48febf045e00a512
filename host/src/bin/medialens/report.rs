//! The records of the commands that call no provider.

use std::ops::ControlFlow;

use medialens::{Batch, Call, Input, Inputs, Job, PreparedPart, Status};
use medialens_text as text;
use serde::Serialize;
use serde_json::json;

use crate::{
    exit::Result,
    session::{self, Session},
};

/// Prints what was found out about each input, or why nothing was.
pub struct Reports<'a> {
    session: &'a Session,
    pub count: usize,
    pub failures: usize,
}

impl<'a> Reports<'a> {
    pub fn new(session: &'a Session) -> Self {
        Self { session, count: 0, failures: 0 }
    }

    /// Does `work` on each input, and hands the outcomes to `report` in order.
    pub async fn each<T: Send + 'static, F>(
        &mut self,
        call: &Call,
        job: &Job,
        inputs: &Inputs,
        work: impl Fn(Call, Job, Input) -> F + Send + Sync + 'static,
        mut report: impl FnMut(&mut Self, &str, medialens::Result<T>) -> Result<()>,
    ) -> Result<()>
    where
        F: Future<Output = medialens::Result<T>> + Send + 'static,
    {
        let mut batch = call.each(job, session::list(inputs)?, move |call, job, input| {
            let (source, work) = (input.source(), work(call, job, input));
            async move { (source, work.await) }
        });
        let session = self.session;
        let sink = |(source, outcome): (String, _), _: &Batch<_>| {
            report(self, &source, outcome).map(ControlFlow::Continue)
        };
        session.drain(call, inputs, &mut batch, sink).await
    }

    /// Prints the record, or for a person what `show` makes of the source and the finding.
    pub fn print<T: Serialize>(
        &mut self,
        source: &str,
        outcome: medialens::Result<T>,
        show: impl FnOnce(&str, &T) -> String,
    ) -> Result<()> {
        #[derive(Serialize)]
        struct Success<'a, T> {
            source: &'a str,
            status: Status,
            #[serde(flatten)]
            finding: T,
        }

        let Session { console, json, .. } = self.session;
        self.count += 1;
        match outcome {
            Ok(finding) if *json => {
                console.print_json(&Success { source, status: Status::Ok, finding })
            }
            Ok(finding) => console.print(&show(&text::one_line(source), &finding)),
            Err(error) => {
                self.failures += 1;
                console.error(&error);
                let record = json!({"source": source, "status": Status::Error, "error": error});
                if *json { console.print_json(&record) } else { Ok(()) }
            }
        }
    }
}

/// Such as `image/jpeg, 1536x2048, 412.3 KiB`.
pub fn summary(part: &PreparedPart) -> String {
    let size = part.width.zip(part.height).map(|(width, height)| format!("{width}x{height}"));
    let length = part.duration_s.map(|seconds| format!("{seconds:.1} s"));
    let mime = part.mime.clone().or(Some("text".into()));
    let facts = [
        part.label.as_deref().map(text::one_line),
        mime,
        size,
        length,
        Some(text::size(part.bytes)),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
