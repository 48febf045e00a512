//! One message on a worker's socket: a count of pieces, then each with its length. The first piece
//! is JSON, and the rest are bytes.

use std::io::{self, BufWriter, Read, Write};

use serde::{Serialize, de::DeserializeOwned};

pub(super) fn write(
    socket: impl Write,
    head: &impl Serialize,
    blobs: &[impl AsRef<[u8]>],
) -> io::Result<()> {
    let head = serde_json::to_vec(head)?;
    let mut socket = BufWriter::new(socket);
    socket.write_all(&(blobs.len() as u64).to_le_bytes())?;
    for piece in std::iter::once(head.as_slice()).chain(blobs.iter().map(AsRef::as_ref)) {
        socket.write_all(&(piece.len() as u64).to_le_bytes())?;
        socket.write_all(piece)?;
    }
    socket.flush()
}

pub(super) fn read<T: DeserializeOwned>(mut socket: impl Read) -> io::Result<(T, Vec<Vec<u8>>)> {
    let blobs = number(&mut socket)?;
    let head = serde_json::from_slice(&piece(&mut socket)?)?;
    Ok((head, (0..blobs).map(|_| piece(&mut socket)).collect::<io::Result<_>>()?))
}

fn number(socket: &mut impl Read) -> io::Result<u64> {
    let mut bytes = [0; 8];
    socket.read_exact(&mut bytes).map(|()| u64::from_le_bytes(bytes))
}

/// Beyond the size of a document, memory is taken as the bytes arrive,
/// since a broken worker may claim any length.
fn piece(socket: &mut impl Read) -> io::Result<Vec<u8>> {
    let length = number(socket)?;
    let mut bytes = Vec::with_capacity(length.min(128 << 20) as usize);
    if socket.take(length).read_to_end(&mut bytes)? as u64 == length {
        Ok(bytes)
    } else {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}
