//! What belongs to one call, and the processes that work for it.

pub(crate) mod budget;
mod deadline;
mod meter;
pub(crate) mod program;
mod progress;
mod scope;
pub(crate) mod worker;

pub(crate) use deadline::Deadline;

pub(crate) use meter::Meter;
pub use progress::Progress;
pub(crate) use scope::Scope;
