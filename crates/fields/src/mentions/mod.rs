//! Finds the values of each kind in a document.

mod addresses;
mod codes;
mod moments;
mod names;
mod numbers;
mod payments;
mod text;

pub(crate) use codes::identifiers_among;
pub(crate) use payments::payments;
pub(crate) use text::{label_start, trimmed};

use medialens_document::printed::Number;

use crate::{
    kinds::Kind,
    labels::Labels,
    scoring::{Feature, Features},
    view::{CellSlice, View},
};

/// A value of some kind, where it is printed.
#[derive(Clone)]
pub(crate) struct Mention {
    /// One for each of its lines.
    pub pieces: Vec<CellSlice>,
    pub text: String,
    /// What it reads as where it stands, if it is a number.
    pub number: Option<Number>,
    pub labels: Labels,
    /// Those that it has whichever field asks.
    pub features: Features,
}

impl Mention {
    pub fn new(view: &View, piece: CellSlice, features: Features) -> Self {
        let (text, labels) = (view.text(&piece).into(), Labels::of(view, &piece));
        Self { pieces: vec![piece], text, number: None, labels, features }
    }

    /// Whether it looks like its kind as much as most do.
    pub fn is_usual(&self) -> bool {
        use Feature::{
            CodeLike, Coded, InProse, NoCents, OtherKind, OtherSpacing, PrintStamp, Unusual,
        };
        let oddities =
            [OtherKind, NoCents, OtherSpacing, CodeLike, PrintStamp, Unusual, InProse, Coded];
        !self.features.has_any(&oddities)
    }

    /// The cell in which it starts.
    pub fn cell(&self) -> usize {
        self.pieces[0].cell
    }

    pub fn last_cell(&self) -> usize {
        self.pieces[self.pieces.len() - 1].cell
    }

    /// Puts back the capitals that OCR took for signs or zeros, as in `$TREET` and `HAI-0`.
    fn fix_ocr_letters(&mut self, view: &View) {
        let mend = |word: &str| {
            let is_lettered = word.matches(char::is_uppercase).count() > 2
                && !word.contains(|c: char| c.is_lowercase() || ('1'..='9').contains(&c));
            let word = if word.len() > 1 { word.replace(['$', '§'], "S") } else { word.into() };
            if is_lettered { word.replace('0', "O").replace('|', "I") } else { word }
        };
        if self.pieces.iter().flat_map(|piece| view.words(piece)).any(|word| word.confidence < 1.0)
        {
            self.text = self.text.split(' ').map(mend).collect::<Vec<_>>().join(" ");
        }
    }

    /// Appends another line.
    pub fn push(&mut self, view: &View, piece: CellSlice, joint: &str) {
        self.text.push_str(if self.text.ends_with(',') { " " } else { joint });
        self.text.push_str(view.text(&piece));
        self.pieces.push(piece);
    }
}

impl Kind {
    /// All that a document has of this kind, from the top. Text is found by its label instead.
    pub fn mentions(self, view: &View) -> Vec<Mention> {
        match self {
            Self::Amount | Self::Rate | Self::Quantity => numbers::mentions(view, self),
            Self::Date | Self::DateTime | Self::Time => moments::mentions(view, self),
            Self::Identifier => identifiers_among(view, usize::MAX),
            Self::TaxNumber => codes::tax_numbers(view),
            Self::Iban | Self::Phone | Self::Email | Self::Website => codes::patterned(view, self),
            Self::Name => names::mentions(view),
            Self::Address(part) => addresses::mentions(view, part),
            Self::Currency | Self::Text | Self::Choice | Self::Other => Vec::new(),
        }
    }
}
