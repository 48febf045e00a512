//! The nodes and constants of an ONNX file.

use std::collections::HashMap;

use medialens_plugin_api::{Error, Result};
use rten_onnx::onnx::{AttributeProto, DataType, ModelProto, NodeProto, TensorProto};

use super::failed;

/// These change only how values are indexed. PP-OCR has them to go from a map with its channels
/// first to a sequence with its channels last, and back, which here are one and the same.
const VIEWS: [&str; 5] = ["Identity", "Reshape", "Squeeze", "Transpose", "Unsqueeze"];

pub struct Graph {
    nodes: Vec<NodeProto>,
    /// For the name of each value, the node that makes it.
    makers: HashMap<String, usize>,
    initializers: HashMap<String, TensorProto>,
    output: String,
}

/// A constant. Integers are among them only as small shapes.
pub struct Tensor {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

/// What a node takes: the graph's input, a constant, or the output of an earlier node.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    graph: &'a Graph,
    name: &'a str,
    node: Option<&'a NodeProto>,
}

/// The graph, and the model's metadata.
pub fn read(model: ModelProto) -> Result<(Graph, HashMap<String, String>)> {
    let graph = model.graph.ok_or_else(|| failed("it has no graph"))?;
    let output = graph.output.into_iter().find_map(|output| output.name);
    let mut makers = HashMap::new();
    // Last to first, so that an input which a later node makes shows a cycle.
    for (index, node) in graph.node.iter().enumerate().rev() {
        makers.extend(node.output.iter().map(|name| (name.clone(), index)));
        if node.input.iter().any(|name| makers.contains_key(name)) {
            return Err(failed("its nodes are not in order"));
        }
    }
    let named = |tensor: TensorProto| Some((tensor.name.clone()?, tensor));
    let graph = Graph {
        nodes: graph.node,
        makers,
        initializers: graph.initializer.into_iter().filter_map(named).collect(),
        output: output.ok_or_else(|| failed("it has no output"))?,
    };
    let entries = model.metadata_props.into_iter();
    Ok((graph, entries.filter_map(|entry| entry.key.zip(entry.value)).collect()))
}

impl Graph {
    pub fn output(&self) -> Value<'_> {
        self.value(&self.output)
    }

    fn value<'a>(&'a self, name: &'a str) -> Value<'a> {
        Value { graph: self, name, node: self.makers.get(name).map(|index| &self.nodes[*index]) }
    }
}

impl<'a> Value<'a> {
    pub fn name(self) -> &'a str {
        self.name
    }

    /// Empty if no node makes it.
    pub fn operator(self) -> &'a str {
        self.node.and_then(|node| node.op_type.as_deref()).unwrap_or_default()
    }

    pub fn inputs(self) -> impl Iterator<Item = Self> {
        self.node.into_iter().flat_map(|node| &node.input).map(|name| self.graph.value(name))
    }

    pub fn input(self, index: usize) -> Result<Self> {
        self.inputs().nth(index).ok_or_else(|| self.unsupported())
    }

    /// The value that this is a view of, or itself.
    pub fn source(self) -> Self {
        let viewed = self.inputs().next().filter(|_| VIEWS.contains(&self.operator()));
        viewed.map_or(self, Self::source)
    }

    /// Its inputs, if `operator` makes it from so many.
    pub fn made_by<const N: usize>(self, operator: &str) -> Option<[Self; N]> {
        let source = self.source();
        let inputs = Vec::from_iter(source.inputs().map(Self::source));
        inputs.try_into().ok().filter(|_| source.operator() == operator)
    }

    pub fn constant(self) -> Option<Tensor> {
        let source = self.source();
        let own = || source.attribute("value")?.t.as_ref();
        let tensor = self.graph.initializers.get(source.name).or_else(own)?;
        let raw = tensor.raw_data.as_ref().map(|bytes| bytes.borrow());
        let values: Vec<f32> = match (tensor.data_type?, raw) {
            (DataType::FLOAT, None) => tensor.float_data.clone(),
            (DataType::FLOAT, Some(raw)) => {
                raw.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect()
            }
            (DataType::INT64, None) => tensor.int64_data.iter().map(|it| *it as f32).collect(),
            (DataType::INT64, Some(raw)) => {
                raw.as_chunks().0.iter().map(|bytes| i64::from_le_bytes(*bytes) as f32).collect()
            }
            _ => return None,
        };
        let shape = Vec::from_iter(tensor.dims.iter().map(|side| *side as usize));
        let count = shape.iter().try_fold(1_usize, |count, side| count.checked_mul(*side))?;
        (count > 0 && count == values.len()).then_some(Tensor { shape, values })
    }

    pub fn constant_input(self, index: usize) -> Result<Tensor> {
        self.input(index)?.constant().ok_or_else(|| self.unsupported())
    }

    pub fn number(self, name: &str) -> Option<f32> {
        self.attribute(name).and_then(|it| it.f.or(it.i.map(|integer| integer as f32)))
    }

    pub fn text(self, name: &str) -> Option<&'a str> {
        self.attribute(name)?.s.as_deref()
    }

    /// A list of so many sizes, or else `usual`.
    pub fn sizes<const N: usize>(self, name: &str, usual: [usize; N]) -> Result<[usize; N]> {
        let Some(list) = self.attribute(name) else { return Ok(usual) };
        let sizes = list.ints.iter().map(|size| u8::try_from(*size).ok().map(usize::from));
        let sizes = sizes.collect::<Option<Vec<_>>>().and_then(|sizes| sizes.try_into().ok());
        sizes.ok_or_else(|| self.unsupported())
    }

    pub fn unsupported(self) -> Error {
        failed(format!(
            "its {} `{}` is not as PP-OCR's networks have it",
            self.operator(),
            self.name
        ))
    }

    fn attribute(self, name: &str) -> Option<&'a AttributeProto> {
        self.node?.attribute.iter().find(|attribute| attribute.name.as_deref() == Some(name))
    }
}
