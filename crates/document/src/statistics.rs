//! Quantiles and shares.

/// The value that `share` of the values do not exceed.
pub(crate) fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values = Vec::from_iter(values);
    let at = (values.len().checked_sub(1)? as f32 * share) as usize;
    Some(*values.select_nth_unstable_by(at, f32::total_cmp).1)
}

pub(crate) fn median(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    quantile(values, 0.5)
}

/// The share of the items for which something holds. Of none it is 0.
pub(crate) fn share<T>(items: impl IntoIterator<Item = T>, holds: impl Fn(T) -> bool) -> f32 {
    let count = |(all, some), item| (all + 1, some + usize::from(holds(item)));
    let (all, some) = items.into_iter().fold((0_usize, 0), count);
    some as f32 / all.max(1) as f32
}
