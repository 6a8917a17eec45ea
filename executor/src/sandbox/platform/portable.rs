//! Platforms with no layer of the sandbox but the private folder and environment.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;

use rustix::process::Pid;

use crate::sandbox::Observation;
use crate::sandbox::protocol::{Layer, Setup};

pub(crate) fn confine(setup: &Setup, _executor: &UnixStream) -> io::Result<Vec<Layer>> {
    let mut missing = vec![Layer::Observation];
    if setup.confined {
        missing.push(Layer::Files);
        missing.extend((!setup.policy.network).then_some(Layer::Network));
    }
    Ok(missing)
}

pub(crate) enum Listener {}

impl Listener {
    pub fn receive(_helper: &UnixStream, _folder: &Path) -> io::Result<Option<Self>> {
        Ok(None)
    }

    pub fn begin_command(&mut self) {
        match *self {}
    }

    pub fn answer(&mut self, _observe: &mut dyn FnMut(Observation<'_>)) {
        match *self {}
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        match *self {}
    }
}

pub(crate) enum Orphans {}

impl Orphans {
    pub fn adopt() -> Option<Self> {
        None
    }

    pub fn list(&self) -> Vec<Pid> {
        match *self {}
    }
}

pub(crate) fn pipe_path(_descriptor: u32) -> Option<String> {
    None
}

pub(crate) fn build_id() -> Option<Vec<u8>> {
    None
}
