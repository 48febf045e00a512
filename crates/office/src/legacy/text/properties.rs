//! Which bytes of a DOC's text are hidden, deleted, raised or in a symbol font ([MS-DOC], 2.4.6.2).

use std::{iter, ops::Range};

use medialens_language::symbols::SymbolFont;

use crate::{
    legacy::{u16_at, u32_at},
    runs::{Mark, style_chain},
};

// Where the file's header says that each structure lies in the table stream.
const STYLES: usize = 0xa2;
const RUN_PAGES: usize = 0xfa;
const PARAGRAPH_PAGES: usize = 0x102;
const FONTS: usize = 0x112;

// The properties of characters.
const DELETED: u16 = 0x0800;
const HIDDEN: u16 = 0x083c;
const POSITION: u16 = 0x2a48;
const STYLE: u16 = 0x4a30;
const FONT: u16 = 0x4a4f;
const SYMBOL: u16 = 0x6a09;

const PAGE_BYTES: usize = 512;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Properties {
    pub is_hidden: bool,
    pub is_deleted: bool,
    pub script: Option<Mark>,
    pub font: Option<SymbolFont>,
    /// What is drawn in place of its characters.
    pub symbol: Option<u16>,
}

struct Tables<'a> {
    fonts: Vec<Option<SymbolFont>>,
    /// Each style's parent, and what it says of characters.
    styles: Vec<(usize, &'a [u8])>,
}

/// The bytes of the text stream that are not plain, in order.
pub(super) fn runs(text: &[u8], table: &[u8]) -> Option<Vec<(Range<usize>, Properties)>> {
    let part = |at| structure(text, table, at);
    let tables =
        Tables { fonts: fonts(part(FONTS)?), styles: styles(part(STYLES)?).unwrap_or_default() };
    let of_paragraph = |(bytes, own): (_, &[u8])| {
        let style = u16_at(own, if own.first() == Some(&0) { 2 } else { 1 });
        (bytes, tables.style(style, Properties::default()))
    };
    let paragraphs =
        Vec::from_iter(stretches(text, part(PARAGRAPH_PAGES)?, 13)?.into_iter().map(of_paragraph));
    let mut runs = Vec::new();
    for (bytes, own) in stretches(text, part(RUN_PAGES)?, 1)? {
        let own = own
            .split_first()
            .and_then(|(length, own)| own.get(..(*length).into()))
            .unwrap_or_default();
        let paragraphs = &paragraphs[paragraphs.partition_point(|it| it.0.end <= bytes.start)..];
        for (paragraph, inherited) in paragraphs.iter().take_while(|it| it.0.start < bytes.end) {
            let shared = bytes.start.max(paragraph.start)..bytes.end.min(paragraph.end);
            runs.push((shared, tables.properties(own, *inherited)));
        }
    }
    runs.retain(|(_, properties)| *properties != Properties::default());
    Some(runs)
}

/// The bytes of each run or paragraph, in order, with the rest of its page from its properties on.
/// A page has an entry of so many bytes for each.
fn stretches<'a>(
    text: &'a [u8],
    pages: &[u8],
    entry: usize,
) -> Option<Vec<(Range<usize>, &'a [u8])>> {
    let mut all = Vec::<(Range<usize>, _)>::new();
    for page in pages.get(pages.len() / 8 * 4 + 4..)?.chunks(4) {
        let page =
            text.get((u32_at(page, 0)? as usize & 0x3f_ffff) * PAGE_BYTES..)?.get(..PAGE_BYTES)?;
        let count = usize::from(page[PAGE_BYTES - 1]);
        for number in 0..count {
            let bytes = u32_at(page, 4 * number)? as usize..u32_at(page, 4 * number + 4)? as usize;
            let at = 2 * usize::from(*page.get(4 * count + 4 + entry * number)?);
            let is_next = !bytes.is_empty() && all.last().is_none_or(|it| it.0.end <= bytes.start);
            all.extend(is_next.then(|| (bytes, if at > 0 { &page[at..] } else { &[] })));
        }
    }
    Some(all)
}

/// What lies in the table stream at the offset and with the length that the header has `at` a byte.
pub(super) fn structure<'a>(header: &[u8], table: &'a [u8], at: usize) -> Option<&'a [u8]> {
    table.get(u32_at(header, at)? as usize..)?.get(..u32_at(header, at + 4)? as usize)
}

