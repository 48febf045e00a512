//! The containers that stand for a folder.

pub(crate) mod gzip;
pub(crate) mod mbox;
pub(crate) mod seven_zip;
pub(crate) mod tar;
pub(crate) mod zip;
mod zip_directory;

use medialens_plugin_api::{Error, ErrorKind};

fn link() -> Error {
    Error::new(ErrorKind::Unsupported, "it is a link, which is not followed in an archive")
}

fn locked(why: &str) -> Error {
    Error::new(ErrorKind::PasswordRequired, why)
}
