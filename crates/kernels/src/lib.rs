//! Matrix products and convolutions, for the networks that run on the CPU.
//!
//! Each kernel is written once, for vectors of any width, and a [`Level`] picks the instructions at
//! run time. Feature maps have their channels last, so a pointwise convolution is a plain matrix
//! product, and a depthwise one fills its vectors with channels. Nothing here starts a thread: a
//! kernel fills the rows that it is handed.

mod activation;
mod aligned;
mod convolution;
mod level;
mod matrix;
mod window;

pub use activation::Activation;
pub use aligned::Aligned;
pub use convolution::{Dense, Depthwise, FeatureMap};
pub use level::{Level, Word};
pub use matrix::{Bf16, Packed, ROW_BLOCK, Weight};
pub use window::{Padding, Window};
