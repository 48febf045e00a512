//! Who wrote a document and to whom, and whose each address and number is.

use std::collections::HashMap;

use super::{LABELLED, Merit};
use crate::{
    Field,
    kinds::{Kind, Mention},
    labels::{self, Labels},
    view::View,
    vocabulary::{Meaning, bare, group, marks},
};

/// A label outranks all that the page's layout can say.
const BY_LABEL: f32 = 1.5;
/// What is left of a label that only names the party's side, such as `From` for the landlord.
const SIDE_ONLY: f32 = 0.8;
/// What is left of a heading for the first name under it, and for a later one.
const FIRST_UNDER: f32 = 0.85;
const LATER_UNDER: f32 = 0.45;

// What speaks for a name as the issuer's.

/// For the first name on the page, and what is left of that for each name further down.
const FIRST: f32 = 0.42;
const FADING: f32 = 0.72;
const LEGAL_FORM: f32 = 0.33;
const TRADE: f32 = 0.14;
/// For type that is twice as large as the rest, or larger.
const LARGE: f32 = 0.2;
/// An address follows it.
const HAS_ADDRESS: f32 = 0.25;
/// A registration, tax or telephone number stands in its block.
const HAS_NUMBERS: f32 = 0.12;
/// An e-mail or web address spells it.
const HAS_DOMAIN: f32 = 0.22;
const REPEATED: f32 = 0.12;
/// It is labelled as someone else's.
const SOMEONE_ELSE: f32 = -0.8;

/// For an address or number that stands under its party's name or heading, or under the other's.
const OWNED: f32 = 0.45;
const DISOWNED: f32 = -0.6;
/// For one of the issuer's that stands under no name, as in a footer.
const UNOWNED: f32 = 0.25;

/// The most lines of a party's block.
const BLOCK: usize = 9;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Issuer,
    Addressee,
}

impl Side {
    fn of(party: &str, view: &View) -> Option<Self> {
        let is_reversed = view.is_purchase && matches!(party, "supplier" | "customer");
        match party {
            "from" => Some(Self::Issuer),
            "to" => Some(Self::Addressee),
            _ if group("issuers").contains(&party) != is_reversed => Some(Self::Issuer),
            _ if group("addressees").contains(&party) != is_reversed => Some(Self::Addressee),
            _ => None,
        }
    }

    /// The side that a label or a heading names.
    fn named(label: &Meaning, view: &View) -> Option<Self> {
        let rest = label.without(&["name", "address", "description", "invoice"]);
        let party = rest.first_of(group("headings"));
        Self::of(party.filter(|_| rest.without(group("headings")).is_empty())?, view)
    }
}

/// What the page says of one name.
struct Name {
    bare: String,
    /// The heading of its block, and what is left of that for this name.
    heading: Option<(Meaning, f32)>,
    /// The side that its label or heading names, and how surely.
    side: Option<(Side, f32)>,
    as_issuer: Merit,
    /// The cell in which the address after it starts.
    address: Option<usize>,
    is_legal: bool,
}

pub(super) struct Parties {
    /// In the order of their mentions.
    names: Vec<Name>,
    /// The cells that name the likeliest issuer and addressee.
    owners: HashMap<usize, Side>,
    issuer: Option<usize>,
}

impl Parties {
    /// Whether values of this kind belong to a party.
    pub fn own(kind: Kind) -> bool {
        use Kind::{Address, Email, Iban, Name, Phone, TaxNumber, Website};
        matches!(kind, Name | Address(_) | Email | Iban | Phone | TaxNumber | Website)
    }

