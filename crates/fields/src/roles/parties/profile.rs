//! Collects the evidence about each name on a page: its label, address, size and position.

use std::{
    collections::{HashMap, HashSet},
    iter,
};

use super::{
    Side,
    cues::{is_item, is_labelled_otherwise, is_price, is_town, own_label, side, signs, spelling},
};
use crate::{
    labels,
    mentions::Mention,
    scoring::{Feature, Features},
    view::View,
    vocabulary::{Meaning, NameSort, bare, group, marks},
};

/// What is left of a heading for the first name under it, and for a later one.
const FIRST_UNDER: f32 = 0.85;
const LATER_UNDER: f32 = 0.45;

/// What is left of being first for each name further down.
const FADING: f32 = 0.72;
/// A sender's line is at most so many heights over the addressee.
const WINDOW: f32 = 4.5;
/// The share of a page that is its top, and its bottom.
const MARGIN: f32 = 0.2;

/// The most lines of a party's block, and the most heights from a name to its address.
const BLOCK: usize = 9;
const ADDRESS_BELOW: f32 = 7.0;
const ADDRESS_BESIDE: f32 = 3.0;
/// It starts within so many lines.
const ADDRESS_LINES: usize = 4;
/// So many first names are a letterhead.
const LETTERHEAD: i32 = 2;
/// The most web and e-mail addresses that are looked at, and the letters that must agree.
const DOMAINS: usize = 16;
const DOMAIN_LETTERS: usize = 6;

pub(super) struct NameProfile {
    pub bare: String,
    /// Whether it has a legal form.
    pub is_firm: bool,
    /// Whether it is a person's whose e-mail address is printed, as on a business card.
    pub has_mailbox: bool,
    /// Whether its label is just `Name`.
    pub is_labelled_name: bool,
    /// The heading of its block, and what is left of that for this name.
    pub heading: Option<(Meaning, f32)>,
    /// The side that its label or heading names, and how surely.
    pub side: Option<(Side, f32)>,
    /// The cell in which the address after it starts.
    pub address: Option<usize>,
    pub is_under_name: bool,
    /// Whether it is someone who only acts for the issuer.
    pub is_contact: bool,
    pub as_issuer: Features,
}

impl NameProfile {
    /// Whether both name one party: one spells the other, or they share an address.
    pub fn goes_with(&self, other: &Self) -> bool {
        let is_spelled = self.bare.contains(&other.bare) || other.bare.contains(&self.bare);
        is_spelled || (self.address.is_some() && self.address == other.address)
    }
}

/// Builds the profiles of a document's names, from the top.
struct Profiler<'a> {
    view: &'a View<'a>,
    /// The cells of addresses, and whether each is the first of its own.
    addresses: HashMap<usize, bool>,
    /// What e-mail addresses have before their `@`, and what they and web addresses have after.
    mailboxes: Vec<String>,
    domains: Vec<String>,
    counts: HashMap<String, usize>,
    /// The different names that start with each word.
    by_first_word: HashMap<String, HashSet<String>>,
    /// The cells that have a name and its address on one line.
    senders_lines: HashSet<usize>,
    /// Those that have just a name.
    names: HashSet<usize>,
    /// The height of the largest name.
    largest: f32,
    /// The first cell that is a price.
    first_price: Option<usize>,
    /// How many names have been seen under each heading.
    headed: HashMap<usize, usize>,
    /// How many names have been seen that might be the letterhead's.
    rank: i32,
}

pub(super) fn all(view: &View, names: &[Mention], addresses: &[Mention]) -> Vec<NameProfile> {
    let lines = addresses.iter().flat_map(|address| address.pieces.iter().enumerate());
    let words = view.cells.iter().flat_map(|cell| &cell.words).map(|(_, word)| &word.text);
    let (mailboxes, domains): (Vec<_>, Vec<_>) = words
        .filter_map(|word| word.split_once('@').or(word.split_once("www.")))
        .map(|(mailbox, domain)| (bare(mailbox), bare(domain)))
        .filter(|(_, domain)| domain.len() > 4)
        .take(DOMAINS)
        .unzip();
    let mut profiler = Profiler {
        view,
        addresses: lines.map(|(at, piece)| (piece.cell, at == 0)).collect(),
        mailboxes,
        domains,
        counts: HashMap::new(),
        by_first_word: HashMap::new(),
        senders_lines: HashSet::new(),
        names: HashSet::new(),
        largest: names.iter().map(|it| view.cells[it.cell()].frame.height).fold(0.0, f32::max),
        first_price: (0..view.cells.len()).find(|at| is_price(view, *at)),
        headed: HashMap::new(),
        rank: 0,
    };
    for name in names {
        *profiler.counts.entry(bare(&name.text)).or_default() += 1;
        profiler.by_first_word.entry(first_word(name)).or_default().insert(bare(&name.text));
    }
    names.iter().map(|name| profiler.profile(name)).collect()
}

