//! What the files in a container inherit from it.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use super::Selection;

/// An input may unpack to this much, and to so many times its own size on top.
const MIN_ALLOWANCE: u64 = 256 << 20;
const ALLOWANCE_PER_BYTE: u64 = 100;
/// It guards the disk, so only real bytes count against it.
const MAX_UNPACKED_BYTES: u64 = 16 << 30;

/// The rules and limits that a file inherits from the containers around it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Nesting {
    pub admission: Admission,
    /// How many containers it is in.
    pub depth: u8,
    /// One of them is a mail.
    pub is_in_mail: bool,
    /// It took a password to get at, so nothing about it may be cached.
    pub is_protected: bool,
    pub allowance: Allowance,
    /// The globs that choose among its members.
    pub selection: Option<Arc<Selection>>,
}

/// Whose rules admitted the outermost file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Admission {
    /// The user named it.
    #[default]
    Unrestricted,
    Sandbox,
    Download,
}

/// The bytes that may still be unpacked from one input, at all its depths together.
#[derive(Clone, Debug, Default)]
pub(crate) struct Allowance {
    /// What the input's size allows.
    by_size: Arc<AtomicU64>,
    /// What any input is allowed.
    at_most: Arc<AtomicU64>,
}

impl Nesting {
    /// The nesting of the members of a container that has this one.
    pub fn of_members(&self, container_len: u64) -> Self {
        let whole = MIN_ALLOWANCE + container_len.saturating_mul(ALLOWANCE_PER_BYTE);
        let allowance = match self.depth {
            0 => Allowance {
                by_size: Arc::new(whole.into()),
                at_most: Arc::new(MAX_UNPACKED_BYTES.into()),
            },
            _ => self.allowance.clone(),
        };
        Self { depth: self.depth + 1, allowance, ..self.clone() }
    }
}

impl Allowance {
    pub fn left(&self) -> u64 {
        self.by_size.load(Ordering::Relaxed).min(self.at_most.load(Ordering::Relaxed))
    }

    /// `overhead` is what members and containers count for beside their bytes.
    pub fn spend(&self, bytes: u64, overhead: u64) {
        for (left, spent) in [(&self.by_size, bytes + overhead), (&self.at_most, bytes)] {
            left.update(Ordering::Relaxed, Ordering::Relaxed, |left| left.saturating_sub(spent));
        }
    }
}
