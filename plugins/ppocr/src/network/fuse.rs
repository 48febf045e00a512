//! Folding biases, batch normalization and activations into the filter before them.

use super::{
    Step,
    filter::Weights,
    layer::{Change, Layer},
    uses,
};

pub fn fuse(steps: Vec<Step<Weights>>) -> Vec<Step<Weights>> {
    let uses = uses(&steps);
    // For each of the given values, its number among the fused ones.
    let (mut fused, mut numbers) = (Vec::<Step<Weights>>::new(), vec![0_usize]);
    for Step { layer, inputs } in steps {
        let source = numbers[inputs[0]];
        let before = source.checked_sub(1).filter(|_| uses[inputs[0]] == 1);
        if before.is_some_and(|before| absorbs(&mut fused[before].layer, &layer)) {
            numbers.push(source);
        } else {
            fused.push(Step { layer, inputs: inputs.iter().map(|at| numbers[*at]).collect() });
            numbers.push(fused.len());
        }
    }
    fused
}

/// Makes `before` do the work of `layer` too, if it can.
fn absorbs(before: &mut Layer<Weights>, layer: &Layer<Weights>) -> bool {
    let Layer::Filter(filter @ Weights { activation: None, .. }) = before else { return false };
    match layer {
        Layer::InPlace(Change::Affine { scales, shifts }) => filter.fold(scales, shifts),
        Layer::InPlace(Change::Activation(activation)) => filter.activation = Some(*activation),
        _ => return false,
    }
    true
}
