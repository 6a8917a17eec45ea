//! How much may run at once: `-j`, and the make jobserver that shares it with other programs.

use std::sync::OnceLock;

use jobserver::Client;

pub(crate) const MAX_JOBS: usize = 1024;

pub(crate) struct Jobs {
    asked: Option<usize>,
    cores: OnceLock<usize>,
    own: OnceLock<Option<Client>>,
}

impl Jobs {
    pub fn new(asked: Option<usize>) -> Self {
        Self { asked, cores: OnceLock::new(), own: OnceLock::new() }
    }

    /// The jobserver of the make that started this program.
    pub fn inherited() -> Option<&'static Client> {
        static INHERITED: OnceLock<Option<Client>> = OnceLock::new();
        #[expect(unsafe_code, reason = "descriptors passed by number")]
        // SAFETY: this runs once, as the program starts, and checks that the descriptors are pipes.
        INHERITED.get_or_init(|| unsafe { Client::from_env_ext(true) }.client.ok()).as_ref()
    }

    /// As in make, an explicit `-j` leaves the outer jobserver.
    pub fn outer(&self) -> Option<&Client> {
        let inherited = Self::inherited();
        if self.asked.is_some() { None } else { inherited }
    }

    /// The jobserver to draw on and to offer to commands.
    pub fn server(&self) -> Option<&Client> {
        self.outer().or_else(|| self.own.get_or_init(|| Client::new(self.cpus() - 1).ok()).as_ref())
    }

    pub fn cpus(&self) -> usize {
        let cores = || *self.cores.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from));
        self.asked.unwrap_or_else(cores).clamp(1, MAX_JOBS)
    }
}
