//! Reading one line.

use std::{fs, path::Path};

use medialens_plugin_api::Result;

use crate::{
    ctc::{Alphabet, Glyph},
    geometry::Rect,
    ink::Ink,
    network::{Network, Threads, failed},
    picture::{Picture, standardized},
};

/// The height of the network's input.
const HEIGHT: usize = 48;

/// The pixels for which it gives one step.
const STEP: usize = 8;

/// A line is squeezed into this, which holds some 400 letters. Each step costs 75 kB.
const MAX_WIDTH: usize = 8000;

pub struct Recognizer {
    network: Network,
    alphabet: Alphabet,
}

/// What was read in one rectangle.
pub struct OcrLine {
    pub rect: Rect,
    pub glyphs: Vec<Glyph>,
    pub ink: Ink,
}

impl Recognizer {
    pub fn load(path: &Path, dictionary: Option<&Path>) -> Result<Self> {
        let network = Network::load(path)?;
        let alphabet = match (network.metadata("character"), dictionary) {
            (Some(lines), _) => Alphabet::from_lines(lines)?,
            (None, Some(path)) => fs::read_to_string(path)
                .map_err(failed)
                .and_then(|text| Alphabet::from_yaml(&text))
                .map_err(|error| error.context("inference.yml"))?,
            (None, None) => return Err(failed("it has no dictionary, and no inference.yml")),
        };
        Ok(Self { network, alphabet })
    }

    pub fn read(&self, picture: &Picture, rect: Rect) -> Result<OcrLine> {
        let natural = (HEIGHT as f32 * rect.width / rect.height) as usize;
        let width = natural.clamp(2 * STEP, MAX_WIDTH).next_multiple_of(STEP);
        let pixels = picture.sample(rect, width, HEIGHT);
        let ink = Ink::of(&pixels);
        let steps = self.network.run(standardized(pixels, [0.5; 3], [0.5; 3]), Threads::One)?;
        if steps.channels != self.alphabet.classes() {
            return Err(failed("the dictionary is not the recognizer's own"));
        }
        Ok(OcrLine { rect, glyphs: self.alphabet.decode(&steps), ink })
    }
}

impl OcrLine {
    /// Its length, in its own heights.
    pub fn heights(&self) -> f32 {
        self.rect.width / self.rect.height
    }

    /// The mean probability of its glyphs.
    pub fn confidence(&self) -> f32 {
        let sum: f32 = self.glyphs.iter().map(|glyph| glyph.probability).sum();
        sum / self.glyphs.len().max(1) as f32
    }

    /// How much it looks like text: sure letters and digits count for it, and unsure ones against.
    pub fn text_score(&self) -> f32 {
        let letters = self.glyphs.iter().filter(|glyph| glyph.character.is_alphanumeric());
        letters.map(|glyph| glyph.probability.powi(4) - 0.3).sum()
    }
}
