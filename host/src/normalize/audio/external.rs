//! Sound that only `ffmpeg` decodes, such as AMR, HE-AAC and AC-3.

use super::{RATE, Samples, Sound, ffmpeg, no_track};
use crate::{error::Result, fetch::Media, run::Deadline};

/// How much one run of `ffmpeg` decodes, which bounds the memory.
const WINDOW_S: usize = 300;

#[cfg_attr(not(feature = "audio"), expect(dead_code))]
pub(super) fn open(media: &Media, deadline: &Deadline) -> Result<Sound> {
    let input = ffmpeg::Input::new(media)?;
    let probe = input.probe(deadline)?;
    if !probe.has_sound() {
        return Err(no_track());
    }
    let duration_s = input.duration_s(&probe, deadline)?;
    // The sound of a video need not last as long as its picture.
    let missing_s = if probe.picture().is_some() { 0.0 } else { duration_s };
    Ok(Sound {
        duration_s,
        tracks: probe.count("audio"),
        samples: Box::new(Windows { input, duration_s, start_s: 0.0, missing_s }),
    })
}

struct Windows {
    input: ffmpeg::Input,
    duration_s: f64,
    start_s: f64,
    missing_s: f64,
}

impl Samples for Windows {
    fn read(&mut self, samples: &mut Vec<i16>, deadline: &Deadline) -> Result<bool> {
        let output = format!("-map 0:a:0 -t {WINDOW_S} -ac 1 -ar {RATE} -f s16le pipe:1");
        let bytes =
            self.input.convert(self.start_s, &Vec::from_iter(output.split(' ')), deadline)?;
        let window = bytes.as_chunks().0;
        samples.extend(window.iter().copied().map(i16::from_le_bytes));
        self.start_s += WINDOW_S as f64;
        self.missing_s -= window.len() as f64 / RATE as f64;
        // The stated length may be a guess from the bit rate, so a full window is never the last.
        Ok(self.start_s < self.duration_s || window.len() > (WINDOW_S - 1) * RATE)
    }

    fn lost_s(&self) -> Option<f64> {
        (self.missing_s > 1.0).then_some(self.missing_s)
    }
}
