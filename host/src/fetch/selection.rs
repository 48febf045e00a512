//! Applies the include and exclude globs to files, and to the members of archives.

use std::{
    path::{self, Path, PathBuf},
    sync::Arc,
};

use globset::GlobSet;

/// Whether one file matches the globs.
#[derive(Debug)]
pub(crate) struct Selection {
    include: Arc<GlobSet>,
    exclude: Arc<GlobSet>,
    path: PathBuf,
    /// What the user named.
    root: PathBuf,
    is_included: bool,
    is_excluded: bool,
}

impl Selection {
    pub fn new(include: Arc<GlobSet>, exclude: Arc<GlobSet>, path: &Path, root: &Path) -> Self {
        let is_included = include.is_empty() || matches(&include, path, root);
        let is_excluded = matches(&exclude, path, root);
        Self { include, exclude, path: path.into(), root: root.into(), is_included, is_excluded }
    }

    /// A folder is entered whether or not it is itself included.
    pub fn admits(&self, is_folder: impl FnOnce() -> bool) -> bool {
        !self.is_excluded && (self.is_included || is_folder())
    }

    /// The selection for a member of this archive. An archive that matches itself is taken whole.
    pub fn of_member(&self, member: &str) -> Self {
        let path = self.path.join(member);
        let mut inner = Self::new(self.include.clone(), self.exclude.clone(), &path, &self.root);
        let mut folders = path.ancestors().take_while(|folder| *folder != self.path);
        inner.is_excluded = folders.any(|folder| matches(&self.exclude, folder, &self.root));
        if matches(&self.include, &self.path, &self.root) {
            (inner.include, inner.is_included) = (Arc::default(), true);
        }
        inner
    }
}

/// A pattern may start at what was named, where the user is, or at the root.
fn matches(globs: &GlobSet, path: &Path, root: &Path) -> bool {
    let forms = [root, Path::new(".")].map(|start| path.strip_prefix(start).unwrap_or(path));
    forms.iter().any(|form| globs.is_match(form))
        || (!globs.is_empty() && path::absolute(path).is_ok_and(|it| globs.is_match(it)))
}
