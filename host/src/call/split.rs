//! From one input to those that each get a result: itself, or the members of an archive.

use std::{io, sync::Arc, vec};

use futures_util::future::BoxFuture;

use super::Call;
use crate::{
    error::{self, Result},
    expand::{Expander, Member},
    fetch::{Input, Media},
    job::Job,
};

/// An input that has been fetched. It finds its media again for as long as this is held.
pub(super) struct Fetched {
    pub input: Input,
    _media: Option<Arc<Media>>,
}

pub(super) enum Split {
    One(Fetched),
    Many(Box<Members>),
}

/// The members of a container, and of those within it, depth first.
pub(super) struct Members {
    call: Call,
    job: Job,
    open: Vec<(Input, vec::IntoIter<Member>)>,
}

impl Call {
    pub(super) async fn split(&self, job: &Job, input: Input) -> Split {
        let media = self.fetch(&input).await;
        let mut members = Members { call: self.clone(), job: job.clone(), open: Vec::new() };
        match members.enter(input, media).await {
            Some(one) => Split::One(one),
            None => Split::Many(members.into()),
        }
    }

    pub(super) fn expander<'a>(&'a self, password: Option<&'a str>) -> Expander<'a> {
        let (fetcher, normalizer) = (&self.stages.fetcher, &self.stages.normalizer);
        Expander { fetcher, normalizer, password, scope: &self.scope }
    }

    /// Unpacks a member again, for a caller who has kept its input.
    pub(super) fn fetch_member<'a>(
        &'a self,
        container: &'a Input,
        path: &'a str,
        password: Option<&'a str>,
    ) -> BoxFuture<'a, Result<Media>> {
        Box::pin(async move {
            let container = self.fetch(container).await?;
            let members = self.expander(password).unpack(&container).await?.files;
            let member = members.into_iter().find(|member| member.path == path);
            member
                .ok_or_else(|| error::io(io::ErrorKind::NotFound.into()))?
                .open(&self.stages.fetcher)
                .await
        })
    }
}

impl Members {
    pub async fn next(&mut self) -> Option<Fetched> {
        loop {
            let (container, members) = self.open.last_mut()?;
            let Some(member) = members.next() else {
                self.open.pop();
                continue;
            };
            let input = container.member(&member.path, self.job.preparation.password.as_deref());
            let Some(media) = member.open_if_chosen(&self.call.stages.fetcher).await else {
                continue;
            };
            if let Some(one) = self.enter(input, media).await {
                return Some(one);
            }
        }
    }

    /// Gives the input back, unless its members take its place.
    async fn enter(&mut self, input: Input, media: Result<Media>) -> Option<Fetched> {
        let expander = self.call.expander(self.job.preparation.password.as_deref());
        let split = async {
            let media = media?;
            Result::<_>::Ok((expander.split(&media, self.job.per_attachment).await?, media))
        };
        match split.await {
            Ok((Some(members), _)) => self.open.push((input, members.into_iter())),
            Ok((None, media)) => {
                let media = Arc::new(media);
                return Some(Fetched { input: input.fetched_as(&media), _media: Some(media) });
            }
            Err(cause) => return Some(Fetched { input: input.failing(cause), _media: None }),
        }
        None
    }
}
