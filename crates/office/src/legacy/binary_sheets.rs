//! XLSB, whose numbers get their values as those of an XLS file do ([MS-XLSB]).

use anydoc::Format;
use medialens_plugin_api::Result;

use super::{
    sheets::{Formats, UNKNOWN_PARTS, filled, string},
    u16_at,
};
use crate::{Contents, package::Package, parse};

const STYLES: &str = "xl/styles.bin";

// The types of records.
const NUMBER_FORMAT: usize = 44;
const CELL_STYLE: usize = 47;

pub(crate) fn read(bytes: &[u8], package: &Package) -> Result<Contents> {
    let values = match package.bytes(STYLES).ok().and_then(without_number_formats) {
        Some(plain) => parse(&package.with(&[(STYLES, plain)])?, Format::Excel)?.blocks,
        None => Vec::new(),
    };
    let mut contents = filled(Vec::new(), &parse(bytes, Format::Excel)?.blocks, &values)?;
    contents.leave_out(true, UNKNOWN_PARTS);
    Ok(contents)
}

fn without_number_formats(mut styles: Vec<u8>) -> Option<Vec<u8>> {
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
            CELL_STYLE if !formats.is_temporal(u16_at(body, 2)?) => body[2..4].fill(0),
            _ => {}
        }
    }
    Some(styles)
}

/// One with seven bits in each of up to four bytes, and what follows it.
fn number(bytes: &mut [u8]) -> Option<(usize, &mut [u8])> {
    let (own, rest) =
        bytes.split_at_mut(bytes.iter().take(4).position(|byte| byte & 0x80 == 0)? + 1);
    Some((own.iter().rev().fold(0, |number, byte| number << 7 | usize::from(byte & 0x7f)), rest))
}
