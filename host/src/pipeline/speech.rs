//! Speech: a recording of any length into text.

use std::{collections::HashMap, pin::pin};

use futures_util::{TryStreamExt, future::BoxFuture};
use medialens_plugin_api::MediaKind;
use tokio::sync::Mutex;

use super::{Context, request::Requests};
use crate::{
    dispatch::{Answer, Body, Outcome, Trail},
    fetch::Media,
    normalize::Prepared,
};

/// The transcripts that one job has had made, by content. Its evidence needs them again, and so does
/// the next provider on its route, also when there is no cache.
pub(crate) type Transcripts = Mutex<HashMap<blake3::Hash, Answer>>;

/// One provider's turn at `transcribe`. Only one piece of a recording is in memory at a time.
pub(super) async fn transcribe(requests: &Requests<'_>, media: &[Media]) -> Outcome {
    let requests = Requests { kinds: vec![MediaKind::Audio], ..requests.clone() };
    let Context { stages, job, scope, .. } = requests.cx;
    let target = requests.model.target(job.preparation.clone());
    let (mut transcripts, mut answers, mut trail) = (Vec::new(), Vec::new(), Trail::default());
    let hear_all = async {
        for one in media {
            let (first, mut pieces) =
                (answers.len(), pin!(stages.normalizer.segments(one, &target, scope)));
            while let Some(Prepared { mut parts, notes, .. }) = pieces.try_next().await? {
                trail.note(notes);
                // The model must not be given words that were not spoken.
                let span = parts.iter_mut().find_map(|part| part.label.take());
                let heard = requests.ask(&requests.question(job, &parts)).await;
                answers
                    .push(heard.map_err(|cause| span.iter().fold(cause, |it, at| it.context(at)))?);
            }
            let passages = answers[first..].iter().map(Answer::text).filter(|it| !it.is_empty());
            transcripts.push(Vec::from_iter(passages).join(" "));
        }
        Outcome::Ok(())
    };
    let heard = hear_all.await;
    let whole = requests.joined(&answers, Body::Text(transcripts.join("\n\n")), trail);
    heard.map_err(|failure| failure.after(whole.trail.clone())).map(|()| whole)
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
