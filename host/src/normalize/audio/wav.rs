//! Packs samples for a model.

use medialens_plugin_api::{Limits, MediaKind};

use super::{Part, RATE, Target, ffmpeg};
use crate::{
    error::{self, Result},
    fetch::{Content, Media},
    run::Deadline,
};

const WAV: &str = "audio/wav";
const HEADER_BYTES: usize = 44;

/// How many samples fit in one part.
pub(super) fn capacity(target: &Target) -> usize {
    let by_bytes = (target.file_bytes() as usize).saturating_sub(HEADER_BYTES) / 2;
    target.limits.max_duration_s.map_or(by_bytes, |seconds| by_bytes.min(seconds as usize * RATE))
}

/// A type that samples can be sent as.
#[derive(Clone, Copy)]
pub(super) struct Encoding {
    mime: &'static str,
    /// The output options with which `ffmpeg` makes it from WAV.
    options: Option<&'static str>,
}

impl Encoding {
    const ALL: [Self; 4] = [
        Self { mime: WAV, options: None },
        Self { mime: "audio/mpeg", options: Some("-b:a 64k -f mp3") },
        Self { mime: "audio/ogg", options: Some("-c:a libopus -b:a 48k -f ogg") },
        Self { mime: "audio/flac", options: Some("-f flac") },
    ];

    pub fn for_model(limits: &Limits) -> Result<Self> {
        Self::ALL.into_iter().find(|encoding| limits.takes(encoding.mime)).ok_or_else(|| {
            error::unsupported("the model takes none of WAV, MP3, Ogg and FLAC (`limits.accepts`)")
        })
    }

    pub fn encode(self, samples: &[i16], deadline: &Deadline) -> Result<Part> {
        let mut bytes = wav(samples);
        if let Some(options) = self.options {
            let content = Content::Memory(bytes.into());
            let wav = Media::identify(content, None, None)?;
            let output: Vec<&str> = options.split(' ').chain(["pipe:1"]).collect();
            bytes = ffmpeg::Input::new(&wav)?.convert(0.0, &output, deadline)?;
        }
        let duration_s = Some(samples.len() as f64 / RATE as f64);
        Ok(Part { duration_s, ..Part::new(MediaKind::Audio, self.mime, bytes) })
    }
}

/// A WAV file in the form of [`Limits::pcm_audio_only`].
pub(crate) fn wav(samples: &[i16]) -> Vec<u8> {
    const PCM: u16 = 1;
    const CHANNELS: u16 = 1;
    const SAMPLE_BYTES: u16 = 2;

    let (data_bytes, rate) = (size_of_val(samples) as u32, RATE as u32);
    let header: [&[u8]; 12] = [
        b"RIFF",
        &(data_bytes + HEADER_BYTES as u32 - 8).to_le_bytes(),
        b"WAVEfmt ",
        &16_u32.to_le_bytes(),
        &PCM.to_le_bytes(),
        &CHANNELS.to_le_bytes(),
        &rate.to_le_bytes(),
        &(rate * u32::from(SAMPLE_BYTES)).to_le_bytes(),
        &SAMPLE_BYTES.to_le_bytes(),
        &(8 * SAMPLE_BYTES).to_le_bytes(),
        b"data",
        &data_bytes.to_le_bytes(),
    ];
    let mut bytes = header.concat();
    bytes.extend(samples.iter().flat_map(|sample| sample.to_le_bytes()));
    bytes
}
