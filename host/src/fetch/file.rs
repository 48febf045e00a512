//! Reads the files and pipes that the user named.

use std::{
    fs::{File, Metadata},
    io::{self, Read, Write},
    path::Path,
    sync::Arc,
};

use bytes::Bytes;

use super::{Content, InputLimits, LookAlikes, Media, failed};
use crate::error::{self, ErrorKind, Result};

/// How much of a stream is held in memory before the rest goes to a temporary file.
const SPOOL_AFTER: u64 = 16 << 20;

const EMPTY_ZIP: &[u8] = b"PK\x05\x06\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

/// Whether this is a folder, or an archive, which is entered as a folder is.
pub(crate) fn holds_inputs(path: &Path, metadata: &Metadata) -> bool {
    let identify = || {
        let file = File::open(path).ok()?;
        let content = Content::File { len: file.metadata().ok()?.len(), file: Arc::new(file) };
        Media::identify(content, file_name(path), None).ok()
    };
    metadata.is_dir() || (metadata.is_file() && identify().is_some_and(|media| media.is_archive()))
}

pub(super) fn read(path: &Path, limits: InputLimits, look_alikes: &LookAlikes) -> Result<Media> {
    let file = open(path, look_alikes).map_err(error::io)?;
    let metadata = file.metadata().map_err(error::io)?;
    if metadata.is_dir() {
        return Err(error::unsupported("it is a folder, not a file"));
    }
    if !metadata.is_file() {
        return drain(file, file_name(path), limits);
    }
    read_open(Arc::new(file), file_name(path), limits)
}

/// Reads a regular file from its start.
pub(super) fn read_open(
    file: Arc<File>,
    name: Option<String>,
    limits: InputLimits,
) -> Result<Media> {
    let len = file.metadata().map_err(error::io)?.len();
    limits.admit(Media::identify(Content::File { file, len }, name, None)?)
}

/// Reads a stream to its end. Its start shows which limit applies to the rest.
pub(super) fn drain(
    mut stream: impl Read,
    name: Option<String>,
    limits: InputLimits,
) -> Result<Media> {
    let mut start = Vec::new();
    stream.by_ref().take(SPOOL_AFTER).read_to_end(&mut start).map_err(error::io)?;
    let start = Bytes::from(start);
    if (start.len() as u64) < SPOOL_AFTER {
        return limits.admit(Media::identify(Content::Memory(start), name, None)?);
    }
    let media = match Media::identify(Content::Memory(start.clone()), name.clone(), None) {
        // The list of a zip file's parts comes last. Until then it counts as an empty archive.
        Err(cause) if cause.kind == ErrorKind::Corrupt => {
            Media::identify(Content::Memory(EMPTY_ZIP.into()), name, None)?
        }
        media => media?,
    };

    let (limit, setting) = limits.limit_for(&media);
    let mut rest = stream.take((limit.0 + 1).saturating_sub(SPOOL_AFTER));
    let mut spool = || -> io::Result<_> {
        let mut file = tempfile::tempfile()?;
        file.write_all(&start)?;
        Ok((io::copy(&mut rest, &mut file)? + SPOOL_AFTER, file))
    };
    let (len, file) =
        spool().map_err(|cause| failed(format!("cannot copy it to a temporary file: {cause}")))?;
    limit.check_so_far(len, setting)?;
    // A film's list of tracks may come last, so the whole can be of another kind than its start.
    let content = Content::File { file: Arc::new(file), len };
    limits.admit(Media::identify(content, media.file_name, None)?)
}

pub(super) fn file_name(path: &Path) -> Option<String> {
    path.file_name().map(|name| name.to_string_lossy().into_owned())
}

fn open(path: &Path, look_alikes: &LookAlikes) -> io::Result<File> {
    File::open(path).or_else(|cause| {
        let look_alike = (cause.kind() == io::ErrorKind::NotFound).then(|| look_alikes.find(path));
        look_alike.flatten().map_or(Err(cause), File::open)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const WAV: &[u8] = b"RIFF\0\0\0\0WAVEfmt ";

    #[test]
    fn a_long_stream_goes_to_disk_whole() {
        let stream = WAV.chain(io::repeat(1).take(SPOOL_AFTER)).chain(&b"end"[..]);
        let media = drain(stream, None, InputLimits::default()).unwrap();
        assert!(matches!(media.content, Content::File { .. }));
        assert_eq!(media.content.read_at(SPOOL_AFTER + WAV.len() as u64, 9).unwrap(), b"end");
    }

    #[test]
    fn an_endless_stream_is_refused() {
        let limits = toml::from_str("max_recording_bytes = 20_000_000").unwrap();
        let error = drain(WAV.chain(io::repeat(1)), None, limits).unwrap_err();
        assert!(error.message.contains("`limits.max_recording_bytes`"), "{error}");
        assert_eq!(drain(io::repeat(0), None, limits).unwrap_err().kind, ErrorKind::Unsupported);
    }
}
