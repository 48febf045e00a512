//! Samples in memory, and what is done to them.

mod decoded;
mod filter;
mod interleaved;
mod kernels;
mod picture;
mod plane;
mod profile;
mod resize;
mod srgb;
mod ycc;

pub use decoded::{Coding, Decoded, Inversion};
pub use interleaved::{Channels, Interleaved};
pub use picture::Picture;
pub use plane::Plane;
pub use profile::Profile;
pub use resize::{Resized, Resizer};
pub use ycc::YccMatrix;
