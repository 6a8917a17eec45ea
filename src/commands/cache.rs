//! `fud3 cache`.

use anyhow::Result;
use clap::Subcommand;
use fud3_executor::{Cache, Usage};

use crate::args::key_and_value;
use crate::config::{Config, parse_size};
use crate::report;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
    /// Set `cache.dir` or `cache.max_size`, over any config file
    #[arg(short, long, global = true, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
}

#[derive(Subcommand)]
enum Command {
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

pub(super) fn run(args: &Args) -> Result<()> {
    let (folder, limit) = Config::load(&args.set)?.cache()?;
    let cache = Cache::at(&folder);
    report::print(match args.command {
        Command::Stats => format!("{}\n{}, of at most {}\n", folder.display(), usage(&cache.stats()?), size(limit)),
        Command::Gc { max_size } => format!("removed {}\n", usage(&cache.gc(max_size.unwrap_or(limit))?)),
        Command::Clear => format!("removed {}\n", usage(&cache.clear()?)),
        Command::Verify => match cache.verify()? {
            damaged if damaged.results + damaged.files == 0 => "nothing is damaged\n".into(),
            damaged => format!("removed what was damaged: {}\n", usage(&damaged)),
        },
    })
}

fn usage(usage: &Usage) -> String {
    let count = |number: u64, noun: &str| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
    format!("{} and {} in {}", count(usage.results, "result"), count(usage.files, "file"), size(usage.bytes))
}

fn size(bytes: u64) -> String {
    match (bytes.max(1).ilog2() / 10).min(4) {
        0 => format!("{bytes} B"),
        power => {
            format!("{:.1} {}iB", bytes as f64 / 1024f64.powi(power as i32), ["K", "M", "G", "T"][power as usize - 1])
        }
    }
}
