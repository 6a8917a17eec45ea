//! How one simulation runs, and how it meets the world.

use std::io::{self, BufWriter, Read, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fud3_sim_runtime::{Options, Progress};

use crate::engine::Recipe;
use crate::{CodeCache, Engine, Result};

/// By default a simulation prints on the process's own streams, and opens files in the current folder.
#[must_use]
pub struct Settings {
    pub(crate) options: Options,
    pub(crate) recipe: Recipe,
    pub(crate) cache: Option<Arc<dyn CodeCache>>,
    pub(crate) cancel: Arc<AtomicBool>,
}

impl Default for Settings {
    fn default() -> Self {
        let settings =
            Self { options: Options::default(), recipe: Recipe::default(), cache: None, cancel: Arc::default() };
        settings.stdout(io::stdout()).stderr(io::stderr())
    }
}

impl Settings {
    /// How the passes run for these settings.
    pub(crate) fn passes(&self) -> Result<fud3_sim_passes::Options> {
        self.recipe.check()?;
        Ok(fud3_sim_passes::Options { skipped: self.recipe.skipped_passes(), traced: self.options.wave.is_some() })
    }

    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses what runs the design.
    pub fn engine(mut self, engine: Engine) -> Self {
        self.recipe.engine = engine;
        self
    }

    /// Adds an argument for `$test$plusargs` and `$value$plusargs`, with or without its `+`.
    pub fn plusarg(mut self, plusarg: impl AsRef<str>) -> Self {
        let plusarg = plusarg.as_ref();
        let plusarg = plusarg.strip_prefix('+').unwrap_or(plusarg);
        if let Some(seed) = plusarg.strip_prefix("verilator+seed+").and_then(|seed| seed.parse().ok()) {
            self.options.seed = seed;
        }
        self.options.plusargs.push(plusarg.to_owned());
        self
    }

    /// Seeds the calls of `$urandom` and `$random` that bring no seed of their own.
    pub fn seed(mut self, seed: u32) -> Self {
        self.options.seed = seed;
        self
    }

    /// Takes the design's own output, which is buffered here and flushed several times a second.
    pub fn stdout(mut self, stdout: impl Write + Send + 'static) -> Self {
        self.options.out = Box::new(BufWriter::with_capacity(1 << 16, stdout));
        self
    }

    /// Takes notices such as `$finish`, and what the design writes to its standard error.
    pub fn stderr(mut self, stderr: impl Write + Send + 'static) -> Self {
        self.options.err = Box::new(stderr);
        self
    }

    /// Whether `$finish` and `$stop` leave a notice, as they do by default.
    pub fn announce_finish(mut self, announce: bool) -> Self {
        self.options.announce_finish = announce;
        self
    }

    /// Lets `$stop` end the run as `$finish` does. By default it is a failure.
    pub fn stop_ok(mut self, allowed: bool) -> Self {
        self.options.stop_ok = allowed;
        self
    }

    /// What the design reads as its standard input; by default, nothing.
    pub fn stdin(mut self, stdin: impl Read + Send + 'static) -> Self {
        self.options.input = Box::new(stdin);
        self
    }

    /// Where the design's relative paths start.
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.folder = folder.into();
        self
    }

    /// Redirects each file that the design opens. `locate` is told its path, and whether it is to be written.
    /// For the modes `r+` and `a+` it is asked first as for reading, and then as for writing.
    pub fn locate(mut self, locate: impl Fn(&Path, bool) -> PathBuf + Send + 'static) -> Self {
        self.options.locate = Box::new(locate);
        self
    }

    /// Lets `$system` run shell commands. By default a call of it is an error.
    pub fn shell(mut self, allowed: bool) -> Self {
        self.options.shell = allowed;
        self
    }

    /// Records every signal in a file: as FST if its name ends in `.fst`, and otherwise as VCD.
    pub fn waveform(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.wave = Some(path.into());
        self
    }

    /// Adds the run's [coverage](crate::Simulation::coverage) to a file when it ends, and makes the file if need be.
    pub fn coverage(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.coverage = Some(path.into());
        self
    }

    /// Interrupts the run soon after this flag is set.
    pub fn cancel(mut self, flag: Arc<AtomicBool>) -> Self {
        self.cancel = flag;
        self
    }

    /// Tells `watch` how far the run has come, at least several times a second.
    pub fn on_progress(mut self, mut watch: impl FnMut(Progress) + Send + 'static) -> Self {
        self.options.on_progress = Box::new(move |progress| {
            watch(progress);
            ControlFlow::Continue(())
        });
        self
    }

    /// Keeps machine code here, and starts from what is kept.
    pub fn code_cache(mut self, cache: Arc<dyn CodeCache>) -> Self {
        self.cache = Some(cache);
        self
    }

    /// Lets machine code drop the registers that affect no output. Peeking at one then gives a stale value.
    pub fn prune(mut self, prune: bool) -> Self {
        self.recipe.prune = prune;
        self
    }

    /// Switches off one optimization, or `all` of them. An unknown name is an error that lists the known ones.
    pub fn without(mut self, optimization: impl Into<String>) -> Self {
        self.recipe.disabled.push(optimization.into());
        self
    }

    /// Applies at once the optimizations that are meant for long runs, so that a short test meets them.
    pub fn stress(mut self, stress: bool) -> Self {
        self.recipe.stress = stress;
        self
    }
}

/// A stream that keeps what is written to it. Clones share the text.
#[derive(Clone, Debug, Default)]
pub struct Captured(Arc<Mutex<Vec<u8>>>);

impl Captured {
    /// Takes all that has been written since the last call.
    pub fn take(&self) -> String {
        String::from_utf8_lossy(&std::mem::take(&mut *self.bytes())).into_owned()
    }

    fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
