//! The bench of `examples/uvm`, beside Verilator: the time to a first result, to one after an edit, and for many
//! randomized transactions.
//!
//! `UVM_REPO` names a checkout of Accellera's `uvm-core`. Verilator's column takes `verilator` and `z3` on `PATH`.

mod common;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{Run, median};

const ROUNDS: usize = 3;
const FEW: u32 = 200;
const MANY: u32 = 100_000;

/// A copy of the example, with a cache of its own.
struct Bench {
    folder: tempfile::TempDir,
    library: PathBuf,
}

/// Compiles what it must and runs the test, with so many transactions.
type Simulator = fn(&Bench, u32) -> Run;

impl Bench {
    fn new(library: &Path) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/uvm")).unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_some_and(|extension| extension == "sv" || extension == "f") {
                fs::copy(&path, folder.path().join(path.file_name().unwrap())).unwrap();
            }
        }
        Self { folder, library: library.to_owned() }
    }

    fn edit(&self) {
        let path = self.folder.path().join("alu_tests.sv");
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains("ADD := 3"));
        fs::write(path, text.replace("ADD := 3", "ADD := 4")).unwrap();
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.folder).env("XDG_CACHE_HOME", self.folder.path().join("cache"));
        command
    }

    fn add_sources(&self, command: &mut Command) {
        command.arg(format!("+incdir+{}", self.library.display())).arg(self.library.join("uvm_pkg.sv"));
        command.args(["-f", "bench.f"]);
    }
}

fn test(mut command: Command, count: u32) -> Run {
    let run = common::run(command.args(["+UVM_TESTNAME=random_test", &format!("+count={count}")]));
    let has_passed = run.stdout.contains(&format!("checked {count} operations")) && !run.stdout.contains("[WRONG]");
    assert!(has_passed, "{}", run.stdout);
    run
}

fn fud3(bench: &Bench, count: u32) -> Run {
    let mut command = bench.command(env!("CARGO_BIN_EXE_fud3"));
    bench.add_sources(command.arg("sim"));
    test(command, count)
}

/// It builds nothing if no source has changed.
fn verilator(bench: &Bench, count: u32) -> Run {
    let mut command = bench.command("verilator");
    bench.add_sources(command.args("--binary -j 0 -Wno-fatal -Wno-lint -DUVM_NO_DPI --top bench".split(' ')));
    let build = common::run(&mut command);
    let run = test(bench.command(bench.folder.path().join("obj_dir/Vbench")), count);
    Run { seconds: build.seconds + run.seconds, ..run }
}

fn column(simulator: Simulator, library: &Path, rounds: usize) -> [String; 5] {
    let round = |_| {
        let bench = Bench::new(library);
        let cold = simulator(&bench, FEW);
        bench.edit();
        let edited = simulator(&bench, FEW);
        let short = simulator(&bench, MANY / 10);
        let long = simulator(&bench, MANY);
        [cold.seconds, edited.seconds, long.seconds, short.megabytes, long.megabytes]
    };
    let rounds: Vec<_> = (0..rounds).map(round).collect();
    std::array::from_fn(|row| {
        let figure = median(rounds.iter().map(|round| round[row]));
        if row < 3 { format!("{figure:.2} s") } else { format!("{figure:.0} MB") }
    })
}

fn main() {
    let Some(checkout) = std::env::var_os("UVM_REPO") else {
        return println!("skipped: `UVM_REPO` does not name a checkout of uvm-core");
    };
    let library = Path::new(&checkout).join("src").canonicalize().unwrap();
    let is_installed = |tool| Command::new(tool).arg("--version").output().is_ok();
    let ours = column(fud3, &library, ROUNDS);
    // One round, since it takes minutes.
    let theirs = (is_installed("verilator") && is_installed("z3")).then(|| column(verilator, &library, 1));
    let rows = [
        "A first result, from an empty cache",
        "A result after an edit",
        "100,000 transactions",
        "Memory for 10,000 transactions",
        "Memory for 100,000 transactions",
    ];
    println!("| | fud3 | Verilator |\n|---|--:|--:|");
    for (index, row) in rows.iter().enumerate() {
        println!("| {row} | {} | {} |", ours[index], theirs.as_ref().map_or("not run", |column| &column[index]));
    }
}
