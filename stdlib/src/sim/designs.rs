//! The designs that this process has met lately. A run need not load what was just compiled, and the runs of a
//! sweep share one design and its machine code.

use std::sync::{Mutex, MutexGuard, PoisonError};

use fud3_sim::Design;

use super::suite;

const KEPT: usize = 8;

/// The most recently used is last.
fn recent() -> MutexGuard<'static, Vec<Design>> {
    static RECENT: Mutex<Vec<Design>> = Mutex::new(Vec::new());
    RECENT.lock().unwrap_or_else(PoisonError::into_inner)
}

fn push(recent: &mut Vec<Design>, design: Design) {
    if recent.len() == KEPT {
        recent.remove(0);
    }
    recent.push(design);
}

pub(super) fn save(design: Design) -> Vec<u8> {
    let bytes = design.to_bytes();
    push(&mut recent(), design);
    bytes
}

/// Others wait while one loads, since they most likely want the same design.
pub(super) fn load(name: &str, bytes: &[u8]) -> Result<Design, String> {
    if suite::is_saved(bytes) {
        return Err(suite::refusal(bytes));
    }
    let mut recent = recent();
    let design = match recent.iter().position(|design| design.is_saved_in(bytes)) {
        Some(index) => recent.remove(index),
        None => Design::from_bytes(bytes).map_err(|error| format!("{name}: {error}"))?,
    };
    push(&mut recent, design.clone());
    Ok(design)
}
