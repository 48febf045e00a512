//! `prepare`.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, Write},
    num::{NonZeroU32, NonZeroU64, NonZeroUsize},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use clap::{Args, ValueEnum};
use medialens_imaging as imaging;
use medialens_plugin_api::{self as api, MediaKind, Task};
use serde::Serialize;

use super::{
    Exit, Session,
    args::{self, Reading, Sources},
    report::{PartRecord, Report},
    spool::Spool,
};
use crate::{
    Job, Medialens,
    error::{self, Result},
    fetch::{self, Media},
    normalize::{Part, Prepared, Target},
};

#[derive(Args)]
pub(super) struct Prepare {
    /// The folder for the parts. No file in it is ever overwritten
    #[arg(long, value_name = "DIR", default_value = "prepared")]
    out_dir: PathBuf,
    /// Print data URLs instead of writing files
    #[arg(long, conflicts_with = "out_dir")]
    data_url: bool,
    /// Fit to this provider's limits [default: 2048 px, as JPEG, PNG or text]
    #[arg(short, long, value_name = "NAME")]
    provider: Option<String>,
    /// Fit to this model of the provider
    #[arg(short, long, value_name = "NAME", requires = "provider")]
    model: Option<String>,
    /// The longer side of an image, in pixels
    #[arg(long, value_name = "N")]
    max_side: Option<NonZeroU32>,
    /// The bytes of an image
    #[arg(long, value_name = "N")]
    max_bytes: Option<NonZeroU64>,
    /// The type of the images
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    /// The JPEG quality, lowered if the bytes require it [default: 85]
    #[arg(long, value_name = "Q", value_parser = clap::value_parser!(u8).range(1..=100))]
    quality: Option<u8>,
    /// How many inputs are decoded at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = args::jobs)]
    jobs: Option<NonZeroUsize>,
    /// The time for decoding one input [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = args::seconds)]
    timeout: Option<Duration>,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    reading: Reading,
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

/// One input, waiting for its turn to be written out.
struct Ready {
    name: Option<String>,
    prepared: Prepared,
    spool: Option<Spool>,
}

#[derive(Serialize)]
struct Finding {
    notes: Vec<String>,
    parts: Vec<PartRecord>,
}

impl Prepare {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let mut job = self.reading.apply(Job::describe());
        (job.preparation.quality, job.timeout) = (self.quality, self.timeout);
        job.preparation.format = match self.format {
            Format::Auto => imaging::Format::Auto,
            Format::Jpeg => imaging::Format::Jpeg,
            Format::Png => imaging::Format::Png,
        };
        (job.provider, job.model) = (self.provider.clone(), self.model.clone());
        let mut builder = session.builder()?;
        builder.decoder_threads = self.jobs;
        let host = session.host(builder.jobs(NonZeroUsize::MIN), &job)?;

        let mut folder = (!self.data_url).then(|| Folder::create(&self.out_dir)).transpose()?;
        let inputs =
            session.inputs(&self.sources, folder.as_ref().map(|_| self.out_dir.as_path()))?;
        let this = Arc::new((self, job));
        let work = |host: Medialens, entry| {
            let this = this.clone();
            async move { Report::on(&host, entry, |media| this.0.prepare(&host, media, &this.1)).await }
        };
        let mut failures = 0;
        let print = |Report { source, outcome }: Report<Ready>| {
            let outcome = outcome.and_then(|ready| deliver(ready, folder.as_mut()));
            Report { source, outcome }.print(session, &mut failures, show)
        };
        session.each(&host, &inputs, work, print).await?;
        Ok(Exit::after(failures))
    }

    async fn prepare(&self, host: &Medialens, media: Media, job: &Job) -> Result<Ready> {
        if let Some(target) = transcription_target(host, &media, job) {
            let scope = host.scope(job);
            let pieces = host.0.normalizer.segments(&media, &target, &scope);
            let (prepared, spool) = Spool::fill(pieces).await?;
            return Ok(Ready { name: media.file_name, prepared, spool: Some(spool) });
        }
        let mut target = match job.provider {
            Some(_) => {
                host.first_model(job, std::slice::from_ref(&media))?.target(job.preparation.clone())
            }
            None => Target::general(job.preparation.clone()),
        };
        let limits = &mut target.limits;
        limits.max_side = self.max_side.map_or(limits.max_side, u32::from);
        limits.max_image_bytes = self.max_bytes.map(u64::from).or(limits.max_image_bytes);
        let prepared = host.prepare_one(job, &media, &target, None).await?;
        Ok(Ready { name: media.file_name, prepared, spool: None })
    }
}

