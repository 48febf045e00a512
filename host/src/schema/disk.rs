//! Reads a schema's files, within one limit for them all.

use std::{
    collections::BTreeMap,
    path::{self, Path},
};

use serde_json::Value;
use url::Url;

use super::{Mistake, bundle, limits, locate::parse_json, written::SchemaFiles};
use crate::{
    error::{self, Result},
    text,
};

#[derive(Default)]
pub(super) struct FileLoader {
    bytes_read: u64,
    files: Vec<(Url, Value)>,
    /// The highest folder that a reference has passed through.
    top: Option<Url>,
}

impl FileLoader {
    pub fn read(&mut self, path: &Path) -> Result<String> {
        self.bytes_read += path.metadata().map_or(0, |file| file.len());
        if self.bytes_read > limits::MAX_BYTES {
            return Err(limits::too_many_bytes());
        }
        text::read(path)
    }

    /// A schema with the files that it names from `file`, and the same as one document.
    pub fn fold(
        mut self,
        schema: Value,
        file: Option<&Path>,
    ) -> Result<(SchemaFiles, Value), Mistake> {
        let file = file.and_then(|file| Url::from_file_path(path::absolute(file).ok()?).ok());
        let folded =
            bundle::fold(schema.clone(), file.clone(), &mut |from, path| self.open(from, path))?;
        // Below the top, no name says where on this machine the files were.
        let key = |address: &Url| {
            Some(address.as_str().strip_prefix(self.top.as_ref()?.as_str())?.to_owned())
        };
        let files =
            self.files.iter().filter_map(|(address, file)| Some((key(address)?, file.clone())));
        let files: BTreeMap<_, _> = files.collect();
        Ok((SchemaFiles { schema, file: file.as_ref().and_then(key), files }, folded))
    }

    fn open(&mut self, from: &Url, relative: &str) -> Result<Value> {
        let address = from.join(relative).map_err(error::config)?;
        let path = address.to_file_path().ok().filter(|path| path.is_file());
        let file = parse_json(&self.read(&path.ok_or_else(|| error::config("no such file"))?)?)?;
        limits::check_size(&file)?;
        let climb = format!("./{}", "../".repeat(relative.matches("..").count()));
        let folders = [self.top.take(), from.join(&climb).ok()];
        self.top = folders.into_iter().flatten().min_by_key(|folder| folder.as_str().len());
        self.files.push((address, file.clone()));
        Ok(file)
    }
}
