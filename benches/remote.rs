//! A sweep of simulations through a real server: `cargo bench --bench remote`.
//!
//! It needs BuildBox and bubblewrap on `PATH`, as `docs/remote.md` describes.

#[path = "../tests/cli/remote/farm.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod farm;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use farm::Farm;

const SWEEP: usize = 1000;

/// How many of the sweep also run on the workers.
const EXECUTED: usize = 40;

/// A machine with the sweep's sources and an empty cache.
fn machine(size: usize) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    fs::copy(examples.join("dot-product.futil"), folder.path().join("dot.futil")).unwrap();
    let mut data: serde_json::Value =
        serde_json::from_slice(&fs::read(examples.join("dot-product.data")).unwrap()).unwrap();
    for n in 0..size {
        data["a"]["data"][0] = n.into();
        fs::write(folder.path().join(format!("{n}.data")), data.to_string()).unwrap();
    }
    let each = "n: derive { from = calyx ./dot.futil; to = dat; set = { sim.data = ./${n}.data; }; }";
    fs::write(folder.path().join("build.fud"), format!("target sweep = map ({each}) (range 0 {size});")).unwrap();
    folder
}

/// Builds on a new machine, prints a row of the table, and gives the last result.
fn row(name: &str, size: usize, flags: &str) -> Vec<u8> {
    let machine = machine(size);
    let mut fud3 = Command::new(env!("CARGO_BIN_EXE_fud3"));
    fud3.args(["build", "-v"]).args(flags.split_whitespace()).current_dir(machine.path());
    fud3.env("XDG_CACHE_HOME", machine.path().join("cache")).env("XDG_CONFIG_HOME", machine.path());
    let start = Instant::now();
    let output = fud3.output().unwrap();
    let seconds = start.elapsed().as_secs_f64();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.lines().all(|line| line.starts_with('[')), "{said}");
    let compiles = said.lines().filter(|line| line.contains("native.sim-compile")).count();
    println!("| {name} | {size} | {} | {compiles} | {seconds:.2} s |", said.lines().count());
    fs::read(machine.path().join(format!("out/sweep/{}.json", size - 1))).unwrap()
}

fn main() {
    if let Some(tool) = farm::TOOLS.into_iter().find(|tool| farm::on_path(tool).is_none()) {
        return println!("Skipped: `{tool}` is not on PATH.");
    }
    let farm = Farm::start();
    println!("| Build | Simulations | Steps run | Of them, compiling the design | Time |\n|---|---|---|---|---|");
    let alone = row("No server", SWEEP, "");
    assert_eq!(row("First machine, filling the server's cache", SWEEP, &farm.flags), alone);
    assert_eq!(row("Second machine", SWEEP, &farm.flags), alone);
    farm.wire.delay_ms.store(50, Relaxed);
    assert_eq!(row("Second machine, 50 ms away", SWEEP, &farm.flags), alone);

    let workers = Farm::start();
    let flags = format!("{} -s remote.execute=true", workers.flags);
    row("On the workers, sending fud3 first", 1, &flags);
    row("On the workers, one at a time", EXECUTED, &format!("{flags} -s remote.jobs=1 --force-rebuild"));
}
