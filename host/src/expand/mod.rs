//! Unpacks containers. An archive becomes its members, and a mail or a PDF is followed by
//! its attachments.

mod members;

use futures_util::future::BoxFuture;
use medialens_containers::REST;
use medialens_plugin_api::MediaKind;

pub(crate) use self::members::{Member, Members};
use crate::{
    error::{self, Error, Result},
    fetch::{self, Fetcher, Media},
    normalize::{Facts, Normalizer, Preparation, may_hold_files},
    note::Note,
    run::Scope,
    text,
};

/// What goes into one answer is all in memory at once.
const MAX_ATTACHMENTS: usize = 500;
const MAX_ATTACHED_BYTES: u64 = 512 << 20;

#[derive(Clone, Copy)]
pub(crate) struct Expander<'a> {
    pub fetcher: &'a Fetcher,
    pub normalizer: &'a Normalizer,
    pub password: Option<&'a str>,
    pub scope: &'a Scope,
}

/// Inputs with all that they hold, for one answer.
#[derive(Clone, Default)]
pub(crate) struct Expanded {
    /// At least one. None has anything more to expand.
    pub media: Vec<Media>,
    pub notes: Vec<Note>,
}

impl<'a> Expander<'a> {
    /// An attachment that cannot be read costs a note, and not the answer.
    pub async fn expand(self, inputs: &[Media]) -> Result<Expanded> {
        let mut all = Expanded::default();
        for input in inputs {
            let before = all.media.len();
            let mut added = self.add(input.clone(), &mut all).await;
            if added.is_ok() && all.media.len() == before {
                added = Err(self.nothing_readable(input, &all.notes));
            }
            let name = input.file_name.as_ref().filter(|_| inputs.len() > 1);
            added.map_err(|cause| error::about(name, cause))?;
        }
        Ok(all)
    }

    /// The members that each get a record in place of `media`: those of an archive, and with
    /// `per_attachment` those of a mail or a PDF. It is `None` if `media` is not split.
    pub async fn split(self, media: &Media, per_attachment: bool) -> Result<Option<Vec<Member>>> {
        if media.is_archive() {
            let members = self.unpack(media).await?.files;
            return if members.is_empty() { Err(empty()) } else { Ok(Some(members)) };
        }
        if !per_attachment || media.attachments.is_some() || !may_hold_files(media) {
            return Ok(None);
        }
        let Members { files, is_portfolio } = self.unpack(media).await?;
        let has_own_pages = !media.is_mail() && !is_portfolio;
        let (mut separate, mut invoices) = (Vec::new(), Vec::new());
        for member in files {
            match member.open(self.fetcher).await {
                // An e-invoice's XML and its pages are one invoice.
                Ok(xml) if has_own_pages && xml.is_e_invoice() => invoices.push(xml.attached()),
                Ok(file) if media.is_mail() && self.is_decoration(&member, &file).await => {}
                _ => separate.push(member),
            }
        }
        // A mail that breaks off before any attachment keeps its record, which says so.
        if media.is_mail() && separate.iter().all(|member| member.path == REST) {
            return Ok(None);
        }
        if has_own_pages {
            let own = Media { attachments: Some(invoices.into()), ..media.clone() };
            separate.insert(0, Member::itself(own));
        }
        Ok(Some(separate).filter(|separate| !separate.is_empty()))
    }

    /// Boxed, because an attachment is added in the same way.
    fn add<'b>(self, mut media: Media, all: &'b mut Expanded) -> BoxFuture<'b, Result<()>>
    where
        'a: 'b,
    {
        Box::pin(async move {
            // Globs choose among inputs, and a mail with its attachments is one.
            if !media.is_archive() {
                media.nesting.selection = None;
            }
            let members = match may_hold_files(&media) && media.attachments.is_none() {
                true => self.unpack(&media).await?.files,
                false => Vec::new(),
            };

            if media.is_archive() {
                let files = text::count(members.len(), "file");
                all.notes.push(format!("the {files} of {} go together", media.name()).into());
            } else if media.is_mail() && !self.fetcher.admits_text(&media) {
                all.notes.push(Note::left_out(
                    "left out the mail's own text, which needs `sandbox.allow_text`",
                ));
            } else {
                all.media.push(media.clone().without_attachments());
            }
            if let Some(known) = &media.attachments {
                all.media.extend(known.iter().cloned().map(Media::without_attachments));
            }
            for member in members {
                all.check_size()?;
                if let Err(cause) = self.attach(&media, &member, all).await {
                    self.scope.check()?;
                    all.check_size()?;
                    all.notes.push(Note::left_out(format!("left out {}: {cause}", member.path)));
                }
            }
            Ok(())
        })
    }

    async fn attach(self, container: &Media, member: &Member, all: &mut Expanded) -> Result<()> {
        let Some(file) = member.open_if_chosen(self.fetcher).await.transpose()? else {
            return Ok(());
        };
        if container.is_mail() && self.is_decoration(member, &file).await {
            all.notes
                .push(format!("passed over {}, a logo or a tracking pixel", member.path).into());
            return Ok(());
        }
        if !file.is_archive() {
            self.inspect(&file).await?;
        }
        self.add(file.attached(), all).await
    }

    /// Whether a picture is too small to be what a mail is about.
    async fn is_decoration(self, member: &Member, file: &Media) -> bool {
        const TRACKING_PIXELS: u64 = 16;
        const LOGO_PIXELS: u64 = 120_000;
        const BANNER_HEIGHT: u64 = 160;

        if file.kind != MediaKind::Image {
            return false;
        }
        let Ok(Facts { width: Some(width), height: Some(height), .. }) = self.inspect(file).await
        else {
            return false;
        };
        let (pixels, height) = (u64::from(width) * u64::from(height), u64::from(height));
        pixels <= TRACKING_PIXELS
            || (member.is_inline && (pixels < LOGO_PIXELS || height <= BANNER_HEIGHT))
    }

    async fn inspect(self, file: &Media) -> Result<Facts> {
        let preparation =
            Preparation { password: self.password.map(Into::into), ..Default::default() };
        self.normalizer.inspect(file, &preparation, self.scope).await
    }

    fn nothing_readable(self, input: &Media, notes: &[Note]) -> Error {
        match notes.last() {
            _ if !self.fetcher.admits_text(input) && input.is_mail() => fetch::text_is_denied(),
            Some(last) if notes.len() > 1 => {
                error::unsupported(format!("nothing in it can be read; {}", last.text))
            }
            _ => empty(),
        }
    }
}

impl Expanded {
    fn check_size(&self) -> Result<()> {
        let attached = || self.media.iter().filter(|media| media.is_attached);
        let bytes: u64 = attached().map(|media| media.content.len()).sum();
        if attached().count() <= MAX_ATTACHMENTS && bytes <= MAX_ATTACHED_BYTES {
            return Ok(());
        }
        let most = format!("{MAX_ATTACHMENTS} files or {}", text::size(MAX_ATTACHED_BYTES));
        Err(error::too_large(format!("it holds over {most}, which is too much for one answer"))
            .with_hint("leave out --together, or give --per-attachment"))
    }
}

fn empty() -> Error {
    error::unsupported("the archive holds no files")
}
