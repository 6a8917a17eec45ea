//! Lets the libraries that are loaded later find functions of ours by name.
//!
//! A program exports nothing unless it is linked to, and the exports of a design are known only in a run. So this
//! writes a shared object that has no code, only a table of absolute symbols, and loads it.

use std::io::Write;

use crate::library::Library;

/// A name and an address.
pub(crate) type Symbol = (String, usize);

/// Lists functions under the names that C knows them by.
macro_rules! table {
    ($($name:ident => $function:expr),* $(,)?) => {
        vec![$((stringify!($name).to_owned(), ($function as *const ()).expose_provenance())),*]
    };
}

pub(crate) use table;

pub(crate) fn define(symbols: &[Symbol]) -> Result<(), String> {
    let machine = match (std::env::consts::OS, std::env::consts::ARCH) {
        ("linux", "x86_64") => 62,
        ("linux", "aarch64") => 183,
        _ => return Err("a design with C runs only on Linux, on x86-64 or AArch64".to_owned()),
    };
    let write = || {
        let mut file = tempfile::Builder::new().prefix("fud3-").suffix(".so").tempfile()?;
        file.write_all(&shared_object(symbols, machine)).map(|()| file)
    };
    let file = write().map_err(|error| format!("cannot write a temporary file: {error}"))?;
    Library::load(file.path()).map(drop)
}

const HEADER: u64 = 64;
const SEGMENT: u64 = 56;
const SYMBOL: u64 = 24;
const TAG: u64 = 16;

/// The ELF header, three segments, the dynamic section, the symbols, their hash table and their names.
fn shared_object(symbols: &[Symbol], machine: u64) -> Vec<u8> {
    let count = symbols.len() as u64 + 1;
    let names_size = 1 + symbols.iter().map(|(name, _)| name.len() as u64 + 1).sum::<u64>();
    let dynamic = HEADER + 3 * SEGMENT;
    let table = dynamic + 6 * TAG;
    let hash = table + count * SYMBOL;
    let names = hash + 4 * (3 + count);

    let mut file = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
    let mut put = |fields: &[(u64, usize)]| {
        fields.iter().for_each(|&(value, size)| file.extend(&value.to_le_bytes()[..size]));
    };
    const ET_DYN: u64 = 3;
    put(&[(ET_DYN, 2), (machine, 2), (1, 4), (0, 8), (HEADER, 8), (0, 8), (0, 4)]);
    put(&[(HEADER, 2), (SEGMENT, 2), (3, 2), (0, 6)]);

    // Without the last, the loader would make the stack executable.
    const PT_LOAD: u64 = 1;
    const PT_DYNAMIC: u64 = 2;
    const PT_GNU_STACK: u64 = 0x6474_e551;
    const READ_WRITE: u64 = 6;
    let segments =
        [(PT_LOAD, 0, names + names_size, 1 << 16), (PT_DYNAMIC, dynamic, 6 * TAG, 8), (PT_GNU_STACK, 0, 0, 8)];
    for (kind, start, size, alignment) in segments {
        put(&[(kind, 4), (READ_WRITE, 4), (start, 8), (start, 8), (start, 8), (size, 8), (size, 8), (alignment, 8)]);
    }

    // `DT_HASH`, `DT_STRTAB`, `DT_SYMTAB`, `DT_STRSZ`, `DT_SYMENT` and `DT_NULL`.
    for (tag, value) in [(4, hash), (5, names), (6, table), (10, names_size), (11, SYMBOL), (0, 0)] {
        put(&[(tag, 8), (value, 8)]);
    }

    const GLOBAL_FUNCTION: u64 = 0x12;
    const SHN_ABS: u64 = 0xfff1;
    put(&[(0, 8); 3]);
    let mut name_at = 1;
    for (name, address) in symbols {
        put(&[(name_at, 4), (GLOBAL_FUNCTION, 2), (SHN_ABS, 2), (*address as u64, 8), (0, 8)]);
        name_at += name.len() as u64 + 1;
    }

    // One bucket, whose chain goes from the last symbol down to the first.
    put(&[(1, 4), (count, 4), (count - 1, 4)]);
    (0..count).for_each(|symbol| put(&[(symbol.saturating_sub(1), 4)]));

    file.push(0);
    symbols.iter().for_each(|(name, _)| file.extend(name.bytes().chain([0])));
    file
}
