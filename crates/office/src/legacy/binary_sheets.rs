//! XLSB, whose numbers get their values as those of an XLS file do ([MS-XLSB]).

use anydoc::Format;
use medialens_language::symbols::SymbolFont;
use medialens_plugin_api::Result;

use super::{
    sheets::{Formats, SPECIAL_FONTS, UNKNOWN_PARTS, filled, string},
    u16_at,
};
use crate::{Contents, package::Package, parse};

const STYLES: &str = "xl/styles.bin";

// The types of records.
const FONT: usize = 43;
const NUMBER_FORMAT: usize = 44;
const CELL_STYLE: usize = 47;

pub(crate) fn read(bytes: &[u8], package: &Package) -> Result<Contents> {
    let styles = package.bytes(STYLES).ok().and_then(without_number_formats);
    let values = match &styles {
        Some((plain, _)) => parse(&package.with(&[(STYLES, plain)])?, Format::Excel)?.blocks,
        None => Vec::new(),
    };
    let mut contents = filled(Vec::new(), &parse(bytes, Format::Excel)?.blocks, &values)?;
    contents.leave_out(true, UNKNOWN_PARTS);
    contents.leave_out(matches!(styles, Some((_, true))), SPECIAL_FONTS);
    Ok(contents)
}

/// Also tells whether any font is raised, lowered or one of symbols.
fn without_number_formats(mut styles: Vec<u8>) -> Option<(Vec<u8>, bool)> {
    let mut has_special_font = false;
    let (mut rest, mut formats) = (&mut styles[..], Formats::default());
    while !rest.is_empty() {
        let (kind, after) = number(rest)?;
        let (length, after) = number(after)?;
        let body;
        (body, rest) = after.split_at_mut_checked(length)?;
        match kind {
            NUMBER_FORMAT => {
                formats.add(u16_at(body, 0)?, &string(1, body.get(6..)?, u16_at(body, 2)?))
            }
            FONT => {
                let name = string(1, body.get(25..)?, u16_at(body, 21)?);
                has_special_font |= u16_at(body, 6)? != 0 || SymbolFont::named(&name).is_some();
            }
            CELL_STYLE if !formats.is_temporal(u16_at(body, 2)?) => body[2..4].fill(0),
            _ => {}
        }
    }
    Some((styles, has_special_font))
}

/// One with seven bits in each of up to four bytes, and what follows it.
fn number(bytes: &mut [u8]) -> Option<(usize, &mut [u8])> {
    let (own, rest) =
        bytes.split_at_mut(bytes.iter().take(4).position(|byte| byte & 0x80 == 0)? + 1);
    Some((own.iter().rev().fold(0, |number, byte| number << 7 | usize::from(byte & 0x7f)), rest))
}
