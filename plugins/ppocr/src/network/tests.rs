use rten_onnx::onnx::{DataType, GraphProto, NodeProto, TensorProto, ValueInfoProto};

use super::*;

/// Nodes such as `y Relu x`, of which the last makes the output. `x` is the input.
fn network(nodes: &[&str]) -> Result<Network> {
    let constants: [(&str, &[i64], &[f32]); 5] = [
        ("mix", &[2, 2, 1, 1], &[1.0, 1.0, 1.0, -1.0]),
        ("square", &[2, 2], &[0.0, 1.0, 2.0, 0.0]),
        ("pair", &[2], &[1.0, 2.0]),
        ("fours", &[2], &[4.0, 4.0]),
        ("three", &[1], &[3.0]),
    ];
    let constant = |(name, shape, values): (&str, &[i64], &[f32])| {
        let mut tensor = TensorProto::default();
        (tensor.name, tensor.data_type) = (Some(name.into()), Some(DataType::FLOAT));
        (tensor.dims, tensor.float_data) = (shape.into(), values.into());
        tensor
    };
    let node = |text: &&str| {
        let mut words = text.split(' ').map(String::from);
        let (output, op_type) = (Vec::from_iter(words.next()), words.next());
        NodeProto { output, op_type, input: words.collect(), ..NodeProto::default() }
    };
    let node = Vec::from_iter(nodes.iter().map(node));
    let name = node.last().map(|last| last.output[0].clone());
    let output = vec![ValueInfoProto { name, ..ValueInfoProto::default() }];
    let initializer = constants.map(constant).into();
    let graph = GraphProto { node, initializer, output, ..GraphProto::default() };
    Network::of(ModelProto { graph: Some(graph), ..ModelProto::default() }, Level::best())
}

/// Runs it on two pixels, `[1, 5]` and `[6, 2]`.
fn run(network: &Network) -> Result<Vec<f32>> {
    let mut input = Map::zeros([1, 2], 2);
    input.copy_from_slice(&[1.0, 5.0, 6.0, 2.0]);
    Ok(network.run(input, Threads::One)?.iter().map(|it| (it * 10.0).round() / 10.0).collect())
}

#[test]
fn normalization_and_activation_become_part_of_their_convolution() {
    let nodes = ["a Conv x mix pair", "b BatchNormalization a pair pair pair fours", "c Relu b"];
    let network = network(&nodes).unwrap();
    assert_eq!((network.steps.len(), run(&network).unwrap()), (1, vec![4.0, 0.0, 5.0, 6.0]));
}

#[test]
fn a_value_that_is_taken_twice_is_neither_fused_nor_overwritten() {
    let network = network(&["a Conv x mix", "b Relu a", "c Add a b", "d Mul c x"]).unwrap();
    assert_eq!(run(&network).unwrap(), [12.0, -20.0, 96.0, 16.0]);
}

#[test]
fn names_what_it_cannot_run() {
    let cause = |nodes: &[&str]| network(nodes).and_then(|it| run(&it)).unwrap_err().message;
    assert!(cause(&["a Relu x", "b LSTM a"]).contains("LSTM `b`"));
    assert!(cause(&["a Relu b", "b Relu a"]).contains("not in order"));
    assert!(cause(&["a Conv x mix three"]).contains("Conv `a`"));
}

#[test]
fn no_graph_makes_it_panic() {
    let operators = "Add Mul Div Conv ConvTranspose MatMul BatchNormalization Relu Softmax Reshape \
        GlobalAveragePool MaxPool Resize Concat Sigmoid";
    let (mut random, mut ran) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..5000 {
        let mut names = ["x", "mix", "square", "pair", "three"].map(String::from).to_vec();
        let mut nodes = Vec::new();
        for at in 0..random.usize(1..4) {
            let operator = random.choice(Vec::from_iter(operators.split(' '))).unwrap();
            let inputs = (0..random.usize(..6)).map(|_| &*names[random.usize(..names.len())]);
            let inputs = String::from_iter(inputs.map(|name| format!(" {name}")));
            nodes.push(format!("n{at} {operator}{inputs}"));
            names.push(format!("n{at}"));
        }
        let network = network(&Vec::from_iter(nodes.iter().map(String::as_str)));
        ran += usize::from(network.and_then(|it| run(&it)).is_ok());
    }
    assert!(ran > 500, "{ran}");
}
