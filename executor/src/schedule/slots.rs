//! The coordinator's account of what is running, which keeps a build within `-j`.

use crossbeam_channel::Sender;
use jobserver::{Acquired, HelperThread};

use super::Message;
use crate::jobs::{Jobs, MAX_JOBS};

pub(super) struct Slots<'a> {
    jobs: &'a Jobs,
    /// Natives alone have nobody to share a jobserver of our own with.
    shared: bool,
    messages: Sender<Message>,
    actions: usize,
    cpus: usize,
    tokens: Vec<Acquired>,
    requested: usize,
    fetcher: Option<HelperThread>,
}

impl<'a> Slots<'a> {
    pub fn new(jobs: &'a Jobs, starts_programs: bool, messages: Sender<Message>) -> Self {
        let shared = starts_programs || jobs.outer().is_some();
        Self { jobs, shared, messages, actions: 0, cpus: 0, tokens: Vec::new(), requested: 0, fetcher: None }
    }

    /// Makes room for an action if there is any. If only tokens are lacking, it asks for them.
    pub fn claim(&mut self, cpus: usize) -> bool {
        let actions = self.actions + 1;
        let cpus = self.cpus + cpus.clamp(1, MAX_JOBS);
        let limit = || if self.jobs.outer().is_some() { MAX_JOBS } else { self.jobs.cpus() };
        // An action that runs alone needs no token, and gets whatever there is.
        if actions > 1 && (cpus > limit() || !self.has_tokens(self.tokens_for(actions, cpus))) {
            return false;
        }
        (self.actions, self.cpus) = (actions, cpus);
        true
    }

    pub fn release(&mut self, cpus: usize) {
        self.actions -= 1;
        self.cpus -= cpus.clamp(1, MAX_JOBS);
    }

    /// `None` means that the jobserver is broken, so the build goes on with the tokens it has.
    pub fn receive(&mut self, token: Option<Acquired>) {
        self.requested -= usize::from(token.is_some());
        self.tokens.extend(token);
    }

    pub fn return_spare_tokens(&mut self) {
        self.tokens.truncate(self.tokens_for(self.actions, self.cpus));
    }

    /// With our own jobserver a heavy action takes one token, leaving the rest for its make.
    fn tokens_for(&self, actions: usize, cpus: usize) -> usize {
        if self.jobs.outer().is_some() { cpus } else { actions }.saturating_sub(1)
    }

    fn has_tokens(&mut self, wanted: usize) -> bool {
        if !self.shared || self.tokens.len() >= wanted {
            return true;
        }
        if self.fetcher.is_none() {
            let messages = self.messages.clone();
            let forward = move |token: std::io::Result<_>| drop(messages.send(Message::Token(token.ok())));
            self.fetcher = self.jobs.server().and_then(|server| server.clone().into_helper_thread(forward).ok());
        }
        let Some(fetcher) = &self.fetcher else { return self.jobs.outer().is_none() };
        while self.tokens.len() + self.requested < wanted {
            fetcher.request_token();
            self.requested += 1;
        }
        false
    }
}
