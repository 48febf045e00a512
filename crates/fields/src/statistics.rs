//! Figures about many values.

/// Of two in the middle, the larger.
pub(crate) fn median(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}
