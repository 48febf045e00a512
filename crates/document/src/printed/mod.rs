//! The one reader of printed numbers, currencies, dates and times.
//!
//! A document's [`Conventions`] are worked out once, from everything on it, and then read any of its
//! text. Each value comes with its range of bytes and with all of its [`Readings`], since `1,234`
//! and `03/06/18` have two or more. What nothing on the document settles is not sure.

mod cents;
mod conventions;
mod currencies;
mod date_order;
mod date_tokens;
mod dates;
mod decimal_mark;
mod numbers;
mod numerals;
mod places;
mod plain;
mod readings;
mod scales;
mod sides;
mod signs;
#[cfg(test)]
mod tests;
mod times;

pub use conventions::{Conventions, Settings};
pub use currencies::Currency;
pub use dates::{Date, Tense};
pub use medialens_language::Order;
pub use numbers::Number;
pub use readings::Readings;
pub use rust_decimal::Decimal;
pub use sides::Side;
pub use times::Time;
