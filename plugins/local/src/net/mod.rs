//! The parts that all the models here are made of.
//!
//! Activations are `f32` tensors of shape (tokens, features). Weights stay in their file as it was
//! published, mapped into memory: loading is instant, and `bf16` halves what each token has to read.

mod attention;
mod decoding;
mod encoder;
mod kernels;
mod layers;
mod product;
mod weights;

pub use attention::{Attention, Memory};
pub use decoding::{forbid_loops, log_softmax, most_likely};
pub use encoder::{EncoderLayer, FeedForward};
pub use kernels::Activation;
pub use layers::{Linear, Norm};
pub use weights::{Matrix, Weights};
