//! The world outside a simulation: its streams, files and caller. None of it is part of a snapshot.

mod files;

use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

pub(crate) use self::files::{
    Bookmarks, DESCRIPTOR, Files, OpenFile, STDERR, STDOUT, bad_descriptor, is_for_writing, names_same_file,
};
use crate::wave::Waves;

/// How a simulation meets the world. By default it prints nothing, and opens files in the current folder.
#[non_exhaustive]
pub struct Options {
    /// The design's own output. It is flushed several times a second, so it may be buffered.
    pub out: Box<dyn Write + Send>,
    /// Notices such as `$finish`, and what the design writes to its standard error.
    pub err: Box<dyn Write + Send>,
    pub input: Box<dyn Read + Send>,
    /// Where the design's relative paths start.
    pub folder: PathBuf,
    /// Has the last word on each file that the design opens.
    pub locate: Locate,
    /// Whether `$system` may run commands. If not, a call of it is an error.
    pub shell: bool,
    /// Without their `+`.
    pub plusargs: Vec<String>,
    /// Seeds the random functions that are called without a seed. 0 gives the sequence of other simulators.
    pub seed: u32,
    /// Records every signal in this file, whatever the design asks for: as FST if it ends in `.fst`, or else VCD.
    pub wave: Option<PathBuf>,
    /// The file of coverage to which the run adds its own when it ends.
    pub coverage: Option<PathBuf>,
    /// Whether `$finish` and `$stop` leave a notice.
    pub announce_finish: bool,
    /// Whether `$stop` ends the run as `$finish` does. If not, it is a failure.
    pub stop_ok: bool,
    /// How many loop rounds and process runs one time step may take before it counts as endless.
    pub step_limit: u64,
    /// The C that the design calls, or that drives it.
    pub foreign: Option<std::sync::Arc<dyn crate::ForeignCode>>,
    /// Called several times a second. To break is to interrupt the run.
    pub on_progress: Box<dyn FnMut(Progress) -> ControlFlow<()> + Send>,
}

/// From a path, with the folder already before it, and whether it is opened for writing, to the path to open.
pub type Locate = Box<dyn Fn(&Path, bool) -> PathBuf + Send>;

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// In ticks.
    pub time: u64,
    /// How many periods of the fastest free-running clock that time holds, if there is such a clock.
    pub cycles: Option<u64>,
    /// Whether machine code is running the design.
    pub accelerated: bool,
    /// Whether a waveform is being recorded, so that only an accelerator that shows all signals is of use.
    pub recording: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            out: Box::new(io::sink()),
            err: Box::new(io::sink()),
            input: Box::new(io::empty()),
            folder: PathBuf::new(),
            locate: Box::new(|path, _| path.into()),
            shell: false,
            plusargs: Vec::new(),
            seed: 0,
            wave: None,
            coverage: None,
            announce_finish: true,
            stop_ok: false,
            step_limit: 1 << 27,
            foreign: None,
            on_progress: Box::new(|_| ControlFlow::Continue(())),
        }
    }
}

#[derive(Default)]
pub(crate) struct Host {
    pub options: Options,
    pub files: Files,
    pub waves: Waves,
    /// Room for the text of a print.
    pub line: Vec<u8>,
    pub patterns: crate::system::Patterns,
    /// Its caches change no result.
    pub solver: fud3_sim_solver::Solver,
    /// The calls of `randomize` that have failed, each with the reason that has been given.
    pub warned: rustc_hash::FxHashSet<(fud3_sim_ir::Location, String)>,
}

impl Host {
    pub fn new(mut options: Options) -> Self {
        let files = Files::new(std::mem::replace(&mut options.input, Box::new(io::empty())));
        Self { options, files, ..Self::default() }
    }

    /// Writes to a file descriptor, or to a set of channels.
    pub fn write(&mut self, file: u32, bytes: &[u8]) -> io::Result<()> {
        match file {
            STDOUT | 1 => self.options.out.write_all(bytes),
            STDERR => self.write_err(bytes),
            _ if file & (DESCRIPTOR | 1) == 1 => self.options.out.write_all(bytes).and(self.files.write(file, bytes)),
            _ => self.files.write(file, bytes),
        }
    }

    /// Writes to the standard error, after all that has been printed before.
    pub fn write_err(&mut self, text: &[u8]) -> io::Result<()> {
        self.options.out.flush()?;
        self.options.err.write_all(text)?;
        self.options.err.flush()
    }

    /// Closes whatever can be closed.
    pub fn salvage(&mut self, time: u64) {
        let _ = self.options.out.flush();
        let _ = self.files.close_all();
        let _ = self.waves.close(time);
    }

    /// The file that the design means by this name.
    pub fn path(&self, name: &[u8], writes: bool) -> PathBuf {
        (self.options.locate)(&self.options.folder.join(&*String::from_utf8_lossy(name)), writes)
    }
}
