//! Opens the files that a message names, and no others.
//!
//! A path is first judged by its spelling alone, so that a refusal says nothing about what exists
//! outside. Its links are then resolved beneath a handle of the allowed folder, and the result is
//! judged again. That result is opened without following any link, so whatever is swapped in
//! after the check fails to open.

use std::{
    env,
    fs::{self, File},
    io,
    os::{fd::OwnedFd, unix::ffi::OsStrExt},
    path::{self, Component, Path, PathBuf},
    sync::{Arc, LazyLock},
};

use cap_std::{ambient_authority, fs::Dir};
use medialens_plugin_api::MediaKind;
use regex::bytes::Regex;
use rustix::{
    fs::{Mode, OFlags, openat},
    io::Errno,
};

use super::{Admission, Content, Media, SandboxSettings, denied, file, look_alike::FolderListing};
use crate::error::{self, Error, ErrorKind, Result};

/// Where keys and credentials are usually kept.
static SECRETS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix-u)
          /\.(ssh|gnupg|aws|azure|kube|docker|codex|password-store|git|hg|svn)(/|$)
        | /\.config/(gcloud|gh)/
        | /\.env(rc|\.[^/]*)?(/|$)
        | /\.(netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|[a-z]+_history)$
        | /id_(rsa|dsa|ecdsa|ed25519)[^/]*$
        | /\.?(credentials|secrets?)(\.(json|ya?ml|toml|ini|txt|csv))?$
        | \.(env|pem|key|p12|pfx|ppk|jks|keystore|kdbx|keychain(-db)?)$
        | ^/etc/(passwd|g?shadow|sudoers)
        | ^/(proc|sys)/";
    Regex::new(pattern).expect("the pattern is valid")
});

pub(super) struct Sandbox {
    settings: SandboxSettings,
    /// Absolute, but otherwise as the user spelled them.
    folders: Vec<PathBuf>,
    working_dir: PathBuf,
}

impl Sandbox {
    pub fn new(settings: SandboxSettings, base_dir: &Path) -> Result<Self> {
        // With its working directory deleted, a process can still use absolute paths.
        let working_dir = env::current_dir().unwrap_or_else(|_| "/".into());
        let folders = match &settings.allowed_dirs {
            Some(folders) => folders
                .iter()
                .map(|folder| path::absolute(base_dir.join(&folder.0)).map_err(error::config))
                .collect::<Result<_>>()?,
            None if is_root_or_home(&working_dir) => Vec::new(),
            None => vec![logical_working_dir(&working_dir)],
        };
        Ok(Self { settings, folders, working_dir })
    }

    pub fn read(&self, reference: &str) -> Result<Media> {
        let path = PathBuf::from(&*shellexpand::tilde(reference));
        let file = self.find(&path).or_else(|cause| {
            // As a terminal pastes a name, and as Markdown escapes one.
            let plain = path.to_string_lossy().replace("\\ ", " ").replace("\\_", "_");
            if path == *plain { Err(cause) } else { self.find(plain.as_ref()) }
        })?;
        let metadata = file.metadata().map_err(error::io)?;
        if !metadata.is_file() {
            return Err(not_regular());
        }
        self.settings.max_bytes.check(metadata.len(), "sandbox.max_bytes")?;
        let content = Content::File { file: Arc::new(file), len: metadata.len() };
        let media = Media::identify(content, file::file_name(&path), None)?;
        self.admit(media)
    }

    /// Applies the rules for a file in a folder to one in an archive or a mail.
    pub fn check_member(&self, path: &str, len: u64) -> Result<()> {
        self.check_patterns(&Path::new("/-").join(path))?;
        self.settings.max_bytes.check(len, "sandbox.max_bytes")
    }

    pub fn admit(&self, mut media: Media) -> Result<Media> {
        media.nesting.admission = Admission::Sandbox;
        if media.kind == MediaKind::Text && !self.allows_text_of(&media) {
            Err(text_is_denied())
        } else {
            Ok(media)
        }
    }

