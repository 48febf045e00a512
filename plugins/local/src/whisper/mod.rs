//! Whisper: writing down speech. The host cuts a recording at its pauses into single windows.

mod beam;
mod mel;
mod model;
mod padding;
mod pass;
mod pauses;
mod voice;

use std::ops::Range;

use beam::Transcript;
use medialens_plugin_api::{
    Error, ErrorKind, Finish, Host, Reply, Request, Result, Segment, Usage,
};
use model::Model;
use pass::{Sound, TimedPhrase};
use pauses::Pauses;
use tokenizers::Tokenizer;

use crate::{
    catalog::{Files, WEIGHTS},
    failure::failed,
    net::{Weights, log_softmax, most_likely},
};

/// Raised when a recording gives other words, so that those in the cache are not used.
pub const REVISION: u32 = 2;

pub const WINDOW_S: u32 = 30;
const SAMPLE_RATE: usize = 16_000;
const WAV_HEADER_BYTES: usize = 44;

const SAMPLES_PER_TIMESTAMP: usize = SAMPLE_RATE / 50;
const SHORTEST_SPEECH: usize = SAMPLE_RATE;

/// Sound that never gets louder than this (-70 dB) is not worth listening to.
const SILENCE: f32 = 0.0003;

/// Nor is what stays under this share of the loudest sound in its window.
const BACKGROUND: f32 = 0.08;

pub struct Whisper {
    model: Model,
    tokenizer: Tokenizer,
    // In Whisper's vocabulary, words come first, then `end`, `start`, the languages, other control
    // tokens and last the timestamps.
    end: u32,
    start: u32,
    translate: u32,
    transcribe: u32,
    earlier_text: u32,
    no_timestamps: u32,
}

impl Whisper {
    pub fn load(files: &Files) -> Result<Self> {
        let tokenizer = files.tokenizer()?;
        let control = |name| {
            tokenizer
                .token_to_id(name)
                .ok_or_else(|| failed(format!("the tokenizer has no {name}")))
        };
        Ok(Self {
            model: Model::load(&Weights::open(files.path(WEIGHTS))?, files.config()?)?,
            end: control("<|endoftext|>")?,
            start: control("<|startoftranscript|>")?,
            translate: control("<|translate|>")?,
            transcribe: control("<|transcribe|>")?,
            earlier_text: control("<|startofprev|>")?,
            no_timestamps: control("<|notimestamps|>")?,
            tokenizer,
        })
    }

    pub fn transcribe(&self, request: &Request, host: &Host) -> Result<Reply> {
        let language = request.language.as_deref().map(|code| self.language(code)).transpose()?;
        let (mut words, mut reply, mut offset) = (Vec::new(), Reply::default(), 0);
        let prompt = self.prompt(&request.instructions, &mut reply.notes)?;
        for media in request.media() {
            let pcm = media.bytes.get(WAV_HEADER_BYTES..).unwrap_or_default().as_chunks().0;
            let samples: Vec<f32> =
                pcm.iter().map(|sample| f32::from(i16::from_le_bytes(*sample)) / 32768.0).collect();
            for window in samples.chunks(WINDOW_S as usize * SAMPLE_RATE) {
                let phrases = self.window(window, &prompt, language, &mut reply.notes, host)?;
                if phrases.is_empty() && loudness(window) > SILENCE {
                    reply.notes.push("some of it has sound in which no speech was heard".into());
                }
                let spans = Vec::from_iter(phrases.iter().map(|phrase| phrase.samples.clone()));
                let spans = Pauses::of(window).fit(&spans);
                for (phrase, Range { start, end }) in phrases.into_iter().zip(spans) {
                    let [start, end] =
                        [start, end].map(|at| (offset + at) as f64 / SAMPLE_RATE as f64);
                    reply.segments.push(Segment::new(start, end, self.detokenize(&phrase.words)?));
                    words.extend(phrase.words);
                }
                offset += window.len();
            }
        }
        if request.max_tokens.is_some_and(|limit| words.len() > limit as usize) {
            reply.finish = Finish::Truncated;
        }
        reply.text = self.detokenize(&words)?;
        reply.usage = Some(Usage::new(0, words.len() as u64));
        Ok(reply)
    }

    fn detokenize(&self, words: &[u32]) -> Result<String> {
        self.tokenizer.decode(words, true).map_err(failed)
    }

