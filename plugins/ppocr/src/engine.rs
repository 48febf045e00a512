//! From a picture to its words.

use medialens_plugin_api::{OcrPage, OcrWord, Reply, Result};

use crate::{
    catalog::ModelFiles,
    ctc::Glyph,
    detect::{Detector, Lines},
    geometry::Rect,
    language,
    network::failed,
    picture::Picture,
    recognize::{OcrLine, Recognizer},
    repair::Repertoire,
    threads::{CancelCheck, each},
    unread,
    words::{self, LineWord},
};

/// A picture of [`SAMPLE_TEXT`].
const SAMPLE: &[u8] = include_bytes!("sample.png");
const SAMPLE_TEXT: &str = "Größe 47: Total €1,280.95";

/// How many lines are read both ways to tell which way is up, and how much of each, in heights.
const PROBES: usize = 5;
const PROBE_LENGTH: f32 = 6.0;

/// The text score for each height of a line that upside-down text never reaches.
const UPRIGHT_SCORE: f32 = 0.8;

pub struct Engine {
    detector: Detector,
    recognizer: Recognizer,
}

impl Engine {
    /// Other exports of the networks may expect other input, and then read nonsense without
    /// failing. So a model must first read a line whose text is known.
    pub fn load(files: &ModelFiles) -> Result<Self> {
        let ModelFiles { detector, recognizer, dictionary } = files;
        let engine = Self {
            detector: Detector::load(detector).map_err(|error| error.context("its detector"))?,
            recognizer: Recognizer::load(recognizer, dictionary.as_deref())
                .map_err(|error| error.context("its recognizer"))?,
        };
        let words =
            engine.read(&Picture::decode(SAMPLE)?, &|| Ok(()))?.ocr.unwrap_or_default().words;
        let text = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
        if text.replace(' ', "") != SAMPLE_TEXT.replace(' ', "") {
            return Err(failed(format!("it reads `{SAMPLE_TEXT}` as `{text}`")));
        }
        Ok(engine)
    }

    pub fn read(&self, picture: &Picture, check: CancelCheck) -> Result<Reply> {
        let found = self.detector.find(picture, check)?;
        let turns = self.turns(picture, &found, check)?;
        let mut lines =
            each(&found.rects, check, |rect| self.read_line(picture, rect.turned(turns)))?;

        let mut reply = Reply::default();
        let page = reply.ocr.insert(OcrPage::default());
        let mut unread = Vec::from_iter(lines.iter().filter(|it| unread::is_unread(it, picture)));
        reply.notes.extend(unread::note(&unread, lines.len()));
        let texts = Vec::from_iter(lines.iter().map(|line| Glyph::text(&line.glyphs)));
        if let Some((note, partly_read)) = language::missing_letters(&texts) {
            let partly_read = partly_read.into_iter().map(|index| &lines[index]);
            reply.notes.push(note);
            unread.extend(partly_read.filter(|line| !unread::is_unread(line, picture)));
        }
        page.unread = unread.iter().map(|line| line.rect.bounds(picture.size(), turns)).collect();

        lines.retain(|line| line.confidence() >= unread::MIN_CONFIDENCE);
        let repertoire = Repertoire::of(lines.iter().map(|line| &line.glyphs[..]));
        lines.iter_mut().for_each(|line| repertoire.repair(&mut line.glyphs));
        if lines.iter().any(|line| line.text_score() > 0.0) {
            let words = lines.iter().flat_map(words::split);
            page.words = words.map(|word| on_page(word, picture.size(), turns)).collect();
        }
        if !page.words.is_empty() || !page.unread.is_empty() {
            (page.turns, page.skew) = (turns, found.skew);
        }
        Ok(reply)
    }

    /// The quarter turns that make a picture upright. The shapes of its lines leave two choices.
    fn turns(&self, picture: &Picture, found: &Lines, check: CancelCheck) -> Result<u8> {
        let likely = u8::from(found.are_sideways());
        let mut probes: Vec<Rect> = found.rects.iter().map(|rect| rect.turned(likely)).collect();
        probes.retain(|rect| rect.width > rect.height);
        probes.sort_by(|a, b| b.area().total_cmp(&a.area()));
        probes.truncate(PROBES);
        probes.iter_mut().for_each(|rect| rect.width = rect.width.min(PROBE_LENGTH * rect.height));
        let text_score = |quarters| -> Result<f32> {
            let read = |probe: &Rect| self.recognizer.read(picture, probe.turned(quarters));
            Ok(each(&probes, check, read)?.iter().map(OcrLine::text_score).sum())
        };
        let kept = text_score(0)?;
        let is_plain =
            kept >= probes.iter().map(|rect| UPRIGHT_SCORE * rect.width / rect.height).sum();
        // One stray letter is no reason to turn a picture over.
        Ok(if is_plain || text_score(2)? <= kept.max(0.0) + 1.0 { likely } else { likely + 2 })
    }

    /// A high rectangle is a lone figure, or a line that runs up or down a margin.
    fn read_line(&self, picture: &Picture, rect: Rect) -> Result<OcrLine> {
        let mut best = self.recognizer.read(picture, rect)?;
        if rect.height > 1.5 * rect.width {
            for quarters in [1, 3] {
                let turned = self.recognizer.read(picture, rect.turned(quarters))?;
                if turned.glyphs.len() > 1 && turned.text_score() > best.text_score() {
                    best = turned;
                }
            }
        }
        Ok(best)
    }
}

fn on_page(word: LineWord, picture_size: [f32; 2], turns: u8) -> OcrWord {
    let mut placed =
        OcrWord::new(word.text, word.rect.bounds(picture_size, turns), word.confidence);
    placed.turns = (word.rect.quarters() + turns) % 4;
    placed
}