    pub fn allows_text_of(&self, media: &Media) -> bool {
        let is_document = || media.is_mail() || is_harmless_table(media);
        self.settings.allow_text || (self.settings.allows_mail_and_csv && is_document())
    }

    /// A relative path starts at the working directory, or else at one of the allowed folders.
    fn find(&self, path: &Path) -> Result<File> {
        self.open(&self.working_dir.join(path)).or_else(|error| {
            let others = self.folders.iter().filter(|folder| **folder != self.working_dir);
            let mut others = others.filter(|_| path.is_relative());
            others.find_map(|folder| self.open(&folder.join(path)).ok()).ok_or(error)
        })
    }

    fn open(&self, path: &Path) -> Result<File> {
        let path = normalize_lexically(path);
        self.check_patterns(&path)?;
        let (root, inner) = self.enter(&path)?;
        let (root, inner) = match root.resolve(&inner) {
            Ok(inner) => (root, inner),
            // A link leaves the folder. It may still end in an allowed one, and if it does not,
            // the answer is the same whether or not its target exists.
            Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => {
                self.enter(&fs::canonicalize(&path).map_err(|_| self.outside())?)?
            }
            Err(cause) => return Err(open_error(cause)),
        };
        self.check_patterns(&root.path.join(&inner))?;
        root.open_without_links(&inner).map_err(open_error)
    }

    /// The allowed folder that `path` is spelled to lie in, and the rest of the path.
    fn enter(&self, path: &Path) -> Result<(Root, PathBuf)> {
        let within = |folder: &PathBuf| {
            let real = fs::canonicalize(folder).ok()?;
            let inner = path
                .strip_prefix(&real)
                .or_else(|_| path.strip_prefix(normalize_lexically(folder)));
            let inner = inner.ok()?.to_owned();
            let dir = Dir::open_ambient_dir(&real, ambient_authority()).ok()?;
            Some((Root { dir, path: real }, inner))
        };
        self.folders.iter().find_map(within).ok_or_else(|| self.outside())
    }

    fn check_patterns(&self, path: &Path) -> Result<()> {
        let path = path.as_os_str().as_bytes();
        let configured = self.settings.denied_patterns.iter().map(|pattern| &pattern.0);
        if configured.chain([&*SECRETS]).any(|pattern| pattern.is_match(path)) {
            return Err(denied("the path matches one of `sandbox.denied_patterns`"));
        }
        Ok(())
    }

    fn outside(&self) -> Error {
        let hint = if self.folders.is_empty() && self.settings.allowed_dirs.is_none() {
            "no folder is allowed by default when the working directory is / or the home folder; \
             set `sandbox.allowed_dirs` in the configuration"
        } else {
            "add its folder to `sandbox.allowed_dirs` in the configuration"
        };
        denied("the path is outside the folders of `sandbox.allowed_dirs`").with_hint(hint)
    }
}

/// An open allowed folder.
struct Root {
    dir: Dir,
    path: PathBuf,
}

impl Root {
    /// Follows the links in `path`, or in its one look-alike, without leaving the folder.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let path = Path::new(".").join(path);
        self.dir.canonicalize(&path).or_else(|cause| {
            let look_alike = || {
                let folder = self.dir.read_dir(path.parent()?).ok()?;
                FolderListing::of(folder.flatten().map(|entry| entry.file_name()))
                    .find(path.file_name()?)
            };
            match (cause.kind() == io::ErrorKind::NotFound).then(look_alike).flatten() {
                Some(name) => self.dir.canonicalize(path.with_file_name(name)),
                None => Err(cause),
            }
        })
    }

    /// `path` must have no `..` in it. A FIFO or a device opens at once, for the caller to refuse.
    fn open_without_links(self, path: &Path) -> io::Result<File> {
        let flags =
            OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
        let step = |parent: OwnedFd, name| openat(parent, name, flags, Mode::empty());
        Ok(path.iter().try_fold(self.dir.into(), step)?.into())
    }
}

