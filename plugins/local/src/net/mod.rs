//! The parts that all the models here are made of.
//!
//! `bf16` weights stay in their file as it was published, mapped into memory, so loading them is
//! instant. `f32` weights are read once, into a quarter of their size.

mod attention;
mod decoding;
mod dots;
mod encoder;
mod kernels;
mod layers;
mod product;
mod quantized;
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
