//! The stages that all calls share, and one job's use of them.

use std::collections::HashMap;

use medialens_document::printed;
use medialens_fields::Precedent;
use tokio::sync::Mutex;

use crate::{
    corrections::CorrectionFiles,
    dispatch::{Answer, Providers},
    evidence::DateOrder,
    fetch::Fetcher,
    job::Job,
    lessons::LessonSets,
    normalize::Normalizer,
    read::{OcrFallback, ReadPages},
    record::Record,
    run::Scope,
    store::Store,
};

pub(crate) struct Stages {
    pub fetcher: Fetcher,
    pub normalizer: Normalizer,
    pub providers: Providers,
    pub ocr_fallback: OcrFallback,
    pub corrections: CorrectionFiles,
    pub lessons: LessonSets,
    /// How many calls may be in flight.
    pub jobs: usize,
    /// How many words values are looked for in at once.
    pub max_words: usize,
}

impl Stages {
    /// There is none when the cache is off.
    pub fn store(&self) -> Option<&Store> {
        self.providers.env.store.as_ref()
    }

    /// What a record's tokens cost, if its provider has prices.
    pub fn price(&self, record: &Record) -> Option<f64> {
        let provider =
            self.providers.env.config.settings.providers.get(record.provider.as_ref()?)?;
        Some(provider.prices?.of(record.usage.unwrap_or_default()))
    }
}

/// One job, on behalf of one call.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub stages: &'a Stages,
    pub job: &'a Job,
    pub scope: &'a Scope,
    pub transcripts: Option<&'a Transcripts>,
    pub pages: Option<&'a ReadPages>,
}

impl Context<'_> {
    /// What the user has said or taught about reading numbers and dates.
    pub fn printed_settings(self) -> printed::Settings {
        let said = printed::Settings {
            languages: self.stages.providers.env.config.languages.clone(),
            date_order: self.job.date_order.map(DateOrder::printed),
        };
        Precedent::settings(&self.job.precedents, &said)
    }
}

/// The transcripts that one job has had made, by content. Its evidence needs them again, and so does
/// the next provider on its route, also when there is no cache.
pub(crate) type Transcripts = Mutex<HashMap<blake3::Hash, Answer>>;
