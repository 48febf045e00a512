//! What a document's payment and tax codes say of a schema's fields, held against its print.
//!
//! A code is exact, but not therefore true: it may be for an instalment, or be a sticker.

use medialens_checks::Scheme;
use medialens_codes::{Claim, Fact, Payload, Stated};
use medialens_document::{
    Bounds, Document, Page,
    printed::{Conventions, Settings},
};
use serde_json::Value;

use crate::{
    Answer, Field, Form, Place,
    kinds::Kind,
    mentions::Mention,
    target::Role,
    view::View,
    vocabulary::{Term, bare, group},
};

/// OCR may get so many characters of an IBAN wrong.
const SLIPS: usize = 3;
/// A shorter number is part of too many others.
const MIN_SHARED: usize = 3;
/// The most codes of one document that are read.
const MAX_CODES: usize = 64;

/// What a code says of one field.
#[derive(Clone, Debug)]
pub struct Coded {
    /// The field's.
    pub pointer: String,
    /// The name of the code's format.
    pub format: &'static str,
    /// The index of the code's page.
    pub page_index: usize,
    /// Where the code lies on it.
    pub bounds: Bounds,
    /// What the code says.
    pub stated: Value,
    /// What the field is to be.
    pub value: Value,
    /// Whether the print says otherwise than the code.
    pub is_contradicted: bool,
}

/// A claim, with its code.
struct Located {
    claim: Claim,
    format: &'static str,
    page_index: usize,
    bounds: Bounds,
}

impl Coded {
    /// The share of values that are taken to be right if a code confirms them.
    pub const CONFIDENCE: f64 = 0.99;

    /// For each field of an answer that a code confirms, supplies or contradicts.
    pub fn all(
        document: &Document,
        schema: &Value,
        settings: &Settings,
        data: &Value,
    ) -> Vec<Self> {
        let claims = claims(document);
        if claims.is_empty() {
            return Vec::new();
        }
        let conventions = Conventions::of(document, settings);
        let Some(form) = Form::of(schema, &conventions) else { return Vec::new() };
        let letters = bare(&String::from_iter(document.pages.iter().map(Page::text)));
        let print = Print { view: View::new(document, &conventions), letters };
        let fields = form.fields();
        let has = |wanted| claims.iter().any(|it| it.claim.fact == wanted);
        // What is to be paid is the total, unless the schema or a code tells the two apart.
        let pays_total =
            !has(Fact::Total) && fields.iter().all(|it| fact(it) != Some(Fact::AmountDue));
        let judge = |field: &&Field| {
            let fact = fact(field)
                .map(|it| if it == Fact::Total && pays_total { Fact::AmountDue } else { it })?;
            let (claims, others): (Vec<_>, Vec<_>) =
                claims.iter().partition(|it| it.claim.fact == fact);
            let says = |all: &[&Located], own| all.iter().any(|it| print.agree(&it.claim, own));
            // A payment's reference is easily taken for the invoice's number.
            let is_anothers = |own| {
                field.kind == Kind::Identifier
                    && claims.iter().any(|it| !it.claim.is_loose)
                    && says(&others, own)
                    && !says(&claims, own)
            };
            let own = data.pointer(&field.pointer).filter(|own| !is_anothers(own));
            print.judge(field, &claims, own.unwrap_or(&Value::Null))
        };
        fields.iter().filter_map(judge).collect()
    }
}

/// Gives a field that the schema demands, and that is not printed, what a code says. The host holds
/// every provider's answer against the codes afterwards.
pub(crate) fn fill(answers: &mut [Answer], fields: &[&Field], document: &Document, view: &View) {
    let claims = claims(document);
    let open = answers
        .iter_mut()
        .zip(fields)
        .filter(|(it, field)| !it.has_value() && !field.may_be_absent);
    for (answer, field) in open {
        let is_meant = |it: &&Located| match (it.claim.fact, fact(field)) {
            (Fact::AmountDue, Some(Fact::Total)) => true,
            (own, wanted) => Some(own) == wanted,
        };
        if let Some(Located { claim, page_index, bounds, .. }) = claims.iter().find(is_meant) {
            let place = Some(Place { page_index: *page_index, line: 1, bounds: Some(*bounds) });
            let value = value(field, &claim.value, view.conventions);
            *answer = Answer { value, place, is_derived: true, ..Answer::default() };
        }
    }
}

