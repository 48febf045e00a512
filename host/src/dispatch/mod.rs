//! Chooses providers by what they can do, and asks them.

mod aliases;
mod answer;
mod ask;
mod dropped;
mod environment;
mod model;
mod outage;
mod pace;
mod profile;
pub(crate) mod prompt;
mod provider;
mod providers;
mod quick;
mod remembered;
mod request;

pub use answer::Attempt;
pub(crate) use answer::{Answer, Body, Failure, Outcome, Trail};
pub(crate) use dropped::check_all_was_read;
pub(crate) use environment::Environment;
pub(crate) use model::Model;
pub(crate) use profile::Identity;
pub(crate) use providers::{Candidate, Providers};
pub(crate) use request::Question;
