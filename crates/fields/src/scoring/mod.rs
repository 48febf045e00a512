//! The two linear models. One scores a field's candidates, and the other gives an answer its
//! confidence. `tools/fit` writes their weights, from the features that this crate computes.

mod features;
mod signals;
mod weights;

use std::fmt::Debug;

pub(crate) use features::Feature;
use serde_json::{Map, Value};
pub(crate) use signals::Signal;
pub use weights::Weights;

/// An input of a model. Its name is that of its variant.
pub(crate) trait Named: Copy + Debug + PartialEq + 'static {
    /// In the order of their declaration.
    const ALL: &[Self];

    fn index(self) -> usize;

    /// The weight that fitting starts from, and stays near where the examples say little.
    fn prior(self) -> f32;
}

/// Declares an enum of inputs, each with its prior.
macro_rules! named {
    ($(#[$doc:meta])* enum $enum:ident { $($(#[$own:meta])* $name:ident = $prior:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $enum { $($(#[$own])* $name,)* }

        impl super::Named for $enum {
            const ALL: &[Self] = &[$(Self::$name,)*];

            fn index(self) -> usize {
                self as usize
            }

            fn prior(self) -> f32 {
                match self { $(Self::$name => $prior,)* }
            }
        }
    };
}
use named;

/// The sorts of field. Each may weigh an input a little differently from the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Group {
    /// A total, or what is paid of it.
    Total,
    /// What is left to pay.
    Due,
    /// A net amount or a tax.
    Part,
    /// Any other number.
    Figure,
    /// The document's own date.
    Issued,
    Date,
    /// The document's own number.
    Number,
    Code,
    /// The name of whoever wrote the document.
    Issuer,
    /// The same on a till's receipt, which is laid out as no letter is.
    Merchant,
    Name,
    /// An address, a telephone number or an account.
    Detail,
    Currency,
    #[default]
    Text,
    /// Of a list.
    Cell,
}

impl Group {
    /// Whether neither sums nor a place on the page can tell its values apart.
    pub fn needs_label(self) -> bool {
        matches!(self, Self::Date | Self::Code | Self::Figure)
    }

    /// That of the name of whoever wrote a document.
    pub fn of_issuer(view: &crate::view::View) -> Self {
        if view.is_till_roll { Self::Merchant } else { Self::Issuer }
    }

    const ALL: [Self; 15] = [
        Self::Total,
        Self::Due,
        Self::Part,
        Self::Figure,
        Self::Issued,
        Self::Date,
        Self::Number,
        Self::Code,
        Self::Issuer,
        Self::Merchant,
        Self::Name,
        Self::Detail,
        Self::Currency,
        Self::Text,
        Self::Cell,
    ];
}

/// The inputs of a model that are not zero.
#[derive(Clone, Debug)]
pub(crate) struct Vector<N>(Vec<(N, f32)>);

pub(crate) type Features = Vector<Feature>;
pub(crate) type Signals = Vector<Signal>;

impl<N> Default for Vector<N> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<N: Named> Vector<N> {
    pub fn of(name: N, value: impl Into<f32>) -> Self {
        Self::default().with(name, value)
    }

    #[must_use]
    pub fn with(mut self, name: N, value: impl Into<f32>) -> Self {
        self.set(name, value);
        self
    }

    #[must_use]
    pub fn and(self, other: &Self) -> Self {
        other.0.iter().fold(self, |all, (name, value)| all.with(*name, *value))
    }

    #[must_use]
    pub fn without(mut self, names: &[N]) -> Self {
        self.0.retain(|(own, _)| !names.contains(own));
        self
    }

    pub fn set(&mut self, name: N, value: impl Into<f32>) {
        self.0.retain(|(own, _)| *own != name);
        self.0.extend(Some((name, value.into())).filter(|(_, it)| it.is_normal()));
    }

    pub fn get(&self, name: N) -> f32 {
        self.0.iter().find(|(own, _)| *own == name).map_or(0.0, |(_, value)| *value)
    }

    pub fn has(&self, name: N) -> bool {
        self.0.iter().any(|(own, _)| *own == name)
    }

    pub fn has_any(&self, names: &[N]) -> bool {
        self.0.iter().any(|(own, _)| names.contains(own))
    }

    /// Its score before any fitting.
    pub fn prior(&self) -> f32 {
        self.0.iter().map(|(name, value)| name.prior() * value).sum()
    }

    pub fn to_json(&self) -> Value {
        let entry = |(name, value): &(N, f32)| (format!("{name:?}"), Value::from(*value));
        Map::from_iter(self.0.iter().map(entry)).into()
    }
}
