//! GTKWave's compressed format.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use fst_writer::{
    FstBodyWriter, FstFileType, FstHeaderWriter, FstInfo, FstScopeType, FstSignalId, FstSignalType, FstVarDirection,
    FstVarType,
};
use fud3_sim_ir::{ScopeKind, SignalKind};

use super::outline::{Entry, Outline, Track};
use super::writer::{Mark, Sink};

/// How many bytes of changes make a block of the file.
const BLOCK: usize = 4 << 20;

pub(super) struct Fst {
    body: FstBodyWriter<BufWriter<File>>,
    signals: Vec<FstSignalId>,
    time: u64,
}

impl Fst {
    pub fn create(path: &Path, outline: &Outline) -> io::Result<Self> {
        Self::begin(BufWriter::new(File::create(path)?), outline).map_err(io::Error::other)
    }

    fn begin(file: BufWriter<File>, outline: &Outline) -> Result<Self, fst_writer::FstWriteError> {
        let (version, date) = ("fud3".into(), String::new());
        let info = FstInfo {
            start_time: 0,
            timescale_exponent: outline.precision,
            version,
            date,
            file_type: FstFileType::Verilog,
        };
        let (mut header, mut signals) = (FstHeaderWriter::new(file, &info)?, Vec::new());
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
        let mut body = header.finish()?;
        body.set_deduplicate(false);
        Ok(Self { body, signals, time: 0 })
    }
}

impl Sink for Fst {
    fn time(&mut self, time: u64) -> io::Result<()> {
        if self.body.size() >= BLOCK {
            self.body.flush().map_err(io::Error::other)?;
        }
        self.time = time;
        self.body.time_change(time).map_err(io::Error::other)
    }

    fn mark(&mut self, _: Option<Mark>) {}

    fn vector(&mut self, track: usize, digits: &[u8]) -> io::Result<()> {
        self.body.signal_change(self.signals[track], digits).map_err(io::Error::other)
    }

    fn real(&mut self, track: usize, value: f64) -> io::Result<()> {
        self.vector(track, &value.to_le_bytes())
    }

    /// The file cannot be read before it is finished anyway.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        // Time 0 is not in the file's table of times, and readers cannot do with an empty one.
        self.body.time_change(self.time.max(1)).map_err(io::Error::other)?;
        self.body.finish().map_err(io::Error::other)?.flush()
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
