//! The smallest simulator that this crate makes: `run [--interp|--jit] FILE… [FLAG]… [+PLUSARG]…`.

use std::process::ExitCode;

use fud3_sim::{Disk, Settings, Sources};

fn run() -> fud3_sim::Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let mut sources = Sources::new();
    let mut settings = Settings::new().prune(true);
    for word in sources.read_flags(&words, &Disk, &|name| std::env::var(name).ok())? {
        settings = match word.strip_prefix("--") {
            Some(engine) => settings.engine(engine.parse()?),
            None => settings.plusarg(word),
        };
    }
    let design = sources.compile()?;
    design.warnings().iter().for_each(|warning| eprint!("{warning}"));
    design.start(settings)?.run()
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
