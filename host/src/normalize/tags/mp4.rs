//! MP4 and QuickTime. What goes is turned into padding, so that no offset in the file moves.

use std::ops::Range;

use medialens_imaging::BoxHeader;

use super::{Removed, mp4_samples};

/// The parent of the boxes at the top.
const FILE: &[u8; 4] = b"file";

pub(super) fn blank(file: &mut Vec<u8>, removed: &mut Removed) -> Option<()> {
    let top = Vec::from_iter(boxes(file));
    let (last, body) = top.last()?;
    if last == b"moof" || file[body.end..].windows(4).any(|it| it == b"moof") {
        // It is damaged, and fragments would be lost with its end.
        return None;
    }
    // Phones append data of their own, which is no box.
    file.truncate(body.end);
    let has = |wanted: &[u8; 4]| top.iter().any(|(name, _)| name == wanted);
    let movie = find(file, &[b"moov"])?;
    let tracks = boxes(movie).filter(|(name, _)| name == b"trak").map(|(_, body)| &movie[body]);
    let (kept, others): (Vec<_>, Vec<_>) = tracks.partition(|track| is_picture_or_sound(track));
    if kept.is_empty() || has(b"moof") && !others.is_empty() {
        return None;
    }
    let has_chapters = kept.iter().any(|track| find(track, &[b"tref", b"chap"]).is_some());
    removed.subtitles = others.iter().filter_map(|track| handler(track)).any(|kind| {
        matches!(kind, b"sbtl" | b"subt" | b"clcp") || kind == b"text" && !has_chapters
    });
    // The fragments list their own samples, and all of those are wanted.
    if !has(b"moof") {
        let samples = kept.into_iter().map(mp4_samples::chunks).collect::<Option<Vec<_>>>()?;
        let data = top.iter().filter(|(name, _)| name == b"mdat").map(|(_, body)| body.clone());
        blank_between(file, data, samples.concat())?;
    }
    blank_within(FILE, file, removed)
}

/// Cameras log their route among the frames, in a track or in no track at all.
fn blank_between(
    file: &mut [u8],
    data: impl Iterator<Item = Range<usize>>,
    mut samples: Vec<Range<usize>>,
) -> Option<()> {
    samples.retain(|chunk| !chunk.is_empty());
    samples.sort_by_key(|chunk| chunk.start);
    let mut samples = samples.into_iter().peekable();
    for Range { start, end } in data {
        let mut at = start;
        while let Some(chunk) = samples.next_if(|it| it.start >= start && it.end <= end) {
            file[at..chunk.start.max(at)].fill(0);
            at = at.max(chunk.end);
        }
        file[at..end].fill(0);
    }
    samples.next().is_none().then_some(())
}

fn blank_within(parent: &[u8; 4], content: &mut [u8], removed: &mut Removed) -> Option<()> {
    let mut start = 0;
    for (name, body) in Vec::from_iter(boxes(content)) {
        let (header, inside) = content[start..body.end].split_at_mut(body.start - start);
        match (parent, &name) {
            (b"moov", b"trak") if is_picture_or_sound(inside) => {
                blank_within(&name, inside, removed)?;
            }
            (FILE, b"moov" | b"moof")
            | (b"trak", b"mdia")
            | (b"mdia", b"minf")
            | (b"minf", b"stbl")
            | (b"moof", b"traf") => blank_within(&name, inside, removed)?,
            // When it was made, and when it was changed.
            (b"moov", b"mvhd") | (b"trak", b"tkhd") | (b"mdia", b"mdhd") => {
                let end = if inside.first() == Some(&1) { 20 } else { 12 };
                inside.get_mut(4..end).unwrap_or_default().fill(0);
            }
            // The track's name.
            (b"mdia" | b"minf", b"hdlr") => inside.get_mut(24..).unwrap_or_default().fill(0),
            (FILE, b"ftyp" | b"styp" | b"mdat" | b"sidx" | b"ssix" | b"mfra")
            | (b"moov", b"mvex" | b"iods")
            | (b"trak", b"edts" | b"tapt")
            | (b"minf", b"vmhd" | b"smhd" | b"dinf")
            | (b"moof", b"mfhd") => {}
            (b"stbl" | b"traf", _)
                if !matches!(&name, b"udta" | b"meta" | b"uuid" | b"free" | b"skip") => {}
            _ => {
                header[4..8].copy_from_slice(b"free");
                removed.wipe(inside);
            }
        }
        start = body.end;
    }
    // QuickTime ends some lists with a zero. Anything longer is a box that is damaged.
    (content.len() - start < 8).then(|| content[start..].fill(0))
}

fn is_picture_or_sound(track: &[u8]) -> bool {
    matches!(handler(track), Some(b"vide" | b"soun"))
}

pub(super) fn handler(track: &[u8]) -> Option<&[u8]> {
    find(track, &[b"mdia", b"hdlr"])?.get(8..12)
}

/// The body of the first box at this path.
pub(super) fn find<'a>(content: &'a [u8], path: &[&[u8; 4]]) -> Option<&'a [u8]> {
    path.iter().try_fold(content, |content, wanted| {
        boxes(content).find(|(name, _)| name == *wanted).map(|(_, body)| &content[body])
    })
}

/// The name and the body of each, up to the first that is not whole.
fn boxes(content: &[u8]) -> impl Iterator<Item = ([u8; 4], Range<usize>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (start, room) = (at, (content.len() - at) as u64);
        let header = BoxHeader::read(&content[start..], room).filter(|it| it.body.end <= room)?;
        at += header.body.end as usize;
        Some((header.name, start + header.body.start as usize..at))
    })
}
