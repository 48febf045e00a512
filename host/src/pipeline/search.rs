//! Ranks chunks for a query.

use super::{Context, verify};
use crate::{
    dispatch::Outcome,
    record::{Chunk, Hit},
};

/// The best of the chunks for the job's query, the best first.
pub(crate) async fn search(cx: Context<'_>, chunks: Vec<Chunk>) -> Outcome<Vec<Hit>> {
    let (query, most) = (cx.job.query.clone().unwrap_or_default(), cx.job.most_hits());
    let rank = move || {
        // A section is about its headings, also where it does not repeat them.
        let texts = Vec::from_iter(
            chunks.iter().map(|it| format!("{}\n{}", it.headings.join("\n"), it.text)),
        );
        let ranked =
            medialens_retrieval::rank(&query, &Vec::from_iter(texts.iter().map(String::as_str)));
        Ok(ranked
            .into_iter()
            .take(most)
            .map(|(at, score)| Hit::new(chunks[at].clone(), score))
            .collect())
    };
    Ok(verify::off_thread(cx.scope, rank).await?)
}
