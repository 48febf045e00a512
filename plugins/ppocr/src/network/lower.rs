//! From ONNX's nodes to layers.
//!
//! An export spells out an activation or an attention as many small nodes. Going back from the
//! output finds each by its last node, and never meets the nodes that only compute shapes.

use std::{collections::HashMap, iter};

use medialens_kernels::{Activation, Padding, Window};
use medialens_plugin_api::Result;

use super::{
    Step,
    filter::{Kind, Weights},
    layer::{Change, Layer},
    onnx::{Graph, Tensor, Value},
};

/// A layer, and the values that it takes.
type Found<'a> = (Layer<Weights>, Vec<Value<'a>>);

pub fn lower(graph: &Graph) -> Result<Vec<Step<Weights>>> {
    let mut lowered = Lowered::default();
    lowered.number(graph.output())?;
    Ok(lowered.steps)
}

#[derive(Default)]
struct Lowered<'a> {
    steps: Vec<Step<Weights>>,
    numbers: HashMap<&'a str, usize>,
}

impl<'a> Lowered<'a> {
    /// Adds the steps that make a value, unless they are there.
    fn number(&mut self, value: Value<'a>) -> Result<usize> {
        let value = value.source();
        if value.operator().is_empty() {
            return Ok(0);
        }
        if let Some(number) = self.numbers.get(value.name()) {
            return Ok(*number);
        }
        let (layer, inputs) = match composite(value) {
            Some(found) => found,
            None => single(value)?,
        };
        let inputs = inputs.into_iter().map(|input| self.number(input)).collect::<Result<_>>()?;
        self.steps.push(Step { layer, inputs });
        self.numbers.insert(value.name(), self.steps.len());
        Ok(self.steps.len())
    }
}

/// A layer of several nodes, of which this is the last.
fn composite(last: Value) -> Option<Found> {
    let in_place = |(change, input)| (Layer::InPlace(change), vec![input]);
    gelu(last).or_else(|| silu(last)).or_else(|| normalize(last)).map(in_place).or(attention(last))
}

/// `x * (erf(x / √2) + 1) * 0.5`
fn gelu(last: Value) -> Option<(Change, Value)> {
    let [product, _] = last.made_by("Mul")?;
    let [x, sum] = product.made_by("Mul")?;
    let [erf, _] = sum.made_by("Add")?;
    erf.made_by::<1>("Erf").map(|_| (Change::Activation(Activation::Gelu), x))
}

/// `x * sigmoid(x)`
fn silu(last: Value) -> Option<(Change, Value)> {
    let [x, sigmoid] = last.made_by("Mul")?;
    let [same] = sigmoid.made_by("Sigmoid")?;
    (same.name() == x.name()).then_some((Change::Activation(Activation::Silu), x))
}

/// `(x - mean) / sqrt(variance + epsilon)`
fn normalize(last: Value) -> Option<(Change, Value)> {
    let [centred, deviation] = last.made_by("Div")?;
    let [x, _] = centred.made_by("Sub")?;
    let [sum] = deviation.made_by("Sqrt")?;
    let [_, epsilon] = sum.made_by("Add")?;
    Some((Change::Normalize { epsilon: epsilon.constant()?.values[0] }, x))
}

/// `softmax(q k) v`, where all three are cut from one value, reshaped to `[.., 3, heads, size]`.
fn attention(last: Value) -> Option<Found> {
    let [shares, values] = last.made_by("MatMul")?;
    shares.made_by::<1>("Softmax")?;
    let mut earlier = iter::successors(Some(values), |value| value.inputs().next());
    let reshape = earlier.find(|value| value.operator() == "Reshape")?;
    let [_, _, 3.0, heads, _] = reshape.constant_input(1).ok()?.values[..] else { return None };
    (heads >= 1.0).then(|| (Layer::Attention { heads: heads as usize }, vec![reshape]))
}

/// The layer of one node.
fn single(node: Value) -> Result<Found> {
    let (first, number) = (node.input(0)?, |name, usual| node.number(name).unwrap_or(usual));
    let activation = |activation| Layer::InPlace(Change::Activation(activation));
    let layer = match node.operator() {
        "Add" | "Mul" | "Div" => return arithmetic(node),
        "Concat" if number("axis", 0.0) == 1.0 => {
            return Ok((Layer::Concat, node.inputs().collect()));
        }
        "Conv" => Layer::Filter(convolution(node)?),
        "ConvTranspose" => Layer::Filter(transposed_convolution(node)?),
        "MatMul" => Layer::Filter(linear(node)?),
        "BatchNormalization" => Layer::InPlace(batch_normalization(node)?),
        "Relu" => activation(Activation::Relu),
        "Sigmoid" => activation(Activation::Sigmoid),
        "HardSigmoid" => activation(Activation::HardSigmoid {
            slope: number("alpha", 0.2),
            offset: number("beta", 0.5),
        }),
        "HardSwish" => activation(Activation::HardSwish),
        "Softmax" => Layer::InPlace(Change::Softmax),
        "GlobalAveragePool" => Layer::Mean,
        "ReduceMean" if node.sizes("axes", [2, 3])? == [2, 3] => Layer::Mean,
        "MaxPool" => Layer::MaxPool(window(node, node.sizes("kernel_shape", [0; 2])?)?),
        "AveragePool" => Layer::AveragePool(window(node, node.sizes("kernel_shape", [0; 2])?)?),
        "Resize" if node.text("mode").is_none_or(|mode| mode == "nearest") => {
            let [1.0, 1.0, down @ 1.0..=64.0, across @ 1.0..=64.0] =
                node.constant_input(2)?.values[..]
            else {
                return Err(node.unsupported());
            };
            Layer::Upsample([down as usize, across as usize])
        }
        _ => return Err(node.unsupported()),
    };
    Ok((layer, vec![first]))
}

