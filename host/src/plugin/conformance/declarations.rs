//! The checks of what a plugin says about itself.

use medialens_plugin_api::{Manifest, MediaKind, Task};

use super::{CheckOutcome, CheckSetup, known_tasks};
use crate::{
    error::{self, Result},
    schema::{self, Schema},
};

pub(super) fn manifest(setup: &CheckSetup) -> Result<CheckOutcome> {
    let (plugin, manifest) = setup.origin().load(&[])?;
    if let Some(flaw) = flaw(&manifest) {
        return Err(error::plugin_failed(flaw));
    }
    if plugin.manifest()? != manifest {
        return Err(error::plugin_failed("its manifest differs from one call to the next"));
    }
    Ok(CheckOutcome::Passed(format!("{} {}", manifest.id, manifest.version)))
}

pub(super) fn options(setup: &CheckSetup) -> Result<CheckOutcome> {
    let (plugin, manifest) = setup.origin().load(&[])?;
    Schema::new(manifest.options_schema.clone())
        .map_err(|cause| error::plugin_failed(format!("its options {cause}")))?;
    schema::check_options(&manifest.options_schema, &setup.options())
        .map_err(|mistake| error::hinting(mistake.hint, error::config(mistake.message)))?;
    drop(plugin.open(&setup.open_options())?);
    Ok(CheckOutcome::Passed("the schema is valid, and an instance opens and closes".into()))
}

fn flaw(manifest: &Manifest) -> Option<String> {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    let general = [
        (
            manifest.id.is_empty() || !manifest.id.chars().all(is_plain),
            "its id is not made of lower-case letters, digits and `_`",
        ),
        (manifest.version.trim().is_empty(), "it has no version"),
        (known_tasks(manifest).next().is_none(), "it offers no task that this host knows"),
        (manifest.max_concurrency == 0, "its `max_concurrency` is 0"),
        (manifest.timeout_s == 0, "its `timeout_s` is 0"),
    ];
    if let Some((_, flaw)) = general.into_iter().find(|(applies, _)| *applies) {
        return Some(flaw.into());
    }
    known_tasks(manifest).find_map(|task| {
        let kinds = &manifest.capability(task)?.kinds;
        if known_tasks(manifest).filter(|other| *other == task).count() > 1 {
            Some(format!("it offers `{task}` twice"))
        } else if kinds.is_empty() {
            Some(format!("`{task}` takes no kind of media"))
        } else {
            let lacks_audio = task == Task::Transcribe && !kinds.contains(&MediaKind::Audio);
            lacks_audio.then(|| format!("`{task}` does not take audio"))
        }
    })
}
