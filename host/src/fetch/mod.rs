//! Turns a reference into media.

mod media;

pub(crate) use media::{Content, Media, ReadSeek};
