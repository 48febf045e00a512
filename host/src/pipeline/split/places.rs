//! Which files, pages and papers make up each document of an input.

use std::collections::HashSet;

use medialens_document::{Document, Page};
use medialens_fields::{Joint, Paper, Splitter};
use medialens_plugin_api::MediaKind;

use crate::{fetch::Media, normalize::Pages, note::Note};

/// A page of one of the input's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Place {
    pub file: usize,
    pub page: u32,
}

/// One document.
#[derive(Clone, Default)]
pub(super) struct Found {
    /// At least one.
    pub places: Vec<Place>,
    /// Where another may start.
    pub unsure: Vec<Place>,
    /// Its part of its only page.
    pub paper: Option<Paper>,
    /// Whether it is some of the pages of one file.
    pub is_excerpt: bool,
}

/// In order. A file that `is_exact` is a document by itself, as an e-invoice is. A paper that is cut out
/// needs OCR, so unless it `may_cut`, a page of several is only doubted.
pub(super) fn find(
    splitter: &Splitter,
    media: &[Media],
    is_exact: &[bool],
    read: &[Document],
    may_cut: bool,
    is_cancelled: &dyn Fn() -> bool,
) -> Option<Vec<Found>> {
    let (mut found, mut places, mut pages) = (Vec::new(), Vec::new(), Vec::new());
    let mut uncut = Vec::new();
    for (file, (one, document)) in media.iter().zip(read).enumerate() {
        let own = own_pages(document).map(|page| (Place { file, page: page.number }, page));
        if is_exact[file] {
            found.push(Found { places: own.map(|(place, _)| place).collect(), ..Found::default() });
            continue;
        }
        // The text of a mail only accompanies what it carries.
        if one.is_mail() && !one.is_attached {
            continue;
        }
        let carries = |mail: &Media| {
            mail.is_mail()
                && mail.is_attached
                && one.source.starts_with(&format!("{}/", mail.source))
        };
        let mut joint = if media[..file].last().is_some_and(carries) {
            Joint::Attachment
        } else {
            Joint::NewFile
        };
        for (place, page) in own {
            let is_picture = one.kind == MediaKind::Image || one.is_pdf();
            let mut papers =
                if is_picture && !is_cancelled() { splitter.papers(page) } else { Vec::new() };
            if !may_cut && !papers.is_empty() {
                uncut.push(place);
                papers.clear();
            }
            if papers.is_empty() {
                places.push(place);
                pages.push((page, joint));
            }
            joint = if papers.is_empty() { Joint::SameFile } else { Joint::AfterPapers };
            let whole =
                |paper| Found { places: vec![place], paper: Some(paper), ..Found::default() };
            found.extend(papers.into_iter().map(whole));
        }
    }
    let runs = splitter.runs(&pages, is_cancelled)?;
    let at = |indices: Vec<usize>| Vec::from_iter(indices.into_iter().map(|it| places[it]));
    // What only goes with an e-invoice is no document, but the pages between papers must be in one.
    let is_kept = |run: &medialens_fields::Run| run.is_document || !is_exact.contains(&true);
    found.extend(runs.into_iter().filter(is_kept).map(|run| Found {
        places: at(run.pages),
        unsure: at(run.unsure),
        ..Found::default()
    }));
    for Found { places, unsure, .. } in &mut found {
        unsure.extend(places.iter().filter(|it| uncut.contains(it)));
    }
    found.retain(|it| !it.places.is_empty());
    found.sort_by_key(|it| it.places[0]);
    Some(found)
}

/// Without the further stretches of one that is too long to hold.
fn own_pages(document: &Document) -> impl Iterator<Item = &Page> {
    document.pages.iter().filter(|page| !page.is_continuation)
}

impl Found {
    /// Every page of every file, if there is any.
    pub fn all(read: &[Document]) -> Option<Self> {
        let places = read.iter().enumerate().flat_map(|(file, document)| {
            own_pages(document).map(move |page| Place { file, page: page.number })
        });
        Some(Self { places: places.collect(), ..Self::default() })
            .filter(|it| !it.places.is_empty())
    }

    pub fn has_all_of(&self, file: usize, read: &[Document]) -> bool {
        self.pages_in(file).len() == own_pages(&read[file]).count()
    }

    pub fn files(&self) -> impl Iterator<Item = usize> {
        self.places.chunk_by(|a, b| a.file == b.file).map(|pages| pages[0].file)
    }

    /// The first of its files that is no mail.
    pub fn main(&self, media: &[Media]) -> usize {
        self.files().find(|at| !media[*at].is_mail()).unwrap_or(self.places[0].file)
    }

    pub fn pages_in(&self, file: usize) -> Vec<u32> {
        self.places.iter().filter(|it| it.file == file).map(|it| it.page).collect()
    }

    /// A job chooses the same pages in each of its files, so an excerpt goes alone.
    pub fn keep_one_excerpt(&mut self, media: &[Media], read: &[Document]) {
        if !self.files().all(|file| self.has_all_of(file, read)) {
            let main = self.main(media);
            self.is_excerpt = !self.has_all_of(main, read);
            self.places.retain(|it| it.file == main);
        }
    }
}

/// On each file and page that is in no document.
pub(super) fn notes(media: &[Media], read: &[Document], found: &[Found]) -> Vec<Note> {
    let taken = HashSet::<&Place>::from_iter(found.iter().flat_map(|it| &it.places));
    let note = |(file, (one, document)): (usize, (&Media, &Document))| {
        let (pages, own): (Vec<_>, Vec<_>) = own_pages(document)
            .map(|it| it.number)
            .partition(|page| !taken.contains(&Place { file, page: *page }));
        Some(match () {
            _ if pages.is_empty() && !own.is_empty() => return None,
            _ if one.is_mail() => format!(
                "passed over the text of {}, which only accompanies its documents",
                one.name()
            )
            .into(),
            _ if own.is_empty() => Note::left_out(format!(
                "left out {}, which is in none of its documents",
                one.name()
            )),
            _ => format!(
                "passed over {} of {}, between its documents",
                Pages::name(&pages),
                one.name()
            )
            .into(),
        })
    };
    media.iter().zip(read).enumerate().filter_map(note).collect()
}
