//! The installed `ffmpeg` and `ffprobe`, confined to one open file.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, Seek, Write},
    process::Command,
    sync::Arc,
};

use serde::Deserialize;

use crate::{
    error::{self, Error, Result},
    fetch::{self, Content, Media},
    run::{Deadline, program},
};

/// Twice the pixels of 8K.
const MAX_FRAME_PIXELS: u64 = 8192 * 8192;

/// More than the largest frame takes as RGB.
const MAX_OUTPUT_BYTES: u64 = 256 << 20;

pub(super) fn is_installed() -> bool {
    ["ffmpeg", "ffprobe"].into_iter().all(|name| program::find(name).is_some())
}

/// Adds the hint to install ffmpeg.
pub(super) fn with_install_hint(error: Error) -> Error {
    error.with_hint("install ffmpeg, with `apt install ffmpeg` or `brew install ffmpeg`")
}

/// One input, with the demuxer for the type that its bytes have shown.
#[derive(Clone)]
pub(super) struct Input {
    file: Arc<File>,
    pub format: &'static str,
}

impl Input {
    pub fn new(Media { mime, content, .. }: &Media) -> Result<Self> {
        let format =
            format_of(mime).ok_or_else(|| error::unsupported(format!("{mime} cannot be read")))?;
        let file = match content {
            Content::File { file, .. } => file.clone(),
            Content::Memory(bytes) => {
                let mut file = tempfile::tempfile().map_err(no_temporary_file)?;
                file.write_all(bytes).map_err(no_temporary_file)?;
                Arc::new(file)
            }
        };
        Ok(Self { file, format })
    }

    pub fn probe(&self, deadline: &Deadline) -> Result<Probe> {
        let show = ["-show_format", "-show_streams", "-of", "json"];
        let json = self.run("ffprobe", &[], &show, deadline)?;
        let probe: Probe = serde_json::from_str(&String::from_utf8_lossy(&json))
            .map_err(|cause| error::corrupt(format!("ffprobe's report is unreadable: {cause}")))?;
        match probe.picture() {
            Some(&Stream { width, height, .. })
                if u64::from(width) * u64::from(height) > MAX_FRAME_PIXELS =>
            {
                Err(error::too_large(format!(
                    "its frames of {width}x{height} are over the limit of {MAX_FRAME_PIXELS} pixels"
                )))
            }
            _ => Ok(probe),
        }
    }

    /// The stated length, or else the measured one: a browser's recording states none.
    pub fn duration_s(&self, probe: &Probe, deadline: &Deadline) -> Result<f64> {
        if let Some(stated) = probe.format.duration.as_deref().and_then(positive) {
            return Ok(stated);
        }
        // Not by what ffmpeg says that it has copied, which since version 7 is the shortest stream.
        let list = ["-show_entries", "packet=pts_time,duration_time", "-of", "csv=p=0"];
        let packets = self.run("ffprobe", &[], &list, deadline)?;
        let end_s = String::from_utf8_lossy(&packets).lines().fold(0.0, |end_s: f64, packet| {
            let mut fields = packet.split(',').map(number);
            // A bare stream has no timestamps.
            let at_s = fields.next().flatten().map_or(end_s, |it| it - probe.start_s());
            end_s.max(at_s + fields.next().flatten().unwrap_or(0.0))
        });
        Ok(end_s)
    }

    /// Runs `ffmpeg` from `start_s` on, and returns its stdout.
    pub fn convert(&self, start_s: f64, output: &[&str], deadline: &Deadline) -> Result<Vec<u8>> {
        let start = format!("{start_s:.3}");
        let seek: &[&str] = if start_s > 0.0 { &["-ss", &start] } else { &[] };
        self.run("ffmpeg", &[&["-nostdin", "-y"], seek].concat(), output, deadline)
    }

    /// Like [`convert`](Self::convert), but what lies between the key frame and `start_s` is kept,
    /// at times below zero.
    pub fn convert_from_key_frame(
        &self,
        start_s: f64,
        output: &[&str],
        deadline: &Deadline,
    ) -> Result<Vec<u8>> {
        let start = format!("{start_s:.3}");
        let seek: &[&str] = if start_s > 0.0 { &["-noaccurate_seek", "-ss", &start] } else { &[] };
        self.run("ffmpeg", &[&["-nostdin"], seek].concat(), output, deadline)
    }

