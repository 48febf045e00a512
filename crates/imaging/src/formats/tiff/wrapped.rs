//! A JPEG inside a TIFF.

use std::borrow::Cow;

use medialens_plugin_api::Result;

use crate::{
    formats::{Header, ImageFile, Scale, jpeg::Jpeg},
    pixels::Decoded,
};

pub struct Wrapped<'a> {
    pub jpeg: Cow<'a, [u8]>,
    /// The JPEG's size, with what the TIFF says of it.
    pub header: Header,
}

impl ImageFile for Wrapped<'_> {
    fn header(&self) -> Header {
        self.header
    }

    fn decode(&mut self, scale: Scale) -> Result<Decoded> {
        Jpeg::open(&self.jpeg)?.decode(scale)
    }
}