/// A recording is prepared as for `transcribe`, unless the provider does not offer that.
fn transcription_target(host: &Medialens, media: &Media, job: &Job) -> Option<Target> {
    match (media.kind, &job.provider) {
        (MediaKind::Audio, None) => Some(Target::general_sound(job.preparation.clone())),
        (MediaKind::Audio, Some(_)) => {
            let job = Job { task: Task::Transcribe, ..job.clone() };
            Some(host.first_model(&job, std::slice::from_ref(media)).ok()?.target(job.preparation))
        }
        _ => None,
    }
}

fn deliver(
    Ready { name, prepared, mut spool }: Ready,
    mut folder: Option<&mut Folder>,
) -> Result<Finding> {
    let stem =
        name.as_ref().and_then(|name| Path::new(name).file_stem()?.to_str()).unwrap_or("input");
    // Short enough for any file system, with the suffixes.
    let stem = &stem[..stem.floor_char_boundary(200)];
    let (mut parts, count) = (Vec::new(), prepared.parts.len());
    for (index, mut part) in prepared.parts.into_iter().enumerate() {
        spool.as_mut().map(|spool| spool.restore(&mut part)).transpose()?;
        let mut record = PartRecord::of(&part);
        match &mut folder {
            _ if part.kind == MediaKind::Text => record.text = part.as_text().map(String::from),
            Some(folder) if count == 1 => record.path = Some(folder.write(stem, &part)?),
            Some(folder) => {
                record.path = Some(folder.write(&format!("{stem}.{:03}", index + 1), &part)?)
            }
            None => {
                record.data_url =
                    Some(api::Media::new(part.kind, &part.mime, "", &part.bytes).data_url())
            }
        }
        parts.push(record);
    }
    Ok(Finding { notes: prepared.notes.into_iter().map(|note| note.text).collect(), parts })
}

fn show(source: &str, finding: &Finding) -> String {
    for note in &finding.notes {
        tracing::info!("note: {source}: {note}");
    }
    let line = |part: &PartRecord| match (&part.path, &part.data_url) {
        (Some(path), _) => format!("{path}: {}", part.summary()),
        (_, Some(url)) => url.clone(),
        _ => {
            format!("==> {source}: {} <==\n{}", part.summary(), part.text.as_deref().unwrap_or(""))
        }
    };
    finding.parts.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// The output folder, and the names that this run has given out in it.
struct Folder {
    path: PathBuf,
    taken: HashSet<PathBuf>,
}

impl Folder {
    fn create(path: &Path) -> Result<Self> {
        fs::create_dir_all(path)
            .map_err(|cause| error::config(format!("--out-dir {}: {cause}", path.display())))?;
        Ok(Self { path: path.into(), taken: HashSet::new() })
    }

    /// Writes under the first free name. A file from an earlier run that holds the very same bytes
    /// is reused, so that running twice does not double the folder.
    fn write(&mut self, stem: &str, part: &Part) -> Result<String> {
        let (extension, mut number) = (fetch::extension(&part.mime), 0);
        loop {
            number += 1;
            let suffix = if number == 1 { String::new() } else { format!("-{number}") };
            let path = self.path.join(format!("{stem}{suffix}.{extension}"));
            if self.taken.contains(&path) {
                continue;
            }
            let written = File::create_new(&path).and_then(|mut file| {
                file.write_all(&part.bytes).inspect_err(|_| drop(fs::remove_file(&path)))
            });
            match written {
                Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => {
                    return Err(
                        error::io(cause).context(format!("cannot write {}", path.display()))
                    );
                }
                Err(_) if !holds(&path, &part.bytes) => {}
                _ => {
                    let name = path.display().to_string();
                    self.taken.insert(path);
                    return Ok(name);
                }
            }
        }
    }
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    fs::metadata(path).is_ok_and(|file| file.len() == bytes.len() as u64)
        && fs::read(path).is_ok_and(|old| old == bytes)
}
