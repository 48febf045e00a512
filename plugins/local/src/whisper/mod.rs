//! Whisper: writing down speech. The host cuts a recording at its pauses into single windows.

mod mel;
mod model;
mod padding;
mod pass;
mod pauses;
mod voice;

use std::ops::Range;

use medialens_plugin_api::{
    Error, ErrorKind, Finish, Host, Reply, Request, Result, Segment, Usage,
};
use model::{Decoding, Model};
use pass::{Sound, TimedPhrase};
use pauses::Pauses;
use tokenizers::Tokenizer;

use crate::{
    catalog::{Files, WEIGHTS},
    failure::failed,
    net::{Weights, forbid_loops, log_softmax, most_likely},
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
                let phrases = self.window(window, &prompt, language, host)?;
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
        host: &Host,
    ) -> Result<Vec<TimedPhrase>> {
        let quiet = SILENCE.max(loudness(samples) * BACKGROUND);
        let (mut phrases, mut rest) = (Vec::new(), samples);
        while loudness(rest) > quiet {
            let mut decoding = self.model.encode(rest, host)?;
            let mut opening = decoding.read(&[self.start])?;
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
            let written = self.write(&mut decoding, prompt, language, host)?;
            let believed = pass::believed(written, no_speech, sound);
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

    /// Decodes greedily. Each phrase lies between two timestamps.
    fn write(
        &self,
        decoding: &mut Decoding,
        prompt: &[u32],
        language: u32,
        host: &Host,
    ) -> Result<Vec<TimedPhrase>> {
        let (mut tokens, mut words, mut chances) = (Vec::new(), Vec::new(), Vec::new());
        // The language was detected without the prompt, which may be in another.
        decoding.restart();
        let mut scores =
            decoding.read(&[prompt, &[self.start, language, self.transcribe]].concat())?;
        while decoding.len() < self.model.max_tokens() {
            host.check()?;
            forbid_loops(&mut scores, &words);
            self.keep_to_form(&mut scores, &tokens);
            let token = most_likely(&scores);
            if token == self.end {
                break;
            }
            if token < self.end {
                chances.push(scores[token as usize]);
                words.push(token);
            }
            tokens.push(token);
            scores = decoding.read(&[token])?;
        }
        Ok(self.phrases(&tokens, &chances))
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

    /// Turns scores into log probabilities of what may follow `tokens`.
    fn keep_to_form(&self, scores: &mut [f32], tokens: &[u32]) {
        let (end, first_timestamp) = (self.end as usize, self.no_timestamps as usize + 1);
        let is_timestamp = |token: &u32| *token > self.end;
        let latest = tokens
            .iter()
            .rfind(|token| is_timestamp(token))
            .map_or(first_timestamp, |token| *token as usize);
        let (may_be_word, earliest) = match tokens {
            [] => (false, first_timestamp),
            // A phrase has just ended, and the next may start at the same moment.
            [.., word, last] if is_timestamp(last) && !is_timestamp(word) => (false, latest),
            [.., last] if is_timestamp(last) => (true, scores.len()),
            _ => (true, latest + 1),
        };
        scores[end + 1..earliest].fill(f32::NEG_INFINITY);
        // Among these are the brackets and notes of captions such as [MUSIC].
        for token in self.model.config.suppress_tokens.iter().filter(|token| **token < end) {
            scores[*token] = f32::NEG_INFINITY;
        }
        log_softmax(scores);
        // The chance that a phrase ends here is spread over many timestamps.
        let any_timestamp: f32 = scores[earliest..].iter().map(|score| score.exp()).sum();
        if !may_be_word || any_timestamp.ln() > scores[most_likely(&scores[..=end]) as usize] {
            scores[..end].fill(f32::NEG_INFINITY);
            if any_timestamp.ln() > scores[end] {
                scores[end] = f32::NEG_INFINITY;
            }
        }
    }
}

/// The root mean square of the loudest tenth of a second.
fn loudness(samples: &[f32]) -> f32 {
    let power = |frame: &[f32]| {
        frame.iter().map(|sample| sample * sample).sum::<f32>() / frame.len() as f32
    };
    samples.chunks(SAMPLE_RATE / 10).map(power).fold(0.0, f32::max).sqrt()
}
