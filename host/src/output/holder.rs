//! Whether another program has an output open. It would go on showing the old one, and may save that.

use std::{
    fs::{File, TryLockError},
    io,
    path::Path,
};

use crate::replace;

/// What Excel and LibreOffice put around a file's name, for the one that says that they have it open.
const OWNER_FILES: [(&str, &str); 2] = [("~$", ""), (".~lock.", "#")];

pub fn check(output: &Path) -> io::Result<()> {
    const ADVICE: &str = "it is open in another program, so close it there";
    let mut owners =
        OWNER_FILES.iter().map(|(before, after)| replace::beside(output, before, after));
    if let Some(owner) = owners.find(|it| it.exists()) {
        let name = owner.file_name().unwrap_or_default().display();
        return Err(io::Error::other(format!("{ADVICE} (if it is not, delete {name})")));
    }
    match File::open(output).map(|file| file.try_lock()) {
        Ok(Err(TryLockError::WouldBlock)) => Err(io::Error::other(ADVICE)),
        _ => Ok(()),
    }
}
