//! The files in a container: their names, and their bytes until they are wanted.

use std::{collections::HashSet, path::Path, sync::Arc};

use medialens_containers::{REST, types::ARCHIVES};

use super::Expander;
use crate::{
    error::{self, Result},
    fetch::{self, Content, Fetcher, Media, Nesting, Selection},
    folders,
    normalize::{SpooledMember, Unpacked},
    text,
};

/// Far more than a mail that is forwarded in a zip in a mail.
const MAX_DEPTH: u8 = 8;

pub(crate) struct Members {
    pub files: Vec<Member>,
    /// The container is a PDF whose pages are only a cover for them.
    pub is_portfolio: bool,
}

/// A file in a container.
#[derive(Clone)]
pub(crate) struct Member {
    /// Relative, and unlike that of any other member. It is empty for the container itself.
    pub path: String,
    /// It is shown within a mail's body.
    pub is_inline: bool,
    selection: Option<Arc<Selection>>,
    bytes: MemberBytes,
}

#[derive(Clone)]
enum MemberBytes {
    Spooled { entry: SpooledMember, shared: Arc<SharedSpool> },
    Open(Media),
}

/// What the members of one container share. The container's own bytes are not kept.
struct SharedSpool {
    source: String,
    nesting: Nesting,
    spool: Content,
}

impl Expander<'_> {
    /// The files in an archive, without its hidden and system files, or the attachments of a mail
    /// or a PDF.
    pub async fn unpack(self, container: &Media) -> Result<Members> {
        if container.nesting.depth >= MAX_DEPTH {
            return Err(error::too_large(format!("it lies over {MAX_DEPTH} containers deep")));
        }
        let mut nesting = container.nesting.of_members(container.content.len());
        nesting.is_in_mail |= container.is_mail();
        let unpacking =
            self.normalizer.unpack(container, self.password, &nesting.allowance, self.scope);
        let (Unpacked { entries, is_portfolio }, spool) = unpacking.await?;
        let shared = Arc::new(SharedSpool { source: container.source.clone(), nesting, spool });

        let path = |(entry, number): (&SpooledMember, _)| {
            clean(&entry.name).unwrap_or_else(|| unnamed(container, number))
        };
        let mut paths = Vec::from_iter(entries.iter().zip(1..).map(path));
        rename_duplicates(&mut paths);
        let mut files = Vec::with_capacity(entries.len());
        for (entry, path) in entries.into_iter().zip(paths) {
            if container.is_archive() && Path::new(&path).iter().any(folders::is_hidden) {
                continue;
            }
            let selection =
                container.nesting.selection.as_ref().map(|it| Arc::new(it.of_member(&path)));
            let (is_inline, shared) = (entry.is_inline, shared.clone());
            files.push(Member {
                path,
                is_inline,
                selection,
                bytes: MemberBytes::Spooled { entry, shared },
            });
        }
        Ok(Members { files, is_portfolio })
    }
}

impl Member {
    /// Like [`open`](Self::open), unless the user's globs leave it out.
    pub async fn open_if_chosen(&self, fetcher: &Fetcher) -> Option<Result<Media>> {
        let admits = |is_folder| self.selection.as_ref().is_none_or(|it| it.admits(|| is_folder));
        if !admits(true) {
            return None;
        }
        let opened = self.open(fetcher).await;
        // An archive that is damaged may have held anything.
        let may_be_archive = || {
            let mime =
                self.path.rsplit_once('.').and_then(|(_, end)| fetch::mime_of_extension(end));
            self.path == REST || mime.is_some_and(|mime| ARCHIVES.contains(&mime))
        };
        admits(opened.as_ref().map_or_else(|_| may_be_archive(), Media::is_archive))
            .then_some(opened)
    }

    pub(super) fn itself(container: Media) -> Self {
        Self {
            path: String::new(),
            is_inline: false,
            selection: None,
            bytes: MemberBytes::Open(container),
        }
    }

    /// Its bytes and their type, if it would be admitted as a file beside its container.
    pub async fn open(&self, fetcher: &Fetcher) -> Result<Media> {
        let (entry, SharedSpool { source, nesting, spool }) = match &self.bytes {
            MemberBytes::Spooled { entry, shared } => (entry, &**shared),
            MemberBytes::Open(media) => return Ok(media.clone()),
        };
        let (source, place) = (format!("{source}/{}", self.path), entry.place.clone()?);
        let is_protected = nesting.is_protected || entry.is_protected;
        let nesting =
            Nesting { is_protected, selection: self.selection.clone(), ..nesting.clone() };
        let media = fetcher.member(&self.path, spool.clone(), place, nesting).await?;
        Ok(Media { source, ..media })
    }
}

/// A name is only ever shown, but must not look like a way out of its container.
fn clean(name: &str) -> Option<String> {
    let name = text::printable(name).replace(['\n', '\t'], " ");
    // In a name whose encoding was mistaken, half a character may pass for a backslash. Before the
    // extension, that would make the file a hidden one.
    let name = regex::regex!(r"([^\x00-\x7f])\\\.(\w)").replace_all(&name, "${1}_.$2");
    let steps =
        name.split(['/', '\\']).map(str::trim).filter(|step| !matches!(*step, "" | "." | ".."));
    Some(Vec::from_iter(steps).join("/")).filter(|path| !path.is_empty())
}

/// Each path that repeats an earlier one gets its place in the container, as in `a (3).pdf`.
fn rename_duplicates(paths: &mut [String]) {
    let mut taken = HashSet::new();
    let repeated = Vec::from_iter((0..paths.len()).filter(|at| !taken.insert(paths[*at].clone())));
    for at in repeated {
        let path = &mut paths[at];
        let extension_len = Path::new(path).extension().map_or(0, |it| it.len() + 1);
        while !taken.insert(path.clone()) {
            path.insert_str(path.len() - extension_len, &format!(" ({})", at + 1));
        }
    }
}

fn unnamed(container: &Media, number: usize) -> String {
    let packed = container.file_name.as_deref().and_then(|name| name.rsplit_once('.'));
    match packed
        .filter(|(_, extension)| fetch::mime_of_extension(extension) == Some(container.mime))
    {
        Some((stem, _)) if container.is_archive() && !stem.is_empty() => stem.into(),
        _ => format!("file-{number}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_inside_its_container() {
        assert_eq!(clean("/../..\\etc/./a\x1b[2J\n.pdf").as_deref(), Some("etc/a .pdf"));
        assert_eq!(clean("../"), None);
        assert_eq!(clean("ò\\.txt").as_deref(), Some("ò_.txt"));
    }

    #[test]
    fn a_renamed_duplicate_takes_no_other_name() {
        let mut paths = ["a.txt", "a.txt", "a (2).txt", "v1.0/b", "v1.0/b"].map(String::from);
        rename_duplicates(&mut paths);
        assert_eq!(paths, ["a.txt", "a (2) (2).txt", "a (2).txt", "v1.0/b", "v1.0/b (5)"]);
    }
}
