//! When a value in a transcript is said.

use std::ops::RangeInclusive;

use medialens_plugin_api::Segment;

use super::{
    Evidence, Hit,
    text::{Text, as_cited, plain},
};

/// Each segment, with the bytes of the [`Text`] from its transcript's start to its own last letter.
pub(super) struct Times<'a>(Vec<(RangeInclusive<usize>, &'a Segment)>);

impl<'a> Times<'a> {
    /// A transcript and its segments have the same letters, though maybe not the same spaces.
    pub fn new(text: &Text<'_>, speech: &'a [Vec<Segment>]) -> Self {
        let mut times = Vec::new();
        for (bytes, segments) in text.transcripts().zip(speech) {
            let mut letters = text.plain[bytes.clone()].match_indices(char::is_alphanumeric);
            for segment in segments {
                let count = plain(&segment.text).matches(char::is_alphanumeric).count();
                if let Some((last, _)) = letters.by_ref().take(count).last() {
                    times.push((bytes.start..=bytes.start + last, segment));
                }
            }
        }
        Self(times)
    }

    /// Cites the segment, since a transcript's line may be an hour long.
    pub fn mark(&self, hit: &Hit, evidence: &mut Evidence) {
        let at = self.0.partition_point(|(bytes, _)| *bytes.end() < hit.range.start);
        if let Some((_, segment)) = self.0.get(at).filter(|it| it.0.contains(&hit.range.start)) {
            (evidence.time_s, evidence.text) =
                (Some(segment.start_s), Some(as_cited(&segment.text)));
        }
    }
}
