//! `fud3 cache`.

use anyhow::Result;
use clap::Subcommand;

use crate::config::parse_size;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Show where the cache is, and how much it holds
    Stats,
    /// Remove the results that were used least recently
    Gc {
        /// How much to leave, such as 500M [default: `cache.max_size`]
        #[arg(long, value_name = "SIZE", value_parser = parse_size)]
        max_size: Option<u64>,
    },
    /// Check every stored file, and remove those that are damaged
    Verify,
    /// Remove everything
    Clear,
}

pub(super) fn run(_command: Command) -> Result<()> {
    anyhow::bail!("there is no cache yet")
}
