//! The words of each language: its labels, months, numbers, currencies, places and legal forms.
//!
//! A language is one file in `languages`, and no code. [`Languages`] is all of them, with any that
//! the user adds. A [`Vocabulary`] is those that one document is written in, since a word may mean
//! different things in different languages.

mod currencies;
mod dates;
mod file;
mod identify;
mod labels;
mod languages;
mod lexicon;
mod numbers;
pub mod script;
pub mod symbols;
#[cfg(test)]
mod tests;
mod vocabulary;

pub use currencies::{Codes, scale_prefix};
pub use dates::HalfDay;
pub use file::{DateWords, Language, Mistake, NameSort, NumberWords, Order, ProseWords, Words};
pub use iso_currency::{Country, Currency};
pub use labels::Term;
pub use languages::Languages;
pub use numbers::SpelledNumber;
pub use vocabulary::Vocabulary;
