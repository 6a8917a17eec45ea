//! What a sandbox reports of a running command.

use std::path::Path;

/// Each is reported before it happens, so nothing tells whether the call succeeds.
pub(crate) enum Observation<'a> {
    /// The path is absolute, and otherwise as the command spelled it.
    File(Access, &'a Path),
    NetworkRefused,
    /// The command did something that could not be seen.
    Hidden,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "nothing observes there"))]
pub(crate) enum Access {
    Read,
    Execute,
    Stat,
    /// As `lstat`, which does not follow a link.
    StatLink,
    ReadLink,
    List,
    /// Creates, empties or removes a file.
    Write,
    /// Writes to a file without emptying it, and perhaps creates it.
    Update,
    MakeFolder,
    MakeLink,
    /// Gives a file or folder another name, under which it may then be read.
    Move,
}