/// By its name too, since any text with commas looks like CSV. Password managers and cloud consoles
/// export their secrets as that.
fn is_harmless_table(media: &Media) -> bool {
    let secrets = regex::regex!(
        r"(?i)passw|kennw|mot.de.passe|contrase|credential|secret|totp|(access|api|private|root).?(key|token)"
    );
    let header = || {
        let start = medialens_text::decode(&media.content.read_at(0, 4096).ok()?).into_owned();
        Some(start.lines().find(|line| !line.trim().is_empty())?.to_owned())
    };
    media.mime == "text/csv"
        && regex::regex!(r"(?i)\.[ct]sv$").is_match(media.name())
        && !secrets.is_match(media.name())
        && header().is_some_and(|it| !secrets.is_match(&it))
}

/// Whether allowing this folder would give a stranger all of the user's files.
fn is_root_or_home(folder: &Path) -> bool {
    let home = env::home_dir().and_then(|home| fs::canonicalize(home).ok());
    folder.parent().is_none() || home.is_some_and(|home| home == folder)
}

/// The working directory by way of the links that led there, such as `/tmp` on macOS.
fn logical_working_dir(working_dir: &Path) -> PathBuf {
    let is_same = |spelled: &PathBuf| {
        spelled.is_absolute() && fs::canonicalize(spelled).is_ok_and(|real| real == working_dir)
    };
    env::var_os("PWD").map(PathBuf::from).filter(is_same).unwrap_or_else(|| working_dir.into())
}

/// Resolves `.` and `..` in an absolute path by spelling, with no look at the disk.
fn normalize_lexically(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}

pub(crate) fn text_is_denied() -> Error {
    denied("a text file may be named only with `sandbox.allow_text`")
        .with_hint("set `sandbox.allow_text = true` in the configuration")
}

fn not_regular() -> Error {
    denied("it is not a regular file")
}

fn open_error(cause: io::Error) -> Error {
    match Errno::from_io_error(&cause) {
        // A link that loops or was swapped in, or a socket.
        Some(Errno::LOOP | Errno::NXIO) => not_regular(),
        Some(Errno::NAMETOOLONG) => Error::new(ErrorKind::NotFound, "no such file"),
        _ => error::io(cause),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_link_swapped_in_after_the_check_does_not_open() {
        let base = tempfile::tempdir().unwrap();
        let path = |name| base.path().join(name);
        for folder in ["inbox/photos", "inbox/.ssh"] {
            fs::create_dir_all(path(folder)).unwrap();
            fs::write(path(folder).join("a"), folder).unwrap();
        }
        let settings = toml::from_str("allowed_dirs = ['inbox']").unwrap();
        let sandbox = Sandbox::new(settings, base.path()).unwrap();
        assert!(sandbox.open(&path("inbox/photos/a")).is_ok());

        let (root, inner) = sandbox.enter(&path("inbox/photos/a")).unwrap();
        let checked = root.resolve(&inner).unwrap();
        fs::remove_dir_all(path("inbox/photos")).unwrap();
        symlink(".ssh", path("inbox/photos")).unwrap();
        assert_eq!(
            open_error(root.open_without_links(&checked).unwrap_err()).kind,
            ErrorKind::Denied
        );
    }

    #[test]
    fn the_default_patterns_spare_ordinary_names() {
        for secret in
            ["/a/.SSH/b.png", "/a/.env", "/a/.env.local", "/a/.git/b", "/id_rsa.pub", "/a.pem"]
        {
            assert!(SECRETS.is_match(secret.as_bytes()), "{secret}");
        }
        for ordinary in
            ["/a/.github/b.png", "/secrets of the sea.pdf", "/a.key.png", "/.envelope.jpg"]
        {
            assert!(!SECRETS.is_match(ordinary.as_bytes()), "{ordinary}");
        }
    }
}
