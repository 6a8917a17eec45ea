//! Holds back what the design prints, until it is known to be neither a replay nor past the stop.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fud3_sim_runtime::Options;

/// Stretches of text, each with the number of its stream.
type Texts = Vec<(usize, Vec<u8>)>;

#[derive(Clone, Default)]
struct Held(Arc<Mutex<Texts>>);

impl Held {
    fn lock(&self) -> MutexGuard<'_, Texts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Stream(usize, Held);

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut held = self.1.lock();
        match held.last_mut() {
            Some((stream, text)) if *stream == self.0 => text.extend_from_slice(bytes),
            _ => held.push((self.0, bytes.to_vec())),
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) struct Output {
    /// The first time whose output has not been shown.
    pub fresh_from: u64,
    held: Held,
    streams: [Box<dyn Write + Send>; 2],
}

impl Output {
    pub fn intercept(host: &mut Options) -> Self {
        let held = Held::default();
        let out = std::mem::replace(&mut host.out, Box::new(Stream(0, held.clone())));
        let err = std::mem::replace(&mut host.err, Box::new(Stream(1, held.clone())));
        Self { fresh_from: 0, held, streams: [out, err] }
    }

    pub fn discard(&mut self) {
        self.held.lock().clear();
    }

    /// Shows what was printed on the way to `time`, unless the run has been there. Returns whether it is new.
    pub fn publish(&mut self, time: u64) -> io::Result<bool> {
        let held = std::mem::take(&mut *self.held.lock());
        if time < self.fresh_from {
            return Ok(false);
        }
        self.fresh_from = time.saturating_add(1);
        for (stream, text) in held {
            self.streams[stream].write_all(&text)?;
            self.streams[stream].flush()?;
        }
        Ok(true)
    }
}
