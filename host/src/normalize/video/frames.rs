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
const PRE_ROLL_S: f64 = 12.0;

/// Without it, the HDR video of a recent phone comes out pale and grey.
const TONE_MAP: &str = "zscale=t=linear:npl=203,format=gbrpf32le,zscale=p=bt709,\
    tonemap=mobius:desat=0,zscale=t=bt709";

pub(super) fn sample(video: &Video, target: &Target, deadline: &Deadline) -> Result<Prepared> {
    let picture = video.picture()?;
    // The sound may go on after the picture, whose own length only an index tells for sure.
    let stated = picture.duration.as_deref().filter(|_| !UNINDEXED.contains(&video.input.format));
    let length_s = stated.and_then(ffmpeg::positive);
    let start_s = video.probe.lead_s(picture);
    let length_s = length_s.unwrap_or(f64::MAX).min(video.duration_s - start_s).max(0.0);
    let count = (length_s.round() as u32).clamp(1, MAX_FRAMES.min(target.limits.max_images.max(1)));
    let mut target = target.share(count as usize);
    target.preparation.no_tiles = true;
    let (width, height) = shown_size(picture);
    let (width, height) = image::fitted_size(width, height, &target.limits);

    let mut parts = Vec::new();
    for slice in 0..count {
        let at_s = start_s + length_s * (f64::from(slice) + 0.5) / f64::from(count);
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

/// The RGB pixels of the frame that shows at a time, or none if the picture has not begun by then.
fn frame(video: &Video, at_s: f64, size: (u32, u32), deadline: &Deadline) -> Result<Vec<u8>> {
    let mut pre_roll_s = if UNINDEXED.contains(&video.input.format) { PRE_ROLL_S } else { 0.0 };
    // An index lists key frames by when they are decoded. After a still stretch that is long before
    // they show, so a seek can land too late.
    loop {
        let rgb = frame_after(video, at_s, pre_roll_s.min(at_s), size, deadline)?;
        if !rgb.is_empty() || pre_roll_s >= at_s {
            return Ok(rgb);
        }
        pre_roll_s = (4.0 * pre_roll_s).max(2.0);
    }
}

/// The same, decoding from `pre_roll_s` earlier. There is none if that lands after the time.
fn frame_after(
    video: &Video,
    at_s: f64,
    pre_roll_s: f64,
    (width, height): (u32, u32),
    deadline: &Deadline,
) -> Result<Vec<u8>> {
    // A screen recorder writes a frame only when something changes. At a steady rate, the one that
    // is on the screen is repeated, also after the last.
    let scaled = format!(
        "setpts=PTS-{pre_roll_s:.3}/TB,fps=30,tpad=stop=-1:stop_mode=clone,\
         trim=start_pts=0:end_pts=1,scale={width}:{height}:flags=lanczos"
    );
    let decode = |filters: &str| {
        let output =
            format!("-map 0:V:0 -frames:v 1 -vf {filters} -pix_fmt rgb24 -f rawvideo pipe:1");
        let output = Vec::from_iter(output.split(' '));
        video.input.convert_from_key_frame(at_s - pre_roll_s, &output, deadline)
    };
    if matches!(video.picture()?.color_transfer.as_str(), "smpte2084" | "arib-std-b67") {
        match decode(&format!("{scaled},format=yuv444p10le,{TONE_MAP}")) {
            // Not every build of ffmpeg has these filters.
            Err(Error { kind: ErrorKind::Corrupt, .. }) => {}
            mapped => return mapped,
        }
    }
    decode(&scaled)
}