impl Profiler<'_> {
    fn profile(&mut self, name: &Mention) -> NameProfile {
        let (view, cell, marks) =
            (self.view, &self.view.cells[name.cell()], marks(&name.text, self.view.vocabulary()));
        let has = |sort| marks.iter().any(|mark| mark.sort == sort);
        let is_firm = marks.iter().any(|mark| mark.sort == NameSort::Legal && mark.range.start > 0);
        let is_whole_cell = cell.text.len() < name.text.len() + 3;
        let is_in_address = self.addresses.contains_key(&name.cell()) && is_whole_cell && !is_firm;

        let heading = if is_in_address { None } else { self.heading(name) };
        let (lines_between, address) = self.address_after(name).unzip();
        // In the row of an invoice's date and number, `Seller` is whoever served the customer.
        let is_contact = name.features.has(Feature::InRow)
            && view.title.has("invoice")
            && !is_firm
            && address.is_none()
            && marks.is_empty();
        let side = side(view, name, heading.as_ref(), is_firm || address.is_some())
            .filter(|(side, _)| !is_contact || *side != Side::Issuer);
        let is_others_heading =
            heading.as_ref().is_some_and(|(it, _)| it.has("bank") || it.has_any(group("others")));
        let against = Features::of(Feature::InAddress, is_in_address)
            .with(Feature::Priced, is_item(view, name))
            .with(Feature::OthersLabel, is_labelled_otherwise(view, name))
            .with(Feature::OthersHeading, is_others_heading);
        let is_others = against.prior() < 0.0;
        let is_in_letterhead = cell.page == view.cells[0].page
            && !is_others
            && side.is_none_or(|(side, _)| side == Side::Issuer);

        let own = bare(&name.text);
        let (is_repeated, has_domain) = (self.counts[&own] > 1, self.has_domain(name, &own));
        let is_mailbox =
            |word: String| word.len() > 3 && self.mailboxes.iter().any(|it| it.contains(&word));
        let is_personal =
            marks.is_empty() && !has_domain && (2..4).contains(&name.text.split(' ').count());
        let has_mailbox =
            is_personal && address.is_none() && name.text.split(' ').map(bare).any(is_mailbox);
        let has_numbers = self.block_says(name, group("letterhead"));
        let size = (cell.frame.height / view.text_height).log2().clamp(-0.5, 1.0);
        // An envelope's window may be on the right, and shows a bare address in ordinary type.
        let bounds = view.place(&name.pieces).bounds;
        let is_at_bottom = bounds.is_some_and(|it| it.top > 1.0 - MARGIN);
        let is_right = bounds.is_some_and(|it| it.left > 0.5 && it.top > 0.08);
        let is_in_window =
            is_right && address.is_some() && !has_numbers && !is_repeated && size < 0.2;
        let first = FADING.powi(self.rank + i32::from(is_in_window) * LETTERHEAD);
        let is_senders_line = address.is_some_and(|at| at == name.cell() || cell.right == Some(at));
        let is_sender =
            |it: usize| self.senders_lines.contains(&it) && view.pitch(it, name.cell()) < WINDOW;
        let is_under_sender = address.is_some()
            && !is_senders_line
            && view.walk(name.cell(), |it| it.above).take(2).any(is_sender);
        let is_echoed =
            first_word(name).len() > 2 && self.by_first_word[&first_word(name)].len() > 1;
        let as_issuer = Features::of(Feature::First, first * f32::from(is_in_letterhead))
            .with(Feature::Foremost, is_in_letterhead && first == 1.0 && name.is_usual())
            .with(
                Feature::AmongItems,
                self.first_price.is_some_and(|at| at < name.cell()) && !is_at_bottom,
            )
            .with(Feature::Town, !is_firm && is_town(view, name))
            .with(Feature::LegalForm, is_firm)
            .with(Feature::Trade, has(NameSort::Trade))
            .with(Feature::Large, size)
            .with(Feature::LargestName, cell.frame.height >= self.largest && size > 0.1)
            .with(Feature::HasAddress, address.is_some())
            .with(Feature::AddressFurther, lines_between.unwrap_or(0) as f32)
            .with(Feature::SendersLine, is_senders_line)
            .with(Feature::InWindow, is_in_window)
            .with(Feature::UnderSender, is_under_sender)
            .with(Feature::HasNumbers, has_numbers)
            .with(Feature::HasRegistration, self.block_says(name, &["registration"]))
            .with(Feature::HasDomain, has_domain)
            .with(Feature::HasMailbox, has_mailbox)
            .with(Feature::Repeated, is_repeated)
            .with(Feature::Echoed, is_echoed)
            .with(Feature::Signs, signs(view, name))
            .with(Feature::WholeDomain, self.spells_more(name, &own))
            .with(
                Feature::Bank,
                view.meaning(&name.text).has("bank") && !view.title.has("statement"),
            )
            .and(&against)
            .with(Feature::Honorific, has(NameSort::Honorific) && !is_firm && !has(NameSort::Trade))
            .with(
                Feature::AtTop,
                cell.page == view.cells[0].page && bounds.is_some_and(|it| it.top < MARGIN),
            )
            .with(Feature::AtBottom, is_at_bottom)
            .and(&spelling(view, name, is_firm));
        let is_under_name = view.line_above(name.cell()).is_some_and(|it| self.names.contains(&it));
        self.names.extend(
            (!is_others && !is_senders_line && name.is_usual()).then_some(name.last_cell()),
        );
        self.senders_lines.extend(is_senders_line.then_some(name.cell()));
        self.rank += i32::from(
            is_in_letterhead && !name.features.has_any(&[Feature::InProse, Feature::Coded]),
        );
        NameProfile {
            bare: own,
            is_firm,
            has_mailbox,
            is_labelled_name: own_label(name)
                .is_some_and(|it| it.meaning.without(&["name"]).is_empty()),
            heading,
            side,
            address: address.filter(|_| !is_in_address),
            is_under_name,
            is_contact,
            as_issuer,
        }
    }

    fn heading(&mut self, name: &Mention) -> Option<(Meaning, f32)> {
        let at = labels::heading(self.view, name.cell())?;
        let (heading, earlier) = (&self.view.cells[at], self.headed.entry(at).or_default());
        let is_name = name.pieces[0].range.start == 0
            || own_label(name)
                .is_some_and(|it| it.meaning.has_any(&["name", "company", "recipient"]));
        let is_first = *earlier == 0 && is_name && heading.is_label();
        *earlier += usize::from(is_name);
        Some((labels::label_part(heading), if is_first { FIRST_UNDER } else { LATER_UNDER }))
    }

    /// The first cell of the address that follows a name, and how many cells lie between.
    fn address_after(&self, name: &Mention) -> Option<(usize, usize)> {
        let (view, last) = (self.view, name.last_cell());
        let beside = view.cells[last].right.filter(|right| view.gap(last, *right) < ADDRESS_BESIDE);
        let below = view.walk(last, |cell| cell.below).take(ADDRESS_LINES);
        // Under a brand may stand its owner, whose address it is then.
        let is_firm = |at: usize| {
            view.cells[at].has_mark(NameSort::Legal) && !self.addresses.contains_key(&at)
        };
        let below = below.take_while(|at| view.pitch(last, *at) < ADDRESS_BELOW && !is_firm(*at));
        let mut following = iter::once(last).chain(beside).chain(below).enumerate();
        let (steps, at) = following.find(|(_, at)| self.addresses.get(at) == Some(&true))?;
        Some((steps.saturating_sub(1), at))
    }

    fn block_says(&self, name: &Mention, concepts: &[&str]) -> bool {
        let block = iter::successors(Some(name.last_cell()), |at| self.view.line_below(*at));
        block.take(BLOCK).any(|at| self.view.cells[at].meaning().has_any(concepts))
    }

    /// Whether a domain has a name's first word and the start of its next.
    fn spells_more(&self, name: &Mention, own: &str) -> bool {
        let start = own.get(..first_word(name).len() + 3);
        start.is_some_and(|start| self.domains.iter().any(|domain| domain.starts_with(start)))
    }

    fn has_domain(&self, name: &Mention, own: &str) -> bool {
        let word = name.text.split(' ').map(bare).find(|word| word.len() > 3);
        self.domains.iter().any(|domain| {
            word.as_ref().is_some_and(|word| domain.starts_with(word))
                || own.starts_with(domain.get(..DOMAIN_LETTERS).unwrap_or(domain))
        })
    }
}

fn first_word(name: &Mention) -> String {
    bare(name.text.split([' ', '.', '-']).next().unwrap_or_default())
}
