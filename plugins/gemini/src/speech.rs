//! Transcripts: from the models that are made for them, with times, and from the others by a prompt.

use medialens_plugin_api::{Segment, Value};
use serde::Deserialize;

use crate::protobuf;

/// A general model also writes nothing when it fails, so it must say that nobody speaks.
pub(crate) const SILENCE: &str = "[silence]";

/// A segment ends with its sentence, at a pause of this length, or when it has lasted so long.
const PAUSE_S: f64 = 1.0;
const LONGEST_S: f64 = 7.0;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Transcription {
    pub text: String,
    words: Vec<Word>,
    #[serde(flatten)]
    span: Span,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Word {
    word: String,
    #[serde(flatten)]
    span: Span,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Span {
    start_offset: Value,
    end_offset: Value,
}

/// Such a model does nothing else, and answers an instruction with nothing.
pub(crate) fn is_transcriber(model: &str) -> bool {
    model.contains("transcribe")
}

impl Transcription {
    /// All of the text with its times, or `None`.
    pub fn segments(&self) -> Option<Vec<Segment>> {
        if self.text.trim().is_empty() {
            return Some(Vec::new());
        }
        let whole = |(start_s, end_s)| vec![Segment::new(start_s, end_s, self.text.trim())];
        self.by_words().or_else(|| self.span.seconds().map(whole))
    }

    /// The text is cut and not put together from the words, which may lack its marks and spaces.
    fn by_words(&self) -> Option<Vec<Segment>> {
        let (mut start_s, mut end_s) = self.words.first()?.span.seconds()?;
        let (mut segments, mut start, mut end) = (Vec::new(), 0, 0);
        for Word { word, span } in &self.words {
            let (word, (from_s, to_s)) = (word.trim(), span.seconds()?);
            let at = end + self.text[end..].find(word)?;
            // An opening quote goes with the word after it.
            let cut = self.text[end..at].rfind(' ').map_or(at, |space| end + space);
            let so_far = self.text[start..cut].trim();
            let is_over = so_far.ends_with(['.', '?', '!', '。', '？', '！'])
                || from_s - end_s >= PAUSE_S
                || to_s - start_s > LONGEST_S;
            if is_over && end > 0 {
                segments.push(Segment::new(start_s, end_s, so_far));
                (start, start_s) = (cut, from_s);
            }
            (end, end_s) = (at + word.len(), to_s);
        }
        segments.push(Segment::new(start_s, end_s, self.text[start..].trim()));
        Some(segments)
    }
}

impl Span {
    /// Protobuf may leave out a start of zero.
    fn seconds(&self) -> Option<(f64, f64)> {
        let start = protobuf::duration(&self.start_offset).unwrap_or_default();
        Some((start.as_secs_f64(), protobuf::duration(&self.end_offset)?.as_secs_f64()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn segments_hold_all_of_the_text_whatever_the_words_are() {
        let letters = ["", "a", "é", " ", "。"];
        let spell = |n: usize| [1, 5, 25, 125].map(|step| letters[n / step % 5]);
        let word = |word: &str| Word {
            word: word.into(),
            span: Span { start_offset: "2s".into(), end_offset: "1s".into() },
        };
        let mut timed = 0;
        for (text, words) in (0..625).flat_map(|a| (0..125).map(move |b| (spell(a), spell(b)))) {
            let (text, words) = (text.concat(), words.map(word).into());
            let heard = Transcription { text, words, span: Span::default() };
            let Some(segments) = heard.segments() else { continue };
            let joined: String = segments.iter().map(|segment| &*segment.text).collect();
            assert_eq!(joined.replace(' ', ""), heard.text.replace(' ', ""));
            timed += 1;
        }
        assert!(timed > 1000);
    }
}
