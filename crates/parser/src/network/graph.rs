//! An ONNX graph, which holds no weights of its own.

use asktab_weights::Tensor;
use rten::{Model, ModelOptions, Value, ValueOrView, op_registry};

use super::Result;

pub(super) struct Graph(Model);

/// A graph finds each weight under its name. Only the operators that the graphs use are linked.
pub(super) fn options(weights: Vec<Tensor>) -> ModelOptions {
    let mut options = ModelOptions::with_ops(op_registry!(
        Add,
        Cast,
        Concat,
        ConstantOfShape,
        Div,
        Equal,
        Expand,
        Gather,
        Gelu,
        Identity,
        LayerNormalization,
        MatMul,
        Mul,
        Range,
        ReduceMax,
        ReduceMean,
        ReduceSum,
        Relu,
        Reshape,
        Shape,
        Slice,
        Softmax,
        Split,
        Sqrt,
        Sub,
        Transpose,
        Unsqueeze,
        Where,
        Clip
    ));
    for Tensor { name, values } in weights {
        options.external_data(&format!("{name}.data"), bytemuck::cast_slice(&values).to_vec());
    }
    options
}

impl Graph {
    pub fn load(options: &ModelOptions, graph: &'static [u8]) -> Result<Self> {
        Ok(Self(options.load_static_slice(graph)?))
    }

    /// Inputs and outputs are in the order of the module's `forward`.
    pub fn run<const N: usize>(&self, inputs: Vec<ValueOrView>) -> Result<[Value; N]> {
        let inputs = self.0.input_ids().iter().copied().zip(inputs).collect();
        Ok(self.0.run_n(inputs, self.0.output_ids().try_into()?, None)?)
    }
}
