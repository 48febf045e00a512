//! A network's activations, as a matrix.

use std::slice::{ChunksExact, ChunksExactMut};

use medialens_plugin_api::Result;

use crate::failure::failed;

/// One row of features for each token.
#[derive(Clone, Debug, PartialEq)]
pub struct Rows {
    values: Vec<f32>,
    width: usize,
}

impl Rows {
    pub fn new(values: Vec<f32>, width: usize) -> Result<Self> {
        check_shapes(width > 0 && values.len().is_multiple_of(width))?;
        Ok(Self { values, width })
    }

    /// The rows of all `parts`, in order.
    pub fn stacked(parts: &[Self]) -> Result<Self> {
        let width = parts.first().map_or(0, Self::width);
        check_shapes(parts.iter().all(|part| part.width == width))?;
        Self::new(parts.iter().flat_map(Self::values).copied().collect(), width)
    }

    pub fn count(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn values(&self) -> &[f32] {
        &self.values
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    pub fn into_values(self) -> Vec<f32> {
        self.values
    }

    pub fn iter(&self) -> ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width)
    }

    pub fn iter_mut(&mut self) -> ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.width)
    }

    /// `count` rows from the `first` on.
    pub fn slice(&self, first: usize, count: usize) -> Self {
        Self { values: self.values[first * self.width..][..count * self.width].into(), ..*self }
    }

    /// Drops all but the last `count` rows.
    pub fn last(mut self, count: usize) -> Self {
        self.values.drain(..self.count().saturating_sub(count) * self.width);
        self
    }

    pub fn plus(self, other: &Self) -> Result<Self> {
        self.combined(other, |a, b| a + b)
    }

    pub fn times(self, other: &Self) -> Result<Self> {
        self.combined(other, |a, b| a * b)
    }

    fn combined(mut self, other: &Self, combine: impl Fn(f32, f32) -> f32) -> Result<Self> {
        check_shapes((self.count(), self.width) == (other.count(), other.width))?;
        self.values.iter_mut().zip(&other.values).for_each(|(a, b)| *a = combine(*a, *b));
        Ok(self)
    }
}

/// Shapes come from a model's files, which may be a user's own.
pub fn check_shapes(do_shapes_agree: bool) -> Result<()> {
    match do_shapes_agree {
        true => Ok(()),
        false => Err(failed("the shapes of the model's weights do not fit its configuration")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_that_do_not_agree_are_an_error() {
        let rows = |count: usize, width: usize| Rows::new(vec![1.0; count * width], width).unwrap();
        assert!(Rows::new(vec![1.0; 5], 2).is_err() && Rows::new(Vec::new(), 0).is_err());
        assert!(rows(2, 3).plus(&rows(3, 2)).is_err());
        assert!(Rows::stacked(&[rows(2, 3), rows(3, 2)]).is_err());
        assert_eq!(Rows::stacked(&[rows(2, 3), rows(1, 3)]).unwrap(), rows(3, 3));
    }
}
