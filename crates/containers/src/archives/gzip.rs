//! gzip, which holds a tar archive, or else one file without a name.

use std::io::{self, BufRead, Read};

use flate2::bufread::MultiGzDecoder;
use medialens_plugin_api::Result;

use super::tar;
use crate::{Member, Visit, damaged, types};

pub(crate) fn unpack(file: impl BufRead, visit: &mut Visit<'_>) -> Result<()> {
    let (mut rest, mut head) = (MultiGzDecoder::new(file), Vec::new());
    rest.by_ref().take(512).read_to_end(&mut head).map_err(damaged)?;
    let mut content = head.as_slice().chain(rest);
    if !types::is_tar(&head) {
        return visit(Member::streamed("", &mut content));
    }
    tar::unpack(&mut content, visit)?;
    // The checksum comes last, after the archive's padding.
    io::copy(&mut content.take(1 << 20), &mut io::sink()).map(drop).map_err(damaged)
}
