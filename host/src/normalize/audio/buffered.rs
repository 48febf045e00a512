//! Samples that have been decoded, and not yet used.

use std::collections::VecDeque;

use super::Samples;
use crate::{error::Result, run::Deadline};

pub(super) struct Buffered {
    pub source: Box<dyn Samples>,
    waiting: VecDeque<i16>,
    has_more: bool,
}

impl Buffered {
    pub fn new(source: Box<dyn Samples>) -> Self {
        Self { source, waiting: VecDeque::new(), has_more: true }
    }

    /// Decodes until more than `len` samples wait, or all that are left.
    pub fn decode_ahead(&mut self, len: usize, deadline: &Deadline) -> Result<()> {
        let mut samples = Vec::new();
        while self.has_more && self.waiting.len() <= len {
            deadline.check()?;
            self.has_more = self.source.read(&mut samples, deadline)?;
            self.waiting.extend(samples.drain(..));
        }
        Ok(())
    }

    pub fn waiting(&mut self) -> &[i16] {
        self.waiting.make_contiguous()
    }

    /// The next samples, up to `len`.
    pub fn take(&mut self, len: usize) -> Vec<i16> {
        self.waiting.drain(..len.min(self.waiting.len())).collect()
    }

    pub fn is_done(&self) -> bool {
        !self.has_more && self.waiting.is_empty()
    }
}
