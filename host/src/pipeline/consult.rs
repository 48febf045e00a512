//! One provider's turn at an input: normalize for its model, ask it, and keep the answer.

use std::time::Duration;

use medialens_plugin_api::{MediaKind, Task};

use super::{Medialens, kinds, memo::Memo, own_text::OwnText};
use crate::{
    Job, Pages, Record,
    dispatch::{self, Answer, Model, Question},
    error::{self, Result},
    fetch::Media,
    normalize::{Part, Prepared, Target},
};

impl Medialens {
    pub(super) async fn consult(
        &self,
        model: &Model,
        job: &Job,
        media: &[Media],
        memo: &Memo,
        record: &mut Record,
    ) -> Result<()> {
        model.check_in_service()?;
        if let Some(seconds) = model.limits().typical_call_s {
            let _ = self
                .0
                .first_slow_call
                .set((model.provider.name.clone(), Duration::from_secs(seconds.into())));
        }
        if job.task == Task::Transcribe {
            return self.transcribe(model, job, media, memo, record).await;
        }
        let target = model.target(job.preparation.clone());
        let prepared = self.prepare(job, media, &target, Some(record)).await?;
        record.note(prepared.notes.iter().cloned());
        let groups = requests(job, media, &prepared, &target)?;
        let is_answered = memo.recall_unchecked(&model.provider.name, record).await;
        let own_text = self.own_text(model, job, media, &prepared, record).await?;

        // Held until the answer is stored, so that a kill loses at most `jobs` answers.
        let _call = self.0.calls.acquire().await;
        if !is_answered {
            let ocr_text = own_text.as_ref().and_then(OwnText::for_model).map(|ocr| &ocr.text);
            let question = |parts| {
                let mut question =
                    Question::new(job, model, &kinds(media), parts, &prepared.guidance);
                question.ocr_text = ocr_text.cloned();
                question
            };
            ask_each(model, &Vec::from_iter(groups.into_iter().map(question)), record).await?;
        }
        own_text.iter().for_each(|text| text.vouch(job, record));
        if prepared.may_be_kept() && !own_text.is_some_and(|text| text.has_failed) {
            memo.keep(record).await;
        }
        Ok(())
    }

    /// The parts of all the media, in order, each within its share of one request. Without a
    /// `record` to account for it, no transcript is made.
    pub(super) async fn prepare(
        &self,
        job: &Job,
        media: &[Media],
        target: &Target,
        mut record: Option<&mut Record>,
    ) -> Result<Prepared> {
        let share =
            target.share(media.iter().filter(|media| media.kind != MediaKind::Text).count());
        let mut all = Prepared::default();
        for (index, one) in media.iter().enumerate() {
            let mut prepared = self.prepare_one(job, one, &share, record.as_deref_mut()).await;
            if media.len() > 1 {
                let name = one.file_name.clone().unwrap_or_else(|| format!("input {}", index + 1));
                prepared = prepared
                    .map(|prepared| prepared.among_others(index + 1, &name))
                    .map_err(|cause| cause.context(name));
            }
            all.append(prepared?);
        }
        Ok(all)
    }
}

/// Puts the answer into the record. Those to several questions go under headings.
async fn ask_each(model: &Model, questions: &[Question<'_>], record: &mut Record) -> Result<()> {
    let mut sections = Vec::new();
    for question in questions {
        match model.ask(question, record).await? {
            Answer::Data(data) => record.data = Some(data),
            Answer::Text(text) if questions.len() == 1 => sections.push(text),
            Answer::Text(text) => sections.push(format!("[{}]\n{text}", heading(question.parts))),
        }
    }
    record.text = (!sections.is_empty()).then(|| sections.join("\n\n"));
    record.provider = Some(model.provider.name.clone());
    Ok(())
}

/// The parts of each request. Only the description of one input can be made piece by piece.
pub(super) fn requests<'a>(
    job: &Job,
    media: &[Media],
    prepared: &'a Prepared,
    target: &Target,
) -> Result<Vec<&'a [Part]>> {
    let Some(excess) = dispatch::excess(&prepared.parts, target) else {
        return Ok(vec![&prepared.parts]);
    };
    let hint = match (job.task, media) {
        (Task::Describe, [_]) => return dispatch::group(&prepared.parts, target),
        (_, [_]) if prepared.parts.iter().any(|part| part.page.is_some()) => {
            "choose pages with --pages, or get a record for each with --per-page"
        }
        (_, [_]) => "use a provider that takes more",
        _ => "give fewer inputs, or leave out --together",
    };
    Err(error::too_large(excess).with_hint(hint))
}

/// What a group of parts covers, such as `Pages 1-4`.
fn heading(parts: &[Part]) -> String {
    let mut pages: Vec<u32> = parts.iter().filter_map(|part| part.page).collect();
    pages.dedup();
    if !pages.is_empty() {
        return Pages::name(&pages).replacen('p', "P", 1);
    }
    let mut labels = parts.iter().filter_map(|part| part.label.as_deref());
    match (labels.next(), labels.next_back()) {
        (Some(first), Some(last)) => format!("{first} to {last}"),
        (first, _) => first.unwrap_or("Continued").into(),
    }
}
