//! What a decoder yields.

use super::{Profile, Resized, YccMatrix};

/// Resized planes, still in the file's own orientation and colours.
pub struct Decoded {
    pub planes: Vec<Resized>,
    pub coding: Coding,
    pub profile: Profile,
}

/// What the planes are.
#[derive(Clone, Copy, PartialEq)]
pub enum Coding {
    Grey,
    Rgb,
    /// Chroma is of full or of half size.
    Ycc(YccMatrix),
    Cmyk(Inversion),
    /// CMYK whose first three planes are coded as if they were a negative in YCbCr.
    Ycck(Inversion),
}

/// Whether 0 means full ink, as in Adobe's JPEGs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inversion {
    Yes,
    No,
    /// Writers disagree about a JPEG without Adobe's marker.
    Unknown,
}

impl Coding {
    pub fn planes(self) -> usize {
        match self {
            Self::Grey => 1,
            Self::Rgb | Self::Ycc(_) => 3,
            Self::Cmyk(_) | Self::Ycck(_) => 4,
        }
    }
}
