//! Matrix products, straight from the `gemm` crate that candle uses too. Candle's own `matmul` reads
//! `/proc/cpuinfo` on every call to count the cores, and attention makes thousands of calls.
#![allow(unsafe_code, reason = "a binding")]

use candle_core::{CpuStorage, CustomOp2, Layout, Shape, Tensor, bail};
use gemm::Parallelism;

use crate::failure::Outcome;

/// On all threads.
pub fn product(left: &Tensor, right: &Tensor) -> Outcome<Tensor> {
    Ok(left.apply_op2_no_bwd(right, &Product(Parallelism::Rayon(rayon::current_num_threads())))?)
}

/// On this thread, for work that is already shared out.
pub fn small_product(left: &Tensor, right: &Tensor) -> Outcome<Tensor> {
    Ok(left.apply_op2_no_bwd(right, &Product(Parallelism::None))?)
}

struct Product(Parallelism);

impl CustomOp2 for Product {
    fn name(&self) -> &'static str {
        "product"
    }

    fn cpu_fwd(
        &self,
        left: &CpuStorage,
        left_layout: &Layout,
        right: &CpuStorage,
        right_layout: &Layout,
    ) -> candle_core::Result<(CpuStorage, Shape)> {
        let (left, right) = (Operand::new(left, left_layout)?, Operand::new(right, right_layout)?);
        if left.columns != right.rows {
            bail!("cannot multiply {:?} by {:?}", left_layout.shape(), right_layout.shape());
        }
        let mut output = vec![0.0_f32; left.rows * right.columns];
        // SAFETY: `Operand::new` has checked that every element that the strides reach lies in its
        // slice, and `output` has a place for each of its rows and columns.
        unsafe {
            #[rustfmt::skip]
            gemm::gemm(
                left.rows, right.columns, left.columns,
                output.as_mut_ptr(), 1, right.columns as isize, false,
                left.values.as_ptr(), left.column_stride, left.row_stride,
                right.values.as_ptr(), right.column_stride, right.row_stride,
                0.0, 1.0, false, false, false, self.0,
            );
        }
        Ok((CpuStorage::F32(output), (left.rows, right.columns).into()))
    }
}

struct Operand<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    row_stride: isize,
    column_stride: isize,
}

impl<'a> Operand<'a> {
    fn new(storage: &'a CpuStorage, layout: &Layout) -> candle_core::Result<Self> {
        let (&[rows @ (1..), columns @ (1..)], &[row_stride, column_stride]) =
            (layout.dims(), layout.stride())
        else {
            bail!("{:?} is not a matrix", layout.shape())
        };
        let (first, span) =
            (layout.start_offset(), (rows - 1) * row_stride + (columns - 1) * column_stride);
        let Some(values) = storage.as_slice::<f32>()?.get(first..=first + span) else {
            bail!("a matrix reaches past its storage")
        };
        Ok(Self {
            values,
            rows,
            columns,
            row_stride: row_stride as isize,
            column_stride: column_stride as isize,
        })
    }
}

#[cfg(test)]
mod tests {
    use candle_core::Device;

    use super::*;

    #[test]
    fn matches_candle_on_views() {
        let whole =
            Tensor::arange(0.0_f32, 600.0, &Device::Cpu).unwrap().reshape((20, 30)).unwrap();
        let (left, right) =
            (whole.narrow(0, 3, 5).unwrap(), whole.narrow(0, 9, 7).unwrap().t().unwrap());
        let expected: Vec<Vec<f32>> = left.matmul(&right).unwrap().to_vec2().unwrap();
        assert_eq!(product(&left, &right).unwrap().to_vec2::<f32>().unwrap(), expected);
        assert_eq!(small_product(&left, &right).unwrap().to_vec2::<f32>().unwrap(), expected);
        assert!(product(&left, &left).is_err());
    }
}
