//! Pinned tools: programs that come from an environment, and that a key knows by its entry in a lock.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A folder of programs under `bin`, with all that they need. It never changes once it is installed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Environment {
    /// For messages.
    pub name: String,
    /// The same on every machine where the environment holds the same packages.
    pub identity: String,
}

impl Environment {
    /// The file in its folder that may hold the variables for its tools, as `env -0` prints them.
    pub const VARIABLES: &str = "etc/fud3-variables";
}

/// Gives an environment's folder, absolute and without links, and first installs it if need be.
pub type Installer = Arc<dyn Fn(&Environment) -> Result<PathBuf, String> + Send + Sync>;
