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
    per_attachment: bool,
    open: Vec<(Input, vec::IntoIter<Member>)>,
}

impl Call {
    pub(super) async fn split(&self, job: &Job, input: Input) -> Split {
        let media = self.fetch(&input).await;
        let mut members =
            Members { call: self.clone(), per_attachment: job.per_attachment, open: Vec::new() };
        match members.enter(input, media).await {
            Some(one) => Split::One(one),
            None => Split::Many(members.into()),
        }
    }

    fn expander(&self) -> Expander<'_> {
        let (fetcher, normalizer) = (&self.stages.fetcher, &self.stages.normalizer);
        Expander { fetcher, normalizer, password: self.password.as_deref(), scope: &self.scope }
    }

    /// Unpacks a member again, for a caller who has kept or named it.
    pub(super) fn fetch_member<'a>(
        &'a self,
        container: &'a Input,
        mut path: &'a str,
    ) -> BoxFuture<'a, Result<Media>> {
        Box::pin(async move {
            let mut media = self.fetch(container).await?;
            while !path.is_empty() {
                let members = self.expander().unpack(&media).await?.files;
                let rest = |member: &Member| match path.strip_prefix(&member.path)? {
                    "" => Some(""),
                    rest => rest.strip_prefix('/'),
                };
                let found = members
                    .iter()
                    .filter_map(|it| Some((it, rest(it)?)))
                    .min_by_key(|it| it.1.len());
                let (member, rest) =
                    found.ok_or_else(|| error::io(io::ErrorKind::NotFound.into()))?;
                (media, path) = (member.open(&self.stages.fetcher).await?, rest);
            }
            Ok(media)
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
            let input = container.member(&member.path);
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
        let expander = self.call.expander();
        let split = async {
            let media = media?;
            Result::<_>::Ok((expander.split(&media, self.per_attachment).await?, media))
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
