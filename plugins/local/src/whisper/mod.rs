//! Whisper: writing down speech. The host cuts a recording at its pauses into single windows.

mod mel;
mod model;

use medialens_plugin_api::{Error, ErrorKind, Finish, Host, Reply, Request, Usage};
use model::{Listener, Model};
use tokenizers::Tokenizer;

use crate::{
    catalog::{Files, WEIGHTS},
    failure::{Failure, Outcome},
    net::{Weights, forbid_loops, log_softmax, most_likely},
};

pub const WINDOW_S: u32 = 30;
const SAMPLE_RATE: usize = 16_000;
const WAV_HEADER_BYTES: usize = 44;

/// A window that never gets louder than this (-60 dB) is not worth listening to.
const SILENCE_PEAK: f32 = 0.001;

pub struct Whisper {
    model: Model,
    tokenizer: Tokenizer,
    // In Whisper's vocabulary, words come first, then `end`, `start`, the languages, other control
    // tokens and last the timestamps.
    end: u32,
    start: u32,
    translate: u32,
    transcribe: u32,
    no_timestamps: u32,
}

impl Whisper {
    pub fn load(files: &Files) -> Outcome<Self> {
        let tokenizer = files.tokenizer()?;
        let control = |name| {
            tokenizer
                .token_to_id(name)
                .ok_or_else(|| Failure::new(format!("the tokenizer has no {name}")))
        };
        Ok(Self {
            model: Model::load(&Weights::open(files.path(WEIGHTS))?, files.config()?)?,
            end: control("<|endoftext|>")?,
            start: control("<|startoftranscript|>")?,
            translate: control("<|translate|>")?,
            transcribe: control("<|transcribe|>")?,
            no_timestamps: control("<|notimestamps|>")?,
            tokenizer,
        })
    }

    pub fn transcribe(&self, request: &Request, host: &Host) -> Outcome<Reply> {
        let language = request.language.as_deref().map(|code| self.language(code)).transpose()?;
        let (mut words, mut reply) = (Vec::new(), Reply::default());
        for media in request.media() {
            let pcm = media.bytes.get(WAV_HEADER_BYTES..).unwrap_or_default().as_chunks().0;
            let samples: Vec<f32> =
                pcm.iter().map(|sample| f32::from(i16::from_le_bytes(*sample)) / 32768.0).collect();
            for window in samples.chunks(WINDOW_S as usize * SAMPLE_RATE) {
                words.extend(self.window(window, language, host)?);
            }
        }
        if request.max_tokens.is_some_and(|limit| words.len() > limit as usize) {
            reply.finish = Finish::Truncated;
        }
        reply.text = self.tokenizer.decode(&words, true).map_err(Failure::new)?;
        reply.usage = Some(Usage::new(0, words.len() as u64));
        Ok(reply)
    }

    /// The token of a code such as `de` or `pt-BR`.
    fn language(&self, code: &str) -> Outcome<u32> {
        let token = self
            .tokenizer
            .token_to_id(&format!("<|{}|>", code.split(['-', '_']).next().unwrap_or(code)));
        token.filter(|token| (self.start + 1..self.translate).contains(token)).ok_or_else(|| {
            let error =
                Error::new(ErrorKind::Config, format!("Whisper knows no language `{code}`"));
            error.with_hint("give a code such as en, de or zh").into()
        })
    }

    /// The words of one window; none if nobody speaks.
    fn window(&self, samples: &[f32], language: Option<u32>, host: &Host) -> Outcome<Vec<u32>> {
        if samples.iter().all(|sample| sample.abs() < SILENCE_PEAK) {
            return Ok(Vec::new());
        }
        let mut listener = self.model.listen(samples, host)?;
        let mut opening = listener.read(&[self.start])?;
        log_softmax(&mut opening);
        let no_speech = opening[self.no_timestamps as usize - 1].exp();
        let first_language = self.start + 1;
        let detected = first_language
            + most_likely(&opening[first_language as usize..self.translate as usize]);

        let opening = [language.unwrap_or(detected), self.transcribe, self.no_timestamps];
        let (words, confidence) = self.write(&mut listener, &opening, host)?;
        host.log(
            medialens_plugin_api::LogLevel::Debug,
            &format!("no speech {no_speech:.2}, confidence {confidence:.2}"),
        );
        let is_invented = no_speech > 0.6 && confidence < -0.5;
        Ok(if is_invented { Vec::new() } else { words })
    }

    /// Decodes greedily, and gives the mean log probability of the choices too.
    fn write(
        &self,
        listener: &mut Listener,
        opening: &[u32],
        host: &Host,
    ) -> Outcome<(Vec<u32>, f32)> {
        let (mut words, mut confidence) = (Vec::new(), 0.0);
        let mut scores = listener.read(opening)?;
        while listener.len() < self.model.max_tokens() {
            host.check()?;
            scores.truncate(self.end as usize + 1);
            // Among these are the brackets and notes of captions such as [MUSIC].
            for token in &self.model.config.suppress_tokens {
                scores.get_mut(*token).into_iter().for_each(|score| *score = f32::NEG_INFINITY);
            }
            forbid_loops(&mut scores, &words);
            log_softmax(&mut scores);
            let token = most_likely(&scores);
            confidence += scores[token as usize];
            if token == self.end {
                break;
            }
            words.push(token);
            scores = listener.read(&[token])?;
        }
        let choices = words.len() + 1;
        Ok((words, confidence / choices as f32))
    }
}
