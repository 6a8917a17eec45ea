//! Checks the lengths in an FST file, by which its reader seeks and allocates without a doubt, and finds its notes.

use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use fst_reader::{FstHierarchyEntry, FstReader};

use super::Notes;

const HEADER: u8 = 0;
const GEOMETRY: u8 = 3;
/// The whole file, compressed.
const WRAPPER: u8 = 254;
const SKIP: u8 = 255;

/// No count, and no size of the names, is larger in a sound file.
const PLAUSIBLE: u64 = 1 << 30;

/// A block's kind is followed by its length in eight bytes, the highest first.
pub(super) fn is_fst(bytes: &[u8]) -> bool {
    matches!(bytes, [HEADER | WRAPPER, 0, ..])
}

pub(super) fn check(bytes: &[u8]) -> Result<()> {
    const CUT: &str = "the FST file is cut short, as when its writer is stopped";
    let mut rest = bytes;
    let mut is_whole = false;
    while let Some((&kind, after)) = rest.split_first() {
        let length = number(after, 0).context(CUT)?;
        if kind == SKIP && length == 0 {
            break;
        }
        let block = after.get(8..length as usize).context(CUT)?;
        let is_sound = match kind {
            1 | 5 | 8 => changes(block).is_some(),
            GEOMETRY => number(block, 8).is_some_and(|signals| signals <= PLAUSIBLE),
            4 | 6 | 7 => number(block, 0).is_some_and(|size| size <= PLAUSIBLE),
            _ => true,
        };
        ensure!(is_sound, "the FST file is damaged in the block at byte {}", bytes.len() - rest.len());
        is_whole |= matches!(kind, 4 | 6 | 7 | WRAPPER);
        rest = &after[length as usize..];
    }
    ensure!(is_whole, CUT);
    Ok(())
}

/// `wellen` keeps a file's comments to itself.
pub(super) fn notes(bytes: &[u8]) -> Option<Notes> {
    let mut notes = Notes::default();
    let mut reader = FstReader::open(Cursor::new(bytes)).ok()?;
    let read = reader.read_hierarchy(|entry| {
        if let FstHierarchyEntry::Comment { string } = entry {
            notes.read(&string);
        }
    });
    read.ok().map(|()| notes)
}

/// A block of changes has three times, the values at its start, the changes, their index, and the table of times.
fn changes(block: &[u8]) -> Option<()> {
    let mut rest = block.get(24..)?;
    let [_, start_values, _] = [(); 3].map(|()| varint(&mut rest));
    rest = rest.get(start_values? as usize..)?;
    let signals = varint(&mut rest)?;

    let trailer = block.len().checked_sub(24)?;
    let unpacked = number(block, trailer)?;
    let packed = number(block, trailer + 8)?;
    let times = number(block, trailer + 16)?;
    let index_end = trailer.checked_sub(packed as usize)?.checked_sub(8)?;
    (signals <= PLAUSIBLE && times <= unpacked && number(block, index_end)? <= index_end as u64).then_some(())
}

fn number(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    leb128::read::unsigned(bytes).ok()
}
