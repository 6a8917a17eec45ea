//! What the kernel and the dynamic loader read to start a program.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

/// The loader's index of the system's libraries.
pub(super) const LIBRARY_INDEX: &str = "/etc/ld.so.cache";

/// What the kernel does to run a file, with no system call to show for it.
pub(crate) enum Start {
    /// It opens the program on the `#!` line, or the dynamic loader that an ELF file names.
    Through(PathBuf),
    Alone,
    /// The program is 32-bit, and its system calls are not observed.
    Narrow,
}

pub(crate) fn start_of(program: &Path) -> Start {
    read_start(program).unwrap_or(Start::Alone)
}

fn read_start(program: &Path) -> Option<Start> {
    // Opening a pipe would wait.
    program.metadata().ok().filter(|metadata| metadata.is_file())?;
    let file = File::open(program).ok()?;
    let mut head = [0; 1024];
    let size = file.read_at(&mut head, 0).ok()?;
    match &head[..size] {
        [b'#', b'!', line @ ..] => Some(Start::Through(path_in(line.trim_ascii_start(), b" \t\n"))),
        [0x7f, b'E', b'L', b'F', 1, ..] => Some(Start::Narrow),
        [0x7f, b'E', b'L', b'F', ..] => elf_interpreter(&file, &head).map(Start::Through),
        _ => None,
    }
}

/// The content of the segment `PT_INTERP` of a 64-bit ELF file.
fn elf_interpreter(file: &File, header: &[u8]) -> Option<PathBuf> {
    const PT_INTERP: u32 = 3;
    const SEGMENT: usize = 56;
    let offset_at = |bytes: &[u8], at: usize| Some(u64::from_ne_bytes(*bytes.get(at..)?.first_chunk()?));
    let count = u16::from_ne_bytes(*header.get(56..)?.first_chunk()?);
    let mut table = vec![0; usize::from(count) * SEGMENT];
    file.read_exact_at(&mut table, offset_at(header, 32)?).ok()?;
    let segment = table.chunks(SEGMENT).find(|segment| segment.starts_with(&PT_INTERP.to_ne_bytes()))?;
    let mut name = vec![0; offset_at(segment, 32)?.min(4096) as usize];
    file.read_exact_at(&mut name, offset_at(segment, 8)?).ok()?;
    Some(path_in(&name, b"\0"))
}

fn path_in(bytes: &[u8], ends: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes.split(|byte| ends.contains(byte)).next().unwrap_or_default()).into()
}

/// The paths that the index gives for a library's name. They stand in it as C strings.
pub(super) fn indexed<'a>(index: &'a [u8], name: &OsStr) -> Vec<&'a OsStr> {
    let ending = [b"/", name.as_bytes(), b"\0"].concat();
    let path = |at: usize| {
        let start = memchr::memrchr(0, &index[..at]).map_or(0, |zero| zero + 1);
        OsStr::from_bytes(&index[start..at + ending.len() - 1])
    };
    let mut paths: Vec<_> = memchr::memmem::find_iter(index, &ending).map(path).collect();
    paths.sort();
    paths
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_index_is_asked_for_whole_names() {
        let index = b"head\0/usr/local/lib/libz.so.1\0/lib/libz.so.1.2\0/lib/xlibz.so.1\0/lib/libz.so.1\0";
        assert_eq!(super::indexed(index, "libz.so.1".as_ref()), ["/lib/libz.so.1", "/usr/local/lib/libz.so.1"]);
    }
}
