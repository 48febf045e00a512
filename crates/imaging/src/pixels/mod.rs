//! Samples in memory, and what is done to them.

mod filter;
mod interleaved;
mod kernels;
mod picture;
mod plane;
mod profile;
mod resize;
mod srgb;
mod stored;
mod ycc;

pub use interleaved::{Channels, Interleaved};
pub use picture::Picture;
pub use plane::Plane;
pub use profile::Profile;
pub use resize::{Resized, Resizer};
pub use stored::{Coding, Inversion, Stored};
pub use ycc::YccMatrix;
