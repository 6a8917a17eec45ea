//! fud3 with the standard library alone.

fn main() -> std::process::ExitCode {
    fud3::main(fud3::Plugins::new())
}
