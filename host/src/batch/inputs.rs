//! From the arguments to a stream of inputs, without holding them all.

use std::{
    collections::HashSet,
    ffi::{OsStr, OsString},
    fs::{self, Metadata},
    io, iter,
    os::unix::{ffi::OsStrExt, fs::MetadataExt},
    path::{self, Path, PathBuf},
    sync::Arc,
};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::list;
use crate::{
    Input,
    error::{self, Error, Result},
};

/// What operating systems and file servers leave in folders, besides names that start with a dot.
const SYSTEM_NAMES: &[&str] = &[
    "thumbs.db",
    "ehthumbs.db",
    "desktop.ini",
    "icon\r",
    "__macosx",
    "$recycle.bin",
    "system volume information",
    "lost+found",
    "@eadir",
];

/// An input, or the name of something that could not be listed and the reason.
pub(crate) type Entry = Result<Input, (String, Error)>;

/// A device and an inode.
type Identity = (u64, u64);

type Entries = Box<dyn Iterator<Item = Entry> + Send>;

/// What the user named.
#[derive(Clone)]
pub(crate) struct Inputs {
    pub arguments: Vec<OsString>,
    /// A file with a path or URL on each line, or `-`.
    pub list: Option<PathBuf>,
    pub filter: Arc<Filter>,
}

/// Which of the files in a folder are inputs.
pub(crate) struct Filter {
    include: GlobSet,
    exclude: GlobSet,
    /// What the run itself writes.
    outputs: Vec<Identity>,
}

impl Inputs {
    /// Whether the user named exactly one thing that is not a folder.
    pub fn is_single(&self) -> bool {
        matches!((self.arguments.as_slice(), &self.list), ([only], None) if !Path::new(only).is_dir())
    }

    /// Whether listing them a second time gives the same.
    pub fn can_be_counted(&self) -> bool {
        self.list.as_ref().is_none_or(|list| list != "-" && list.is_file())
    }

    pub fn entries(&self) -> Result<Entries> {
        let listed = self.list.as_deref().map(list::names).transpose()?.into_iter().flatten();
        let names = self.arguments.clone().into_iter().map(Ok).chain(listed);
        let filter = self.filter.clone();
        Ok(Box::new(names.flat_map(move |name| match name {
            Ok(name) => expand(&name, &filter),
            Err(cause) => Box::new(iter::once(Err(("--from".into(), error::io(cause))))),
        })))
    }
}

impl Filter {
    pub fn new(
        include: &[String],
        exclude: &[String],
        outputs: impl Iterator<Item = Metadata>,
    ) -> Result<Self> {
        let outputs = outputs.map(|file| identity(&file)).collect();
        Ok(Self { include: globs(include)?, exclude: globs(exclude)?, outputs })
    }

    fn is_output(&self, path: &Path) -> bool {
        !self.outputs.is_empty() && identity_at(path).is_some_and(|it| self.outputs.contains(&it))
    }

    /// A pattern may start at the folder that was named, where the user is, or at the root.
    fn admits(&self, path: &Path, is_folder: bool, root: &Path) -> bool {
        let forms = [root, Path::new(".")].map(|start| path.strip_prefix(start).unwrap_or(path));
        let matches = |globs: &GlobSet| {
            forms.iter().any(|form| globs.is_match(form))
                || (!globs.is_empty() && path::absolute(path).is_ok_and(|it| globs.is_match(it)))
        };
        (is_folder || self.include.is_empty() || matches(&self.include))
            && !path.file_name().is_some_and(is_hidden)
            && !matches(&self.exclude)
            && !self.is_output(path)
    }
}

fn expand(name: &OsStr, filter: &Arc<Filter>) -> Entries {
    let input = Input::from_argument(name);
    match input.as_path() {
        Some(path) if path.is_dir() => Box::new(Walk::new(path, filter.clone())),
        Some(path) if filter.is_output(path) => Box::new(iter::empty()),
        _ => Box::new(iter::once(Ok(input))),
    }
}

/// The files under a folder, depth first and by name. Links are followed, but no folder is entered
/// twice.
struct Walk {
    root: PathBuf,
    filter: Arc<Filter>,
    seen: HashSet<Identity>,
    /// The folders that are being walked, with the names still to come, last first. A large
    /// folder's names are all that a run holds for every input.
    open: Vec<(PathBuf, Vec<Box<OsStr>>)>,
    /// Why the root could not be listed.
    failure: Option<Entry>,
}

impl Walk {
    fn new(root: &Path, filter: Arc<Filter>) -> Self {
        // A link to a folder above is a loop too, and would bring in what the user did not name.
        let seen =
            root.canonicalize().unwrap_or_default().ancestors().filter_map(identity_at).collect();
        let mut walk = Self { root: root.into(), filter, seen, open: Vec::new(), failure: None };
        walk.failure = walk.enter(root).err().map(|cause| unreadable(root, cause));
        walk
    }

    fn enter(&mut self, folder: &Path) -> io::Result<()> {
        let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().into_boxed_os_str()));
        let mut names = names.collect::<io::Result<Vec<_>>>()?;
        names.sort_unstable_by(|a, b| b.cmp(a));
        self.open.push((folder.into(), names));
        Ok(())
    }

    fn visit(&mut self, path: PathBuf) -> Option<Entry> {
        let found = fs::metadata(&path);
        if !self.filter.admits(&path, found.as_ref().is_ok_and(Metadata::is_dir), &self.root) {
            return None;
        }
        match found {
            Ok(file) if file.is_file() => Some(Ok(Input::path(path))),
            Ok(folder) if folder.is_dir() && self.seen.insert(identity(&folder)) => {
                self.enter(&path).err().map(|cause| unreadable(&path, cause))
            }
            // A pipe or a device could be read for ever.
            Ok(_) => None,
            Err(cause) => Some(unreadable(&path, cause)),
        }
    }
}

impl Iterator for Walk {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        let mut entry = self.failure.take();
        while entry.is_none() {
            let (folder, names) = self.open.last_mut()?;
            match names.pop().map(|name| folder.join(&*name)) {
                Some(path) => entry = self.visit(path),
                None => drop(self.open.pop()),
            }
        }
        entry
    }
}

fn unreadable(path: &Path, cause: io::Error) -> Entry {
    Err((Input::path(path).name(), error::io(cause)))
}

fn is_hidden(name: &OsStr) -> bool {
    // `~$` starts the lock files of office programs.
    name.as_bytes().starts_with(b".")
        || name.as_bytes().starts_with(b"~$")
        || SYSTEM_NAMES.iter().any(|system| name.eq_ignore_ascii_case(system))
}

fn identity(file: &Metadata) -> Identity {
    (file.dev(), file.ino())
}

fn identity_at(path: &Path) -> Option<Identity> {
    fs::metadata(path).ok().as_ref().map(identity)
}

fn globs(patterns: &[String]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for typed in patterns {
        let pattern = typed.trim_end_matches('/').trim_start_matches("./");
        // Without a slash it is about the name alone, whatever the folders above are called.
        let is_name = !pattern.contains('/');
        let pattern = if is_name { format!("**/{pattern}") } else { pattern.into() };
        // Cameras write `.JPG`, and people type `*.jpg`.
        let glob =
            GlobBuilder::new(&pattern).literal_separator(is_name).case_insensitive(true).build();
        set.add(
            glob.map_err(|cause| error::config(format!("the glob '{typed}': {}", cause.kind())))?,
        );
    }
    set.build().map_err(error::config)
}
