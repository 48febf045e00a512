//! Outlook's compressed RTF, from [MS-OXRTFCP].

use medialens_plugin_api::Result;

use crate::damaged;

const WINDOW: usize = 4096;

/// What the window holds at the start.
const PRELOADED: &[u8; 207] =
    b"{\\rtf1\\ansi\\mac\\deff0\\deftab720{\\fonttbl;}{\\f0\\fnil \\froman \
    \\fswiss \\fmodern \\fscript \\fdecor MS Sans SerifSymbolArialTimes New RomanCourier\
    {\\colortbl\\red0\\green0\\blue0\r\n\\par \\pard\\plain\\f0\\fs20\\b\\i\\u\\tab\\tx";

pub(super) fn decompress(bytes: &[u8]) -> Result<Vec<u8>> {
    let broken = || damaged("its compressed RTF is broken");
    let (header, rest) = bytes.split_at_checked(16).ok_or_else(broken)?;
    let field = |index: usize| u32::from_le_bytes(header.as_chunks().0[index]);
    match &header[8..12] {
        b"MELA" => return Ok(rest.into()),
        b"LZFu" => {}
        _ => return Err(broken()),
    }
    // The size counts the three fields after it.
    let packed = rest.get(..field(0).saturating_sub(12) as usize).ok_or_else(broken)?;
    if checksum(packed) != field(3) {
        return Err(broken());
    }

    let (mut text, mut packed) = (PRELOADED.to_vec(), packed.iter().copied());
    'runs: while let Some(control) = packed.next() {
        for bit in 0..8 {
            let Some(byte) = packed.next() else { break 'runs };
            if control >> bit & 1 == 0 {
                text.push(byte);
                continue;
            }
            let reference =
                usize::from(u16::from_be_bytes([byte, packed.next().ok_or_else(broken)?]));
            let distance = (text.len() + WINDOW - (reference >> 4)) % WINDOW;
            if distance == 0 {
                break 'runs;
            }
            for _ in 0..(reference & 0xf) + 2 {
                text.push(text.len().checked_sub(distance).map_or(0, |at| text[at]));
            }
        }
    }
    Ok(text.split_off(PRELOADED.len()))
}

/// CRC-32 without its inversions at the start and the end.
fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = crc32fast::Hasher::new_with_initial(!0);
    crc.update(bytes);
    !crc.finalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_runs_give_what_a_ring_of_bytes_gives() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20 {
            let (mut ring, mut at) = ([0; WINDOW], PRELOADED.len());
            ring[..at].copy_from_slice(PRELOADED);
            let (mut packed, mut expected) = (Vec::new(), Vec::new());
            for _ in 0..random.usize(..300) {
                let control = random.u8(..);
                packed.push(control);
                for bit in 0..8 {
                    let (from, len) =
                        ((at + random.usize(1..WINDOW)) % WINDOW, random.usize(2..18));
                    let literal = (control >> bit & 1 == 0).then(|| random.u8(..));
                    let reference = ((from << 4 | (len - 2)) as u16).to_be_bytes();
                    packed.extend(literal.map_or(reference.to_vec(), |byte| vec![byte]));
                    for step in 0..literal.map_or(len, |_| 1) {
                        ring[at] = literal.unwrap_or(ring[(from + step) % WINDOW]);
                        expected.push(ring[at]);
                        at = (at + 1) % WINDOW;
                    }
                }
            }
            packed.extend([1, (at >> 4) as u8, (at << 4) as u8]);
            let kind = u32::from_le_bytes(*b"LZFu");
            let header = [packed.len() as u32 + 12, expected.len() as u32, kind, checksum(&packed)];
            let mut bytes = [header.map(u32::to_le_bytes).as_flattened(), &packed].concat();
            assert_eq!(decompress(&bytes).ok(), Some(expected));
            bytes[16 + random.usize(..packed.len())] ^= 1;
            assert!(decompress(&bytes).is_err());
        }
    }
}
