//! From the arguments to a stream of inputs, without holding them all.

use std::{
    ffi::{OsStr, OsString},
    fs::{self, File},
    io::{self, BufRead, BufReader, Read},
    iter,
    os::unix::{ffi::OsStrExt, fs::MetadataExt},
    path::{Path, PathBuf},
    sync::Arc,
};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use walkdir::{DirEntry, WalkDir};

use crate::{
    Input,
    error::{self, Error, Result},
    text,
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
    /// The device and inode of the run's own output.
    output: Option<(u64, u64)>,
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
        let listed = self.list.as_deref().map(lines).transpose()?.into_iter().flatten();
        let filter = self.filter.clone();
        Ok(Box::new(
            self.arguments
                .clone()
                .into_iter()
                .chain(listed)
                .flat_map(move |name| expand(&name, &filter)),
        ))
    }
}

impl Filter {
    pub fn new(include: &[String], exclude: &[String], output: Option<&Path>) -> Result<Self> {
        Ok(Self {
            include: globs(include)?,
            exclude: globs(exclude)?,
            output: output.and_then(identity),
        })
    }

    fn is_output(&self, path: &Path) -> bool {
        self.output.is_some() && identity(path) == self.output
    }

    fn admits(&self, entry: &DirEntry, root: &Path) -> bool {
        let name = entry.file_name();
        let matches = |globs: &GlobSet| {
            [Path::new(name), entry.path().strip_prefix(root).unwrap_or(root), entry.path()]
                .iter()
                .any(|path| globs.is_match(path))
        };
        let is_wanted = entry.file_type().is_dir()
            || (entry.file_type().is_file() && (self.include.is_empty() || matches(&self.include)));
        is_wanted && !is_hidden(name) && !matches(&self.exclude) && !self.is_output(entry.path())
    }
}

fn expand(name: &OsStr, filter: &Arc<Filter>) -> Entries {
    let input = Input::from_argument(name);
    let root = match input.as_path() {
        Some(path) if path.is_dir() => path.to_owned(),
        Some(path) if filter.is_output(path) => return Box::new(iter::empty()),
        _ => return Box::new(iter::once(Ok(input))),
    };
    let (walk, filter) =
        (WalkDir::new(&root).follow_links(true).sort_by_file_name(), filter.clone());
    let admitted = walk
        .into_iter()
        .filter_entry(move |entry| entry.depth() == 0 || filter.admits(entry, &root));
    Box::new(admitted.filter_map(|entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| Ok(Input::path(entry.into_path()))),
        Err(cause) => {
            let path = cause.path()?.to_owned();
            // A link back to a folder above has no error of its own, and holds nothing new.
            let cause =
                cause.into_io_error().filter(|_| !path.file_name().is_some_and(is_hidden))?;
            Some(Err((Input::path(path).name(), error::io(cause))))
        }
    }))
}

fn is_hidden(name: &OsStr) -> bool {
    // `~$` starts the lock files of office programs.
    name.as_bytes().starts_with(b".")
        || name.as_bytes().starts_with(b"~$")
        || SYSTEM_NAMES.iter().any(|system| name.eq_ignore_ascii_case(system))
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
}

fn globs(patterns: &[String]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        // Cameras write `.JPG`, and people type `*.jpg`.
        let glob = GlobBuilder::new(pattern.trim_end_matches('/')).case_insensitive(true).build();
        set.add(glob.map_err(error::config)?);
    }
    set.build().map_err(error::config)
}

/// The names in a list, read as they are needed.
fn lines(list: &Path) -> Result<impl Iterator<Item = OsString> + Send + use<>> {
    let unreadable =
        |cause| error::config(error::io(cause)).context(format!("--from {}", list.display()));
    let source: Box<dyn Read + Send> = if list == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(list).map_err(unreadable)?)
    };
    let mut source: Box<dyn BufRead + Send> = Box::new(BufReader::new(source));
    if !text::encoding_of(source.fill_buf().map_err(unreadable)?).is_ascii_compatible() {
        let mut utf16 = Vec::new();
        source.read_to_end(&mut utf16).map_err(unreadable)?;
        source = Box::new(io::Cursor::new(text::decode(&utf16).into_owned()));
    }
    let lines = source
        .split(b'\n')
        .map_while(|line| line.inspect_err(|cause| tracing::error!("--from: {cause}")).ok());
    Ok(lines
        .flat_map(|line| line.split(|byte| *byte == b'\r').filter_map(name_in).collect::<Vec<_>>()))
}

/// A line as it stands if that is a file, else without the padding, quotes and legacy encoding
/// that editors and "Copy as path" give it. Blank lines and comments name nothing.
fn name_in(line: &[u8]) -> Option<OsString> {
    if Path::new(OsStr::from_bytes(line)).exists() {
        return Some(OsStr::from_bytes(line).into());
    }
    let text = text::decode(line);
    let name = text.trim();
    let name = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name);
    (!name.is_empty() && !name.starts_with('#'))
        .then(|| shellexpand::tilde(name).into_owned().into())
}
