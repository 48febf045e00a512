//! The parts that all the models here are made of.
//!
//! Weights stay in their file as it was published, mapped into memory: loading is instant, and
//! `bf16` halves what each token has to read. Of `f32` weights, a decoder keeps a 16-bit copy.

mod attention;
mod decoding;
mod dots;
mod encoder;
mod kernels;
mod layers;
mod product;
mod rows;
mod stored;
mod weights;

pub use attention::{Attention, KvCache};
pub use decoding::{forbid_loops, log_softmax, most_likely};
pub use encoder::EncoderLayer;
pub use kernels::Activation;
pub use layers::{Linear, Norm};
pub use rows::{Rows, check_shapes};
pub use weights::{Matrix, Weights};
