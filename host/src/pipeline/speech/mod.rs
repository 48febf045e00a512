//! Speech: a recording of any length into text, with times.

mod loops;
mod subtitles;
mod times;

use std::pin::pin;

use futures_util::{TryStreamExt, future::BoxFuture};
use medialens_plugin_api::{MediaKind, Segment};

use self::loops::Loop;
pub(super) use self::subtitles::subtitles;
use super::{Context, request::Requests};
use crate::{
    dispatch::{Answer, Body, Outcome, Trail},
    fetch::Media,
    normalize::{MAX_PHRASE_S, Prepared, Target},
    stages::Transcripts,
};

/// Longer than any of Whisper's. A model that gives such a segment has only timed the whole piece.
const MAX_OWN_SEGMENT_S: f64 = 30.0;

/// One provider's turn at `transcribe`. Only one piece of a recording is in memory at a time. The
/// times of several recordings run on, as if they were one.
pub(super) async fn transcribe(requests: &Requests<'_>, media: &[Media]) -> Outcome {
    let requests = Requests { kinds: vec![MediaKind::Audio], ..requests.clone() };
    let mut transcription = Transcription::default();
    let mut target = requests.model.target(requests.cx.job.preparation.clone());
    let transcribe_all = async {
        for one in media {
            if transcription.add(&requests, one, &target).await? == Extent::Untimed {
                transcription
                    .trail
                    .note(["the model gives no times, so it was asked phrase by phrase"]);
                target.cuts_phrases = true;
                transcription.add(&requests, one, &target).await?;
            }
        }
        Outcome::Ok(())
    };
    let heard = transcribe_all.await;
    let Transcription { answers, trail, transcripts, segments, .. } = transcription;
    let whole = requests.joined(&answers, Body::Text(transcripts.join("\n\n")), trail);
    heard.map_err(|failure| failure.after(whole.trail.clone()))?;
    Ok(Answer { segments, ..whole })
}

/// What has been paid for and heard so far.
#[derive(Default)]
struct Transcription {
    answers: Vec<Answer>,
    trail: Trail,
    transcripts: Vec<String>,
    segments: Vec<Segment>,
    length_s: f64,
}

#[derive(PartialEq)]
enum Extent {
    Whole,
    /// Given up at its first words: their times are too coarse for subtitles.
    Untimed,
}

impl Transcription {
    async fn add(
        &mut self,
        requests: &Requests<'_>,
        media: &Media,
        target: &Target,
    ) -> Outcome<Extent> {
        let Context { stages, job, scope, .. } = requests.cx;
        let may_give_up = job.format.is_subtitles() && !target.cuts_phrases;
        let (mut passages, mut offset_s) = (Vec::new(), self.length_s);
        let mut pieces = pin!(stages.normalizer.segments(media, target, scope));
        while let Some(Prepared { mut parts, notes, .. }) = pieces.try_next().await? {
            self.trail.note(notes);
            // The model must not be given words that were not spoken.
            let span = parts.iter_mut().find_map(|part| part.label.take());
            let heard = requests.ask(&requests.question(job, &parts)).await;
            let answer = heard.map_err(|cause| cause.about(span.as_deref()))?;

            let duration_s = parts.iter().filter_map(|part| part.duration_s).sum();
            let looped = Loop::find(answer.text(), duration_s);
            self.trail.note(looped.as_ref().map(Loop::note));
            let is_spoken = looped.is_none_or(|it| it.may_be_spoken);
            let text = if is_spoken { answer.text().to_owned() } else { String::new() };
            let own = times::checked(&answer.segments, &text, duration_s);
            if own.is_none() && !answer.segments.is_empty() && !text.is_empty() {
                self.trail.note(["ignored times that did not fit the model's own transcript"]);
            }
            self.answers.push(answer);
            if !text.is_empty() {
                let is_coarse = own.as_ref().map_or(duration_s > MAX_PHRASE_S as f64, |own| {
                    own.iter().any(|segment| segment.end_s - segment.start_s > MAX_OWN_SEGMENT_S)
                });
                if may_give_up && is_coarse && passages.is_empty() {
                    return Ok(Extent::Untimed);
                }
                let cut =
                    parts.iter().find_map(|it| it.audible_s.clone()).unwrap_or(0.0..duration_s);
                let segments = own.unwrap_or_else(|| vec![Segment::new(cut.start, cut.end, &text)]);
                self.segments.extend(segments.into_iter().map(|it| times::shifted(it, offset_s)));
                passages.push(text);
            }
            offset_s += duration_s;
        }
        self.transcripts.push(passages.join(" "));
        self.length_s = offset_s;
        Ok(Extent::Whole)
    }
}

/// The transcript that another job needs, and the trail that it leaves in that job. Boxed, because
/// it goes through the pipeline that it is called from.
pub(super) fn transcript<'a>(
    cx: Context<'a>,
    media: &'a Media,
) -> BoxFuture<'a, Outcome<(Answer, Trail)>> {
    Box::pin(async move {
        // A video's sound takes the audio route too.
        let (job, sound) =
            (cx.job.transcription(), [Media { kind: MediaKind::Audio, ..media.clone() }]);
        let (own, content) = (Transcripts::default(), media.digest().await?);
        let mut made = cx.transcripts.unwrap_or(&own).lock().await;
        let heard = match made.get(&content) {
            Some(answer) => Ok(answer.clone()),
            None => super::answer(Context { job: &job, ..cx }, &sound).await.map(|(it, _)| it),
        };
        // The attempts were at another job, and that its route is out says nothing of this one's.
        match heard {
            Ok(answer) => {
                made.insert(content, Answer { is_cached: true, ..answer.clone() });
                let trail = Trail { attempts: Vec::new(), ..answer.step() };
                Ok((answer, trail))
            }
            Err(failure) => {
                let spent = Trail { usage: failure.trail.usage, ..Trail::default() };
                Err(spent.ending_in(failure.error))
            }
        }
    })
}
