//! Platforms with no layer of the sandbox but the private folder and environment.

use rustix::process::Pid;

use crate::sandbox::protocol::{Layer, Setup};

pub(crate) fn confine(setup: &Setup) -> Vec<Layer> {
    [Layer::Files].into_iter().chain((!setup.policy.network).then_some(Layer::Network)).collect()
}

pub(crate) fn adopt_orphans() -> bool {
    false
}

pub(crate) fn children() -> Vec<Pid> {
    Vec::new()
}

pub(crate) fn build_id() -> Option<Vec<u8>> {
    None
}
