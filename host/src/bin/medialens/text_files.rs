//! `--out-dir`: the text of each record as a file.

use std::{ops::ControlFlow, path::Path};

use medialens::{Batch, Call, Inputs, Job, Record, Status};
use medialens_text as text;
use serde::Serialize;

use crate::{
    exit::Result,
    forecast::Forecast,
    out_dir::OutDir,
    results::Results,
    session::{self, Session},
};

/// A record whose text went into a file.
#[derive(Serialize)]
struct Written<'a> {
    #[serde(flatten)]
    record: &'a Record,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'a str>,
}

pub struct TextFiles<'a> {
    pub folder: OutDir,
    pub extension: &'static str,
    pub as_records: bool,
    pub session: &'a Session,
}

impl TextFiles<'_> {
    pub async fn write_each(
        mut self,
        call: &Call,
        job: &Job,
        inputs: &Inputs,
        results: &mut Results<'_>,
        forecast: &Forecast,
    ) -> Result<()> {
        let session = self.session;
        let sink = |mut record: Record, _: &Batch<Record>| {
            let name = Path::new(record.source.split('?').next().unwrap_or(""));
            let written = record.text.take().map(|text| {
                let text = text::printable(&text);
                let page = record.page.map(|page| format!("-p{page}")).unwrap_or_default();
                self.folder.write(
                    &format!("{}{page}", OutDir::stem(name)),
                    self.extension,
                    text.as_bytes(),
                )
            });
            let path = written.transpose().unwrap_or_else(|cause| {
                (record.status, record.error) = (Status::Error, Some(cause));
                None
            });
            results.account_for(&record, true);
            results.forecast(forecast);
            if self.as_records {
                session.console.print_json(&Written { record: &record, path: path.as_deref() })?;
            } else if let Some(path) = path {
                results.show_remarks(&record);
                session.console.print(&text::one_line(&path))?;
            }
            Ok(ControlFlow::Continue(()))
        };
        session.drain(call, inputs, &mut call.run_each(job, session::list(inputs)?), sink).await
    }
}
