//! Finds where one document ends and the next starts.
//!
//! The pages propose, and the schema decides. Each pair of neighbouring pages is scored by what
//! shows a first page or a further one, whatever is asked for. The stretches between the likely
//! starts are then read by the schema. One that does not give its values, as terms and exhibits do
//! not, stays with its neighbour.

mod boundary;
mod page;
mod papers;
mod profile;

use std::ops::Range;

use boundary::Start;
use medialens_document::{
    Page,
    printed::{Conventions, Settings},
};
use page::PageFacts;
pub use papers::Paper;
use profile::Profile;
use serde_json::Value;

use crate::{Field, Form, kinds::Kind, lists::item_of, target::Role, vocabulary::group};

/// In log odds: from where a start is doubted, and from where it is taken.
const UNSURE: f32 = 1.0;
const SURE: f32 = 2.5;

/// Splits inputs into the documents that one schema describes.
pub struct Splitter<'a> {
    schema: &'a Value,
    settings: &'a Settings,
    /// How many single values it asks for that a page prints.
    fields: usize,
    has_total: bool,
    has_list: bool,
}

/// How a page follows the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    /// In one file.
    SameFile,
    /// As the first of a file.
    NewFile,
    /// As the first of what a mail carries, after the mail's own text.
    Attachment,
    /// In one file, after a page of several papers.
    AfterPapers,
}

/// The pages of one document, as indices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// In order, without separator sheets.
    pub pages: Vec<usize>,
    /// Those at which another document may start.
    pub unsure: Vec<usize>,
    /// Whether it gives what the schema asks for, or is a document of another type.
    pub is_document: bool,
}

/// The pages from one possible start to the next.
struct Stretch {
    pages: Range<usize>,
    start: Start,
    profile: Profile,
    unsure: Vec<usize>,
}

impl<'a> Splitter<'a> {
    /// `None` unless the schema describes one document, by values that are printed.
    pub fn new(schema: &'a Value, settings: &'a Settings) -> Option<Self> {
        let form = Form::of(schema, &Conventions::of_text("", settings))?;
        let (lists, single): (Vec<_>, Vec<_>) =
            form.fields().into_iter().partition(|it| it.is_list());
        let fields = single.iter().filter(|it| profile::is_telling(it)).count();
        let has_total = single.iter().any(|it| it.target.role.is_some_and(Role::is_total));
        (fields > 0 && !lists.iter().any(|it| lists_documents(it))).then_some(Self {
            schema,
            settings,
            fields,
            has_total,
            has_list: !lists.is_empty(),
        })
    }

    /// Whether enough is asked for to tell the papers on one picture apart.
    pub fn tells_papers(&self) -> bool {
        self.has_total || self.fields > 1
    }

    /// The documents on some pages, in order. `None` if it was cancelled.
    pub fn runs(
        &self,
        pages: &[(&Page, Joint)],
        is_cancelled: &dyn Fn() -> bool,
    ) -> Option<Vec<Run>> {
        let read = |(page, joint): &(&Page, Joint)| {
            (!is_cancelled()).then(|| PageFacts::of(page, *joint, self.settings))
        };
        let facts = pages.iter().map(read).collect::<Option<Vec<_>>>()?;
        let starts = boundary::starts(&facts);
        let ends = starts.iter().skip(1).map(|it| it.page).chain([pages.len()]);
        let stretch = |(start, end): (&Start, usize)| {
            let own = Vec::from_iter(pages[start.page..end].iter().map(|(page, _)| *page));
            let profile = (!is_cancelled()).then(|| Profile::of(&own, self))?;
            Some(Stretch { pages: start.page..end, start: *start, profile, unsure: Vec::new() })
        };
        let stretches = starts.iter().zip(ends).map(stretch).collect::<Option<Vec<_>>>()?;
        let run = |(Stretch { pages, mut unsure, .. }, is_document): (Stretch, bool)| {
            unsure.sort_unstable();
            Run {
                pages: pages.filter(|at| !facts[*at].is_separator).collect(),
                unsure,
                is_document,
            }
        };
        Some(self.join(stretches).into_iter().map(run).filter(|it| !it.pages.is_empty()).collect())
    }

    /// Goes from the end, so that a stretch is judged with all that follows it in its document.
    fn join(&self, mut stretches: Vec<Stretch>) -> Vec<(Stretch, bool)> {
        let Some(fullest) =
            stretches.iter().map(|it| &it.profile).max_by_key(|it| it.fullness()).cloned()
        else {
            return Vec::new();
        };
        let is_document = |it: &Stretch| it.profile.is_document(&fullest, self);
        let mut documents = Vec::<(Stretch, bool)>::new();
        while let Some(mut own) = stretches.pop() {
            let is_so = is_document(&own);
            let odds = match stretches.last() {
                _ if own.start.follows_separator => f32::MAX,
                Some(before)
                    if is_so || (own.start.repeats_layout && !own.profile.is_enclosed()) =>
                {
                    let main = stretches.iter().rfind(|it| !it.profile.is_enclosed());
                    own.start.odds + own.profile.odds_after(&main.unwrap_or(before).profile, self)
                }
                _ => f32::MIN,
            };
            match stretches.last_mut() {
                Some(before) if odds < SURE => {
                    let is_unsure = (odds >= UNSURE && is_so) || own.start.has_other_people;
                    own.unsure.extend(is_unsure.then_some(own.pages.start));
                    before.append(own);
                }
                // A covering letter stays with what it covers.
                None if !is_so
                    && let Some((next, _)) = documents.pop_if(|(it, _)| {
                        !it.start.follows_separator && !it.start.repeats_layout
                    }) =>
                {
                    // An exhibit that comes first and gives all the values may stand alone.
                    let is_whole =
                        own.profile.is_enclosed() && own.profile.fullness() >= fullest.fullness();
                    own.unsure.extend(is_whole.then_some(next.pages.start));
                    own.append(next);
                    documents.push((own, true));
                }
                before => documents.push((own, is_so || before.is_some() || !documents.is_empty())),
            }
        }
        documents.reverse();
        documents
    }
}

impl Stretch {
    fn append(&mut self, mut next: Self) {
        self.pages.end = next.pages.end;
        self.profile.append(next.profile);
        next.unsure.append(&mut self.unsure);
        self.unsure = next.unsure;
    }
}

/// Whether the items of a list are documents: by its name, or since each has a number and a total.
fn lists_documents(list: &Field) -> bool {
    let name = &list.wording.name;
    let is_named = name.has_any(group("documents"))
        && name
            .without(group("documents"))
            .without(group("weak"))
            .0
            .iter()
            .all(|it| it.concept().is_none());
    let form = item_of(list).and_then(|(form, _)| form);
    let fields = form.as_ref().map_or(Vec::new(), Form::fields);
    let is_own_number = |it: &&Field| {
        it.kind == Kind::Identifier
            && it.target.role == Some(Role::Number)
            && it.wording.name.has_any(group("documents"))
    };
    (is_named && !fields.is_empty()) || fields.iter().any(is_own_number)
}
