//! The requests of one provider's turn. Each reply is stored as it arrives.

use std::{
    mem,
    sync::atomic::{AtomicBool, Ordering},
};

use futures_util::{StreamExt, stream};
use medialens_plugin_api::MediaKind;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Context, pieces};
use crate::{
    cache::ModelCache,
    dispatch::{Answer, Body, Model, Outcome, Question, Trail},
    error::{Error, ErrorKind},
    job::Job,
    normalize::Part,
    run::Meter,
    store::Memo,
};

#[derive(Clone)]
pub(super) struct Requests<'a> {
    pub cx: Context<'a>,
    pub model: &'a Model,
    pub kinds: Vec<MediaKind>,
    /// The user wants one request about several inputs, which is therefore never split.
    pub are_several: bool,
    /// How the parts belong together.
    pub guidance: Vec<String>,
    pub document: Option<&'a RawValue>,
    /// `None` if replies may not be kept.
    pub cache: Option<ModelCache<'a>>,
    /// One piece has failed, so no other is worth paying for.
    pub has_failed: &'a AtomicBool,
}

/// The answer in words for one piece.
pub(crate) struct Section {
    pub answer: Answer,
    /// What the piece covers, in words, and as the input and the number of each page.
    pub heading: String,
    pub pages: Vec<(usize, u32)>,
}

/// What is known of a request that has been made before.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Known {
    Answer(Box<Answer>),
    /// It held too much, and was cut into this many.
    Split(usize),
}