    pub fn new(view: &View, mentions: &[Mention], addresses: &[Mention]) -> Self {
        let mut parties =
            Self { names: names(view, mentions, addresses), owners: HashMap::new(), issuer: None };
        let best = |parties: &Self, side| {
            let scored = (0..mentions.len()).map(|at| (parties.by_side(at, side).score, at));
            scored
                .filter(|(score, _)| *score > 0.3)
                .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)))
                .map(|(_, at)| at)
        };
        parties.issuer = best(&parties, Side::Issuer);
        for (side, at) in
            [(Side::Addressee, best(&parties, Side::Addressee)), (Side::Issuer, parties.issuer)]
        {
            let same = mentions
                .iter()
                .zip(&parties.names)
                .filter(|(_, it)| at.is_some_and(|at| it.bare == parties.names[at].bare));
            parties.owners.extend(
                same.flat_map(|(mention, _)| &mention.pieces).map(|piece| (piece.cell, side)),
            );
        }
        parties
    }

    pub fn merits(&self, view: &View, field: &Field, mentions: &[Mention]) -> Vec<Merit> {
        match field.kind {
            Kind::Name => mentions
                .iter()
                .enumerate()
                .map(|(at, it)| self.of_name(view, field, at, it))
                .collect(),
            _ => mentions.iter().map(|mention| self.of_detail(view, field, mention)).collect(),
        }
    }

    /// How likely a name is that of one side.
    fn by_side(&self, at: usize, side: Side) -> Merit {
        let name = &self.names[at];
        let by_layout = match side {
            Side::Issuer => name.as_issuer,
            Side::Addressee => {
                let is_issuer = self.issuer.map(|at| &self.names[at]).is_some_and(|issuer| {
                    is_within(&issuer.bare, &name.bare)
                        || (issuer.address.is_some() && issuer.address == name.address)
                });
                let score = if name.address.is_some() { 2.0 * HAS_ADDRESS } else { 0.0 }
                    + if name.is_legal { TRADE } else { 0.0 };
                Merit {
                    score: if is_issuer { SOMEONE_ELSE } else { score },
                    is_grounded: name.address.is_some(),
                }
            }
        };
        match name.side {
            Some((own, fit)) if own == side => Merit {
                score: BY_LABEL * SIDE_ONLY * fit + by_layout.score.max(0.0) / 3.0,
                is_grounded: fit >= LABELLED,
            },
            Some(_) => Merit { score: by_layout.score + SOMEONE_ELSE, is_grounded: false },
            None => by_layout,
        }
    }

    fn of_name(&self, view: &View, field: &Field, at: usize, mention: &Mention) -> Merit {
        let (name, target) = (&self.names[at], &field.target);
        let mut headed = Labels::default();
        name.heading.iter().for_each(|(heading, weight)| headed.add(heading.clone(), *weight));
        let fit = target.own_fit(&mention.labels, view).max(target.own_fit(&headed, view));
        let is_person = target.party.is_some_and(|party| group("people").contains(&party));
        let shape = mention.likeness + if name.is_legal && is_person { -LEGAL_FORM } else { 0.0 };
        let by_label = Merit { score: BY_LABEL * fit + shape, is_grounded: fit >= LABELLED };
        // A bare `name` is that of whom the document is about, or else of who wrote it.
        let Some(side) = target.party.map_or(Some(Side::Addressee), |it| Side::of(it, view)) else {
            return Merit { score: fit + shape, ..by_label };
        };
        let mut by_side = self.by_side(at, side);
        if target.party.is_none() && self.issuer == Some(at) {
            by_side = Merit { score: 2.0 * HAS_ADDRESS, is_grounded: false };
        }
        let is_usual = target.party.is_some_and(|it| {
            group("usual parties").contains(&it) || Meaning::of(&mention.text).has(it)
        });
        let is_plain = mention
            .labels
            .all
            .iter()
            .any(|it| it.weight > 0.9 && it.meaning.has("name") && it.meaning.0.len() == 1);
        if is_plain && side == Side::Addressee && name.side.is_none() {
            by_side = Merit { score: by_side.score.max(SIDE_ONLY), is_grounded: true };
        }
        let is_grounded = by_side.is_grounded
            && (is_usual
                || is_plain
                || (side == Side::Addressee && target.party != Some("consignee"))
                || name.side.is_some()
                || self.issuer == Some(at)
                    && (target.party != Some("bank") || view.title.has("statement")));
        let by_side = Merit {
            score: by_side.score + if side == Side::Issuer { 0.0 } else { shape },
            is_grounded,
        };
        if by_label.score > by_side.score && fit > 0.45 { by_label } else { by_side }
    }

    /// The merit of an address, a telephone number or the like.
    fn of_detail(&self, view: &View, field: &Field, mention: &Mention) -> Merit {
        let target = &field.target;
        let parties = [group("issuers"), group("addressees"), group("others")].concat();
        let fit = target.fit_without(&parties, &mention.labels, view);
        let is_named = target
            .party
            .is_some_and(|party| mention.labels.say(&[party]) || mention.labels.context.has(party));
        let is_evident = matches!(field.kind, Kind::Address(_)) || mention.likeness > 0.0;
        let is_fax = mention.labels.say(&["fax"]) && fit < LABELLED;
        if is_fax || (!is_evident && fit < LABELLED / 2.0) {
            return Merit { score: fit / 2.0, is_grounded: false };
        }
        let owner = self.owner(view, mention);
        let by_owner = match (target.party.map(|it| Side::of(it, view)), owner) {
            _ if is_named => OWNED + UNOWNED,
            (Some(Some(side)), Some(owner)) => {
                if side == owner {
                    OWNED
                } else {
                    DISOWNED
                }
            }
            (None, Some(Side::Issuer)) => OWNED,
            (Some(Some(Side::Issuer)) | None, None) => UNOWNED,
            (None, Some(Side::Addressee)) => 0.1,
            (Some(_), _) => -UNOWNED,
        };
        // Of those under no name, one in the letterhead is the likelier.
        let is_high = mention.cell() < 3 * BLOCK / 2;
        Merit {
            score: fit / 2.0 + mention.likeness + by_owner + if is_high { 0.08 } else { 0.0 },
            is_grounded: by_owner > 0.0 && (fit >= LABELLED || mention.likeness > 0.25),
        }
    }

    /// The side under whose label, heading or name a value stands.
    fn owner(&self, view: &View, mention: &Mention) -> Option<Side> {
        let labelled =
            mention.labels.all.iter().filter(|label| label.weight > LABELLED).find_map(|label| {
                let party = label
                    .meaning
                    .first_of(&[group("addressees"), &["supplier", "sender"]].concat());
                Side::of(party?, view)
            });
        let cell = mention.cell();
        let beside = view.walk(cell, |it| it.left).take(3).take_while(|it| {
            view.gap(*it, cell) < 20.0
                && view.cells[*it].right.is_some_and(|right| view.gap(*it, right) < 3.0)
        });
        let block = std::iter::successors(Some(cell), |at| {
            view.cells[*at].above.filter(|it| view.pitch(*it, *at) < 3.2)
        });
        let mut near = [cell].into_iter().chain(beside).chain(block.take(BLOCK));
        labelled
            .or_else(|| near.find_map(|at| self.owners.get(&at).copied()))
            .or_else(|| Side::named(&mention.labels.context, view))
    }
}