    /// The program gets the open file and never a name. With its demuxer forced, it cannot take the
    /// file for a playlist, and so opens nothing else.
    fn run(
        &self,
        name: &str,
        before: &[&str],
        after: &[&str],
        deadline: &Deadline,
    ) -> Result<Vec<u8>> {
        let missing = || with_install_hint(error::unsupported(format!("reading it needs {name}")));
        let mut command = Command::new(program::find(name).ok_or_else(missing)?);
        command.args(["-v", "error", "-max_pixels", &MAX_FRAME_PIXELS.to_string()]).args(before);
        command.args(["-protocol_whitelist", "file", "-f", self.format, "-i", "/dev/stdin"]);
        let mut file = self.file.try_clone().map_err(error::io)?;
        file.rewind().map_err(error::io)?;
        let output = program::run(command.args(after), file.into(), MAX_OUTPUT_BYTES, deadline);
        output.map_err(|mut error| {
            error.message = error.message.replace("/dev/stdin: ", "");
            error
        })
    }
}

pub(super) fn no_temporary_file(cause: io::Error) -> Error {
    error::unsupported(format!("cannot use a temporary file: {cause}"))
}

fn format_of(mime: &str) -> Option<&'static str> {
    Some(match mime.split_once('/')? {
        (_, "mp4" | "quicktime") => "mov",
        (_, "webm" | "x-matroska") => "matroska",
        (_, "ogg") => "ogg",
        ("audio", "mpeg") => "mp3",
        (_, "wav") => "wav",
        (_, "flac") => "flac",
        (_, "aac") => "aac",
        (_, "x-caf") => "caf",
        (_, "aiff") => "aiff",
        (_, "amr") => "amr",
        (_, "x-msvideo") => "avi",
        (_, "mpeg") => "mpeg",
        (_, "mp2t") => "mpegts",
        (_, "x-flv") => "flv",
        _ => return fetch::demuxer(mime),
    })
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

pub(super) fn positive(text: &str) -> Option<f64> {
    number(text).filter(|number| *number > 0.0)
}

/// What `ffprobe` finds.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Probe {
    pub streams: Vec<Stream>,
    pub format: Format,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Format {
    start_time: String,
    duration: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Stream {
    pub codec_type: String,
    pub width: u32,
    pub height: u32,
    pub channels: usize,
    sample_fmt: Option<String>,
    start_time: String,
    pub duration: Option<String>,
    pub sample_aspect_ratio: String,
    pub color_transfer: String,
    disposition: HashMap<String, u8>,
    side_data_list: Vec<SideData>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SideData {
    rotation: f64,
}

impl Probe {
    /// The first video stream that is not a cover picture.
    pub fn picture(&self) -> Option<&Stream> {
        self.streams.iter().find(|stream| stream.codec_type == "video" && !stream.is_cover())
    }

    pub fn sounds(&self) -> impl Iterator<Item = &Stream> {
        self.streams.iter().filter(|stream| stream.codec_type == "audio")
    }

    /// The timestamp that players show as zero.
    fn start_s(&self) -> f64 {
        number(&self.format.start_time).unwrap_or(0.0)
    }

    /// How long after the file's start a stream starts.
    pub fn lead_s(&self, stream: &Stream) -> f64 {
        number(&stream.start_time).map_or(0.0, |start_s| (start_s - self.start_s()).max(0.0))
    }

    pub fn has_sound(&self) -> bool {
        self.count("audio") > 0
    }

    /// How many streams are of this `codec_type`. A cover picture does not count.
    pub fn count(&self, kind: &str) -> usize {
        self.streams.iter().filter(|stream| stream.codec_type == kind && !stream.is_cover()).count()
    }
}

impl Stream {
    /// For audio: ffprobe knows the sample format only if it has a decoder.
    pub fn is_decodable(&self) -> bool {
        self.sample_fmt.is_some()
    }

    fn is_cover(&self) -> bool {
        self.disposition.get("attached_pic") == Some(&1)
    }

    /// Turns a stored width and height as a player would.
    pub fn upright(&self, (width, height): (u32, u32)) -> (u32, u32) {
        let is_sideways = |data: &SideData| (data.rotation.abs() % 180.0 - 90.0).abs() < 1.0;
        if self.side_data_list.iter().any(is_sideways) { (height, width) } else { (width, height) }
    }
}