fn claims(document: &Document) -> Vec<Located> {
    let codes = document
        .pages
        .iter()
        .enumerate()
        .flat_map(|(at, page)| page.codes.iter().map(move |it| (at, it)));
    let read = codes.filter_map(|(at, code)| Some((at, code.bounds, Payload::read(&code.text)?)));
    let locate = |(page_index, bounds, Payload { format, claims, .. })| {
        claims.into_iter().map(move |claim| Located { claim, format, page_index, bounds })
    };
    read.take(MAX_CODES).flat_map(locate).collect()
}

/// What a field asks for, if a code can say that.
fn fact(field: &Field) -> Option<Fact> {
    let (name, party) = (&field.wording.name, field.target.party);
    let is_suppliers = party.is_none_or(|it| it == "beneficiary" || group("issuers").contains(&it));

    Some(match (field.kind, field.target.role) {
        (Kind::Iban, _) if is_suppliers => Fact::Iban,
        (Kind::TaxNumber, _) if is_suppliers => Fact::SupplierTaxId,
        (Kind::Name, _)
            if matches!(party, Some("supplier" | "shop" | "company" | "beneficiary")) =>
        {
            Fact::Supplier
        }
        (Kind::Currency, _) => Fact::Currency,
        (Kind::Identifier, Some(Role::Number)) => Fact::InvoiceNumber,
        (Kind::Identifier, _) if field.target.is_payment_reference() => Fact::PaymentReference,
        (Kind::Identifier, _) if name.without(group("generic")).0 == [Term::Concept("order")] => {
            Fact::OrderNumber
        }
        (Kind::Date, Some(Role::Issued)) => Fact::Date,
        (Kind::Date, Some(Role::Deadline)) => Fact::DueDate,
        (Kind::Amount, Some(Role::Due)) => Fact::AmountDue,
        (Kind::Amount, Some(Role::Total)) => Fact::Total,
        (Kind::Amount, Some(Role::Tax)) => Fact::Tax,
        _ => return None,
    })
}

/// As the field's schema has it.
fn value(field: &Field, stated: &Stated, conventions: &Conventions) -> Option<Value> {
    let text = match stated {
        Stated::Amount(amount) if field.shape.is_numeric() => return field.shape.decimal(*amount),
        Stated::Amount(amount) => amount.to_string(),
        Stated::Date(date) => date.to_string(),
        Stated::Text(text) => text.clone(),
    };
    field.shape.read(&text, field.kind, conventions)
}

/// What a document shows beside its codes.
struct Print<'a> {
    view: View<'a>,
    /// All of its text, bare.
    letters: String,
}

