//! GTKWave's compressed format.

mod block;

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use fst_writer::{FstFileType, FstHeaderWriter, FstInfo, FstScopeType, FstSignalType, FstVarDirection, FstVarType};
use fud3_sim_ir::{ScopeKind, SignalKind};

use self::block::Block;
use super::outline::{Entry, Outline, Track};
use super::values::{Sample, Values};
use super::writer::{Mark, Sink};

/// How many bytes of changes make a block of the file.
const BLOCK: usize = 4 << 20;

/// Where the file's header has its first and last time, and its number of blocks of changes.
const TIMES_AT: u64 = 9;
const BLOCK_COUNT_AT: u64 = 65;

pub(super) struct Fst {
    file: File,
    block: Block,
    blocks: u64,
    /// The first time and the last.
    span: Option<[u64; 2]>,
}

impl Fst {
    pub fn create(path: &Path, outline: &Outline) -> io::Result<Self> {
        let mut file = File::create(path)?;
        let empty = Self::without_changes(outline).map_err(io::Error::other)?;
        // Its header, hierarchy and geometry. Each block is a byte for its kind, then its length.
        let after = |start: usize| {
            start + 1 + empty[start + 1..].first_chunk().map_or(0, |&length| u64::from_be_bytes(length)) as usize
        };
        file.write_all(&empty[..after(after(after(0)))])?;
        Ok(Self { file, block: Block::new(outline.tracks.len()), blocks: 0, span: None })
    }

    fn write_block(&mut self) -> io::Result<()> {
        self.blocks += 1;
        self.file.write_all(&self.block.take())
    }

    /// A whole file that declares the signals.
    fn without_changes(outline: &Outline) -> Result<Vec<u8>, fst_writer::FstWriteError> {
        let (version, date) = ("fud3".into(), String::new());
        let info = FstInfo {
            start_time: 0,
            timescale_exponent: outline.precision,
            version,
            date,
            file_type: FstFileType::Verilog,
        };
        let (mut header, mut signals) = (FstHeaderWriter::write_to_mem(&info)?, Vec::new());
        for entry in &outline.entries {
            match entry {
                Entry::Open { name, kind: ScopeKind::Instance(module) } => {
                    header.scope(name, module, FstScopeType::Module)?
                }
                Entry::Open { name, kind: ScopeKind::Package } => header.scope(name, "", FstScopeType::Package)?,
                Entry::Open { name, kind: ScopeKind::Block } => header.scope(name, "", FstScopeType::Begin)?,
                Entry::Open { name, kind: ScopeKind::Routine } => header.scope(name, "", FstScopeType::Task)?,
                Entry::Close => header.up_scope()?,
                Entry::Signal { name, range, kind, track } => {
                    let name = range.map_or(name.clone(), |(left, right)| format!("{name} [{left}:{right}]"));
                    let (shape, var_type) = types(outline.tracks[*track], *kind);
                    let signal = header.var(name, shape, var_type, direction(*kind), signals.get(*track).copied())?;
                    // Tracks are numbered in the order of their first signals.
                    signals.extend((*track == signals.len()).then_some(signal));
                }
            }
        }
        Ok(header.finish()?.finish()?.into_inner())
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

    /// The file cannot be read before it is finished anyway.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn finish(mut self) -> io::Result<()> {
        self.write_block()?;
        self.file.seek(SeekFrom::Start(TIMES_AT))?;
        self.file.write_all(self.span.unwrap_or_default().map(u64::to_be_bytes).as_flattened())?;
        self.file.seek(SeekFrom::Start(BLOCK_COUNT_AT))?;
        self.file.write_all(&self.blocks.to_be_bytes())
    }
}

fn types(track: Track, kind: SignalKind) -> (FstSignalType, FstVarType) {
    match (track, kind) {
        (Track::Real { .. }, _) => (FstSignalType::real(), FstVarType::Real),
        (Track::Event { .. }, _) => (FstSignalType::bit_vec(1), FstVarType::Event),
        (_, SignalKind::Variable) => (FstSignalType::bit_vec(track.width()), FstVarType::Reg),
        _ => (FstSignalType::bit_vec(track.width()), FstVarType::Wire),
    }
}

fn direction(kind: SignalKind) -> FstVarDirection {
    match kind {
        SignalKind::Input => FstVarDirection::Input,
        SignalKind::Output => FstVarDirection::Output,
        _ => FstVarDirection::Implicit,
    }
}
