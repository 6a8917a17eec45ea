//! `fud3 cache`.

use anyhow::Result;
use clap::Subcommand;
use fud3_executor::{Cache, Usage};
use fud3_packages::Store;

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
    /// Remove the results, packages and environments that were used least recently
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
    let store = Store::at(&folder);
    // Packages and environments have the first claim to the room, since only a network brings them back.
    let collect = |limit: u64| -> Result<String> {
        let fetched = store.gc(limit)?;
        let results = cache.gc(limit.saturating_sub(store.stats()?.bytes))?;
        Ok(format!("removed {}\n{}", usage(&results), fetched_usage("removed ", fetched)))
    };
    report::print(match args.command {
        Command::Stats => {
            let fetched = fetched_usage("", store.stats()?);
            format!("{}\n{}, of at most {}\n{fetched}", folder.display(), usage(&cache.stats()?), size(limit))
        }
        Command::Gc { max_size } => collect(max_size.unwrap_or(limit))?,
        Command::Clear => collect(0)?,
        Command::Verify => match (cache.verify()?, fetched_usage("removed what was changed: ", store.verify()?)) {
            (damaged, changed) if damaged.results + damaged.files > 0 => {
                format!("removed what was damaged: {}\n{changed}", usage(&damaged))
            }
            (_, changed) if changed.is_empty() => "nothing is damaged\n".into(),
            (_, changed) => changed,
        },
    })
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn usage(usage: &Usage) -> String {
    format!("{} and {} in {}", count(usage.results, "result"), count(usage.files, "file"), size(usage.bytes))
}

/// A line, unless there is nothing to tell.
fn fetched_usage(start: &str, usage: fud3_packages::Usage) -> String {
    if usage == fud3_packages::Usage::default() {
        return String::new();
    }
    let packages = count(usage.packages, "package");
    format!("{start}{packages} and {} in {}\n", count(usage.environments, "environment"), size(usage.bytes))
}

fn size(bytes: u64) -> String {
    match (bytes.max(1).ilog2() / 10).min(4) {
        0 => format!("{bytes} B"),
        power => {
            format!("{:.1} {}iB", bytes as f64 / 1024f64.powi(power as i32), ["K", "M", "G", "T"][power as usize - 1])
        }
    }
}
