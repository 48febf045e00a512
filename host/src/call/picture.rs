//! A page, or a part of one, to look at.

use medialens_document::Bounds;
use medialens_plugin_api::MediaKind;

use super::Call;
use crate::{
    error::{self, Result},
    fetch::Input,
    job::Job,
    pipeline,
    read::Reader,
};

/// A JPEG or a PNG of at most 2,048 pixels to a side.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// Its MIME type.
    pub mime: &'static str,
    /// The file.
    pub bytes: Vec<u8>,
}

impl Call {
    /// Draws a page of a PDF or of a picture, upright. `area` is a box as records give them: left,
    /// top, right and bottom, as fractions of the page. Of the job, only how it reads counts.
    pub async fn picture(
        &self,
        job: &Job,
        input: &Input,
        page: u32,
        area: Option<[f64; 4]>,
    ) -> Result<Picture> {
        let area = area.map_or(Bounds::PAGE, |edges| edges.map(|it| it as f32).into());
        let is_on_page = <[f32; 4]>::from(area).iter().all(|edge| (0.0..=1.0).contains(edge));
        if !is_on_page || area.width() <= 0.0 || area.height() <= 0.0 {
            return Err(error::config(
                "a box is its left, top, right and bottom, each from 0 to 1",
            ));
        }
        let (name, input) = (input.name(), input.clone());
        let draw = |call: Self, job: Job| async move {
            let media = call.fetch(&input).await?;
            if !media.is_pdf() && media.kind != MediaKind::Image {
                return Err(error::unsupported("only the pages of PDFs and pictures can be drawn"));
            }
            // Only reading it tells which way up a scan is.
            let reader = Reader { skips_logos: true, ..pipeline::reader(call.context(&job)) };
            let read = reader.one_page(&media, page).await?;
            if read.page.number != page {
                return Err(error::unsupported("it has only one page"));
            }
            let drawn = reader.draw(&media, page, read.picture_turns(&media), area).await?;
            Ok(Picture { mime: drawn.mime, bytes: drawn.content.bytes()?.into() })
        };
        self.spawn(job, draw).await.map_err(|cause| cause.context(name))
    }
}
