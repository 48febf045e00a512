//! From what the user named to a stream of inputs, without holding them all.

mod list;
mod walk;

use std::{
    ffi::{OsStr, OsString},
    fs::Metadata,
    iter,
    path::{Path, PathBuf},
    sync::Arc,
};

use self::walk::{Filter, FolderWalk};
use crate::{
    error::Result,
    fetch::{self, Input},
};

/// Files, folders and URLs, as a command line names them.
///
/// A folder is walked depth first and by name, without its hidden and system files. Something that
/// cannot be listed becomes an input that fails.
///
/// ```no_run
/// use medialens::{Inputs, Job, Medialens};
///
/// # #[tokio::main] async fn main() -> medialens::Result<()> {
/// let inputs = Inputs::new(["scans"]).include(["*.pdf"])?;
/// let mut records = Medialens::builder().build()?.call().run_each(&Job::read(), inputs.list()?);
/// while let Some(record) = records.next().await {
///     println!("{}: {:?}", record.source, record.text);
/// }
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Inputs {
    arguments: Vec<OsString>,
    list: Option<PathBuf>,
    filter: Filter,
}

impl Inputs {
    /// Each is a file, a folder, a URL, or `-` for standard input.
    pub fn new(names: impl IntoIterator<Item: Into<OsString>>) -> Self {
        let arguments = names.into_iter().map(Into::into).collect();
        Self { arguments, list: None, filter: Filter::default() }
    }

    /// Adds the names on the lines of a file, or of standard input for `-`.
    pub fn and_list(mut self, file: impl Into<PathBuf>) -> Self {
        self.list = Some(file.into());
        self
    }

    /// In folders and archives, takes only the files that match one of these globs, in any letter case.
    pub fn include(mut self, globs: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        self.filter.include = walk::globs(globs)?.into();
        Ok(self)
    }

    /// In folders and archives, leaves out the files and folders that match one of these globs.
    pub fn exclude(mut self, globs: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        self.filter.exclude = walk::globs(globs)?.into();
        Ok(self)
    }

    /// Leaves out a file or folder under whatever name it has, such as the run's own output.
    pub fn without(mut self, file: &Metadata) -> Self {
        self.filter.outputs.push(walk::identity(file));
        self
    }

    /// Whether exactly one thing was named, and that is neither a folder nor an archive on disk.
    pub fn is_single(&self) -> bool {
        let is_many = |path: &Path| path.metadata().is_ok_and(|it| fetch::holds_inputs(path, &it));
        matches!((self.arguments.as_slice(), &self.list), ([only], None) if !is_many(only.as_ref()))
    }

    /// Lists them all to count them, unless the list is a stream that can be read only once.
    pub fn count(&self) -> Option<usize> {
        self.list_again().map(Iterator::count)
    }

    /// Those that are files on disk, and so may be read twice.
    pub fn files(&self) -> impl Iterator<Item = Input> + Send + use<> {
        self.list_again().into_iter().flatten().filter(|it| it.as_path().is_some_and(Path::is_file))
    }

    fn list_again(&self) -> Option<impl Iterator<Item = Input> + Send + use<>> {
        let is_repeatable = self.list.as_ref().is_none_or(|list| list != "-" && list.is_file());
        is_repeatable.then(|| self.list().ok()).flatten()
    }

    /// The inputs, found as they are asked for. That blocks.
    pub fn list(&self) -> Result<impl Iterator<Item = Input> + Send + use<>> {
        let listed = self.list.as_deref().map(list::names).transpose()?.into_iter().flatten();
        let names = self.arguments.clone().into_iter().map(Ok).chain(listed);
        let (filter, list) = (Arc::new(self.filter.clone()), self.list.clone().unwrap_or_default());
        Ok(names.flat_map(move |name| match name {
            Ok(name) => expand(&name, &filter),
            Err(cause) => Box::new(iter::once(Input::path(&list).failing(cause))),
        }))
    }
}

fn expand(name: &OsStr, filter: &Arc<Filter>) -> Box<dyn Iterator<Item = Input> + Send> {
    let input = Input::from_argument(name);
    match input.as_path() {
        Some(path) if path.is_dir() => Box::new(FolderWalk::new(path, filter.clone())),
        Some(path) if filter.is_output(path) => Box::new(iter::empty()),
        _ => {
            let selection = filter.selection(name.as_ref(), name.as_ref());
            Box::new(iter::once(input.selecting(selection)))
        }
    }
}
