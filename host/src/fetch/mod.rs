//! Turns a reference into media.
//!
//! What the user named may be any path or URL. What a message named goes through the
//! [`sandbox`] or the address [`guard`].

mod client;
mod content;
mod download;
mod file;
mod guard;
mod input;
mod look_alike;
mod media;
mod nesting;
mod sandbox;
mod selection;
mod settings;
mod sniff;

use std::{
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    path::Path,
    sync::Arc,
};

use data_url::DataUrl;
use url::Url;

pub(crate) use client::client_builder;
#[cfg(feature = "audio")]
pub(crate) use content::ContentReader;
pub(crate) use content::{Content, seek_position};
pub(crate) use file::holds_inputs;
pub use input::Input;
pub(crate) use media::Media;
pub(crate) use nesting::{Admission, Allowance, Nesting};
pub(crate) use sandbox::text_is_denied;
pub(crate) use selection::Selection;
pub(crate) use settings::{FetchSettings, InputLimits, SandboxSettings, Seconds};
#[cfg_attr(not(feature = "audio"), allow(unused_imports))]
pub(crate) use sniff::{
    ElementHeader, big_endian, check_not_truncated, demuxer, ebml_header, extension, is_iso,
    mime_of_extension, sniff, truncated,
};

use self::{
    download::{Access, Downloader},
    guard::SystemResolver,
    input::Location,
    look_alike::LookAlikes,
    sandbox::Sandbox,
};
use crate::error::{self, Error, ErrorKind, Result};

/// Reads and downloads inputs. Making one is cheap: nothing is opened before it is needed.
pub(crate) struct Fetcher {
    downloader: Downloader,
    sandbox: Arc<Sandbox>,
    look_alikes: Arc<LookAlikes>,
    limits: InputLimits,
}

impl Fetcher {
    /// Relative folders in `sandbox` start at `base_dir`.
    pub fn new(
        fetch: FetchSettings,
        sandbox: SandboxSettings,
        limits: InputLimits,
        base_dir: &Path,
    ) -> Result<Self> {
        Ok(Self {
            downloader: Downloader::new(fetch, SystemResolver),
            sandbox: Arc::new(Sandbox::new(sandbox, base_dir)?),
            look_alikes: Arc::default(),
            limits,
        })
    }

    /// The bytes of an input and their true type. Errors leave it to the caller to name the input.
    pub async fn fetch(&self, input: &Input) -> Result<Media> {
        self.open(input).await?.loaded().await
    }

    /// The same, with the bytes of a file still on disk.
    pub async fn open(&self, input: &Input) -> Result<Media> {
        let mut media = self.read(input).await?;
        media.source = input.source();
        media.nesting.selection = input.selection.clone();
        Ok(media)
    }

    /// The bytes at `range` in a container's spool, under the rules that admitted the container.
    pub async fn member(
        &self,
        path: &str,
        spool: Content,
        range: Range<u64>,
        nesting: Nesting,
    ) -> Result<Media> {
        let (limits, name) = (self.limits, file::file_name(path.as_ref()));
        let len = range.end.saturating_sub(range.start);
        if nesting.admission == Admission::Sandbox {
            self.sandbox.check_member(path, len)?;
        }
        let read = move || {
            let mut spool = spool.reader();
            spool.seek(SeekFrom::Start(range.start)).map_err(error::io)?;
            file::drain(spool.take(len), name, limits)
        };
        let media = Media { nesting, ..blocking(read).await?.loaded().await? };
        match media.nesting.admission {
            Admission::Unrestricted => Ok(media),
            Admission::Sandbox => self.sandbox.admit(media),
            Admission::Download => self.downloader.admit(media),
        }
    }

    /// Whether the rules that admitted `media` allow its text.
    pub fn admits_text(&self, media: &Media) -> bool {
        media.nesting.admission != Admission::Sandbox || self.sandbox.allows_text_of(media)
    }

    async fn read(&self, input: &Input) -> Result<Media> {
        let (limits, look_alikes) = (self.limits, self.look_alikes.clone());
        match input.location.clone() {
            Location::Path(path) => blocking(move || file::read(&path, limits, &look_alikes)).await,
            Location::Stdin => {
                blocking(move || file::drain(io::stdin().lock(), None, limits)).await
            }
            Location::Bytes { name, bytes } => {
                limits.admit(Media::identify(Content::Memory(bytes), Some(name), None)?)
            }
            Location::File { name, file } => {
                blocking(move || file::read_open(file, Some(name), limits)).await
            }
            Location::DataUrl(url) => blocking(move || limits.admit(decode_data_url(&url)?)).await,
            Location::Url(url) => match parse_url(&url)? {
                url if url.scheme() == "file" => {
                    let path = url
                        .to_file_path()
                        .map_err(|()| error::unsupported("the file URL names another machine"))?;
                    blocking(move || file::read(&path, limits, &look_alikes)).await
                }
                url => self.downloader.get(url, Access::Anywhere).await,
            },
            Location::Member(_) => Err(failed("its container has not been unpacked")),
            Location::Failing(failing) => Err(failing.1.clone()),
            Location::MessageUrl(url) => {
                self.downloader.get(parse_url(&url)?, Access::Guarded).await
            }
            Location::MessagePath(path) => {
                let sandbox = self.sandbox.clone();
                blocking(move || sandbox.read(&path)).await
            }
        }
    }
}

fn parse_url(url: &str) -> Result<Url> {
    Url::parse(url).map_err(|cause| failed(format!("not a valid URL: {cause}")))
}

fn decode_data_url(url: &str) -> Result<Media> {
    let url = DataUrl::process(url).map_err(|_| error::corrupt("the data URL has no comma"))?;
    let (bytes, _fragment) =
        url.decode_to_vec().map_err(|_| error::corrupt("the data URL holds invalid base64"))?;
    Media::identify(Content::Memory(bytes.into()), None, Some(&url.mime_type().to_string()))
}

async fn blocking(work: impl FnOnce() -> Result<Media> + Send + 'static) -> Result<Media> {
    tokio::task::spawn_blocking(work).await.map_err(failed)?
}

fn failed(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::FetchFailed, message)
}

fn denied(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Denied, message)
}
