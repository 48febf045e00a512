//! The items of a HEIF file, their properties and their references to each other.

use std::{collections::BTreeMap, ops::Range};

use medialens_plugin_api::Result;

use super::boxes::{BoxReader, Name};
use crate::error;

pub struct Container<'a> {
    pub file: BoxReader<'a>,
    items: BTreeMap<u32, Item<'a>>,
    primary: u32,
    /// Where the file names its primary item.
    #[cfg_attr(not(feature = "heic"), allow(dead_code))]
    primary_field: Range<usize>,
}

/// The items that hold a picture's transparency.
pub enum Alpha {
    Whole(u32),
    /// One for each tile of its grid.
    OfTiles(#[cfg_attr(not(feature = "avif"), allow(dead_code))] Vec<u32>),
}

#[derive(Default)]
pub struct Item<'a> {
    pub kind: Name,
    is_hidden: bool,
    pub extents: Vec<&'a [u8]>,
    /// In order, which matters for crops and turns.
    pub properties: Vec<(Name, BoxReader<'a>)>,
    references: Vec<(Name, u32)>,
}

impl<'a> Item<'a> {
    pub fn property(&self, wanted: &Name) -> Option<BoxReader<'a>> {
        self.properties.iter().find(|(name, _)| name == wanted).map(|(_, body)| *body)
    }

    pub fn referred<'s>(&'s self, wanted: &'s Name) -> impl Iterator<Item = u32> + 's {
        self.references.iter().filter(move |(name, _)| name == wanted).map(|(_, id)| *id)
    }
}

impl<'a> Container<'a> {
    /// Fails if any item lies past the end of the file. A decoder would fill that in with black.
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let file = BoxReader(bytes);
        let mut meta = file.find(&[b"meta"]).ok_or_else(|| match file.find(&[b"moov"]) {
            Some(_) => {
                error::unsupported("an image sequence without a still picture cannot be read")
            }
            None => error::cut_short(),
        })?;
        meta.version()?;
        let required = |name: &Name| {
            meta.find(&[name])
                .ok_or_else(|| error::corrupt(format!("it has no `{}` box", name.escape_ascii())))
        };

