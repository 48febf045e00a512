//! The records of the commands that call no provider.

use std::ops::ControlFlow;

use medialens_plugin_api::MediaKind;
use serde::Serialize;

use super::Session;
use crate::{
    Medialens, Record, Status, batch::Entry, error::Result, fetch::Media, normalize::Part, text,
};

/// What was found out about one input, or why nothing was.
pub(super) struct Report<T> {
    pub source: String,
    pub outcome: Result<T>,
}

impl<T> Report<T> {
    /// Fetches an entry and does `work` on it.
    pub async fn on<F>(host: &Medialens, entry: Entry, work: impl FnOnce(Media) -> F) -> Self
    where
        F: Future<Output = Result<T>>,
    {
        match entry {
            Ok(input) => Self {
                source: input.source(),
                outcome: async { work(host.fetch(&input).await?).await }.await,
            },
            Err((source, error)) => Self { source, outcome: Err(error) },
        }
    }
}

impl<T: Serialize> Report<T> {
    /// Prints the record, or for a person what `show` makes of the source and the finding.
    pub fn print(
        &self,
        session: &Session,
        failures: &mut usize,
        show: impl FnOnce(&str, &T) -> String,
    ) -> Result<ControlFlow<()>> {
        #[derive(Serialize)]
        struct Success<'a, T> {
            source: &'a str,
            status: Status,
            #[serde(flatten)]
            finding: &'a T,
        }

        let (console, source) = (&session.console, self.source.as_str());
        match &self.outcome {
            Ok(finding) if session.json => {
                console.print_json(&Success { source, status: Status::Ok, finding })?
            }
            Ok(finding) => console.print(&show(source, finding))?,
            Err(error) => {
                *failures += 1;
                let record =
                    Record { source: source.into(), ..Record::default() }.failed(error.clone());
                record.error.iter().for_each(|error| console.error(error));
                if session.json {
                    console.print_json(&serde_json::json!({"source": source, "status": record.status, "error": record.error}))?;
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// A part, as `prepare` and `--dry-run` show it.
#[derive(Serialize)]
pub(super) struct PartRecord {
    pub kind: MediaKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    mime: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    width: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    height: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    duration_s: Option<f64>,
    pub bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data_url: Option<String>,
}

impl PartRecord {
    /// The facts about a part, without its content.
    pub fn of(part: &Part) -> Self {
        let (width, height) = part.size.unzip();
        Self {
            kind: part.kind,
            mime: (part.kind != MediaKind::Text).then(|| part.mime.clone()),
            width,
            height,
            duration_s: part.duration_s,
            bytes: part.bytes.len() as u64,
            page: part.page,
            label: part.label.clone(),
            text: None,
            path: None,
            data_url: None,
        }
    }

    /// Such as `image/jpeg, 1536x2048, 412.3 KiB`.
    pub fn summary(&self) -> String {
        let size = self.width.zip(self.height).map(|(width, height)| format!("{width}x{height}"));
        let length = self.duration_s.map(|seconds| format!("{seconds:.1} s"));
        let facts = [
            self.label.clone(),
            self.mime.clone().or(Some("text".into())),
            size,
            length,
            Some(text::size(self.bytes)),
        ];
        facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
