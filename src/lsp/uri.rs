//! `file:` URIs, and the paths that they stand for.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use lsp_types::Uri;

pub(super) fn to_path(uri: &Uri) -> Option<PathBuf> {
    let is_file = uri.scheme().is_some_and(|scheme| scheme.eq_lowercase("file"));
    is_file.then(|| OsStr::from_bytes(&uri.path().as_estr().decode().into_bytes()).into())
}

pub(super) fn from_path(path: &Path) -> Option<Uri> {
    let encode = |&byte: &u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let encoded: String = std::path::absolute(path).ok()?.as_os_str().as_bytes().iter().map(encode).collect();
    format!("file://{encoded}").parse().ok()
}