impl Print<'_> {
    /// `claims` are all about the field, which a provider has answered with `own`.
    fn judge(&self, field: &Field, claims: &[&Located], own: &Value) -> Option<Coded> {
        let mentions =
            if claims.is_empty() { return None } else { field.kind.mentions(&self.view) };
        let coded = |Located { claim, format, page_index, bounds }: &Located,
                     kept: Option<&Value>,
                     is_contradicted| {
            let stated = value(field, &claim.value, self.view.conventions)?;
            let value = kept.unwrap_or(&stated).clone();
            let (pointer, page_index, bounds) = (field.pointer.clone(), *page_index, *bounds);
            Some(Coded { pointer, format, page_index, bounds, stated, value, is_contradicted })
        };
        let is_printed = |it: &Located| self.has(&it.claim, &mentions);
        // One true code does not vouch for the account in another.
        let foreign = claims.iter().find(|it| it.claim.fact == Fact::Iban && !is_printed(it));
        if let Some((code, printed)) = foreign.zip(mentions.first()) {
            let printed = field.shape.read(&printed.text, field.kind, self.view.conventions);
            let kept = if own.is_null() || self.agree(&code.claim, own) {
                printed.as_ref()
            } else {
                Some(own)
            };
            return coded(code, kept, true);
        }
        if let Some(code) = claims.iter().find(|it| self.agree(&it.claim, own)) {
            return coded(code, Some(own), false);
        }
        let code = claims.iter().min_by_key(|it| it.claim.is_loose)?;
        let Claim { fact, value, is_loose } = &code.claim;
        // Several codes may each be for an instalment.
        let is_instalment = *fact == Fact::AmountDue
            && (claims.iter().any(|it| it.claim.value != *value)
                || field.target.role == Some(Role::Total) && !own.is_null());
        let has_amounts = field.kind == Kind::Amount
            && mentions.iter().any(|it| it.number.as_ref().is_some_and(|it| it.is_money()));
        match () {
            _ if *is_loose => coded(code, None, false).filter(|_| own.is_null()),
            _ if is_instalment => coded(code, Some(own), true),
            _ if is_printed(code) => coded(code, None, false),
            _ if own.is_null() => coded(code, None, has_amounts && *fact != Fact::Tax),
            _ => coded(code, Some(own), true),
        }
    }

    /// `mentions` are those of the claim's kind.
    fn has(&self, claim: &Claim, mentions: &[Mention]) -> bool {
        match &claim.value {
            Stated::Amount(amount) => {
                mentions.iter().flat_map(|it| &it.number).any(|it| it.magnitude() == amount.abs())
            }
            Stated::Date(_) => {
                mentions.iter().any(|it| self.agree(claim, &it.text.as_str().into()))
            }
            Stated::Text(iban) if claim.fact == Fact::Iban => {
                let is_misread = |it: &Mention| {
                    it.pieces.iter().any(|piece| self.view.cells[piece.cell].is_scanned())
                        && Scheme::Iban.verify(&it.text) == Some(false)
                        && strsim::levenshtein(&bare(&it.text), &bare(iban)) <= SLIPS
                };
                // At home it may be printed without its country.
                self.letters.contains(bare(iban).trim_start_matches(char::is_alphabetic))
                    || mentions.iter().any(is_misread)
            }
            Stated::Text(text) => self.letters.contains(&bare(text)),
        }
    }

    /// Whether a value says what a claim does. Signs are left to the document's type.
    fn agree(&self, claim: &Claim, own: &Value) -> bool {
        let conventions = self.view.conventions;
        match (&claim.value, own) {
            (Stated::Amount(amount), Value::Number(own)) => {
                own.to_string().trim_start_matches('-').parse() == Ok(amount.abs())
            }
            (Stated::Amount(amount), Value::String(own)) => {
                conventions.numbers(own).iter().any(|it| it.magnitude() == amount.abs())
            }
            (Stated::Date(date), Value::String(own)) => {
                conventions.dates(own).iter().any(|it| it.readings.likely().any(|it| it == *date))
            }
            (Stated::Text(text), Value::String(own)) => {
                let (stated, own) = (bare(text), bare(own));
                let is_within = |part: &str, whole: &str| match claim.fact {
                    _ if part.len() < MIN_SHARED => false,
                    // With its country or its series, or with the name of its tax or legal form.
                    Fact::SupplierTaxId | Fact::Supplier => {
                        whole.contains(part) && 2 * part.len() > whole.len()
                    }
                    Fact::InvoiceNumber => {
                        whole.strip_suffix(part).is_some_and(|it| !it.ends_with(char::is_numeric))
                    }
                    _ => false,
                };
                stated == own || is_within(&stated, &own) || is_within(&own, &stated)
            }
            _ => false,
        }
    }
}
