//! Corrections: what a person has decided about values, kept by the content of their inputs.

mod decision;
mod edit;
mod groups;
mod lock;
mod mended;
mod replay;
mod skeleton;
mod unfinished;

use std::{
    collections::{BTreeSet, HashMap},
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use tokio::{sync::Mutex, task::spawn_blocking};

use self::{decision::SavedDecision, lock::Lock};
pub(crate) use self::{
    decision::{Action, Decision},
    replay::Replayed,
    skeleton::skeleton,
};
use crate::{
    error::{self, Error, Result},
    jsonl, pointer,
    record::{DocumentPart, Record},
    schema::Schema,
    store::FileStamp,
};

/// What follows an output's name in that of its corrections.
pub(crate) const EXTENSION: &str = "corrections.jsonl";

/// How many files a host holds in memory. Its callers can name any number.
const MAX_LOADED: usize = 16;

#[derive(Default)]
pub(crate) struct Corrections {
    path: PathBuf,
    /// The file's, from before it was read.
    stamp: Option<FileStamp>,
    /// By the hash of an input, those that have not been undone, in order.
    decisions: HashMap<String, Vec<Decision>>,
    /// By the hash of an input, how many decisions came before its last one.
    ages: HashMap<String, usize>,
    /// The decisions that have been undone, each with the hash of its input.
    undone: Vec<(String, Decision)>,
    count: usize,
    /// Held while a review adds to the file.
    lock: Option<Lock>,
}

/// The corrections that jobs have named.
#[derive(Default)]
pub(crate) struct CorrectionFiles(Mutex<HashMap<PathBuf, Arc<Corrections>>>);

impl CorrectionFiles {
    /// A file is read again when it has changed, so a review takes effect in a running server.
    pub async fn get(&self, path: &Path) -> Result<Arc<Corrections>> {
        let mut loaded = self.0.lock().await;
        if let Some(known) = loaded.get(path).filter(|it| it.stamp == FileStamp::of(path)) {
            return Ok(known.clone());
        }
        if loaded.len() >= MAX_LOADED {
            loaded.clear();
        }
        let own = path.to_owned();
        let read =
            spawn_blocking(move || Corrections::read(&own)).await.map_err(error::config)??;
        Ok(loaded.entry(path.into()).insert_entry(Arc::new(read)).get().clone())
    }
}

impl Corrections {
    fn read(path: &Path) -> Result<Self> {
        let stamp = FileStamp::of(path);
        let mut all = Self { path: path.into(), stamp, ..Self::default() };
        read(path).map_err(|it| refusal(path, &it))?.into_iter().for_each(|it| all.note(it));
        Ok(all)
    }

    /// Reads a file that is to be added to, and makes it if there is none.
    pub fn open(path: &Path) -> Result<Self> {
        let lock = Lock::take(path).map_err(|cause| refusal(path, &cause))?;
        Ok(Self { lock: Some(lock), ..Self::read_to_add(path)? })
    }

    /// Reads the file again if another program has changed it, and says whether one has.
    pub fn refresh(&mut self) -> Result<bool> {
        if self.stamp == FileStamp::of(&self.path) {
            return Ok(false);
        }
        // An editor that is saving it may have moved it away for a moment.
        fs::metadata(&self.path).map_err(|cause| refusal(&self.path, &cause))?;
        let read = Self::read_to_add(&self.path)?;
        *self = Self { lock: self.lock.take(), ..read };
        Ok(true)
    }

    fn read_to_add(path: &Path) -> Result<Self> {
        // A file that holds something else is left as it is.
        let prepared = jsonl::open(path).and_then(|_| read(path)).and_then(|_| jsonl::recode(path));
        prepared.map_err(|cause| refusal(path, &cause))?;
        Self::read(path)
    }

    /// The record with its corrections. Those that do not fit get a note, and a warning if `warns`.
    pub fn apply(&self, answer: Record, schema: &Schema, warns: bool) -> Record {
        if self.about_input(&answer).next().is_none() {
            return answer;
        }
        let Replayed { record, misfits, .. } = self.replay(&answer, schema, None);
        misfits.iter().filter(|_| warns).for_each(|it| tracing::warn!("{}: {it}", answer.name()));
        record
    }

    /// What the decisions make of an answer, with one more if that is given.
    pub fn replay(&self, answer: &Record, schema: &Schema, next: Option<&Decision>) -> Replayed {
        let decisions = Vec::from_iter(self.about(answer).chain(next));
        let mut replayed = Replayed::of(answer, schema, &decisions);
        let boundary = self.boundaries(&key(answer)).last();
        if let Some(boundary) = boundary {
            let latest = HashMap::<_, _>::from_iter(decisions.iter().map(|it| (&it.field, it)));
            let is_outdated = |it: &Decision| {
                it.number < boundary.number && !answer.has_pages_of(it.part.as_ref())
            };
            latest
                .values()
                .filter(|it| is_outdated(it))
                .for_each(|it| replayed.doubt_outdated(answer, it));
        }
        let is_own = self.concerns(answer);
        let others = self.about_input(answer).filter(|it| !it.is_boundary() && !is_own(it));
        // The first document has them.
        let others =
            others.filter(|it| boundary.is_none() || it.part.is_some() || it.page.is_some());
        for how in BTreeSet::from_iter(others.filter_map(|it| made_otherwise(it, answer))) {
            replayed.report(format!("the corrections made {how} are not applied"));
        }
        replayed
    }

    /// The decisions that stand for a record, in order.
    pub fn about(&self, answer: &Record) -> impl Iterator<Item = &Decision> {
        let is_own = self.concerns(answer);
        self.about_input(answer).filter(move |it| !it.is_boundary() && is_own(it))
    }

    /// The splits and joins of an input, in order.
    pub fn boundaries(&self, input: &blake3::Hash) -> impl Iterator<Item = &Decision> + use<'_> {
        self.decisions.get(&*input.to_hex()).into_iter().flatten().filter(|it| it.is_boundary())
    }

    /// Tells the decisions about a record. What was decided about a whole file stays with its first
    /// document when a person splits it, and the reverse.
    fn concerns<'a>(&self, answer: &'a Record) -> impl Fn(&Decision) -> bool + use<'a> {
        let is_first = |part: &Option<DocumentPart>| part.as_ref().is_none_or(|it| it.number == 1);
        let inherits =
            is_first(&answer.part) && self.about_input(answer).any(Decision::is_boundary);
        move |it| {
            it.is_about(answer.page, answer.part.as_ref())
                || (inherits && it.page == answer.page && is_first(&it.part))
        }
    }

    /// It grows with each decision.
    pub fn revision(&self) -> usize {
        self.count
    }

    /// How many decisions came before the last one about an input, if any about it stands.
    pub fn age_of(&self, input: &blake3::Hash) -> Option<usize> {
        let input = input.to_hex();
        self.ages.get(&*input).copied().filter(|_| !self.decisions[&*input].is_empty())
    }

    /// Each undone decision, with the hash of its input and the fields of its record that still have one.
    pub fn undone(&self) -> impl Iterator<Item = (&str, &Decision, Vec<String>)> {
        self.undone.iter().map(|(input, undone)| {
            let standing = self.decisions[input]
                .iter()
                .filter(|it| it.is_edit() && it.is_about(undone.page, undone.part.as_ref()));
            (input.as_str(), undone, standing.map(|it| it.field.clone()).collect())
        })
    }

    /// Saves a decision, and only then takes it on. It gives the decision's number.
    pub fn add(&mut self, answer: &Record, decision: Decision) -> Result<usize> {
        let line = SavedDecision::new(answer.all_sources(), key(answer).to_string(), decision);
        let saved = jsonl::append(&self.path, &line);
        saved.map_err(|cause| {
            error::unwritten(cause).context(format!("cannot write {}", self.path.display()))
        })?;
        self.stamp = FileStamp::of(&self.path);
        self.note(line);
        Ok(self.count - 1)
    }

    /// The decisions that stand for any record of its input, in order.
    pub fn about_input(&self, answer: &Record) -> impl Iterator<Item = &Decision> {
        self.decisions.get(&*key(answer).to_hex()).into_iter().flatten()
    }

    fn note(&mut self, SavedDecision { blake3, decision, .. }: SavedDecision) {
        let decision = Decision { number: self.count, ..decision };
        self.ages.insert(blake3.clone(), self.count);
        self.count += 1;
        let standing = self.decisions.entry(blake3.clone()).or_default();
        if !matches!(decision.action, Action::Undo) {
            standing.push(decision);
        } else if let Some(latest) = standing.iter().rposition(|it| it.shares_field_with(&decision))
        {
            let mut undone = standing.remove(latest);
            // Later decisions inside its list were made on the same rows.
            let is_in_its_list = |it: &&mut Decision| {
                let list = pointer::ancestors(&undone.field)
                    .find(|list| pointer::in_row(&undone.field, list).is_some());
                it.is_about(undone.page, undone.part.as_ref())
                    && list.is_some_and(|list| pointer::in_row(&it.field, list).is_some())
            };
            if let Some(next) = standing[latest..].iter_mut().find(is_in_its_list) {
                next.rows = next.rows.take().or(undone.rows.take());
            }
            self.undone.extend(undone.is_edit().then_some((blake3, undone)));
        }
    }
}

/// What the decisions about a record are filed under. An input that could not be opened has only its name.
pub(crate) fn key(answer: &Record) -> blake3::Hash {
    answer
        .digest
        .0
        .unwrap_or_else(|| blake3::hash(format!("source {}", answer.all_sources()).as_bytes()))
}

/// How a decision about another record of the input was made, if this run has no such record.
fn made_otherwise(decision: &Decision, answer: &Record) -> Option<String> {
    match (decision.page, answer.page, &decision.part, &answer.part) {
        (Some(_), None, ..) => Some("with --per-page".into()),
        (None, Some(_), ..) => Some("without --per-page".into()),
        (.., None, Some(_)) => Some("for the whole file, which --split never would take,".into()),
        (.., Some(then), now) if now.as_ref().is_none_or(|it| it.holds_start_of(then)) => {
            Some(format!("for {then}, as a document of its own,"))
        }
        _ => None,
    }
}

fn read(path: &Path) -> io::Result<Vec<SavedDecision>> {
    jsonl::parse(&jsonl::bytes(path)?, SavedDecision::read)
}

fn refusal(path: &Path, cause: &io::Error) -> Error {
    error::config(format!("the corrections in {}: {cause}", path.display()))
}
