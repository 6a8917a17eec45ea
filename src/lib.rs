//! A build system for hardware, with a typed language, a content cache and its own RTL simulator.
//!
//! This crate is the `fud3` program. As a library it lets another crate be a `fud3` with more in it:
//!
//! ```no_run
//! use fud3::{Context, Native, NativeResult, Plugins, Value};
//!
//! struct Shout;
//!
//! impl Native for Shout {
//!     fn name(&self) -> &str {
//!         "shout"
//!     }
//!
//!     fn signature(&self) -> &str {
//!         "{ src : Readable; out : File; } -> Command"
//!     }
//!
//!     fn run(&self, argument: &Value, context: &Context<'_>) -> NativeResult {
//!         let text = context.read_text(argument.field("src")?.file()?)?;
//!         Ok(context.write(argument.field("out")?.file()?, text.to_uppercase())?)
//!     }
//! }
//!
//! const OPS: &str = r#"
//!     state note { extensions = ["note"]; }
//!     op shout (src : note) -> (out : note) { run = native.shout { inherit src out; }; }
//! "#;
//!
//! fn main() -> std::process::ExitCode {
//!     fud3::main(Plugins::new().native(Shout).file("shout.fud", OPS))
//! }
//! ```

mod args;
mod ask;
mod browser;
mod build;
mod commands;
mod config;
mod coverage;
mod export;
mod files;
mod guard;
mod interrupt;
mod lsp;
mod modes;
mod outline;
mod packages;
mod plugins;
mod progress;
mod project;
mod repl;
mod report;
mod request;
mod root;
mod sim;
mod testing;
mod watch;

use std::process::ExitCode;

pub use fud3_executor::{Context, File, Native, NativeResult, Value};
pub use plugins::Plugins;

/// Runs the command line of this process. Call it first in `main`: fud3 starts its own program
/// again to launch commands.
pub fn main(plugins: Plugins) -> ExitCode {
    fud3_executor::run_helper_if_asked();
    sim::host::run_if_asked();
    fud3_executor::remote::work_if_asked(|| plugins.natives());
    let outcome = args::parse(std::env::args_os().collect()).and_then(|cli| commands::run(cli, &plugins));
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    let code = report::failure(&error);
    interrupt::pass_on();
    code
}
