//! What the runs of one design share: its code, the cache, and the threads that compile.

use std::sync::{Arc, LazyLock, OnceLock};

use fud3_sim_ir::Design;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::automaton::Specializer;
use crate::compiled::{Compiled, Model, Stored};
use crate::listing::Listing;
use crate::speculation::Speculator;
use crate::{Error, Options, codegen, recut};

/// Part of every key in the cache. Code that was stored under another is simply compiled again.
const FORMAT: &str = concat!("fud3 machine code 5 ", env!("CARGO_PKG_VERSION"));

/// Its own, so that compiling never waits for a thread that is busy simulating.
static POOL: LazyLock<Result<ThreadPool, String>> = LazyLock::new(|| {
    // A design's expressions may be nested thousands deep.
    let builder = ThreadPoolBuilder::new().stack_size(256 << 20).thread_name(|n| format!("fud3-jit-{n}"));
    // A fault in a background job has been reported by then, and need not end the run.
    builder.panic_handler(drop).build().map_err(|error| error.to_string())
});

fn pool() -> Result<&'static ThreadPool, Error> {
    POOL.as_ref().map_err(|reason| Error::System(reason.clone()))
}

pub(crate) struct Shared {
    design: Arc<Design>,
    pub options: Options,
    model: OnceLock<Model>,
    cached: OnceLock<Option<Arc<Compiled>>>,
    compiled: OnceLock<Result<Arc<Compiled>, Error>>,
    speculator: OnceLock<Arc<Speculator>>,
}

impl Shared {
    pub fn new(design: Arc<Design>, options: Options) -> Self {
        let model = Default::default();
        let cached = Default::default();
        let compiled = Default::default();
        let speculator = Default::default();
        Self { design, options, model, cached, compiled, speculator }
    }

    /// Only on the pool, whose stacks are deep enough.
    pub fn model(&self) -> &Model {
        self.model.get_or_init(|| Model::new(&self.design, &self.options))
    }

    /// Runs a job on the pool, and waits for it only if the run is eager. Without a pool, it never runs.
    pub fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        _ = if self.options.eager { on_pool(job) } else { pool().map(|pool| pool.spawn(job)) };
    }

    pub fn built_model(&self) -> Option<&Model> {
        self.model.get()
    }

    pub fn is_cached(&self) -> bool {
        self.compiled.get().is_some() || self.cached().is_some()
    }

    fn cached(&self) -> Option<Arc<Compiled>> {
        self.cached
            .get_or_init(|| {
                let stored = self.recall::<Stored>("kernels")?;
                stored.load(self.recall(recut::CACHE_NAME)).ok().map(Arc::new)
            })
            .clone()
    }

    pub fn compiled(&self) -> Result<Arc<Compiled>, Error> {
        let compile = || {
            if let Some(cached) = self.cached() {
                return Ok(cached);
            }
            let stored = on_pool(|| Stored::compile(&self.design, self.model(), &self.options))??;
            self.remember("kernels", &stored);
            stored.load(None).map(Arc::new)
        };
        self.compiled.get_or_init(compile).clone()
    }

    pub fn speculator(&self) -> Arc<Speculator> {
        self.speculator.get_or_init(|| Arc::new(Speculator::new(self))).clone()
    }

    /// Whether there is a second plane, and that is to be folded away where it stays known.
    pub fn speculates(&self) -> bool {
        self.options.optimizations.known && self.design.vars.iter().any(|var| var.ty.plane_gap() > 0)
    }

    /// The specializer that runs have come to, if any.
    pub fn specializer(&self) -> Option<Arc<Specializer>> {
        self.speculator.get()?.current()
    }

    /// Only on the pool.
    pub fn listing(&self) -> Listing<'_> {
        Listing { design: &self.design, model: self.model(), optimizations: self.options.optimizations }
    }

    fn key(&self, what: &str) -> Option<String> {
        let Options { optimizations, waves, stress, .. } = self.options;
        Some(format!("{FORMAT}; {}; {optimizations:?} {waves} {stress}; {what}", codegen::target().ok()?))
    }

    pub fn recall<T: DeserializeOwned>(&self, what: &str) -> Option<T> {
        postcard::from_bytes(&self.options.cache.as_ref()?.get(&self.key(what)?)?).ok()
    }

    pub fn remember(&self, what: &str, value: &impl Serialize) {
        if let Some(cache) = &self.options.cache
            && let (Some(key), Ok(bytes)) = (self.key(what), postcard::to_stdvec(value))
        {
            cache.put(&key, &bytes);
        }
    }
}

/// Runs a job on the pool and waits for it. A thread of another pool would take up other work while it waited,
/// perhaps another run that waits for this very job, so a plain thread does the waiting.
pub(crate) fn on_pool<T: Send>(job: impl FnOnce() -> T + Send) -> Result<T, Error> {
    let pool = pool()?;
    let joined =
        std::thread::scope(|scope| Ok(std::thread::Builder::new().spawn_scoped(scope, || pool.install(job))?.join()));
    joined.map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}
