//! Downloads an archive or a file through `curl`, and checks its hash.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use flate2::read::MultiGzDecoder;
use sha2::{Digest, Sha256};

use super::archive::Unpacker;
use crate::program::Runner;
use crate::secrets;

const CURL: &[&str] = &[
    "--fail",
    "--silent",
    "--show-error",
    "--location",
    "--globoff",
    "--netrc-optional",
    "--connect-timeout",
    "30",
    // A server that sends nothing for a minute is given up.
    "--speed-time",
    "60",
    "--config",
    "-",
];

/// Gives the folder that holds the package's files.
pub(super) fn fetch(
    url: &str,
    hash: Option<&str>,
    scratch: &Path,
    mut unpacker: Unpacker<'_>,
    runner: Runner<'_>,
) -> Result<PathBuf> {
    let wanted = hash.map(hex_digits).transpose()?;
    let mut file = download(url, &scratch.join("download"), runner)?;
    let found = sha256(&mut file)?;
    if let Some(wanted) = wanted.filter(|wanted| *wanted != found) {
        bail!("what was downloaded has another hash\n  declared: sha256:{wanted}\n  found:    sha256:{found}");
    }
    file.rewind()?;
    let mut head = [0; 262];
    file.read_at(&mut head, 0)?;
    let unpacked = match head {
        [0x1f, 0x8b, ..] => unpacker.tar(MultiGzDecoder::new(file), Path::new("")),
        [b'P', b'K', 3, 4, ..] => unpacker.zip(file),
        [.., b'u', b's', b't', b'a', b'r'] => unpacker.tar(BufReader::new(file), Path::new("")),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => unpack_through("xz", file, &mut unpacker, runner),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => unpack_through("bzip2", file, &mut unpacker, runner),
        // The second form is the frame that `pzstd` starts with.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50, 0x2a, 0x4d, 0x18, ..] => {
            unpack_through("zstd", file, &mut unpacker, runner)
        }
        _ => unpacker.file(secrets::hide(url).rsplit('/').next().unwrap_or_default().as_ref(), false, &mut file),
    };
    unpacked.context("cannot unpack it")?;
    let top = unpacker.top_folder()?;
    unpacker.finish(&top)
}

/// These formats are rare enough to be left to their own programs, as `tar` leaves them.
fn unpack_through(program: &str, archive: File, unpacker: &mut Unpacker<'_>, runner: Runner<'_>) -> Result<()> {
    runner.stream(Command::new(program).arg("-dc").stdin(archive), |tar| unpacker.tar(tar, Path::new("")))
}

fn download(url: &str, to: &Path, runner: Runner<'_>) -> Result<File> {
    let is_known = ["https://", "http://", "ftp://", "file://"].iter().any(|scheme| url.starts_with(scheme));
    ensure!(is_known, "`url` must start with https://, http://, ftp:// or file://");
    ensure!(!url.contains(|c: char| c.is_whitespace() || c.is_control()), "a URL has no spaces; write `%20` for one");
    // On the command line, other users could read the URL's credentials.
    let mut config = tempfile::tempfile()?;
    writeln!(config, "url = {url}")?;
    config.rewind()?;
    runner.run(Command::new("curl").args(CURL).arg("--output").arg(to).stdin(config))?;
    Ok(File::open(to)?)
}

fn hex_digits(hash: &str) -> Result<String> {
    let digits = hash.strip_prefix("sha256:").unwrap_or(hash).to_ascii_lowercase();
    let is_hex = digits.len() == 64 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    ensure!(is_hex, "`hash` must be `sha256:` and the 64 digits that `sha256sum` prints for the download");
    Ok(digits)
}

fn sha256(content: &mut impl Read) -> io::Result<String> {
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 16];
    while let size @ 1.. = content.read(&mut buffer)? {
        hasher.update(&buffer[..size]);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