fn arithmetic(node: Value) -> Result<Found> {
    let (a, b) = (node.input(0)?, node.input(1)?);
    let affine = |scales, shifts, input| (Change::Affine { scales, shifts }, vec![input]);
    let (change, inputs) = match (node.operator(), a.constant(), b.constant()) {
        ("Add", None, None) => (Change::Add, vec![a, b]),
        ("Mul", None, None) => (Change::Multiply, vec![a, b]),
        ("Add", None, Some(it)) => affine(vec![1.0], it.values, a),
        ("Add", Some(it), None) => affine(vec![1.0], it.values, b),
        ("Mul", None, Some(it)) => affine(it.values, vec![0.0], a),
        ("Mul", Some(it), None) => affine(it.values, vec![0.0], b),
        ("Div", None, Some(it)) => {
            affine(it.values.into_iter().map(f32::recip).collect(), vec![0.0], a)
        }
        _ => return Err(node.unsupported()),
    };
    Ok((Layer::InPlace(change), inputs))
}

fn batch_normalization(node: Value) -> Result<Change> {
    let [scales, shifts, means, variances] = [1, 2, 3, 4].map(|at| node.constant_input(at));
    let epsilon = node.number("epsilon").unwrap_or(1e-5);
    let scales: Vec<f32> = iter::zip(scales?.values, variances?.values)
        .map(|(scale, variance)| scale / (variance + epsilon).sqrt())
        .collect();
    let shifts = iter::zip(shifts?.values, means?.values).zip(&scales);
    let shifts = shifts.map(|((shift, mean), scale)| shift - mean * scale).collect();
    Ok(Change::Affine { scales, shifts })
}

fn window(node: Value, size: [usize; 2]) -> Result<Window> {
    let [top, left, bottom, right] = node.sizes("pads", [0; 4])?;
    let padding = match node.text("auto_pad") {
        None | Some("NOTSET" | "VALID") => Padding::Fixed([top, left], [bottom, right]),
        Some("SAME_UPPER") => Padding::Same,
        Some(_) => return Err(node.unsupported()),
    };
    let stride = node.sizes("strides", [1; 2])?;
    if size.contains(&0) || stride.contains(&0) || node.sizes("dilations", [1; 2])? != [1; 2] {
        return Err(node.unsupported());
    }
    Ok(Window { size, stride, padding })
}

fn convolution(node: Value) -> Result<Weights> {
    let Tensor { shape, values } = node.constant_input(1)?;
    let [outputs, seen, height, width] = shape[..] else { return Err(node.unsupported()) };
    let (kind, inputs) = match node.number("group").unwrap_or(1.0) as usize {
        1 => (Kind::Dense, seen),
        groups if groups == outputs && seen == 1 => (Kind::Depthwise, outputs),
        _ => return Err(node.unsupported()),
    };
    let taps = height * width;
    let values = values.chunks(seen * taps).flat_map(|own| transposed(own, taps)).collect();
    let (window, bias) = (window(node, [height, width])?, bias(node, outputs)?);
    Ok(Weights { kind, window, inputs, values, bias, activation: None })
}

fn transposed_convolution(node: Value) -> Result<Weights> {
    let Tensor { shape, values } = node.constant_input(1)?;
    let [inputs, outputs, height, width] = shape[..] else { return Err(node.unsupported()) };
    let (size, taps) = ([height, width], height * width);
    if window(node, size)? != (Window { size, stride: size, ..Window::POINT }) {
        return Err(node.unsupported());
    }
    let by_tap: Vec<f32> =
        values.chunks(outputs * taps).flat_map(|it| transposed(it, taps)).collect();
    let values = transposed(&by_tap, outputs * taps).collect();
    let (kind, bias) = (Kind::Enlarging(size), bias(node, outputs)?.repeat(taps));
    Ok(Weights { kind, window: Window::POINT, inputs, values, bias, activation: None })
}

fn linear(node: Value) -> Result<Weights> {
    let Tensor { shape, values } = node.constant_input(1)?;
    let [inputs, outputs] = shape[..] else { return Err(node.unsupported()) };
    let (values, bias) = (transposed(&values, outputs).collect(), vec![0.0; outputs]);
    Ok(Weights { kind: Kind::Dense, window: Window::POINT, inputs, values, bias, activation: None })
}

fn bias(node: Value, outputs: usize) -> Result<Vec<f32>> {
    let Ok(bias) = node.input(2) else { return Ok(vec![0.0; outputs]) };
    let bias = bias.constant().filter(|bias| bias.values.len() == outputs);
    bias.map(|bias| bias.values).ok_or_else(|| node.unsupported())
}

/// The columns of a matrix with rows of this length, one after another.
fn transposed(matrix: &[f32], length: usize) -> impl Iterator<Item = f32> {
    (0..length).flat_map(move |column| matrix[column..].iter().step_by(length).copied())
}
