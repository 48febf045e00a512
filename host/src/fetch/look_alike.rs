//! Finds a file whose name looks the same as the typed one, but has other code points.
//!
//! macOS names screenshots with a narrow no-break space and a curly apostrophe, and stores accents
//! apart from their letters. Nobody types them that way.

use std::{
    collections::HashMap,
    ffi::{OsStr, OsString},
    fs,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::SystemTime,
};

use unicode_normalization::UnicodeNormalization;

/// How many folders' names are remembered.
const MAX_FOLDERS: usize = 64;

/// A folder's names, keyed by their appearance. The value is `None` if two names look alike.
pub(super) struct FolderListing(HashMap<String, Option<OsString>>);

/// Remembers folders until they change, or each missing file would list its folder anew.
#[derive(Default)]
pub(super) struct LookAlikes(Mutex<HashMap<PathBuf, (SystemTime, FolderListing)>>);

impl FolderListing {
    pub fn of(names: impl Iterator<Item = OsString>) -> Self {
        let mut all = HashMap::new();
        for name in names {
            if let Some(key) = name.to_str().map(appearance) {
                all.entry(key).and_modify(|only| *only = None).or_insert(Some(name));
            }
        }
        Self(all)
    }

    pub fn find(&self, typed: &OsStr) -> Option<OsString> {
        self.0.get(&appearance(typed.to_str()?))?.clone()
    }
}

impl LookAlikes {
    pub fn find(&self, typed: &Path) -> Option<PathBuf> {
        let folder = Path::new(".").join(typed.parent()?);
        let changed = fs::metadata(&folder).ok()?.modified().ok()?;
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if known.get(&folder).is_none_or(|(listed, _)| *listed != changed) {
            if known.len() == MAX_FOLDERS {
                known.clear();
            }
            let names = fs::read_dir(&folder).ok()?.flatten().map(|entry| entry.file_name());
            known.insert(folder.clone(), (changed, FolderListing::of(names)));
        }
        Some(typed.with_file_name(known[&folder].1.find(typed.file_name()?)?))
    }
}

fn appearance(name: &str) -> String {
    let plain = |c| match c {
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' => ' ',
        '’' => '\'',
        _ => c,
    };
    name.nfc().map(plain).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_look_alike_counts_only_if_it_is_the_only_one() {
        let find = |typed: &str, names: &[&str]| {
            FolderListing::of(names.iter().map(OsString::from)).find(typed.as_ref())
        };
        let saved = "Capture d’e\u{301}cran 9\u{202f}PM.png";
        assert_eq!(find("Capture d'écran 9 PM.png", &["b.png", saved]), Some(saved.into()));
        assert_eq!(find("a b", &["a\u{202f}b", "a\u{a0}b"]), None);
    }
}
