//! The one reader of printed numbers, currencies, dates and times.
//!
//! Each function takes text as it is printed, and gives what it finds in order, with its range of
//! bytes in that text. What can be read in several ways, such as `1,234` or `03/06/18`, comes with
//! all of its readings: only the rest of the document, or the user, can tell which is meant.

mod currencies;
mod dates;
mod numbers;
mod script;
#[cfg(test)]
mod tests;
mod times;

pub use currencies::{Currency, currencies};
pub use dates::{Date, Order, dates};
pub use numbers::{Number, Reading, Sign, numbers};
pub use script::{fold, plain};
pub use times::{Time, times};

fn regex(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("the pattern is a valid constant")
}
