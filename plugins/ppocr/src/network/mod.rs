//! A PP-OCR network, on kernels of our own.
//!
//! `onnx` reads the file, `lower` finds the layers in its nodes, and `fuse` folds what it can into
//! the convolutions. Every value is a [`Map`] with its channels last, and a sequence is a map one
//! pixel high.

mod attention;
mod filter;
mod fuse;
mod layer;
mod lower;
mod map;
mod onnx;
mod resample;
#[cfg(test)]
mod tests;

use std::{collections::HashMap, fmt::Display, fs, path::Path};

use medialens_kernels::Level;
use medialens_plugin_api::{Error, ErrorKind, Result};
use rten_onnx::onnx::ModelProto;

pub use self::map::{Map, Threads};
use self::{filter::Filter, layer::Layer, map::Buffers};

/// A layer, and the values that it takes. Value 0 is the input, and each step makes the next.
struct Step<F> {
    layer: Layer<F>,
    inputs: Vec<usize>,
}

pub struct Network {
    level: Level,
    steps: Vec<Step<Filter>>,
    metadata: HashMap<String, String>,
}

/// How often each value is taken.
fn uses<F>(steps: &[Step<F>]) -> Vec<usize> {
    let mut uses = vec![0; steps.len() + 1];
    steps.iter().flat_map(|step| &step.inputs).for_each(|input| uses[*input] += 1);
    uses
}

impl Network {
    pub fn load(path: &Path) -> Result<Self> {
        let model = ModelProto::parse_buf(&fs::read(path).map_err(failed)?).map_err(failed)?;
        Self::of(model, Level::best())
    }

    fn of(model: ModelProto, level: Level) -> Result<Self> {
        let (graph, metadata) = onnx::read(model)?;
        let packed = |Step { layer, inputs }: Step<filter::Weights>| Step {
            layer: layer.with_filter(|weights| weights.pack(level)),
            inputs,
        };
        let steps = fuse::fuse(lower::lower(&graph)?).into_iter().map(packed).collect();
        Ok(Self { level, steps, metadata })
    }

    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.metadata.get(key).map(String::as_str)
    }

    pub fn run(&self, input: Map, threads: Threads) -> Result<Map> {
        let mut buffers = Buffers::new(self.level, threads);
        let (mut values, mut uses) = (vec![input], uses(&self.steps));
        for Step { layer, inputs } in &self.steps {
            inputs.iter().for_each(|input| uses[*input] -= 1);
            let (input, buffers) = (&values[inputs[0]], &mut buffers);
            let output = match layer {
                Layer::Filter(filter) => filter.apply(input, buffers)?,
                Layer::InPlace(change) => {
                    // Of two inputs, the larger is changed, or one that no later step needs.
                    let mut both = [inputs[0], inputs[inputs.len() - 1]];
                    both.sort_by_key(|at| (values[*at].len(), uses[*at] == 0));
                    let [other, target] = both;
                    let is_spare = uses[target] == 0 && (inputs.len() == 1 || other != target);
                    let map = &mut values[target];
                    let mut output = if is_spare { map.take() } else { buffers.copy(map) };
                    change.apply(&mut output, &values[other], buffers)?;
                    output
                }
                Layer::Concat => resample::concat(
                    &Vec::from_iter(inputs.iter().map(|at| &values[*at])),
                    buffers,
                )?,
                Layer::Mean => resample::mean(input, buffers),
                Layer::MaxPool(window) => resample::max_pool(input, *window, buffers),
                Layer::AveragePool(window) => resample::average_pool(input, *window, buffers),
                Layer::Upsample(factors) => resample::upsample(input, *factors, buffers),
                Layer::Attention { heads } => attention::attend(input, *heads, buffers)?,
            };
            for input in inputs.iter().filter(|input| uses[**input] == 0) {
                buffers.give_back(values[*input].take());
            }
            values.push(output);
        }
        Ok(values.pop().unwrap_or_default())
    }
}

/// A model may be the user's own.
fn check_shapes(do_they_agree: bool) -> Result<()> {
    do_they_agree.then_some(()).ok_or_else(|| failed("the shapes of its layers do not agree"))
}

pub fn failed(cause: impl Display) -> Error {
    Error::new(ErrorKind::PluginFailed, cause)
}
