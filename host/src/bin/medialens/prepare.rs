//! `prepare`.

use std::{
    num::{NonZeroU32, NonZeroU64, NonZeroUsize},
    path::{Path, PathBuf},
};

use clap::{Args, ValueEnum};
use medialens::{Call, Command, ImageFormat, PrepareOptions, PreparedInput, PreparedPart};
use medialens_plugin_api::Media;
use medialens_text as text;
use serde::Serialize;

use crate::{
    args::{self, InputFlags, Sources},
    exit::{Exit, Result},
    out_dir::OutDir,
    report::{self, Reports},
    session::Session,
};

#[derive(Args, Serialize)]
#[command(group = clap::ArgGroup::new("whose").args(["provider", "base_url"]).multiple(true))]
pub struct Prepare {
    /// The folder for the parts. No file in it is ever overwritten
    #[arg(long, value_name = "DIR", default_value = "prepared")]
    #[serde(skip)]
    out_dir: PathBuf,
    /// Print data URLs instead of writing files
    #[arg(long, conflicts_with = "out_dir")]
    #[serde(skip)]
    data_url: bool,
    /// Fit to this provider's limits [default: 2048 px, as JPEG, PNG or text]
    #[arg(short, long, value_name = "NAME")]
    provider: Option<String>,
    #[command(flatten)]
    #[serde(skip)]
    address: args::Address,
    /// Fit to this model of the provider
    #[arg(short, long, value_name = "NAME", requires = "whose")]
    model: Option<String>,
    /// The longer side of an image, in pixels
    #[arg(long, value_name = "N")]
    #[serde(skip)]
    max_side: Option<NonZeroU32>,
    /// The bytes of an image
    #[arg(long, value_name = "N")]
    #[serde(skip)]
    max_bytes: Option<NonZeroU64>,
    /// The type of the images
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    #[serde(skip)]
    format: Format,
    /// The JPEG quality, lowered if the bytes require it [default: 85]
    #[arg(long, value_name = "Q", value_parser = clap::value_parser!(u8).range(1..=100))]
    #[serde(skip)]
    quality: Option<u8>,
    /// How many inputs are decoded at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = args::jobs)]
    #[serde(skip)]
    jobs: Option<NonZeroUsize>,
    /// The time for decoding one input [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = args::seconds)]
    timeout: Option<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    sources: Sources,
    #[command(flatten)]
    #[serde(flatten)]
    reading: InputFlags,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// PNG for screenshots and drawings while it fits, and JPEG otherwise
    #[default]
    Auto,
    #[value(alias = "jpg")]
    Jpeg,
    Png,
}

#[derive(Serialize)]
struct Delivered {
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<String>,
    parts: Vec<DeliveredPart>,
}

#[derive(Serialize)]
struct DeliveredPart {
    #[serde(flatten)]
    part: PreparedPart,
    #[serde(flatten)]
    destination: Destination,
}

/// Where a part's content is.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Destination {
    Text(String),
    Path(String),
    DataUrl(String),
}

impl Prepare {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let job = args::job(Command::Describe, &self)?;
        let mut options = PrepareOptions::default();
        (options.max_side, options.max_bytes, options.quality) =
            (self.max_side, self.max_bytes, self.quality);
        options.format = match self.format {
            Format::Auto => ImageFormat::Auto,
            Format::Jpeg => ImageFormat::Jpeg,
            Format::Png => ImageFormat::Png,
        };
        let config = self.address.apply(session.config()?, self.provider.as_deref());
        let mut builder = session.builder_with(config)?;
        if let Some(jobs) = self.jobs {
            builder = builder.decoders(jobs);
        }
        let call = session.call(builder.jobs(NonZeroUsize::MIN), &job, None).await?;

        let out_dir = (!self.data_url).then_some(self.out_dir.as_path());
        let mut folder = out_dir.map(OutDir::create).transpose()?;
        let work =
            move |call: Call, job, input| async move { call.prepare(&job, &input, options).await };
        let print = |reports: &mut Reports<'_>, source: &str, outcome: medialens::Result<_>| {
            reports.print(source, outcome.and_then(|it| deliver(it, folder.as_mut())), show)
        };
        let mut reports = Reports::new(session);
        reports.each(&call, &job, &session.inputs(&self.sources, out_dir)?, work, print).await?;
        Ok(Exit::after(reports.failures))
    }
}

fn deliver(input: PreparedInput, mut folder: Option<&mut OutDir>) -> medialens::Result<Delivered> {
    let stem = OutDir::stem(Path::new(input.file_name.as_deref().unwrap_or(""))).to_owned();
    let (notes, left_out, count) = (input.notes.clone(), input.left_out.clone(), input.len());
    let mut parts = Vec::new();
    for (part, number) in input.zip(1..) {
        let mut part = part?;
        let content = std::mem::take(&mut part.content);
        let stem = if count == 1 { stem.clone() } else { format!("{stem}.{number:03}") };
        let destination = match (&part.mime, &mut folder) {
            (None, _) => Destination::Text(String::from_utf8_lossy(&content).into()),
            (Some(_), Some(folder)) => {
                Destination::Path(folder.write(&stem, part.extension(), &content)?)
            }
            (Some(mime), None) => {
                Destination::DataUrl(Media::new(part.kind, mime, "", &content).data_url())
            }
        };
        parts.push(DeliveredPart { part, destination });
    }
    Ok(Delivered { notes, left_out, parts })
}

fn show(source: &str, Delivered { notes, left_out, parts }: &Delivered) -> String {
    for note in notes {
        match left_out.contains(note) {
            true => tracing::warn!("{source}: {note}"),
            false => tracing::info!("note: {source}: {note}"),
        }
    }
    let line = |DeliveredPart { part, destination }: &DeliveredPart| match destination {
        Destination::Path(path) => format!("{}: {}", text::one_line(path), report::summary(part)),
        Destination::DataUrl(url) => url.clone(),
        Destination::Text(text) => format!("==> {source}: {} <==\n{text}", report::summary(part)),
    };
    parts.iter().map(line).collect::<Vec<_>>().join("\n")
}
