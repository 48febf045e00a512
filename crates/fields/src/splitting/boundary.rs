//! How likely each page is to start a document, by what it and the page before it show.

use super::{
    Joint, SURE,
    page::{PageCount, PageFacts},
};

/// In log odds: that of any page, and the least of one that is worth reading by the schema.
const PRIOR: f32 = -2.0;
const POSSIBLE: f32 = -0.5;
/// A page is compared with so many earlier first pages.
const REMEMBERED: usize = 4;
/// Pages whose shapes differ by this factor are different papers.
const OTHER_SHAPE: f32 = 1.05;

/// A page that may be a document's first.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub page: usize,
    /// In log odds.
    pub odds: f32,
    pub follows_separator: bool,
    /// Whether it is laid out as an earlier first page is.
    pub repeats_layout: bool,
    /// Whether other people head it than the document so far. That is at least a doubt.
    pub has_other_people: bool,
}

/// What is known of the pages since the last possible start.
#[derive(Default)]
struct SoFar<'a> {
    /// The latest last.
    firsts: Vec<&'a PageFacts>,
    number: Option<&'a str>,
    title: Option<&'a str>,
    has_total: bool,
}

/// The first is at page 0.
pub(super) fn starts(pages: &[PageFacts]) -> Vec<Start> {
    let first = Start {
        page: 0,
        odds: f32::MAX,
        follows_separator: false,
        repeats_layout: false,
        has_other_people: false,
    };
    let (mut starts, mut so_far) = (vec![first], SoFar::default());
    // A blank page is mostly the back of the one before it.
    let printed = (0..pages.len()).filter(|at| {
        !pages[*at].is_blank || pages[*at].is_separator || pages[*at].joint == Joint::NewFile
    });
    let printed = Vec::from_iter(printed);
    for (index, &at) in printed.iter().enumerate() {
        let (page, next) = (&pages[at], printed.get(index + 1).map(|it| &pages[*it]));
        let start = index.checked_sub(1).map(|it| &pages[printed[it]]).map(|before| Start {
            page: at,
            odds: PRIOR + by_counts(before, page, next) + so_far.odds(before, page),
            has_other_people: so_far.has_other_people(page) && by_counts(before, page, next) >= 0.0,
            follows_separator: before.is_separator || page.joint == Joint::AfterPapers,
            repeats_layout: so_far
                .firsts
                .iter()
                .rev()
                .take(REMEMBERED)
                .any(|it| page.has_layout_of(it)),
        });
        if page.is_separator {
            continue;
        }
        let may_start = start
            .is_none_or(|it| it.odds >= POSSIBLE || it.follows_separator || it.has_other_people);
        starts.extend(start.filter(|_| may_start));
        // The page after some terms is compared with the document that they belong to.
        if page.is_enclosed && !so_far.firsts.is_empty() {
            continue;
        }
        if may_start {
            so_far.firsts.push(page);
            so_far.has_total = false;
            so_far.number.take_if(|_| start.is_some_and(|it| it.odds >= SURE));
        }
        so_far.number = page.number.as_deref().or(so_far.number);
        so_far.title = page.title.as_deref().or(so_far.title);
        so_far.has_total |= page.has_total;
    }
    starts
}

impl SoFar<'_> {
    fn has_other_people(&self, page: &PageFacts) -> bool {
        let differs = |first: &&PageFacts| {
            page.has_other_parties_than(first) || page.has_other_contacts_than(first)
        };
        page.joint != Joint::Attachment && self.firsts.last().is_some_and(differs)
    }

    fn odds(&self, before: &PageFacts, page: &PageFacts) -> f32 {
        if page.joint == Joint::Attachment
            || page.is_annex
            || (before.is_annex && before.is_title_page)
        {
            return f32::MIN;
        }
        let first = self.firsts.last();
        // A reminder has the number of its invoice.
        let is_other_type = page.title.as_deref().zip(self.title).is_some_and(|(a, b)| a != b);
        let has_other_number = page
            .number
            .as_deref()
            .zip(self.number)
            .is_some_and(|(a, b)| !a.ends_with(b) && !b.ends_with(a));
        let has_same_number = !has_other_number
            && self.number.is_some_and(|it| page.number.is_some() || page.prints(it));
        let is_copy = first.is_some_and(|it| page.is_copy_of(it));
        let has_layout = first.is_some_and(|it| page.has_layout_of(it));
        // An amendment or a side letter is between the same parties as its contract.
        let is_sequel = !(has_other_number || has_layout || page.has_total || self.has_total)
            && first.is_some_and(|it| page.has_parties_of(it));
        let has_other_letterhead = page.has_total
            && self.has_total
            && page.has_date
            && first.is_some_and(|it| page.has_other_firms_than(it));
        let has_other_people = self.has_other_people(page);
        let has_head = page.title.is_some()
            || has_other_people
            || has_other_letterhead
            || page.has_heading
            || page.has_address
            || page.is_till_roll
            || has_layout;
        let shapes = page.aspect.zip(before.aspect);
        let signs = [
            (page.joint == Joint::NewFile, 3.0),
            // A further page may cite another invoice.
            (has_other_number, if page.title.is_some() || has_layout { 4.0 } else { 2.0 }),
            (has_same_number && !is_other_type && !is_copy, -4.0),
            (is_copy, 3.0),
            (has_other_people, 2.0),
            (page.title.is_some(), 2.0),
            (page.has_heading, 0.5),
            (page.has_date, 0.5),
            (page.has_address, 0.5),
            (has_layout, 1.5),
            (self.has_total || before.ends_short, 1.0),
            (page.is_till_roll && before.is_till_roll, 3.0),
            (shapes.is_some_and(|(a, b)| a.max(b) > OTHER_SHAPE * a.min(b)), 1.0),
            (is_sequel, -5.0),
            (!has_head && self.title.is_some() && page.joint == Joint::SameFile, -2.5),
            (before.carries_sum, -3.0),
            (page.brings_sum, -2.0),
            (page.starts_mid_sentence, -3.0),
        ];
        signs.into_iter().filter(|(is_so, _)| *is_so).map(|(_, odds)| odds).sum()
    }
}

fn by_counts(before: &PageFacts, page: &PageFacts, next: Option<&PageFacts>) -> f32 {
    let has = |page: &PageFacts, is_so: &dyn Fn(&PageCount) -> bool| page.counts.iter().any(is_so);
    let by_own = match () {
        _ if has(page, &|it| it.page == 1 && it.of.is_some()) => 4.0,
        _ if has(page, &|it| it.follows(&before.counts) && it.of.is_some()) => -7.0,
        _ if has(page, &|it| it.follows(&before.counts)) => -5.0,
        _ if has(page, &|it| it.page == 1) => 3.0,
        _ if has(page, &|it| it.is_labelled) => -3.0,
        // A first page often has no number.
        _ if next.is_some_and(|next| has(next, &|it| it.page == 2)) => 3.0,
        _ => 0.0,
    };
    let by_before = match () {
        _ if has(before, &|it| it.of == Some(it.page)) => 2.0,
        _ if has(before, &|it| it.of.is_some()) && page.counts.is_empty() => -2.0,
        _ => 0.0,
    };
    by_own + by_before
}
