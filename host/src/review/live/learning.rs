//! Learning from the decisions as they are made.

use std::time::Duration;

use futures_util::StreamExt;
use tokio::time;

use super::LiveReview;
use crate::{job::Job, review::Review};

/// New answers are taken in batches, since each batch has all records compared for duplicates.
const BATCH_TIME: Duration = Duration::from_millis(250);

impl LiveReview {
    /// Learns from the latest decisions, and answers the unreviewed records of their layouts again.
    /// What a kill leaves undone, the next run does.
    pub async fn learn(&self) {
        let _only = self.0.teaching.lock().await;
        let job = self.with(|review| review.job.clone().unpaid()).await;
        loop {
            let take = |review: &mut Review| {
                let teachers = review.take_teachers();
                (Vec::from_iter(teachers.iter().flat_map(|id| review.sources(*id))), teachers)
            };
            let (inputs, teachers) = self.with(take).await;
            if let Err(cause) = self.0.call.learn(&job, inputs).await {
                return tracing::warn!("the decisions have taught nothing: {cause}");
            }
            if self.improve(&job, teachers).await {
                return self.with(Review::stop_improving).await;
            }
        }
    }

    /// It says whether it came to the end. A newer lesson should not have to wait for that.
    async fn improve(&self, job: &Job, teachers: Vec<usize>) -> bool {
        let inputs = self.with(move |review| review.outdate(&teachers)).await;
        let mut answers = self.0.call.run_each(job, inputs);
        while let Some(first) = answers.next().await {
            let mut batch = vec![first];
            batch.append(&mut answers.by_ref().take_until(time::sleep(BATCH_TIME)).collect().await);
            let improve = move |review: &mut Review| {
                review.improve(&batch);
                review.listed().any(|it| it.has_lesson)
            };
            let has_lesson = self.with(improve).await;
            self.0.has_changed.notify_one();
            if has_lesson {
                return false;
            }
        }
        true
    }
}
