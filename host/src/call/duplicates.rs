//! Inputs whose content repeats an earlier one's.

use std::collections::{HashMap, hash_map::Entry};

use crate::record::Record;

/// Sets `duplicate_of` in records that it is given in order. It holds a name for each content.
pub(super) fn marker() -> impl FnMut(Record) -> Record + Send {
    let mut firsts = HashMap::<_, Box<str>>::new();
    move |mut record| {
        match record.digest.0.map(|digest| firsts.entry((digest, record.page))) {
            Some(Entry::Occupied(first)) => record.duplicate_of = Some(first.get().to_string()),
            Some(Entry::Vacant(free)) => _ = free.insert(record.source.as_str().into()),
            None => {}
        }
        record
    }
}