    /// Whisper takes names and terms as if they had just been said, and then spells them so.
    fn prompt(&self, terms: &str, notes: &mut Vec<String>) -> Result<Vec<u32>> {
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let encoded = self.tokenizer.encode(format!(" {terms}"), false).map_err(failed)?;
        let words = encoded.get_ids().iter().copied().filter(|token| *token < self.end);
        let mut prompt = Vec::from_iter([self.earlier_text].into_iter().chain(words));
        let room = self.model.max_tokens() / 2;
        if prompt.len() > room {
            prompt.truncate(room);
            notes.push(format!("used only the first {room} tokens of the prompt"));
        }
        Ok(prompt)
    }

    /// The token of a code such as `de` or `pt-BR`.
    fn language(&self, code: &str) -> Result<u32> {
        let token = self
            .tokenizer
            .token_to_id(&format!("<|{}|>", code.split(['-', '_']).next().unwrap_or(code)));
        token.filter(|token| (self.start + 1..self.translate).contains(token)).ok_or_else(|| {
            let error =
                Error::new(ErrorKind::Config, format!("Whisper knows no language `{code}`"));
            error.with_hint("give a code such as en, de or zh")
        })
    }

    /// The phrases of one window. The model may stop early, at a pause or a change of speaker, so it
    /// listens again from its last timestamp for as long as there is sound.
    fn window(
        &self,
        samples: &[f32],
        prompt: &[u32],
        mut language: Option<u32>,
        notes: &mut Vec<String>,
        host: &Host,
    ) -> Result<Vec<TimedPhrase>> {
        let quiet = SILENCE.max(loudness(samples) * BACKGROUND);
        let (mut phrases, mut rest) = (Vec::new(), samples);
        while loudness(rest) > quiet {
            let encoded = self.model.encode(rest, host)?;
            // The language is detected without the prompt, which may be in another.
            let (_, mut opening) = encoded.start(&[self.start])?;
            log_softmax(&mut opening);
            let no_speech = opening[self.no_timestamps as usize - 1].exp();
            let first_language = self.start + 1;
            let detected = first_language
                + most_likely(&opening[first_language as usize..self.translate as usize]);

            let language = *language.get_or_insert(detected);
            let sound = match voice::may_be_in(rest)? {
                false => Sound::Voiceless,
                true if rest.len() < samples.len() => Sound::Rest,
                true => Sound::Any,
            };
            let opening = [prompt, &[self.start, language, self.transcribe]].concat();
            let Transcript { tokens, chances, is_ended, .. } =
                self.write(&encoded, &opening, host)?;
            let mut written = self.phrases(&tokens, &chances);
            // A phrase for which there was no room is heard again.
            if !is_ended && written.len() > 1 {
                written.pop();
            }
            let believed = pass::believed(written, no_speech, sound);
            if !is_ended && believed.last().is_some_and(|it| it.samples.end == usize::MAX) {
                notes.push(
                    "a phrase was too long for the model, so words may be missing after it".into(),
                );
            }
            let heard = believed.last().map(|last| last.samples.end);
            let in_window = |at: usize| samples.len() - rest.len() + at.min(rest.len());
            phrases.extend(believed.into_iter().map(|phrase| TimedPhrase {
                samples: in_window(phrase.samples.start)..in_window(phrase.samples.end),
                ..phrase
            }));
            match heard.and_then(|heard| rest.get(heard..)) {
                Some(unheard) if unheard.len() >= SHORTEST_SPEECH => rest = unheard,
                _ => break,
            }
        }
        Ok(phrases)
    }

    /// One that the decoder did not close lasts as long as the sound.
    fn phrases(&self, tokens: &[u32], mut chances: &[f32]) -> Vec<TimedPhrase> {
        let (mut phrases, mut start) = (Vec::new(), 0);
        for run in tokens.split_inclusive(|token| *token > self.no_timestamps) {
            let (words, end) = match run {
                [words @ .., last] if *last > self.no_timestamps => {
                    (words, (last - self.no_timestamps - 1) as usize * SAMPLES_PER_TIMESTAMP)
                }
                words => (words, usize::MAX),
            };
            if !words.is_empty() {
                let chances = chances.split_off(..words.len()).unwrap_or_default().into();
                phrases.push(TimedPhrase { words: words.into(), chances, samples: start..end });
            }
            start = end;
        }
        phrases
    }
}

/// The root mean square of the loudest tenth of a second.
fn loudness(samples: &[f32]) -> f32 {
    let power = |frame: &[f32]| {
        frame.iter().map(|sample| sample * sample).sum::<f32>() / frame.len() as f32
    };
    samples.chunks(SAMPLE_RATE / 10).map(power).fold(0.0, f32::max).sqrt()
}
