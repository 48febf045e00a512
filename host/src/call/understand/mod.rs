//! Turns a chat message into text that an agent can read: its words, then its media in words.

mod sections;

use std::{collections::HashSet, num::NonZeroUsize};

use futures_util::{StreamExt, stream};
use medialens_plugin_api::{MediaKind, Task};
use serde::Serialize;

use super::{Call, admission::Admitted, batch::Stop, records, split::Split};
use crate::{
    error::{self, Result},
    fetch::Input,
    job::{Command, Job},
    parse::{DataUrls, parse_with},
    record::Record,
};

/// How much of a message is shown to the model with each of its media.
const GUIDING_CHARS: usize = 2000;

/// How many files of one archive are put into words.
const MAX_MEMBERS: usize = 32;

/// How [`Call::understand`] treats the media of a message.
#[derive(Clone, Debug)]
#[must_use]
pub struct UnderstandOptions {
    pub(crate) job: Job,
    pub(crate) max_chars: Option<NonZeroUsize>,
    pub(crate) data_urls: DataUrls,
}

impl Default for UnderstandOptions {
    fn default() -> Self {
        Self { job: Job::describe(), max_chars: None, data_urls: DataUrls::AreText }
    }
}

impl UnderstandOptions {
    /// The provider, model and other settings to use, as a [`Job::describe`]. Recordings are
    /// transcribed with the same settings, but without the job's prompt.
    pub fn job(mut self, job: Job) -> Self {
        self.job = job;
        self
    }

    /// Cuts each description or transcript to this many characters, with a note that says so.
    pub fn max_chars(mut self, chars: NonZeroUsize) -> Self {
        self.max_chars = Some(chars);
        self
    }

    /// Takes `MEDIA:data:…` as media, and not as text. Such URLs do not count towards
    /// [`Message::MAX_BYTES`](crate::Message::MAX_BYTES), and may make the message 32 MiB long.
    pub fn data_urls(mut self) -> Self {
        self.data_urls = DataUrls::AreMedia;
        self
    }

    fn job_for(&self, kind: MediaKind, words: &str) -> Job {
        let job = Job { prompt_is_guidance: true, ..self.job.clone() };
        if kind == MediaKind::Audio {
            return Job {
                command: Command::Transcribe,
                prompt: None,
                model_is_shared: true,
                ..job
            };
        }
        let words = words.trim();
        if job.prompt.is_none() && words.is_empty() && self.max_chars.is_none() {
            return job;
        }
        let mut prompt = job.prompt.clone().unwrap_or_else(|| "Describe this.".into());
        if let Some(chars) = self.max_chars {
            prompt += &format!(" Use at most {chars} characters.");
        }
        if !words.is_empty() {
            let words = shorten(words, GUIDING_CHARS).unwrap_or_else(|| words.into());
            prompt +=
                &format!(" Include what matters to the message that it came with:\n\n{words}");
        }
        job.prompt(prompt)
    }
}

/// A message with its media put into words.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Understanding {
    /// The sender's words, then a section for each record.
    pub text: String,
    /// Whether the message held the tag `[[audio_as_voice]]`.
    pub audio_as_voice: bool,
    /// One for each distinct reference and each file in an archive, in the order of the message.
    pub records: Vec<Record>,
}

impl Call {
    /// Describes or transcribes the media that a message names.
    ///
    /// The message is not trusted: its paths must lie in the sandbox, and its URLs must lead to
    /// public addresses. An item that fails gets a section that says why, and the rest go on.
    ///
    /// ```
    /// use medialens::{ErrorKind, Job, Medialens, UnderstandOptions};
    ///
    /// # #[tokio::main] async fn main() -> medialens::Result<()> {
    /// let host = Medialens::builder().plugin(&medialens_plugin_echo::ENTRY).build()?;
    /// let options = UnderstandOptions::default().job(Job::describe().provider("echo"));
    ///
    /// let read = host.understand("What is this? MEDIA:~/.ssh/key.png", &options).await?;
    /// assert!(read.text.starts_with("What is this?\n\n[Media]\nError (denied):"));
    /// assert_eq!(read.records[0].error.as_ref().map(|error| error.kind), Some(ErrorKind::Denied));
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// `TooLarge` for a message that [`parse`](crate::parse()) refuses, and `Config` for an unsound job.
    pub async fn understand(
        &self,
        message: &str,
        options: &UnderstandOptions,
    ) -> Result<Understanding> {
        if options.job.task() != Task::Describe {
            return Err(error::config("a message is understood with `Job::describe`"));
        }
        options.job.check()?;
        let message = parse_with(message, options.data_urls)?;

        let mut seen = HashSet::new();
        let distinct = message.media.iter().filter(|reference| seen.insert(*reference));
        let items: Vec<_> =
            distinct.map(|reference| self.read_item(reference, &message.text, options)).collect();
        let records: Vec<Record> = stream::iter(items).buffered(self.stages.jobs).concat().await;
        let text = sections::render(&message.text, &records);
        Ok(Understanding { text, audio_as_voice: message.audio_as_voice, records })
    }

    /// An archive gives a record for each of its members.
    async fn read_item(
        &self,
        reference: &str,
        words: &str,
        options: &UnderstandOptions,
    ) -> Vec<Record> {
        let (input, words, own) =
            (Input::from_message(reference), words.to_owned(), options.clone());
        let read = |call: Self, job: Job| async move {
            let mut members = match call.split(&job, input.clone()).await {
                Split::One(one) => return vec![call.read_one(&one.input, &words, &own).await],
                Split::Many(members) => members,
            };
            let mut records = Vec::new();
            while let Some(member) = members.next().await {
                if records.len() == MAX_MEMBERS {
                    let rest = format!("only the first {MAX_MEMBERS} files of an archive are read");
                    records.push(records::failed(&input, error::too_large(rest)));
                    break;
                }
                records.push(call.read_one(&member.input, &words, &own).await);
            }
            records
        };
        self.spawn(&options.job, read).await
    }

    async fn read_one(&self, input: &Input, words: &str, options: &UnderstandOptions) -> Record {
        let mut record = match &self.admit_one(&options.job, input).await {
            Ok(Admitted { call, media, .. }) => {
                let job = options.job_for(media[0].kind, words);
                call.record_of(&job, &media[0], None, &Stop::default()).await
            }
            Err(error) => records::failed(input, error.clone()),
        };
        if let (Some(text), Some(limit)) = (&record.text, options.max_chars)
            && let Some(short) = shorten(text, limit.get())
        {
            record
                .notes
                .push(format!("truncated from {} to {limit} characters", text.chars().count()));
            record.text = Some(short);
        }
        record
    }
}

/// `text` in `limit` characters, the last an ellipsis, or `None` if it fits as it is.
fn shorten(text: &str, limit: usize) -> Option<String> {
    text.chars().nth(limit)?;
    Some(text.chars().take(limit - 1).chain(['…']).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recording_is_transcribed_without_the_words() {
        let options =
            UnderstandOptions::default().job(Job::describe().prompt("Be brief.").language("de"));
        let job = options.job_for(MediaKind::Audio, "Is it ripe?");
        assert_eq!(
            (job.task(), job.prompt, job.language),
            (Task::Transcribe, None, Some("de".into()))
        );
    }

    #[test]
    fn only_the_start_of_a_long_message_reaches_the_model() {
        let job = UnderstandOptions::default().job_for(MediaKind::Video, &"é".repeat(9000));
        assert!(job.prompt.unwrap().ends_with(&format!("\n{}…", "é".repeat(GUIDING_CHARS - 1))));
    }
}
