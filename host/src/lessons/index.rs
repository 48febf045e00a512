//! The lessons in force, found by the words of a layout.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    io,
};

use medialens_fields::{Fit, Layout, Precedent, Teacher};
use serde_json::value::{RawValue, to_raw_value};

use super::line::{DocumentId, Line, Teaching, VERSION};

/// So many of the documents that share the most words with a new one are compared with it, and so
/// many of the latest that share enough.
const COMPARED: usize = 128;
/// The most lessons that are heard on one field.
const PER_FIELD: usize = 6;
/// A layout that fits less well than the best by more is taken for another.
const SLACK: f32 = 0.3;

#[derive(Default)]
pub(super) struct Index {
    documents: Vec<Document>,
    by_id: HashMap<(DocumentId, Teacher), usize>,
    by_word: HashMap<u32, Vec<u32>>,
    lines: usize,
}

struct Document {
    id: DocumentId,
    source: String,
    teacher: Teacher,
    stamp: Option<String>,
    layout: Layout,
    /// How many different words that has.
    keys: usize,
    /// Each with the number of its line, and the number of the latest.
    lessons: BTreeMap<String, (usize, Box<RawValue>)>,
    latest: usize,
    /// That of its first line, or of the first since all was taken back.
    first: usize,
}

impl Index {
    pub fn revision(&self) -> usize {
        self.lines
    }

    /// Forgets all, but goes on counting.
    pub fn clear(&mut self) {
        *self = Self { lines: self.lines, ..Self::default() };
    }

    pub fn stamp(&self, id: &DocumentId, teacher: Teacher) -> Option<&str> {
        self.document(id, teacher)?.stamp.as_deref()
    }

    /// The line that a teaching adds, if any. A lesson that stays as it was keeps its age.
    pub fn changes(&self, teaching: &Teaching) -> Option<Line> {
        let known = self.document(&teaching.document, teaching.teacher);
        let before = |field: &str| Some(known?.lessons.get(field)?.1.get());
        let mut lessons = BTreeMap::new();
        let fields = known.iter().flat_map(|it| it.lessons.keys());
        lessons.extend(fields.filter(|it| !(teaching.is_about)(it)).map(|it| (it.clone(), None)));
        for (field, lesson) in teaching.taught.iter().flat_map(|(_, all)| all) {
            let json = to_raw_value(lesson).ok()?;
            lessons
                .extend((before(field) != Some(json.get())).then(|| (field.clone(), Some(json))));
        }
        let is_restamped =
            teaching.stamp.is_some() && known.is_some_and(|it| it.stamp != teaching.stamp);
        // It tells which lessons came after the review.
        let is_new_review =
            known.is_none() && teaching.teacher == Teacher::Person && teaching.taught.is_some();
        (!lessons.is_empty() || is_restamped || is_new_review).then(|| Line {
            version: VERSION,
            source: teaching.source.clone(),
            document: teaching.document.clone(),
            teacher: teaching.teacher,
            stamp: teaching.stamp.clone(),
            lessons,
            layout: teaching.taught.as_ref().filter(|_| known.is_none()).map(|it| it.0.clone()),
        })
    }

    /// A line whose document has no layout, since its first line was deleted, teaches nothing.
    pub fn add(
        &mut self,
        Line { source, document: id, teacher, stamp, lessons, layout, .. }: Line,
    ) {
        self.lines += 1;
        let at = match (self.by_id.get(&(id.clone(), teacher)), layout) {
            (Some(at), _) => *at,
            (None, Some(layout)) => {
                let (at, keys) = (self.documents.len(), layout.keys().count());
                layout.keys().for_each(|key| self.by_word.entry(key).or_default().push(at as u32));
                self.by_id.insert((id.clone(), teacher), at);
                let lessons = BTreeMap::new();
                self.documents.push(Document {
                    id,
                    source,
                    teacher,
                    stamp: None,
                    layout,
                    keys,
                    lessons,
                    latest: 0,
                    first: 0,
                });
                at
            }
            (None, None) => return,
        };
        let document = &mut self.documents[at];
        if document.stamp.is_none() && document.lessons.is_empty() {
            document.first = self.lines;
        }
        (document.stamp, document.latest) = (stamp, self.lines);
        for (field, lesson) in lessons {
            match lesson {
                Some(json) => document.lessons.insert(field, (self.lines, json)),
                None => document.lessons.remove(&field),
            };
        }
    }

    /// Those that count for most come first: the same issuer's, then by teacher, then the latest.
    pub fn recall(
        &self,
        layout: &Layout,
        reviewed: Option<&DocumentId>,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> io::Result<Vec<(DocumentId, Precedent)>> {
        let own = reviewed.and_then(|id| self.document(id, Teacher::Person));
        let end = own.map_or(usize::MAX, |it| it.first);
        let mut fitting = self.fitting(layout, end);
        let best = fitting.iter().map(|(_, fit)| fit.share).fold(0.0, f32::max);
        fitting.retain(|(_, fit)| fit.is_same_issuer || fit.share >= best - SLACK);
        let all = fitting
            .iter()
            .flat_map(|(document, fit)| document.lessons.iter().map(move |it| (document, fit, it)));
        let mut all = Vec::from_iter(all.filter(|(.., (_, (line, _)))| *line < end));
        all.sort_by_key(|(document, fit, (_, (line, _)))| {
            Reverse((
                document.teacher > Teacher::Model,
                fit.is_same_issuer,
                document.teacher,
                *line,
            ))
        });

        let mut room = HashMap::<&str, usize>::new();
        all.retain(|(.., (field, _))| {
            let left =
                room.entry(field).or_insert_with(|| PER_FIELD * usize::from(is_wanted(field)));
            left.checked_sub(1).map(|it| *left = it).is_some()
        });
        let precedents = all.into_iter().map(|(document, fit, (field, (_, json)))| {
            let Document { id, source, teacher, .. } = document;
            let lesson = serde_json::from_str(json.get());
            let lesson = lesson.map_err(|cause| {
                io::Error::other(format!("that of {field} in {source}: {cause}"))
            })?;
            Ok((
                id.clone(),
                Precedent {
                    field: field.clone(),
                    source: source.clone(),
                    teacher: *teacher,
                    fit: *fit,
                    lesson,
                },
            ))
        });
        precedents.collect()
    }

    /// Of the documents that have taught before the line `end`.
    fn fitting(&self, layout: &Layout, end: usize) -> Vec<(&Document, Fit)> {
        let mut shared = vec![0_u16; self.documents.len()];
        for at in layout.keys().filter_map(|key| self.by_word.get(&key)).flatten() {
            shared[*at as usize] += 1;
        }
        let all = self.documents.iter().zip(shared).map(|(it, shared)| (it, usize::from(shared)));
        let mut near = Vec::from_iter(all.filter(|(it, shared)| {
            !it.lessons.is_empty() && it.first < end && Layout::may_fit(*shared, it.keys)
        }));
        near.sort_by_key(|(it, shared)| {
            Reverse((layout.has_issuer_of(&it.layout), 100 * shared / it.keys, it.latest))
        });
        if let Some(rest) = near.get_mut(COMPARED..) {
            rest.sort_by_key(|(it, _)| Reverse(it.latest));
        }
        near.into_iter()
            .take(2 * COMPARED)
            .filter_map(|(it, _)| Some((it, layout.fit(&it.layout)?)))
            .collect()
    }

    fn document(&self, id: &DocumentId, teacher: Teacher) -> Option<&Document> {
        Some(&self.documents[*self.by_id.get(&(id.clone(), teacher))?])
    }
}