        let mut primary = required(b"pitm")?;
        let is_wide = primary.version()?.0 > 0;
        let place = |rest: BoxReader| rest.0.as_ptr().addr() - bytes.as_ptr().addr();
        let (start, id, end) = (place(primary), primary.either(is_wide)?, place(primary));
        let mut container =
            Self { file, items: BTreeMap::new(), primary: id, primary_field: start..end };
        container.read_kinds(required(b"iinf")?)?;
        container
            .read_locations(required(b"iloc")?, meta.find(&[b"idat"]).map_or(&[], |data| data.0))?;
        container.read_properties(required(b"iprp")?)?;
        if let Some(references) = meta.find(&[b"iref"]) {
            container.read_references(references)?;
        }
        Ok(container)
    }

    pub fn item(&self, id: u32) -> Result<&Item<'a>> {
        self.items.get(&id).ok_or_else(|| error::corrupt(format!("it has no item {id}")))
    }

    pub fn primary(&self) -> Result<&Item<'a>> {
        self.item(self.primary)
    }

    /// The primary picture's transparency, as against its depth or gain map.
    pub fn alpha(&self) -> Result<Option<Alpha>> {
        let is_alpha = |urn: BoxReader| {
            [&b":alpha\0"[..], b"hevc:2015:auxid:1\0"]
                .iter()
                .any(|end| memchr::memmem::find(urn.0, end).is_some())
        };
        let mut alpha_of = BTreeMap::new();
        for (id, item) in self.items.iter().rev() {
            if item.property(b"auxC").is_some_and(is_alpha) {
                alpha_of.extend(item.referred(b"auxl").map(|picture| (picture, *id)));
            }
        }
        if let Some(id) = alpha_of.get(&self.primary) {
            return Ok(Some(Alpha::Whole(*id)));
        }
        let tiles = self.primary()?.referred(b"dimg");
        let of_tiles = Vec::from_iter(tiles.filter_map(|tile| alpha_of.get(&tile).copied()));
        Ok((!of_tiles.is_empty()).then_some(Alpha::OfTiles(of_tiles)))
    }

    /// A copy of the file in which another item is the primary one.
    #[cfg(feature = "heic")]
    pub fn with_primary(&self, id: u32) -> Vec<u8> {
        let (mut copy, field) = (self.file.0.to_vec(), self.primary_field.clone());
        copy[field.clone()].copy_from_slice(&id.to_be_bytes()[4 - field.len()..]);
        copy
    }

    /// Whether zeros stand where coded pictures should, as after a download that was interrupted.
    /// HEVC escapes every third zero in a row, so a long run is never its own.
    #[cfg(feature = "heic")]
    pub fn has_hole(&self) -> bool {
        let coded = self.items.values().filter(|item| &item.kind == b"hvc1");
        coded
            .flat_map(|item| &item.extents)
            .any(|extent| memchr::memmem::find(extent, &[0; 32]).is_some())
    }

    /// The frames of its sequence, or else its pictures that are not part of another.
    pub fn frames(&self) -> u32 {
        let mut sizes = self.file.find(&[b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsz"]);
        let in_sequence =
            sizes.as_mut().and_then(|sizes| sizes.take(8).and_then(|_| sizes.either(true)).ok());
        let grids = self.items.values().filter(|item| &item.kind == b"grid");
        let tiles: std::collections::BTreeSet<u32> =
            grids.flat_map(|grid| grid.referred(b"dimg")).collect();
        let stands_alone = |(id, item): &(&u32, &Item)| {
            let serves_another =
                item.referred(b"thmb").chain(item.referred(b"auxl")).next().is_some();
            matches!(&item.kind, b"hvc1" | b"av01" | b"grid")
                && !item.is_hidden
                && !serves_another
                && !tiles.contains(id)
        };
        in_sequence.unwrap_or_else(|| self.items.iter().filter(stands_alone).count() as u32).max(1)
    }

    fn read_kinds(&mut self, mut list: BoxReader) -> Result<()> {
        let is_wide = list.version()?.0 > 0;
        list.either(is_wide)?;
        for (_, mut entry) in list.boxes() {
            let (version, flags) = entry.version()?;
            let (id, _protection) = (entry.either(version > 2)?, entry.take(2)?);
            self.items.insert(
                id,
                Item { kind: entry.name()?, is_hidden: flags & 1 == 1, ..Item::default() },
            );
        }
        Ok(())
    }

    fn read_locations(&mut self, mut list: BoxReader, inline_data: &'a [u8]) -> Result<()> {
        let ((version, _), widths) = (list.version()?, list.either(false)?);
        let [offset_bytes, length_bytes, base_bytes, index_bytes] =
            [12, 8, 4, 0].map(|shift| (widths >> shift & 15) as usize);
        for _ in 0..list.either(version == 2)? {
            let id = list.either(version == 2)?;
            let is_inline = version > 0 && list.either(false)? & 15 == 1;
            let (_data_reference, base, count) =
                (list.take(2)?, list.number(base_bytes)?, list.either(false)?);
            // Extents that take no bytes to list could be listed without end.
            for _ in 0..if offset_bytes + length_bytes == 0 { count.min(1) } else { count } {
                list.take(if version > 0 { index_bytes } else { 0 })?;
                let (offset, length) =
                    (base.saturating_add(list.number(offset_bytes)?), list.number(length_bytes)?);
                let rest = if is_inline { inline_data } else { self.file.0 }.get(offset as usize..);
                let extent = if length == 0 {
                    rest
                } else {
                    rest.and_then(|rest| rest.get(..length as usize))
                };
                let extent = extent.ok_or_else(error::cut_short)?;
                self.items.entry(id).or_default().extents.push(extent);
            }
        }
        Ok(())
    }

    fn read_properties(&mut self, both: BoxReader<'a>) -> Result<()> {
        let properties: Vec<_> =
            both.find(&[b"ipco"]).into_iter().flat_map(BoxReader::boxes).collect();
        for (_, mut list) in both.boxes().filter(|(name, _)| name == b"ipma") {
            let (version, flags) = list.version()?;
            let (index_bytes, index_mask) = if flags & 1 == 1 { (2, 0x7fff) } else { (1, 0x7f) };
            for _ in 0..list.either(true)? {
                let item = self.items.entry(list.either(version > 0)?).or_default();
                for _ in 0..list.number(1)? {
                    let number = (list.number(index_bytes)? & index_mask) as usize;
                    item.properties
                        .extend(number.checked_sub(1).and_then(|index| properties.get(index)));
                }
            }
        }
        Ok(())
    }

    fn read_references(&mut self, mut list: BoxReader) -> Result<()> {
        let is_wide = list.version()?.0 > 0;
        for (name, mut entry) in list.boxes() {
            let from = self.items.entry(entry.either(is_wide)?).or_default();
            for _ in 0..entry.either(false)? {
                from.references.push((name, entry.either(is_wide)?));
            }
        }
        Ok(())
    }
}
