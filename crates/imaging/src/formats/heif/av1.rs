//! AV1, by `rav1d`, whose only interface is dav1d's C one.
#![allow(unsafe_code, reason = "a binding")]

use std::{mem::MaybeUninit, ptr::NonNull, slice};

use medialens_plugin_api::Result;
use rav1d::{
    include::dav1d::{
        data::Dav1dData,
        dav1d::{Dav1dContext, Dav1dSettings},
        headers::{DAV1D_PIXEL_LAYOUT_I400, DAV1D_PIXEL_LAYOUT_I420, DAV1D_PIXEL_LAYOUT_I422},
        picture::Dav1dPicture,
    },
    src::lib::{
        dav1d_close, dav1d_data_create, dav1d_data_unref, dav1d_default_settings,
        dav1d_get_picture, dav1d_open, dav1d_picture_unref, dav1d_send_data,
    },
};

use super::frame::{Colour, YuvFrame};
use crate::{MAX_PIXELS, error, geometry::Size, pixels::Plane};

/// Owns what the library hands out, and gives it back on every way out.
#[derive(Default)]
struct Av1Decoder {
    context: Option<Dav1dContext>,
    data: Dav1dData,
    picture: Dav1dPicture,
}

/// Decodes one item.
pub fn decode(stream: &[u8], threads: usize) -> Result<YuvFrame> {
    let mut decoder = Av1Decoder::default();
    let is_decoded =
        !stream.is_empty() && decoder.open(threads) && decoder.load(stream) && decoder.run();
    is_decoded
        .then(|| decoder.frame())
        .flatten()
        .ok_or_else(|| error::corrupt("its AV1 stream cannot be decoded"))
}

impl Av1Decoder {
    fn open(&mut self, threads: usize) -> bool {
        let mut settings = MaybeUninit::<Dav1dSettings>::uninit();
        // SAFETY: the call writes a whole value to a place that is valid for one.
        let mut settings = unsafe {
            dav1d_default_settings(NonNull::from(&mut settings).cast());
            settings.assume_init()
        };
        (settings.n_threads, settings.max_frame_delay) = (threads.clamp(1, 16) as i32, 1);
        (settings.all_layers, settings.frame_size_limit) = (0, MAX_PIXELS as u32);
        // SAFETY: both pointers come from references. `drop` closes the context.
        unsafe {
            dav1d_open(Some(NonNull::from(&mut self.context)), Some(NonNull::from(&mut settings)))
        }
        .0 == 0
    }

    fn load(&mut self, stream: &[u8]) -> bool {
        // SAFETY: the pointer comes from a reference. `drop` releases the buffer.
        let buffer =
            unsafe { dav1d_data_create(Some(NonNull::from(&mut self.data)), stream.len()) };
        // SAFETY: if it is not null, the buffer is a new one of `stream.len()` bytes.
        NonNull::new(buffer)
            .map(|buffer| unsafe {
                buffer.as_ptr().copy_from_nonoverlapping(stream.as_ptr(), stream.len())
            })
            .is_some()
    }

    fn run(&mut self) -> bool {
        // Its status says nothing that the next call's does not.
        // SAFETY: the context is open, and the data was made by the library.
        unsafe { dav1d_send_data(self.context, Some(NonNull::from(&mut self.data))) };
        // A second call tells the library that no more data will come.
        // SAFETY: the context is open, and the picture is empty until a call succeeds.
        (0..2).any(|_| unsafe { dav1d_get_picture(self.context, Some(NonNull::from(&mut self.picture))) }.0 == 0)
    }

    fn frame(&self) -> Option<YuvFrame> {
        let parameters = &self.picture.p;
        // SAFETY: the picture holds a reference to its header until it is released.
        let header = unsafe { self.picture.seq_hdr?.as_ref() };
        let size = Size::new(parameters.w.try_into().ok()?, parameters.h.try_into().ok()?);
        let step = match parameters.layout {
            DAV1D_PIXEL_LAYOUT_I420 => (2, 2),
            DAV1D_PIXEL_LAYOUT_I422 => (2, 1),
            _ => (1, 1),
        };
        let chroma_size = size.subsampled(step);
        let chroma = match parameters.layout {
            DAV1D_PIXEL_LAYOUT_I400 => None,
            _ => Some([self.plane(1, chroma_size)?, self.plane(2, chroma_size)?]),
        };
        let colour = Colour {
            primaries: header.pri as u8,
            transfer: header.trc as u8,
            matrix: header.mtrx as u16,
            is_full_range: header.color_range != 0,
        };
        Some(YuvFrame { luma: self.plane(0, size)?, chroma, step, colour })
    }

    /// `size` must be the plane's own.
    fn plane(&self, index: usize, size: Size) -> Option<Plane> {
        let (start, stride) =
            (self.picture.data[index]?.cast::<u8>(), self.picture.stride[index.min(1)]);
        let (bits, mut samples) =
            (self.picture.p.bpc as u32, Vec::with_capacity(size.pixels() as usize));
        for row in 0..size.height as isize {
            // SAFETY: a decoded plane has this many rows, `stride` bytes apart, each of `width`
            // samples of one byte, or of two above 8 bits. It lives until the picture is released.
            let row = unsafe {
                slice::from_raw_parts(
                    start.offset(row * stride).as_ptr(),
                    size.width as usize * bits.div_ceil(8) as usize,
                )
            };
            match bits {
                8 => samples.extend_from_slice(row),
                _ => samples.extend(
                    row.as_chunks()
                        .0
                        .iter()
                        .map(|sample| Colour::narrow(u16::from_ne_bytes(*sample), bits)),
                ),
            }
        }
        Some(Plane::new(size, samples))
    }
}

impl Drop for Av1Decoder {
    fn drop(&mut self) {
        // SAFETY: each of the three is empty or came from the library, and none is used again.
        unsafe {
            dav1d_picture_unref(Some(NonNull::from(&mut self.picture)));
            dav1d_data_unref(Some(NonNull::from(&mut self.data)));
            dav1d_close(Some(NonNull::from(&mut self.context)));
        }
    }
}
