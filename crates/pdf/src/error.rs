//! Why a PDF, or one of its pages, cannot be read.

use std::fmt;

/// Why a PDF, or one of its pages, cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// It is encrypted, and no password was given.
    PasswordNeeded,
    /// The password is not the one for reading it.
    WrongPassword,
    /// It is encrypted by something other than a password.
    UnknownEncryption,
    /// It is damaged, as the text says.
    Corrupt(String),
}

impl Error {
    pub(crate) fn corrupt(how: impl Into<String>) -> Self {
        Self::Corrupt(how.into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PasswordNeeded => "the PDF needs a password",
            Self::WrongPassword => "the password does not open this PDF",
            Self::UnknownEncryption => {
                "the PDF is encrypted by an unknown method, such as a certificate"
            }
            Self::Corrupt(how) => how,
        })
    }
}

impl std::error::Error for Error {}
