//! What an action prints.

use std::io;
use std::sync::{Arc, Mutex};

use crate::lock;

/// A longer log keeps this much of its start, and up to as much of its end.
const HALF: usize = 32 << 20;

/// Clones add to the same log.
#[derive(Clone, Default)]
pub(crate) struct Log(Arc<Mutex<Text>>);

#[derive(Default)]
struct Text {
    bytes: Vec<u8>,
    left_out: usize,
}

impl Log {
    pub fn add(&self, bytes: &[u8]) {
        let mut text = lock(&self.0);
        text.bytes.extend_from_slice(bytes);
        let size = text.bytes.len();
        if size > 2 * HALF {
            let left_out = text.bytes.drain(HALF..size - HALF / 2).len();
            text.left_out += left_out;
        }
    }

    pub fn take(&self) -> Vec<u8> {
        let Text { mut bytes, left_out } = std::mem::take(&mut *lock(&self.0));
        if left_out > 0 {
            let note = format!("\n[{left_out} bytes of output are left out here]\n");
            bytes.splice(HALF..HALF, note.into_bytes());
        }
        bytes
    }
}

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.add(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
