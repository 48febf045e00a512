//! Installed programs as image decoders. They only make a PNG: fitting it is the same for all.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
};

use medialens_imaging as imaging;
use medialens_plugin_api::MediaKind;
use medialens_process::Folder;
use serde::{Deserialize, Serialize};

use super::{SVG, each_page};
use crate::{
    error::{self, ErrorKind, Result},
    fetch::{self, Media},
    normalize::{Prepared, Target},
    run::{Deadline, program},
    text,
};

/// What decodes images.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Backend {
    /// The built-in decoders, then an installed program for what they cannot read.
    #[default]
    Auto,
    Native,
    Vips,
    Sips,
}

impl Backend {
    const VARIABLE: &str = "MEDIALENS_IMAGE_BACKEND";

    /// The environment wins over the configuration.
    pub fn or_from_environment(self) -> Result<Self> {
        let name = std::env::var(Self::VARIABLE).unwrap_or_default().trim().to_lowercase();
        if name.is_empty() {
            return Ok(self);
        }
        serde_json::from_value(name.as_str().into()).map_err(|_| {
            error::config(format!("{}: unknown back end `{name}`", Self::VARIABLE))
                .with_hint(text::suggest(&name, ["auto", "native", "vips", "sips"]))
        })
    }

    /// Prepares media with this back end. `native` is the built-in way.
    pub fn prepare(
        self,
        media: &Media,
        target: &Target,
        deadline: &Deadline,
        native: impl FnOnce() -> Result<Prepared>,
    ) -> Result<Prepared> {
        // An outside program would let an SVG read files.
        if media.kind != MediaKind::Image || media.mime == SVG || self == Self::Native {
            return native();
        }
        if self != Self::Auto {
            return self.convert(media, target, deadline);
        }
        native().or_else(|unread| {
            let installed = [Self::Vips, Self::Sips]
                .into_iter()
                .find(|backend| program::find(backend.program()).is_some());
            match (unread.kind, installed) {
                (ErrorKind::Unsupported, Some(backend)) => {
                    backend.convert(media, target, deadline).map_err(|cause| match cause.kind {
                        ErrorKind::Corrupt => error::unsupported(format!("{unread}, and {cause}")),
                        _ => cause,
                    })
                }
                _ => Err(unread),
            }
        })
    }

    fn program(self) -> &'static str {
        if self == Self::Sips { "sips" } else { "vips" }
    }

    fn convert(self, media: &Media, target: &Target, deadline: &Deadline) -> Result<Prepared> {
        let name = self.program();
        let program = program::find(name).ok_or_else(|| {
            error::config(format!(
                "the image back end is `{name}`, but that program is not installed"
            ))
            .with_hint(format!("install it, or set `image.backend` or {} to auto", Self::VARIABLE))
        })?;
        let bytes = media.content.bytes()?;
        // What the header shows is refused as quickly as it would be natively.
        let info = match imaging::probe(&bytes, media.mime) {
            Err(cause) if cause.kind != ErrorKind::Unsupported => return Err(cause),
            info => info.ok(),
        };
        if let Some(info) = info {
            info.size.check()?;
        }

        // Names of our own, because vips reads options out of file names.
        let folder = Folder::new().map_err(error::io)?;
        let input = folder.path().join(format!("in.{}", fetch::extension(media.mime)));
        let output = folder.path().join("out.png");
        fs::write(&input, &bytes).map_err(error::io)?;
        let pages = info.filter(|info| info.is_paged).map_or(1, |info| info.frames);
        if self == Self::Sips && pages > 1 {
            return Err(error::unsupported("sips reads only the first page of a TIFF"));
        }
        let mut prepared = each_page(pages, target, |page, spec| {
            let mut command = Command::new(&program);
            self.add_arguments(&mut command, &input, page, &output);
            program::run(&mut command, Stdio::null(), 1 << 20, deadline)?;
            let png = fs::read(&output)
                .map_err(|_| error::corrupt(format!("{name} wrote no picture")))?;
            imaging::prepare_converted(&png, info, spec)
        })?;
        prepared.notes.push(format!("decoded by {name}").into());
        Ok(prepared)
    }

    fn add_arguments(self, command: &mut Command, input: &Path, page: u32, output: &Path) {
        if self == Self::Sips {
            // It keeps the orientation and the profile in the PNG, where the built-in reader finds them.
            command.args(["-s", "format", "png"]).arg(input).arg("--out").arg(output);
            return;
        }
        // The profile stays in the PNG. Asked to export sRGB, vips shifts the colours of a picture
        // that has none. And to it, a JPEG that ends early is only worth a warning.
        let page = if page > 0 { format!(",page={page}") } else { String::new() };
        let fail_on = if input.extension() == Some("jpg".as_ref()) { "warning" } else { "error" };
        command
            .arg("autorot")
            .arg(format!("{}[fail_on={fail_on}{page}]", input.display()))
            .arg(format!("{}[compression=1]", output.display()));
    }
}
