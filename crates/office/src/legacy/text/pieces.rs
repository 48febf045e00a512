//! Rewrites a DOC to what it shows, since the parser knows no hidden, deleted or raised text, and no
//! symbol fonts.
//!
//! Its text is a list of pieces ([MS-DOC], 2.4.1). A run that reads otherwise becomes a piece of its
//! own at the end of the stream, with as many characters, since all else counts those.

use std::ops::Range;

use medialens_language::symbols;

use super::{
    STREAM,
    properties::{self, Properties, structure},
};
use crate::{
    legacy::{Streams, u16_at, u32_at},
    runs,
};

// In the file's header.
const FLAGS: usize = 0x0a;
const PIECES: usize = 0x1a2;

const IS_ENCRYPTED: u16 = 0x100;
const HAS_SECOND_TABLE: u16 = 0x200;

/// A piece whose place has this bit has a byte for each character, at half that place.
const IS_NARROW: u32 = 1 << 30;

/// The parser drops it.
const NOTHING: u16 = 0x200b;

#[derive(Default)]
pub(super) struct Shown {
    /// Nothing, if it is the same.
    pub file: Option<Vec<u8>>,
    pub has_hidden_text: bool,
    pub has_changes: bool,
}

/// The new list of pieces.
#[derive(Default)]
struct Writer {
    shown: Shown,
    /// The first character of each.
    starts: Vec<u8>,
    pieces: Vec<u8>,
    /// The text of the new ones.
    added: Vec<u8>,
}

/// Nothing, if the file is not as it should be. The parser says why.
pub(super) fn as_shown(streams: &mut Streams<'_>) -> Option<Shown> {
    let mut text = streams.read(STREAM)?;
    let flags = u16_at(&text, FLAGS).filter(|it| it & IS_ENCRYPTED == 0)?;
    let table_name = if flags & HAS_SECOND_TABLE == 0 { "0Table" } else { "1Table" };
    let mut table = streams.read(table_name)?;
    let runs = properties::runs(&text, &table)?;

    // Properties that pieces share stand before the list.
    let (old, mut at) = (structure(&text, &table, PIECES)?, 0);
    while *old.get(at)? == 1 {
        at += 3 + usize::from(u16_at(old, at + 1)?);
    }
    let list = old.get(at + 5..)?.get(..u32_at(old, at + 1)? as usize)?;
    let (starts, pieces) = list.split_at_checked(list.len() / 12 * 4 + 4)?;
    let mut writer = Writer::default();
    for (number, piece) in pieces.as_chunks().0.iter().enumerate() {
        let characters = u32_at(starts, 4 * number)?..u32_at(starts, 4 * number + 4)?;
        writer.add(*piece, characters, &text, &runs)?;
    }
    let Writer { mut shown, starts: new_starts, pieces, added } = writer;
    if !added.is_empty() {
        let list = [&new_starts, &starts[starts.len() - 4..], &pieces].concat();
        let new = [&old[..=at], &(list.len() as u32).to_le_bytes(), &list].concat();
        let place = [table.len(), new.len()].map(|it| (it as u32).to_le_bytes());
        text[PIECES..][..8].copy_from_slice(place.as_flattened());
        text.extend(added);
        table.extend(new);
        shown.file = Some(streams.with(&[(STREAM, &text), (table_name, &table)]).ok()?);
    }
    Some(shown)
}

impl Writer {
    /// Adds a piece, cut at each run that reads otherwise.
    fn add(
        &mut self,
        piece: [u8; 8],
        characters: Range<u32>,
        text: &[u8],
        runs: &[(Range<usize>, Properties)],
    ) -> Option<()> {
        let place = u32_at(&piece, 2)?;
        let (start, width) = if place & IS_NARROW == 0 {
            (place as usize, 2)
        } else {
            ((place ^ IS_NARROW) as usize / 2, 1)
        };
        let bytes = text.get(start..)?.get(..characters.len() * width)?;
        // Pieces that share their bytes could multiply them.
        if characters.end as usize > text.len() || characters.start > characters.end {
            return None;
        }
        let units =
            Vec::from_iter(bytes.chunks(width).map(|it| u16_at(it, 0).unwrap_or(it[0].into())));
        let push = |own: &mut Self, first: usize, place: u32| {
            own.starts.extend((characters.start + first as u32).to_le_bytes());
            own.pieces.extend([&piece[..2], &place.to_le_bytes(), &piece[6..]].concat());
        };
        // In both forms, each character's place is two further.
        let mut done = 0;
        let runs = runs[runs.partition_point(|(run, _)| run.end <= start)..].iter();
        for (run, properties) in runs.take_while(|(run, _)| run.start < start + bytes.len()) {
            let own = run.start.saturating_sub(start) / width
                ..((run.end - start) / width).min(units.len());
            let before = own.start.checked_sub(1).map(|at| units[at]);
            let new = self.shown(&units[own.clone()], before, *properties);
            for (at, new) in own.zip(new).filter(|(at, new)| units[*at] != *new) {
                if at > done {
                    push(self, done, place + 2 * done as u32);
                }
                if at > done || done == 0 {
                    push(self, at, (text.len() + self.added.len()) as u32);
                }
                self.added.extend(new.to_le_bytes());
                done = at + 1;
            }
        }
        if done < units.len() {
            push(self, done, place + 2 * done as u32);
        }
        Some(())
    }

    /// As many units.
    fn shown(&mut self, units: &[u16], before: Option<u16>, properties: Properties) -> Vec<u16> {
        let Properties { is_hidden, is_deleted, script, font, symbol } = properties;
        if is_hidden || is_deleted {
            // The entries of an index are hidden fields.
            let is_field = units.contains(&0x13) || before == Some(0x13);
            self.shown.has_changes |= is_deleted;
            self.shown.has_hidden_text |=
                is_hidden && !is_field && units.iter().any(|it| *it > 0x20);
            // The marks of cells, sections and fields must stay.
            let is_structure = |unit: u16| matches!(unit, 0x07 | 0x0c | 0x13..=0x15);
            return units
                .iter()
                .map(|unit| if is_structure(*unit) { *unit } else { NOTHING })
                .collect();
        }
        let character =
            |unit: u16| char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER);
        let typed = |unit: &u16| {
            symbols::typed(font, character(symbol.filter(|_| *unit >= 0x20).unwrap_or(*unit)))
        };
        let run = String::from_iter(units.iter().map(typed));
        let before = String::from_iter(before.map(character).filter(|it| !it.is_control()));
        let run = script.map_or(run.as_str().into(), |mark| runs::small(&run, mark, &before, None));
        // Half of a pair is no character, and stays as it is.
        let unit = |(new, old): (char, &u16)| {
            if (0xd800..0xe000).contains(old) { *old } else { new as u16 }
        };
        run.chars().zip(units).map(unit).collect()
    }
}