impl Tables<'_> {
    fn properties(&self, own: &[u8], of_paragraph: Properties) -> Properties {
        let style =
            modifiers(own).find(|(kind, _)| *kind == STYLE).and_then(|(_, it)| u16_at(it, 0));
        let of_style = self.style(style, of_paragraph);
        self.apply(own, of_style, of_style)
    }

    fn style(&self, style: Option<u16>, inherited: Properties) -> Properties {
        let style = style.and_then(|at| self.styles.get(usize::from(at)));
        let chain = style_chain(style, |(parent, _)| self.styles.get(*parent));
        Vec::from_iter(chain)
            .into_iter()
            .rev()
            .fold(inherited, |all, (_, own)| self.apply(own, all, inherited))
    }

    fn apply(&self, own: &[u8], mut all: Properties, of_style: Properties) -> Properties {
        let font = |operand| *self.fonts.get(usize::from(u16_at(operand, 0)?))?;
        for (kind, operand) in modifiers(own) {
            match (kind, operand) {
                (DELETED, [value]) => all.is_deleted = value & 1 == 1,
                // With its highest bit, it is the same as in the style or the opposite.
                (HIDDEN, [value]) => {
                    all.is_hidden = (value & 1 == 1) != (*value >= 0x80 && of_style.is_hidden)
                }
                (POSITION, [1]) => all.script = Some(Mark::Raised),
                (POSITION, [value]) => all.script = (*value == 2).then_some(Mark::Lowered),
                (FONT, _) if all.symbol.is_none() => all.font = font(operand),
                (SYMBOL, _) => (all.font, all.symbol) = (font(operand), u16_at(operand, 2)),
                _ => {}
            }
        }
        all
    }
}

/// Each property with its operand, whose length is in the property's highest bits.
fn modifiers(mut bytes: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    iter::from_fn(move || {
        let kind = u16_at(bytes, 0)?;
        let length = match kind >> 13 {
            0 | 1 => 1,
            3 => 4,
            6 => 1 + usize::from(*bytes.get(2)?),
            7 => 3,
            _ => 2,
        };
        let operand;
        (operand, bytes) = bytes[2..].split_at_checked(length)?;
        Some((kind, operand))
    })
}

fn fonts(list: &[u8]) -> Vec<Option<SymbolFont>> {
    const NAME: usize = 39;

    let mut rest = list.get(4..).unwrap_or_default();
    let font = || {
        let (length, font);
        (length, rest) = rest.split_first()?;
        (font, rest) = rest.split_at_checked((*length).into())?;
        let name = font
            .get(NAME..)
            .unwrap_or_default()
            .chunks(2)
            .map_while(|it| u16_at(it, 0).filter(|unit| *unit > 0));
        Some(SymbolFont::named(&String::from_utf16_lossy(&Vec::from_iter(name))))
    };
    iter::from_fn(font).collect()
}

fn styles(sheet: &[u8]) -> Option<Vec<(usize, &[u8])>> {
    const FOR_PARAGRAPHS: u16 = 1;
    const FOR_CHARACTERS: u16 = 2;

    let (header, mut rest) = counted(sheet)?;
    let name = usize::from(u16_at(header, 2)?);
    let style = |style| {
        let kind_and_parent = u16_at(style, 2)?;
        let after_name = name + 4 + 2 * usize::from(u16_at(style, name)?);
        let (first, rest) = counted(<[u8]>::get(style, after_name..)?)?;
        let own = match kind_and_parent & 0xf {
            FOR_PARAGRAPHS => counted(rest.get(first.len() % 2..)?)?.0,
            FOR_CHARACTERS => first,
            _ => return None,
        };
        Some((usize::from(kind_and_parent >> 4), own))
    };
    let next = || {
        let own;
        (own, rest) = counted(rest)?;
        Some(style(own).unwrap_or((usize::MAX, &[])))
    };
    Some(iter::from_fn(next).collect())
}

/// The bytes that follow their number, and the rest.
fn counted(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    bytes.get(2..)?.split_at_checked(u16_at(bytes, 0)?.into())
}
