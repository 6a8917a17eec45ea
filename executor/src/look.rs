//! The ways in which a result can depend on a file of the user's that its action does not name by itself.

use std::collections::BTreeMap;
use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use crate::File;
use crate::digest::Digest;

/// What each look at the user's files showed. `None` means that there was no file.
pub(crate) type Found = BTreeMap<(File, Look), Option<Digest>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Look {
    Content,
    Names,
    /// Whether there is anything at all.
    Presence,
    /// Whether `..` leads elsewhere than the path's text says, because of a link.
    Detour,
    /// What the user calls a file from outside the project. The key does not say, and a native may have told.
    Spelling,
    /// The names in a folder that a glob picks. The glob is the last part of the path.
    Matches,
}

/// What commands opened, or looked for in vain, under each of the user's folders that they were given. A folder is
/// known by its index among the action's inputs and searches.
pub(crate) type Browsed = Vec<(usize, Vec<OsString>)>;