impl Requests<'_> {
    /// What one request holds.
    pub fn room(&self) -> pieces::Capacity {
        pieces::Capacity::of(&self.model.target(self.cx.job.preparation.clone()))
    }

    pub fn question<'a>(&'a self, job: &'a Job, parts: &'a [Part]) -> Question<'a> {
        let mut question = Question::new(job, self.model, &self.kinds, parts, &self.guidance);
        question.document = self.document;
        question.memo = self.cache.map(|cache| {
            let media = parts.iter().filter(|part| part.as_text().is_none());
            let media = media.map(|part| part.bytes.clone()).collect();
            Memo::new(cache.store.clone(), self.model.identity.text.clone(), media).into()
        });
        question
    }

    pub async fn ask(&self, question: &Question<'_>) -> Outcome {
        match self.recall(question).await {
            Some(Known::Answer(answer)) => Ok(*answer),
            _ => self.ask_anew(question).await,
        }
    }

    pub async fn ask_anew(&self, question: &Question<'_>) -> Outcome {
        // Held until the reply is stored, so that a kill loses at most `jobs` replies.
        let slot = self.model.provider.slot_for(question, self.cx.scope).await?;
        if self.has_failed.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::Cancelled, "another piece failed").into());
        }
        let answer = self.model.ask(question, &slot, self.cx.scope).await?;
        if !answer.is_provisional {
            self.keep(question, &Known::Answer(Box::new(answer.clone()))).await;
        }
        Ok(answer)
    }

    pub async fn recall(&self, question: &Question<'_>) -> Option<Known> {
        let known = self.cache?.recall_reply(question.digest()).await?;
        self.model.provider.has_answered();
        Some(match known {
            Known::Answer(answer) => Known::Answer(Box::new(Answer { is_cached: true, ..*answer })),
            split => split,
        })
    }

    pub async fn keep(&self, question: &Question<'_>, known: &Known) {
        if let Some(cache) = self.cache {
            cache.keep_reply(question.digest(), known).await;
        }
    }

    /// The answer in words for each piece. One that the server finds too large gives several.
    pub async fn ask_each(&self, pieces: Vec<Vec<Part>>) -> Outcome<Vec<Section>> {
        let spent = |all: &Vec<Section>| {
            all.iter().map(|it| it.answer.step()).fold(Trail::default(), Trail::then)
        };
        let all = self.each(pieces, |piece| self.ask_halving(piece), spent).await?;
        Ok(all.into_iter().flatten().collect())
    }

    async fn ask_halving(&self, piece: Vec<Part>) -> Outcome<Vec<Section>> {
        let room = self.room();
        let (mut waiting, mut sections, mut refused) = (vec![piece], Vec::new(), Trail::default());
        while let Some(piece) = waiting.pop() {
            match self.ask(&self.question(self.cx.job, &piece)).await {
                Ok(answer) => sections.push(Section {
                    answer: answer.after(mem::take(&mut refused)),
                    heading: pieces::heading(&piece),
                    pages: piece.iter().filter_map(|part| Some((part.input, part.page?))).collect(),
                }),
                Err(failure) => {
                    let may_cut =
                        !self.are_several && pieces::may_be_halved(&failure.error, &piece);
                    let halves = may_cut.then(|| pieces::cut(&piece, room.for_share_of(&piece, 2)));
                    let Some(halves) = halves.filter(|it| it.len() > 1) else {
                        return Err(failure.after(
                            sections.iter().map(|it| it.answer.step()).fold(refused, Trail::then),
                        ));
                    };
                    refused = refused.then(failure.trail);
                    waiting.extend(halves.into_iter().rev());
                }
            }
        }
        Ok(sections)
    }

    /// Works on several pieces at once, and gives their results in order. After a failure no other
    /// is started, but those under way are paid for, and so are waited for.
    pub async fn each<T, F: Future<Output = Outcome<T>>>(
        &self,
        pieces: Vec<Vec<Part>>,
        work: impl Fn(Vec<Part>) -> F,
        trail_of: impl Fn(&T) -> Trail,
    ) -> Outcome<Vec<T>> {
        let (total, has_failed) = (pieces.len(), self.has_failed);
        let meter = (total > 1).then(|| Meter::of_steps(self.cx.scope));
        let started = pieces.into_iter().enumerate().map(|(at, piece)| {
            let (page, work) = (piece.first().and_then(|part| part.page), work(piece));
            async move {
                let outcome =
                    if has_failed.load(Ordering::Relaxed) { None } else { Some(work.await) };
                has_failed.fetch_or(matches!(outcome, Some(Err(_))), Ordering::Relaxed);
                (at, page, outcome)
            }
        });
        let started: Vec<_> = started.collect();
        let mut running = stream::iter(started).buffer_unordered(self.cx.stages.jobs);
        let mut done = Vec::new();
        while let Some(one) = running.next().await {
            done.push(one);
            meter.iter().for_each(|meter| meter.report("pieces", done.len() as u64, total as u64));
        }
        // The failure to report is the first of those that did not just give way to another.
        let gave_way = |it: &Option<Outcome<T>>| matches!(it, Some(Err(it)) if it.error.kind == ErrorKind::Cancelled);
        done.sort_by_key(|(at, _, outcome)| (gave_way(outcome), *at));

        let (mut results, mut first_failure, mut others) = (Vec::new(), None, Trail::default());
        for (at, page, outcome) in done {
            match outcome {
                Some(Ok(result)) => results.push(result),
                Some(Err(failure)) if first_failure.is_some() => {
                    others = others.then(failure.trail)
                }
                Some(Err(failure)) => {
                    let page = page.map(|page| format!(" (from page {page})")).unwrap_or_default();
                    let piece = (total > 1).then(|| format!("piece {} of {total}{page}", at + 1));
                    first_failure = Some(failure.about(piece.as_deref()));
                }
                None => {}
            }
        }
        match first_failure {
            Some(failure) => {
                Err(failure.after(results.iter().map(trail_of).fold(others, Trail::then)))
            }
            None => Ok(results),
        }
    }

    /// One answer made of several. It counts as cached only if they all were.
    pub fn joined<'b>(
        &self,
        answers: impl IntoIterator<Item = &'b Answer>,
        body: Body,
        mut trail: Trail,
    ) -> Answer {
        let (mut model, mut is_cached, mut is_provisional) = (None, None, false);
        for answer in answers {
            trail = trail.then(answer.step());
            model.clone_from(&answer.model);
            *is_cached.get_or_insert(true) &= answer.is_cached;
            is_provisional |= answer.is_provisional;
        }
        let (provider, is_cached) = (self.model.provider.name.clone(), is_cached == Some(true));
        let (citations, segments, cited_pages) = Default::default();
        Answer {
            provider,
            model,
            body,
            citations,
            segments,
            cited_pages,
            trail,
            is_cached,
            is_provisional,
        }
    }
}
