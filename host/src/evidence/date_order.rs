//! The order in which the user says that dates are printed.

use std::{fmt, str::FromStr};

use medialens_document::printed;
use serde::{Deserialize, Serialize};

use crate::error::{self, Error};

/// How to read a date in digits, such as `03/06/18`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DateOrder {
    /// Day, month, year: 3 June 2018.
    Dmy,
    /// Month, day, year: 6 March 2018.
    Mdy,
    /// Year, month, day: 18 June 2003.
    Ymd,
}

impl fmt::Display for DateOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dmy => "dmy",
            Self::Mdy => "mdy",
            Self::Ymd => "ymd",
        })
    }
}

impl FromStr for DateOrder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let all = [Self::Dmy, Self::Mdy, Self::Ymd];
        let named = all.into_iter().find(|it| it.to_string().eq_ignore_ascii_case(text));
        named.ok_or_else(|| error::config("a date order is `dmy`, `mdy` or `ymd`"))
    }
}

impl DateOrder {
    pub(crate) fn printed(self) -> printed::Order {
        match self {
            Self::Dmy => printed::Order::Dmy,
            Self::Mdy => printed::Order::Mdy,
            Self::Ymd => printed::Order::Ymd,
        }
    }
}
