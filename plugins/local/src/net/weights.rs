//! A safetensors file, mapped into memory.

use std::{fs::File, ops::Range, os::unix::fs::FileExt, path::Path, sync::Arc};

use medialens_plugin_api::Result;
use memmap2::Mmap;
use safetensors::{Dtype, SafeTensors, tensor::Metadata};

use super::{Rows, stored::RawWeights};
use crate::failure::failed;

/// The tensors whose names start with a prefix.
#[derive(Clone)]
pub struct Weights {
    file: Arc<Mapped>,
    index: Arc<Metadata>,
    data_start: usize,
    prefix: String,
}

/// A tensor in the file, seen as its first dimension by all the others.
#[derive(Clone)]
pub struct Matrix {
    file: Arc<Mapped>,
    bytes: Range<usize>,
    is_bf16: bool,
    pub rows: usize,
    pub columns: usize,
}

struct Mapped {
    file: File,
    bytes: Mmap,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(failed)?;
        #[allow(unsafe_code, reason = "a binding")]
        // SAFETY: the mapping is only read. The host never changes a file that it has downloaded,
        // and a user's model folder must likewise stay as it is during a run.
        let bytes = unsafe { Mmap::map(&file) }.map_err(failed)?;
        // This also checks that every tensor lies inside the file.
        let (header_bytes, index) = SafeTensors::read_metadata(&bytes).map_err(failed)?;
        Ok(Self {
            file: Arc::new(Mapped { file, bytes }),
            index: Arc::new(index),
            data_start: 8 + header_bytes,
            prefix: String::new(),
        })
    }

    pub fn under(&self, name: impl std::fmt::Display) -> Self {
        Self { prefix: format!("{}{name}.", self.prefix), ..self.clone() }
    }

    pub fn has(&self, name: &str) -> bool {
        self.index.info(&format!("{}{name}", self.prefix)).is_some()
    }

    pub fn matrix(&self, name: &str) -> Result<Matrix> {
        let name = format!("{}{name}", self.prefix);
        let info =
            self.index.info(&name).ok_or_else(|| failed(format!("the weights have no {name}")))?;
        let (Some((&rows, others)), Dtype::BF16 | Dtype::F32) =
            (info.shape.split_first(), info.dtype)
        else {
            return Err(failed(format!(
                "{name} is {:?}, but only BF16 and F32 are read",
                info.dtype
            )));
        };
        Ok(Matrix {
            file: self.file.clone(),
            bytes: self.data_start + info.data_offsets.0..self.data_start + info.data_offsets.1,
            is_bf16: info.dtype == Dtype::BF16,
            rows,
            columns: others.iter().product(),
        })
    }

    pub fn vector(&self, name: &str) -> Result<Vec<f32>> {
        Ok(self.matrix(name)?.stored().widen())
    }
}

impl Matrix {
    pub(super) fn stored(&self) -> RawWeights<'_> {
        let bytes = &self.file.bytes[self.bytes.clone()];
        if self.is_bf16 {
            RawWeights::Bf16(bytes.as_chunks().0)
        } else {
            RawWeights::F32(bytes.as_chunks().0)
        }
    }

    /// Copies `f32` weights from the row `first` on. Unlike reading the mapping, this leaves none
    /// of them in the process's memory.
    pub(super) fn read(&self, first: usize, values: &mut [f32]) -> Result<()> {
        let start = self.bytes.start + first * self.columns * size_of::<f32>();
        self.file
            .file
            .read_exact_at(pulp::bytemuck::cast_slice_mut(values), start as u64)
            .map_err(failed)
    }

    pub fn to_rows(&self) -> Result<Rows> {
        Rows::new(self.stored().widen(), self.columns)
    }

    /// These rows: the embeddings of tokens or of positions.
    pub fn select(&self, rows: impl IntoIterator<Item = u32>) -> Result<Rows> {
        let mut values = Vec::new();
        for row in rows.into_iter().map(|row| row as usize) {
            let stored = self.stored().get(row * self.columns..(row + 1) * self.columns);
            values.extend(
                stored.ok_or_else(|| failed(format!("there is no embedding {row}")))?.widen(),
            );
        }
        Rows::new(values, self.columns)
    }
}
