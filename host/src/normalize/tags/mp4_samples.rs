//! Where the samples of an MP4's track lie in the file.

use std::ops::Range;

use super::mp4::{find, handler};
use crate::fetch::big_endian;

/// Its runs of samples. `None` if its tables do not agree.
pub(super) fn chunks(track: &[u8]) -> Option<Vec<Range<usize>>> {
    let tables = find(track, &[b"mdia", b"minf", b"stbl"])?;
    let rows = |name, width: usize| {
        let table = find(tables, &[name])?;
        Some(table.get(8..)?.get(..number(table, 4..8)?.checked_mul(width)?)?.chunks_exact(width))
    };
    let offsets = rows(b"stco", 4).or_else(|| rows(b"co64", 8))?;
    let mut runs = rows(b"stsc", 12)?.peekable();
    let sizes = find(tables, &[b"stsz"])?;
    let (same_size, mut left) = (number(sizes, 4..8)?, number(sizes, 8..12)?);
    let mut sizes = sizes[12..].chunks_exact(4).map(big_endian);
    let (samples_per_unit, unit_bytes) = match same_size {
        1 if handler(track)? == b"soun" => quicktime_sound_unit(find(tables, &[b"stsd"])?)?,
        _ => (1, same_size),
    };

    let (mut chunks, mut samples) = (Vec::new(), 0);
    for (index, offset) in offsets.enumerate() {
        while let Some(run) = runs.next_if(|run| big_endian(&run[..4]) <= index as u64 + 1) {
            samples = number(run, 4..8)?;
        }
        let count = samples.min(left);
        left -= count;
        let len = match same_size {
            0 => (0..count).map(|_| sizes.next()).sum::<Option<u64>>()?.try_into().ok()?,
            _ => count.div_ceil(samples_per_unit).checked_mul(unit_bytes)?,
        };
        let start = usize::try_from(big_endian(offset)).ok()?;
        chunks.push(start..start.checked_add(len)?);
    }
    (left == 0).then_some(chunks)
}

/// QuickTime gives sound a size of 1, and the true one in its description: so many samples take so
/// many bytes.
fn quicktime_sound_unit(descriptions: &[u8]) -> Option<(usize, usize)> {
    let entry = descriptions.get(8..)?;
    let unit = match (number(entry, 16..18)?, entry.get(4..8)?) {
        (1, _) => (number(entry, 36..40)?, number(entry, 44..48)?),
        (0, b"twos" | b"sowt" | b"raw " | b"NONE") => {
            (1, number(entry, 24..26)? * number(entry, 26..28)?.div_ceil(8))
        }
        (0, b"ulaw" | b"alaw") => (1, number(entry, 24..26)?),
        _ => return None,
    };
    (unit.0 > 0 && unit.1 > 0).then_some(unit)
}

fn number(bytes: &[u8], at: Range<usize>) -> Option<usize> {
    big_endian(bytes.get(at)?).try_into().ok()
}
