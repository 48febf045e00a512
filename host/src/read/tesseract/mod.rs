//! Reading the text in a picture, with an installed `tesseract`.
//!
//! Its slips differ from one scale to the next, so a page is read three times and the readings vote.

mod page;
mod reading;
pub(super) mod scripts;
mod takeover;
mod vote;

use std::{
    io::{Seek, Write},
    path::PathBuf,
    process::{Command, Stdio},
};

use medialens_imaging::Scan;
use medialens_plugin_api::OcrPage;
use reading::OcrPass;

use crate::{
    error::{self, Result},
    run::Deadline,
    run::program,
    text::suggest,
};

/// Raise it whenever the same picture and tesseract would give other words.
const REVISION: u32 = 2;

/// The heights of a line, in pixels, at which a page is read again. Tesseract does best near these.
const LINE_HEIGHTS: [f64; 2] = [22.0, 32.0];

/// A larger picture takes long and reads no better.
const MAX_PIXELS: f64 = 16e6;

/// The first reading, which finds the size of the text, is of at most this many pixels.
const FIRST_PIXELS: f64 = 4e6;

const MAX_OUTPUT_BYTES: u64 = 64 << 20;

#[derive(Clone)]
pub(crate) struct Tesseract {
    pub program: PathBuf,
    /// Such as `deu+eng`.
    languages: Option<String>,
}

impl Tesseract {
    pub const PROGRAM: &str = "tesseract";

    pub fn find(languages: Option<&str>) -> Option<Self> {
        Some(Self {
            program: program::find(Self::PROGRAM)?,
            languages: languages.map(String::from),
        })
    }

    /// The names of its data for languages and scripts.
    pub fn installed(&self, deadline: &Deadline) -> Result<Vec<String>> {
        let mut command = Command::new(&self.program);
        let listed =
            program::run(command.arg("--list-langs"), Stdio::null(), MAX_OUTPUT_BYTES, deadline)?;
        let listed = String::from_utf8_lossy(&listed);
        let names = listed.lines().skip(1).map(str::trim).filter(|name| *name != "osd");
        Ok(names.map(String::from).collect())
    }

    /// Refuses a language that is not installed. Tesseract itself goes on if one of several is.
    pub fn check_languages(&self, deadline: &Deadline) -> Result<()> {
        let Some(wanted) = &self.languages else { return Ok(()) };
        let installed = self.installed(deadline)?;
        let installed = Vec::from_iter(installed.iter().map(String::as_str));
        match wanted.split('+').find(|language| !installed.contains(language)) {
            Some(missing) => {
                Err(error::config(format!("--ocr-language: tesseract has no language `{missing}`"))
                    .with_hint(format!("install its data, or {}", suggest(missing, installed))))
            }
            None => Ok(()),
        }
    }

    /// What its readings depend on besides the picture and the languages, for the keys of the cache.
    pub fn identity(&self, deadline: &Deadline) -> Result<String> {
        let mut command = Command::new(&self.program);
        let about =
            program::run(command.arg("--version"), Stdio::null(), MAX_OUTPUT_BYTES, deadline)?;
        // The later lines list libraries, and the features of this processor.
        let about = String::from_utf8_lossy(&about);
        let version = about.lines().next().unwrap_or_default();
        Ok(format!("{REVISION} {version}"))
    }

    /// Finds the words of a JPEG or PNG, whichever way up it is.
    pub fn read_words(&self, picture: &[u8], mime: &str, deadline: &Deadline) -> Result<OcrPage> {
        let (readings, scan) = self.readings(picture, mime, deadline)?;
        Ok(page::of(&vote::agree(&readings), &scan))
    }

    /// The three readings, and the upright and level page that they were made of.
    fn readings(
        &self,
        picture: &[u8],
        mime: &str,
        deadline: &Deadline,
    ) -> Result<(Vec<OcrPass>, Scan)> {
        let scan = Scan::open(picture, mime)?;
        let pixels = f64::from(scan.size().width) * f64::from(scan.size().height);
        let first_look = |quarters| {
            let page = scan.turned(quarters);
            Ok((
                self.read_once(&page, (FIRST_PIXELS / pixels).sqrt().min(1.0), true, deadline)?,
                page,
            ))
        };
        let (mut first, mut page) = first_look(0)?;
        // A page that lies on its side, or on its head, reads as noise.
        for quarters in [1, 3, 2] {
            if first.is_convincing() {
                break;
            }
            let turned: (OcrPass, Scan) = first_look(quarters)?;
            if turned.0.sure_letters() > 2 * first.sure_letters() + 8 {
                (first, page) = turned;
            }
        }

        let line_height = first.line_height().unwrap_or(LINE_HEIGHTS[0] / 1.5);
        let mut readings = vec![first];
        for (height, soften) in LINE_HEIGHTS.into_iter().zip([false, true]) {
            let scale = (height / line_height).clamp(0.1, 3.0).min((MAX_PIXELS / pixels).sqrt());
            readings.push(self.read_once(&page, scale, soften, deadline)?);
        }
        Ok((readings, page))
    }

    fn read_once(
        &self,
        page: &Scan,
        scale: f64,
        soften: bool,
        deadline: &Deadline,
    ) -> Result<OcrPass> {
        /// Tesseract refuses a side of 32,768 pixels.
        const MAX_SIDE: f64 = 32_000.0;
        let scale = scale.min(MAX_SIDE / f64::from(page.size().width.max(page.size().height)));
        let mut file = tempfile::tempfile().map_err(error::io)?;
        file.write_all(&page.to_pgm(scale, soften))
            .and_then(|()| file.rewind())
            .map_err(error::io)?;

        let mut command = Command::new(&self.program);
        // As one block of text, which keeps a label and its value on one line.
        command.args(["stdin", "stdout", "--psm", "6", "-c", "tessedit_create_tsv=1"]);
        command.args(self.languages.iter().flat_map(|languages| ["-l", languages]));
        // Its own threads cost more than they gain.
        command.env("OMP_THREAD_LIMIT", "1");
        let table = program::run(&mut command, file.into(), MAX_OUTPUT_BYTES, deadline)?;
        Ok(OcrPass::from_tsv(&String::from_utf8_lossy(&table), scale))
    }
}
