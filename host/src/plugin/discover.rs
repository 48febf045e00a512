//! Lists the plugins in the plugin folders without running any of their code.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use medialens_plugin_api::abi::{Entry, Plugin, SYMBOL_PREFIX};
use object::{
    Endianness, FileKind, Object, ObjectSymbol, ReadCache,
    elf::{FileHeader64, SHT_DYNSYM},
    read::{
        elf::{FileHeader, Sym},
        macho::{FatArch, MachOFatFile32, MachOFatFile64},
    },
};

use super::Origin;
use crate::error::{self, Error, Result};

/// Every plugin that was found, and every file that should have been one.
pub(crate) struct Registry {
    pub folders: Vec<PathBuf>,
    pub plugins: Vec<Origin>,
    pub rejected: Vec<(PathBuf, Error)>,
    pub linked: Vec<&'static Entry>,
}

impl Registry {
    /// The first file with an id wins, and any file wins over a linked plugin.
    pub fn discover(folders: Vec<PathBuf>, linked: Vec<&'static Entry>) -> Self {
        let mut registry = Self { folders, linked, plugins: Vec::new(), rejected: Vec::new() };
        for folder in registry.folders.clone() {
            match libraries_in(&folder) {
                Ok(paths) => paths.into_iter().for_each(|path| registry.add_file(path)),
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                Err(cause) => registry.rejected.push((folder, error::plugin_failed(cause))),
            }
        }
        for entry in registry.linked.clone() {
            match Plugin::linked(entry).id() {
                Ok(id) if registry.find(&id).is_some() => {}
                Ok(id) => registry.plugins.push(Origin { id, path: None }),
                Err(cause) => registry.rejected.push(("(linked)".into(), cause)),
            }
        }
        registry
    }

    pub fn find(&self, id: &str) -> Option<&Origin> {
        self.plugins.iter().find(|origin| origin.id == id)
    }

    fn add_file(&mut self, path: PathBuf) {
        let id = match exported_id(&path) {
            Ok(id) => id,
            Err(cause) => return self.rejected.push((path, cause)),
        };
        match self.find(&id).and_then(|first| first.path.as_ref()) {
            // A folder may be listed twice, and a library linked to under a second name.
            Some(first) if first.canonicalize().ok() == path.canonicalize().ok() => {}
            Some(first) => {
                let message = format!("duplicate id `{id}`: {} is used instead", first.display());
                self.rejected.push((path, error::plugin_failed(message)));
            }
            None => self.plugins.push(Origin { id, path: Some(path) }),
        }
    }
}

fn libraries_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let is_library = |path: &PathBuf| {
        let hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let extension = path.extension().unwrap_or_default();
        !hidden && ["so", "dylib"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    };
    let entries = fs::read_dir(folder)?.flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(is_library).collect();
    paths.sort();
    Ok(paths)
}

/// The id in a library's exports. Only its headers and exported symbols are read.
pub(crate) fn exported_id(path: &Path) -> Result<String> {
    let metadata = fs::metadata(path).map_err(error::io)?;
    if !metadata.is_file() {
        return Err(error::plugin_failed("not a shared library: it is not a file"));
    }
    let file = ReadCache::new(File::open(path).map_err(error::io)?);
    let names = exports(&file, metadata.len())
        .map_err(|cause| error::plugin_failed(format!("not a shared library ({cause})")))?;
    // Mach-O puts an underscore before every name.
    let mut ids = names.into_iter().filter_map(|name| {
        str::from_utf8(name).ok()?.trim_start_matches('_').strip_prefix(SYMBOL_PREFIX)
    });
    ids.next().map(String::from).ok_or_else(|| {
        error::plugin_failed(format!("not a medialens plugin: it exports no `{SYMBOL_PREFIX}*`"))
    })
}

/// The names of the symbols that a library defines for others.
fn exports(file: &ReadCache<File>, length: u64) -> object::Result<Vec<&[u8]>> {
    // The general parser would also read ELF's table for debuggers, which takes milliseconds.
    if let Ok(header) = FileHeader64::<Endianness>::parse(file) {
        let endian = header.endian()?;
        let table = header.sections(endian, file)?.symbols(endian, file, SHT_DYNSYM)?;
        let defined = table.iter().filter(|symbol| !symbol.is_undefined(endian));
        return defined.map(|symbol| table.symbol_name(endian, symbol)).collect();
    }
    // A universal library holds one for each processor, and all have the same names.
    let first = match FileKind::parse(file)? {
        FileKind::MachOFat32 => {
            MachOFatFile32::parse(file)?.arches().first().map(FatArch::file_range)
        }
        FileKind::MachOFat64 => {
            MachOFatFile64::parse(file)?.arches().first().map(FatArch::file_range)
        }
        _ => None,
    };
    let (offset, size) = first.unwrap_or((0, length));
    let library = object::File::parse(file.range(offset, size))?;
    let symbols = library.dynamic_symbols().chain(library.symbols());
    let exported = symbols.filter(|symbol| symbol.is_definition() && symbol.is_global());
    exported.map(|symbol| symbol.name_bytes()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A library for Apple Silicon that has nothing but one symbol.
    fn mach_o(symbol: &str) -> Vec<u8> {
        let names = format!("\0_{symbol}\0");
        let header = [0xfeed_facf, 0x0100_000c, 0, 6, 1, 24, 0, 0];
        let table = [2, 24, 56, 1, 72, names.len() as u32];
        let external_in_first_section = [1, 0x010f, 0, 0];
        let words = [&header[..], &table, &external_in_first_section].concat();
        words.into_iter().flat_map(u32::to_le_bytes).chain(names.bytes()).collect()
    }

    #[test]
    fn a_universal_library_has_the_id_of_a_plain_one() {
        let plain = mach_o(&format!("{SYMBOL_PREFIX}mine"));
        let size = plain.len() as u32;
        let narrow = [0xcafe_babe, 1, 0x0100_000c, 0, 28, size, 2];
        let wide = [0xcafe_babf, 1, 0x0100_000c, 0, 0, 40, 0, size, 3, 0];
        for header in [&[][..], &narrow, &wide] {
            let file = tempfile::NamedTempFile::new().unwrap();
            let header = header.iter().copied().flat_map(u32::to_be_bytes);
            fs::write(&file, Vec::from_iter(header.chain(plain.iter().copied()))).unwrap();
            assert_eq!(exported_id(file.path()).unwrap(), "mine");
        }
    }
}
