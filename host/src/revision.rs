//! A record that a person corrects.

use crate::{
    evidence,
    record::Record,
    schema::{Check, Schema},
};

impl Record {
    /// Has `edit` change the record's data, and runs the schema's checks again.
    ///
    /// The doubts that the checks had cast are taken back first. Those that fail afterwards cast
    /// new ones, but not on a value that is listed in [`corrected`](Self::corrected).
    pub fn revise(&mut self, schema: &Schema, edit: impl FnOnce(&mut Self)) {
        for (pointer, review) in self.verdict(schema).1 {
            self.evidence.iter_mut().for_each(|all| evidence::undoubt(all, &pointer, &review));
        }
        edit(self);
        let doubts;
        (self.checks, doubts) = self.verdict(schema);
        for (pointer, review) in doubts.iter().filter(|(at, _)| !self.corrected.contains(at)) {
            evidence::doubt(self.evidence.get_or_insert_default(), pointer, review);
        }
    }

    fn verdict(&self, schema: &Schema) -> (Vec<Check>, Vec<(String, String)>) {
        self.data.as_ref().map(|data| schema.verdict(data)).unwrap_or_default()
    }
}
