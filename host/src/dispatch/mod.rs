//! Chooses providers by what they can do, and asks them.

mod ask;
mod group;
mod model;
mod outage;
mod pace;
mod prompt;
mod provider;
mod providers;
mod quick;
mod request;

pub(crate) use ask::Answer;
pub(crate) use group::{excess, group};
pub(crate) use model::Model;
pub(crate) use provider::Provider;
pub(crate) use providers::{Candidate, Providers};
pub(crate) use request::Question;
