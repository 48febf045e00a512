//! Upright frames, spread over the length of a video.

use super::{Prepared, Stream, Target, Video, ffmpeg, no_picture};
use crate::{
    error::{Error, ErrorKind, Result},
    normalize::image,
    note::Note,
    run::Deadline,
    text,
};

/// One for each second, up to this many.
const MAX_FRAMES: u32 = 12;

/// Formats without an index: a seek lands between key frames, so decoding must start earlier.
const UNINDEXED: [&str; 2] = ["mpeg", "mpegts"];
const RUN_UP_S: f64 = 12.0;

/// Without it, the HDR video of a recent phone comes out pale and grey.
const TONE_MAP: &str = "zscale=t=linear:npl=203,format=gbrpf32le,zscale=p=bt709,\
    tonemap=mobius:desat=0,zscale=t=bt709";

pub(super) fn spread(video: &Video, target: &Target, deadline: &Deadline) -> Result<Prepared> {
    let picture = video.picture()?;
    // The sound may go on after the picture, whose own length only an index tells for sure.
    let stated = picture.duration.as_deref().filter(|_| !UNINDEXED.contains(&video.input.format));
    let length_s = stated.and_then(ffmpeg::positive);
    let length_s = length_s.unwrap_or(video.duration_s).min(video.duration_s);
    let count = (length_s.round() as u32).clamp(1, MAX_FRAMES.min(target.limits.max_images.max(1)));
    let mut target = target.share(count as usize);
    target.preparation.no_tiles = true;
    let (width, height) = shown_size(picture);
    let (width, height) = image::fitted_size(width, height, &target.limits);

    let mut parts = Vec::new();
    let middles = (0..count).map(|slice| length_s * (f64::from(slice) + 0.5) / f64::from(count));
    for at_s in middles.chain([0.0]) {
        // The start is the last resort, for a video that is one still picture.
        if at_s == 0.0 && !parts.is_empty() {
            break;
        }
        let rgb = frame(video, at_s, (width, height), deadline)?;
        if rgb.len() == width as usize * height as usize * 3 {
            let mut frame = image::prepare_rgb(width, height, rgb, &target)?.parts;
            let label = format!("Frame at {}", text::clock(at_s));
            frame.iter_mut().for_each(|part| part.label = Some(label.clone()));
            parts.append(&mut frame);
        }
    }
    if parts.is_empty() {
        return Err(no_picture());
    }
    let (frames, length) = (text::count(parts.len(), "frame"), text::clock(video.duration_s));
    Ok(Prepared {
        parts,
        notes: vec![Note::left_out(format!(
            "took {frames} of {width}x{height} from a video that lasts {length}"
        ))],
        guidance: vec![format!("The frames are in order, from a video that lasts {length}.")],
        ..Prepared::default()
    })
}

/// The upright size, in square pixels.
fn shown_size(picture: &Stream) -> (u32, u32) {
    let stretch = picture.sample_aspect_ratio.split_once(':');
    let stretch = stretch.and_then(|(x, y)| Some(ffmpeg::positive(x)? / ffmpeg::positive(y)?));
    let width = f64::from(picture.width) * stretch.unwrap_or(1.0).clamp(0.25, 4.0);
    picture.upright((width.ceil() as u32, picture.height))
}

/// The RGB pixels of the frame that shows at a time, or none if the picture has ended by then.
fn frame(video: &Video, at_s: f64, size: (u32, u32), deadline: &Deadline) -> Result<Vec<u8>> {
    let run_up_s = if UNINDEXED.contains(&video.input.format) { at_s.min(RUN_UP_S) } else { 0.0 };
    // A screen recorder writes a frame only when something changes. At a steady rate, the one that
    // is on the screen is repeated.
    let scale = format!("fps=30:start_time=0,scale={}:{}:flags=lanczos", size.0, size.1);
    let decode = |filters: &str| {
        let output = format!(
            "-map 0:V:0 -ss {run_up_s:.3} -frames:v 1 -vf {filters} -pix_fmt rgb24 -f rawvideo pipe:1"
        );
        let output = Vec::from_iter(output.split(' '));
        video.input.convert_from_key_frame(at_s - run_up_s, &output, deadline)
    };
    if matches!(video.picture()?.color_transfer.as_str(), "smpte2084" | "arib-std-b67") {
        match decode(&format!("{scale},format=yuv444p10le,{TONE_MAP}")) {
            // Not every build of ffmpeg has these filters.
            Err(Error { kind: ErrorKind::Corrupt, .. }) => {}
            mapped => return mapped,
        }
    }
    decode(&scale)
}
