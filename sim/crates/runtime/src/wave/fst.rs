//! GTKWave's compressed format.

mod block;
mod head;

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use self::block::Block;
use self::head::Hierarchy;
use super::outline::Outline;
use super::values::{Sample, Values};
use super::writer::{Mark, Sink};

/// How many bytes of changes make a block of the file.
const BLOCK: usize = 4 << 20;

/// Where the file's header has its first and last time, and its number of blocks of changes.
const TIMES_AT: u64 = 9;
const BLOCK_COUNT_AT: u64 = 65;

pub(super) struct Fst {
    file: File,
    /// It is written last, since it holds the notes on failures.
    hierarchy: Hierarchy,
    block: Block,
    blocks: u64,
    /// The first time and the last.
    span: Option<[u64; 2]>,
}

impl Fst {
    pub fn create(path: &Path, outline: &Outline) -> io::Result<Self> {
        let mut file = File::create(path)?;
        file.write_all(&head::blocks(outline))?;
        Ok(Self {
            file,
            hierarchy: Hierarchy::new(outline),
            block: Block::new(outline.tracks.len()),
            blocks: 0,
            span: None,
        })
    }

    fn write_block(&mut self) -> io::Result<()> {
        self.blocks += 1;
        self.file.write_all(&self.block.take())
    }
}

impl Sink for Fst {
    fn time(&mut self, time: u64, values: &Values) -> io::Result<()> {
        if self.block.size >= BLOCK {
            self.write_block()?;
        }
        self.span.get_or_insert([time; 2])[1] = time;
        self.block.add_time(time, values);
        Ok(())
    }

    fn mark(&mut self, _: Option<Mark>) {}

    fn change(&mut self, track: usize, sample: Sample) -> io::Result<()> {
        self.block.add_change(track, sample);
        Ok(())
    }

    #[inline]
    fn change_word(&mut self, track: usize, width: u32, word: u64) -> io::Result<()> {
        self.block.add_word(track, width, word);
        Ok(())
    }

    fn note(&mut self, text: &str) {
        self.hierarchy.comment(text);
    }

    /// The file cannot be read before it is finished anyway.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn finish(mut self) -> io::Result<()> {
        self.write_block()?;
        self.file.write_all(&self.hierarchy.block())?;
        self.file.seek(SeekFrom::Start(TIMES_AT))?;
        self.file.write_all(self.span.unwrap_or_default().map(u64::to_be_bytes).as_flattened())?;
        self.file.seek(SeekFrom::Start(BLOCK_COUNT_AT))?;
        self.file.write_all(&self.blocks.to_be_bytes())
    }
}

/// A block is a byte for its kind, its length, and its body.
fn framed(kind: u8, body: &[u8]) -> Vec<u8> {
    [&[kind][..], &(body.len() as u64 + 8).to_be_bytes(), body].concat()
}

#[inline]
fn varint(out: &mut Vec<u8>, value: u64) {
    leb128::write::unsigned(out, value).expect("a vector takes any write");
}

fn signed_varint(out: &mut Vec<u8>, value: i64) {
    leb128::write::signed(out, value).expect("a vector takes any write");
}
