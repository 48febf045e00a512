//! Matrix products.

use medialens_kernels::{Bf16, Level, Packed};
use medialens_plugin_api::Result;
use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::Matrix;

use super::Rows;
use crate::failure::failed;

/// The right side of a product.
pub enum Factor<'a> {
    Plain(Matrix<'a>),
    Packed(PackedBMatrix<f32>),
}

impl<'a> Factor<'a> {
    /// The matrix whose rows lie one after another in `values`.
    pub fn of_rows(values: &'a [f32], width: usize) -> Result<Self> {
        matrix(values, width).map(Self::Plain)
    }

    /// The matrix whose columns do.
    pub fn of_columns(values: &'a [f32], height: usize) -> Result<Self> {
        Ok(Self::Plain(matrix(values, height)?.transposed()))
    }

    /// Laid out as the kernels read it, which every product does otherwise.
    pub fn packed(self) -> Self {
        match self {
            Self::Plain(matrix) => Self::Packed(GemmExecutor::<f32>::new().prepack_b(matrix)),
            packed => packed,
        }
    }

    /// The product of the rows in `left` and this.
    pub fn after(&self, left: &[f32]) -> Result<Vec<f32>> {
        let right = match self {
            Self::Plain(matrix) => GemmInputB::Unpacked(*matrix),
            Self::Packed(matrix) => GemmInputB::Packed(matrix),
        };
        let left = GemmInputA::Unpacked(matrix(left, right.rows())?);
        let mut output = vec![0.0; left.rows() * right.cols()];
        GemmExecutor::new()
            .gemm(&mut output, left, right, GemmOptions::default())
            .map_err(failed)?;
        Ok(output)
    }
}

/// The dot product of each row of `inputs` with each row of `weights`, as (input, weight row).
pub fn bf16_product(weights: &[Bf16], inputs: &Rows) -> Vec<f32> {
    /// Rows that one thread takes.
    const TASK_ROWS: usize = medialens_kernels::ROW_BLOCK;
    let packed = Packed::new(Level::best(), weights, inputs.width(), &[]);
    let mut products = vec![0.0; inputs.count() * packed.outputs()];
    let blocks = inputs.values().par_chunks(TASK_ROWS * packed.inputs());
    let tasks = blocks.zip(products.par_chunks_mut(TASK_ROWS * packed.outputs()));
    tasks.for_each(|(inputs, products)| packed.multiply(inputs, products));
    products
}

pub fn matrix<T>(values: &[T], width: usize) -> Result<Matrix<'_, T>> {
    Matrix::try_from_data([values.len() / width.max(1), width], values).map_err(failed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_columns_and_packing_give_one_product() {
        let left = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
        let (rows, columns) =
            ([1.0, 0.0, 0.0, 10.0, 100.0, 0.0], [1.0, 0.0, 100.0, 0.0, 10.0, 0.0]);
        for factor in [Factor::of_rows(&rows, 2), Factor::of_columns(&columns, 3)] {
            let factor = factor.unwrap();
            assert_eq!(factor.after(&left).unwrap(), [301.0, 20.0, 604.0, 50.0]);
            assert!(factor.after(&left[..4]).is_err());
            assert_eq!(factor.packed().after(&left).unwrap(), [301.0, 20.0, 604.0, 50.0]);
        }
    }
}