fn is_within(a: &str, b: &str) -> bool {
    a.contains(b) || b.contains(a)
}

fn names(view: &View, mentions: &[Mention], addresses: &[Mention]) -> Vec<Name> {
    let address_cells: HashMap<usize, bool> = addresses
        .iter()
        .flat_map(|it| it.pieces.iter().enumerate())
        .map(|(at, piece)| (piece.cell, at == 0))
        .collect();
    let words = view.cells.iter().flat_map(|cell| &cell.words).map(|(_, word)| word.text.as_str());
    let mut domains: Vec<String> = words
        .filter_map(|word| word.split_once('@').or(word.split_once("www.")))
        .map(|(_, domain)| bare(domain))
        .collect();
    domains.dedup();
    domains.truncate(16);
    let mut counts = HashMap::<String, usize>::new();
    mentions.iter().for_each(|mention| *counts.entry(bare(&mention.text)).or_default() += 1);

    let (mut headed, mut rank) = (HashMap::<usize, usize>::new(), 0);
    let name = |mention: &Mention| {
        let (cell, text) = (&view.cells[mention.cell()], mention.text.as_str());
        let last = mention.pieces.last().map_or(mention.cell(), |piece| piece.cell);
        let has = |sort| {
            marks(text)
                .iter()
                .any(|mark| mark.sort == sort && (sort != "legal" || mark.range.start > 0))
        };
        let own_label =
            mention.labels.all.iter().find(|it| it.weight > 0.9 && it.meaning.is_known());
        let is_inline = mention.pieces[0].range.start > 0;
        let is_in_address = address_cells.contains_key(&mention.cell())
            && !has("legal")
            && cell.text.len() < text.len() + 3;

        let heading = labels::heading(view, mention.cell()).filter(|_| !is_in_address).map(|at| {
            let earlier = headed.entry(at).or_default();
            let is_name = !is_inline
                || own_label
                    .is_some_and(|it| it.meaning.has_any(&["name", "company", "recipient"]));
            let is_first = *earlier == 0 && is_name && view.cells[at].is_label();
            *earlier += usize::from(is_name);
            (labels::label_part(&view.cells[at]), if is_first { FIRST_UNDER } else { LATER_UNDER })
        });
        let block = || std::iter::successors(view.line_below(last), |at| view.line_below(*at));
        let next_lines =
            view.walk(last, |it| it.below).take(3).take_while(|it| view.pitch(last, *it) < 6.0);
        let beside = view.cells[last].right.filter(|right| view.gap(last, *right) < 3.0);
        let mut following = [last].into_iter().chain(beside).chain(next_lines).enumerate();
        let (distance, address) =
            following.find(|(_, at)| address_cells.get(at) == Some(&true)).unzip();
        let side_of = |label: &Meaning, weight: f32| {
            // `From` and `To` may be places.
            let is_party =
                !label.without(&["from", "to"]).is_empty() || distance.is_some() || has("legal");
            Some((Side::named(label, view).filter(|_| is_party)?, weight))
        };
        let mut believed = mention.labels.all.iter().filter(|it| it.weight > LABELLED);
        let side = believed
            .find_map(|it| side_of(&it.meaning, it.weight))
            .or_else(|| heading.as_ref().and_then(|(it, weight)| side_of(it, *weight)));
        let is_registered =
            block().take(BLOCK).any(|at| view.cells[at].meaning().has("registration"));
        let has_numbers = [last].into_iter().chain(block().take(BLOCK)).any(|at| {
            view.cells[at].meaning().has_any(&["phone", "registration", "tax", "email", "website"])
        });
        let own = bare(text);
        let first_word =
            text.split(' ').map(bare).find(|word| word.len() > 3).unwrap_or(own.clone());
        let has_domain = own.len() > 2
            && domains.iter().any(|domain| {
                domain.starts_with(&first_word)
                    || own.starts_with(domain.get(..6).unwrap_or(domain))
            });
        let is_labelled_else = (is_inline
            || cell
                .left
                .is_some_and(|left| !view.cells[left].meaning().has_any(group("documents"))))
            && own_label.is_some_and(|it| {
                !it.meaning.has_any(&["company", "shop", "supplier", "greeting", "holder"])
            })
            || heading
                .as_ref()
                .is_some_and(|(it, _)| it.has("bank") || it.has_any(group("others")));
        let is_top = cell.page == view.cells[0].page
            && !is_in_address
            && !is_labelled_else
            && side.is_none_or(|(it, _)| it == Side::Issuer);
        let size = (cell.frame.height / view.text_height).log2().clamp(-0.5, 1.0);
        // An envelope's window may be on the right, and shows a bare address in ordinary type.
        let is_right =
            view.place(&mention.pieces).bounds.is_some_and(|it| it.left > 0.5 && it.top > 0.08);
        let is_in_window =
            is_right && distance.is_some() && !has_numbers && size < 0.2 && counts[&own] == 1;
        let findings = [
            (is_top, FIRST * FADING.powi(rank + if is_in_window { 2 } else { 0 })),
            (has("legal"), LEGAL_FORM),
            (has("trade"), TRADE),
            (true, LARGE * size),
            (distance.is_some(), HAS_ADDRESS - 0.03 * distance.unwrap_or(0) as f32),
            (has_numbers, HAS_NUMBERS),
            (is_registered, HAS_NUMBERS),
            (has_domain, HAS_DOMAIN),
            (counts[&own] > 1, REPEATED),
            (has("honorific") || is_labelled_else || is_in_address, SOMEONE_ELSE),
            (true, mention.likeness),
        ];
        rank += i32::from(is_top && own.len() > 3);
        let score = findings.iter().filter(|(holds, _)| *holds).map(|(_, score)| score).sum();
        let is_grounded = has("legal") || has_domain || (distance.is_some() && rank < 3);
        let address = address.filter(|_| !is_in_address && !is_labelled_else);
        Name {
            bare: own,
            heading,
            side,
            as_issuer: Merit { score, is_grounded },
            address,
            is_legal: has("legal"),
        }
    };
    mentions.iter().map(name).collect()
}
