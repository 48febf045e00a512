//! The files under a folder that are inputs.

use std::{
    collections::HashSet,
    ffi::OsStr,
    fs::{self, Metadata},
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::Arc,
};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::{
    error::{self, Result},
    fetch::{self, Input, Selection},
    folders::is_hidden,
    output,
};

/// A device and an inode.
type Identity = (u64, u64);

/// Which of the files in a folder are inputs.
#[derive(Clone, Debug, Default)]
pub(super) struct Filter {
    pub include: Arc<GlobSet>,
    pub exclude: Arc<GlobSet>,
    /// What the run itself writes.
    pub outputs: Vec<Identity>,
}

impl Filter {
    pub fn is_output(&self, path: &Path) -> bool {
        !self.outputs.is_empty() && identity_at(path).is_some_and(|it| self.outputs.contains(&it))
    }

    /// What goes for the files at or in `path`, which was found under `root`.
    pub fn selection(&self, path: &Path, root: &Path) -> Option<Selection> {
        let (include, exclude) = (self.include.clone(), self.exclude.clone());
        (!include.is_empty() || !exclude.is_empty())
            .then(|| Selection::new(include, exclude, path, root))
    }
}

/// The files under a folder, depth first and by name. Links are followed, but no folder is entered
/// twice.
pub(super) struct FolderWalk {
    root: PathBuf,
    filter: Arc<Filter>,
    seen: HashSet<Identity>,
    /// The folders that are being walked, with the names still to come, last first. A large
    /// folder's names are all that a run holds for every input.
    open: Vec<(PathBuf, Vec<Box<OsStr>>)>,
    /// Why the root could not be listed.
    failure: Option<Input>,
}

impl FolderWalk {
    pub fn new(root: &Path, filter: Arc<Filter>) -> Self {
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

    fn visit(&mut self, path: PathBuf) -> Option<Input> {
        let found = fs::metadata(&path);
        let selection = self.filter.selection(&path, &self.root);
        let is_folder = || found.as_ref().is_ok_and(|it| fetch::holds_inputs(&path, it));
        let is_chosen = selection.as_ref().is_none_or(|it| it.admits(is_folder));
        if !is_chosen
            || path.file_name().is_some_and(|name| is_hidden(name) || output::is_companion(name))
            || self.filter.is_output(&path)
        {
            return None;
        }
        match found {
            Ok(file) if file.is_file() => Some(Input::path(path).selecting(selection)),
            Ok(folder) if folder.is_dir() && self.seen.insert(identity(&folder)) => {
                self.enter(&path).err().map(|cause| unreadable(&path, cause))
            }
            // A pipe or a device could be read for ever.
            Ok(_) => None,
            Err(cause) => Some(unreadable(&path, cause)),
        }
    }
}

impl Iterator for FolderWalk {
    type Item = Input;

    fn next(&mut self) -> Option<Input> {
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

fn unreadable(path: &Path, cause: io::Error) -> Input {
    Input::path(path).failing(error::io(cause))
}

pub(super) fn identity(file: &Metadata) -> Identity {
    (file.dev(), file.ino())
}

fn identity_at(path: &Path) -> Option<Identity> {
    fs::metadata(path).ok().as_ref().map(identity)
}

pub(super) fn globs(patterns: impl IntoIterator<Item: AsRef<str>>) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for typed in patterns {
        let typed = typed.as_ref();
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
