//! WebM and Matroska. What goes is turned into padding, so that no offset in the file moves.

use super::Removed;
use crate::fetch::{ElementHeader, ebml_header};

const EBML: u64 = 0x1a45_dfa3;
const SEGMENT: u64 = 0x1853_8067;
const SEEK_HEAD: u64 = 0x114d_9b74;
const SEEK: u64 = 0x4dbb;
const INFO: u64 = 0x1549_a966;
const TRACKS: u64 = 0x1654_ae6b;
const TRACK: u64 = 0xae;
const TRACK_TYPE: u64 = 0x83;
const CLUSTER: u64 = 0x1f43_b675;
const CUES: u64 = 0x1c53_bb6b;
const VOID: u8 = 0xec;

/// A cluster's time and its two kinds of block.
const IN_CLUSTER: [u64; 3] = [0xe7, 0xa3, 0xa0];
/// The scale of times, the length, and the two programs that the format demands.
const IN_INFO: [u64; 4] = [0x2a_d7b1, 0x4489, 0x4d80, 0x5741];
/// A track's name, padding, and a checksum that would no longer hold.
const NOT_IN_TRACK: [u64; 3] = [0x536e, VOID as u64, 0xbf];

pub(super) fn blank(file: &mut [u8], removed: &mut Removed) -> Option<()> {
    blank_within(SEGMENT, file, removed)
}

fn blank_within(parent: u64, mut elements: &mut [u8], removed: &mut Removed) -> Option<()> {
    while !elements.is_empty() {
        let ElementHeader { id, len, body_len } = ebml_header(elements)?;
        // A live recording states no length for these, so their children count as what follows.
        if parent == SEGMENT && matches!(id, SEGMENT | CLUSTER) {
            elements = &mut elements[len..];
            continue;
        }
        let end = usize::try_from(body_len?).ok()?.checked_add(len)?;
        // It may also stop in mid-block.
        let (element, rest) = elements.split_at_mut(end.min(elements.len()));
        let body = &mut element[len..];
        match (parent, id) {
            (SEGMENT, SEEK_HEAD | INFO | TRACKS) | (TRACKS, TRACK) => {
                blank_within(id, body, removed)?;
            }
            // Subtitles, or a log of the route.
            (TRACK, TRACK_TYPE) if !matches!(body.last(), Some(1 | 2)) => return None,
            (SEGMENT, EBML | CUES) => {}
            (SEGMENT, _) if IN_CLUSTER.contains(&id) => {}
            (SEEK_HEAD, SEEK) if points_to_what_stays(body) => {}
            (INFO, _) if IN_INFO.contains(&id) => {}
            (TRACK, _) if !NOT_IN_TRACK.contains(&id) => {}
            _ => void(element, removed),
        }
        elements = rest;
    }
    Some(())
}

fn points_to_what_stays(seek: &[u8]) -> bool {
    let names = |id: u64| seek.windows(4).any(|bytes| *bytes == id.to_be_bytes()[4..]);
    [INFO, TRACKS, CUES, CLUSTER, SEEK_HEAD].into_iter().any(names)
}

/// An element has two bytes at least.
fn void(element: &mut [u8], removed: &mut Removed) {
    removed.wipe(element);
    let width = (element.len() - 1).min(8);
    let size = (element.len() - 1 - width) as u64 | 1 << (7 * width);
    element[0] = VOID;
    element[1..=width].copy_from_slice(&size.to_be_bytes()[8 - width..]);
}
