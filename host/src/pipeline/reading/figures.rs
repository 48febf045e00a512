//! Lists the figures of a page, and writes their pictures if the job asks.

use std::{
    fs, io, mem,
    os::unix::ffi::OsStrExt,
    path::{Component, Path, PathBuf},
};

use bytes::Bytes;
use medialens_document::{Block, Figure, Line};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use crate::{
    error::{self, Result},
    fetch::{self, Media},
    note::Note,
    read::{self, PageRead, Reader},
    record::{self, edges},
    replace,
};

/// All that could end a link in Markdown, or mean something in a URL.
const NOT_IN_A_LINK: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

const MAX_STEM_CHARACTERS: usize = 40;

pub(super) async fn list(
    reader: Reader<'_>,
    media: &Media,
    read: &mut PageRead,
) -> Result<Vec<record::Figure>> {
    let (page, mut all) = (read.page.number, Vec::new());
    let turns = read.picture_turns(media);
    let mut embedded = mem::take(&mut read.pictures).into_iter();
    for block in &mut read.page.blocks {
        let Block::Figure(Figure { bounds, caption, link, .. }) = block else { continue };
        let caption = Vec::from_iter(caption.iter().map(Line::to_string)).join(" ");
        let mut path = None;
        if let Some(folder) = &reader.job.figures {
            let picture = match bounds {
                Some(area) => reader.draw(media, page, turns, *area).await.map(Some),
                None => embedded.next().map(read::picture).transpose(),
            };
            match picture {
                Ok(Some(picture)) => {
                    let name = file_name(media, page, &picture)?;
                    let from = reader.job.links_from.clone();
                    let (folder, bytes) = (folder.clone(), picture.content.bytes()?);
                    let write = move |_: &_| write(&folder, &name, &bytes, from.as_deref());
                    (path, *link) =
                        Some(reader.normalizer.run(0, reader.scope, write).await?).unzip();
                }
                Ok(None) => {}
                Err(cause) => {
                    reader.scope.check()?;
                    read.notes
                        .push(Note::left_out(format!("left out the picture of a figure: {cause}")));
                }
            }
        }
        let caption = Some(caption).filter(|it| !it.is_empty());
        all.push(record::Figure { source: None, page, bounds: bounds.map(edges), caption, path });
    }
    Ok(all)
}

/// Its hash keeps the figures of two inputs of one name apart, and makes a second run add nothing.
fn file_name(media: &Media, page: u32, picture: &Media) -> Result<String> {
    let stem = Path::new(media.name()).file_stem().unwrap_or_default().to_string_lossy();
    let plain = stem.chars().map(|it| if it.is_alphanumeric() { it } else { '_' });
    let (stem, hash) = (
        String::from_iter(plain.take(MAX_STEM_CHARACTERS)),
        blake3::hash(&picture.content.bytes()?),
    );
    Ok(format!("{stem}-p{page}-{}.{}", &hash.to_hex()[..12], fetch::extension(picture.mime)))
}

/// Gives the file's path, and a link to it.
fn write(
    folder: &Path,
    name: &str,
    bytes: &Bytes,
    links_from: Option<&Path>,
) -> Result<(String, String)> {
    let path = folder.join(name);
    let written = || {
        fs::create_dir_all(folder)?;
        replace::stage(&path, io::Cursor::new(bytes))?.persist(&path)?;
        links_from.map_or(Ok(path.clone()), |from| relative(&path, from))
    };
    let link = written()
        .map_err(|cause| error::io(cause).context(format!("cannot write {}", path.display())))?;
    Ok((
        path.display().to_string(),
        percent_encode(link.as_os_str().as_bytes(), NOT_IN_A_LINK).to_string(),
    ))
}

fn relative(path: &Path, from: &Path) -> io::Result<PathBuf> {
    let (path, from) = (fs::canonicalize(path)?, fs::canonicalize(from)?);
    let shared = path.components().zip(from.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    Ok(up.chain(path.components().skip(shared)).collect())
}
