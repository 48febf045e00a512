//! Lessons: where earlier documents printed each field, kept by their layouts.

mod file;
mod index;
mod line;

use std::{
    collections::HashMap,
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use medialens_fields::{Layout, Precedent, Teacher};

pub(crate) use self::line::{DocumentId, Teaching};
use self::{file::LessonFile, index::Index};
use crate::error::{self, Error, Result};

/// What follows an output's name in that of its lessons.
pub(crate) const EXTENSION: &str = "lessons.jsonl";

/// How many sets a host holds in memory. Its callers can name any number.
const MAX_LOADED: usize = 16;

/// One set of lessons. Its methods block.
pub(crate) struct Lessons(Mutex<State>);

struct State {
    index: Index,
    /// Without one they last as long as the host.
    file: Option<LessonFile>,
}

/// What tells one set from another.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    File(PathBuf),
    /// Those of the jobs that have these teachers, and no file.
    Memory {
        examples: Option<PathBuf>,
        corrections: Option<PathBuf>,
        model: Option<String>,
    },
}

/// The sets that jobs have named.
#[derive(Default)]
pub(crate) struct LessonSets(Mutex<HashMap<Origin, Arc<Lessons>>>);

impl LessonSets {
    pub fn get(&self, origin: Origin) -> Arc<Lessons> {
        let mut loaded = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if loaded.len() >= MAX_LOADED && !loaded.contains_key(&origin) {
            // One that is in use may have no file to be read from again.
            loaded.retain(|_, it| Arc::strong_count(it) > 1);
        }
        let file =
            if let Origin::File(path) = &origin { Some(LessonFile::new(path)) } else { None };
        let new = || Arc::new(Lessons(Mutex::new(State { index: Index::default(), file })));
        loaded.entry(origin).or_insert_with(new).clone()
    }
}

impl Lessons {
    /// Takes in what other runs have added to its file.
    pub fn refresh(&self) -> Result<()> {
        let State { index, file } = &mut *self.state();
        file.iter_mut()
            .try_for_each(|file| file.read_into(index).map_err(|it| refusal(file.path(), &it)))
    }

    /// It grows with each change, and is 0 while there is none.
    pub fn revision(&self) -> usize {
        self.state().index.revision()
    }

    /// Those for a document with this layout, for the fields that `is_wanted` by their pointers.
    /// One that is `reviewed` gets only the lessons that it had then, so it stays as the person saw it.
    pub fn recall(
        &self,
        layout: &Layout,
        reviewed: Option<&DocumentId>,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<(DocumentId, Precedent)>> {
        let state = self.state();
        let path = state.file.as_ref().map_or(Path::new(""), LessonFile::path);
        state.index.recall(layout, reviewed, is_wanted).map_err(|cause| refusal(path, &cause))
    }

    /// Whether a document has taught what has this [stamp](Teaching::stamp).
    pub fn has(&self, document: &DocumentId, teacher: Teacher, stamp: &str) -> bool {
        self.state().index.stamp(document, teacher) == Some(stamp)
    }

    /// Saves what is new in a teaching. If it cannot be saved, it still serves this host.
    pub fn add(&self, teaching: Teaching) {
        let State { index, file } = &mut *self.state();
        let Some(file) = file else {
            return index.changes(&teaching).into_iter().for_each(|line| index.add(line));
        };
        if let Err(cause) = file.append(index, &teaching) {
            file.warn_once(&cause);
            index.changes(&teaching).into_iter().for_each(|line| index.add(line));
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn refusal(path: &Path, cause: &io::Error) -> Error {
    error::config(format!("the lessons in {}: {cause}", path.display()))
}
