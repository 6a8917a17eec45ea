//! Value change dumps, as in IEEE 1800 section 21.7.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use fud3_sim_ir::{ScopeKind, SignalKind};
use vcd::{IdCode, ReferenceIndex, ScopeType, VarType};

use super::outline::{Declared, Entry, Outline, Shape, Variable};
use super::values::{Sample, Values};
use super::writer::{Mark, Sink};

const BUFFER: usize = 1 << 16;

pub(super) struct Vcd {
    file: File,
    buffer: Vec<u8>,
    /// How each track's line ends.
    codes: Vec<String>,
    written: u64,
    limit: u64,
    is_full: bool,
}

impl Vcd {
    pub fn create(path: &Path, outline: &Outline, limit: Option<u64>) -> io::Result<Self> {
        let mut buffer = Vec::new();
        write!(buffer, "$version fud3 $end\n$timescale {} $end\n", super::time_unit(outline.precision))?;
        let mut header = vcd::Writer::new(&mut buffer);
        for entry in &outline.entries {
            match entry {
                Entry::Open { name, kind } => {
                    header.scope_def(scope_type(kind), &name.replace(char::is_whitespace, "_"))?
                }
                Entry::Close => header.upscope()?,
                Entry::Variable(variable) => {
                    let track = outline.tracks[variable.track];
                    let index = variable.range.map(|(left, right)| ReferenceIndex::Range(left, right));
                    header.var_def(
                        var_type(variable, track.shape),
                        track.width(),
                        code(variable.track),
                        &variable.name,
                        index,
                    )?;
                }
            }
        }
        for note in super::notes::of_types(outline) {
            writeln!(header.writer(), "$comment {note} $end")?;
        }
        header.enddefinitions()?;
        let codes = (0..outline.tracks.len()).map(|track| format!("{}\n", code(track))).collect();
        Ok(Self {
            file: File::create(path)?,
            buffer,
            codes,
            written: 0,
            limit: limit.unwrap_or(u64::MAX),
            is_full: false,
        })
    }
}

impl Sink for Vcd {
    fn time(&mut self, time: u64, _: &Values) -> io::Result<()> {
        if !self.is_full && self.written + self.buffer.len() as u64 > self.limit {
            self.buffer.extend(b"$comment The size limit has been reached. $end\n");
            self.flush()?;
            self.is_full = true;
        }
        if self.buffer.len() >= BUFFER {
            self.flush()?;
        }
        writeln!(self.buffer, "#{time}")
    }

    fn mark(&mut self, mark: Option<Mark>) {
        let line = match mark {
            Some(Mark::Start) => "$dumpvars\n",
            Some(Mark::All) => "$dumpall\n",
            Some(Mark::On) => "$dumpon\n",
            Some(Mark::Off) => "$dumpoff\n",
            None => "$end\n",
        };
        self.buffer.extend_from_slice(line.as_bytes());
    }

    fn change(&mut self, track: usize, sample: Sample) -> io::Result<()> {
        match sample {
            Sample::Real(real) => write!(self.buffer, "r{real:?} ")?,
            Sample::Known { width: 1, words } => self.buffer.push(b'0' + words[0] as u8),
            Sample::Unknown { width: 1 } | Sample::Mixed { width: 1, .. } => sample.spell(&mut self.buffer),
            _ => {
                self.buffer.push(b'b');
                without_leading_zeros(sample).spell(&mut self.buffer);
                self.buffer.push(b' ');
            }
        }
        self.buffer.extend_from_slice(self.codes[track].as_bytes());
        Ok(())
    }

    fn note(&mut self, text: &str) {
        self.buffer.extend(format!("$comment {text} $end\n").bytes());
    }

    fn flush(&mut self) -> io::Result<()> {
        if !self.is_full {
            self.file.write_all(&self.buffer)?;
            self.written += self.buffer.len() as u64;
        }
        self.buffer.clear();
        Ok(())
    }

    fn finish(mut self) -> io::Result<()> {
        self.flush()
    }
}

fn without_leading_zeros(sample: Sample) -> Sample {
    let Sample::Known { words, .. } = sample else { return sample };
    let top = words.iter().rposition(|&word| word != 0).unwrap_or(0);
    Sample::Known { width: 64 * top as u32 + (words[top] | 1).ilog2() + 1, words }
}

fn code(track: usize) -> IdCode {
    IdCode::from(track as u32)
}

fn scope_type(kind: &ScopeKind) -> ScopeType {
    match kind {
        ScopeKind::Instance(_) | ScopeKind::Package => ScopeType::Module,
        ScopeKind::Block => ScopeType::Begin,
        ScopeKind::Routine => ScopeType::Task,
    }
}

fn var_type(variable: &Variable, shape: Shape) -> VarType {
    match (variable.declared, shape) {
        (_, Shape::Real) => VarType::Real,
        (_, Shape::Event) => VarType::Event,
        (Declared::Parameter, _) => VarType::Parameter,
        _ if variable.is_integer => VarType::Integer,
        (Declared::Signal(SignalKind::Variable), _) => VarType::Reg,
        _ => VarType::Wire,
    }
}
