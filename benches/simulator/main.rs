//! fud3's simulator beside Icarus and Verilator: `cargo bench --bench simulator [FILTER]…`.
//!
//! It needs both on the PATH, a C++ compiler with the headers of zlib and LZ4 for Verilator, `riscv64-unknown-elf-gcc`,
//! and pip to download cocotb and five RISC-V cores. A filter picks the rows whose `race/design` holds it, such as
//! `first/` or `/serv`. Each row compares whole processes, which must agree on their results. The table goes to stdout,
//! and a chart to `target/tmp/simulator/chart.svg`.
//!
//! `cargo bench --bench simulator -- in FOLDER -f files.f +PLUSARG` races any bench that both can run in that folder.

mod assembler;
mod cocotb;
#[path = "../common/mod.rs"]
mod common;
mod designs;
mod races;
mod report;
mod simulators;

use std::path::{Path, PathBuf};

use designs::{CALYX, CORES, Subject};
use races::Race;

/// Where downloads and Verilator's builds are kept from one run to the next.
fn kept() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("simulator")
}

fn own_subjects() -> Vec<Subject> {
    let cores = CORES.iter().map(|core| Subject::Cores(core, 1));
    let others = [Subject::Cores(&CORES[0], 16), Subject::System, Subject::Unit];
    cores.chain(others).chain(CALYX.map(Subject::Calyx)).collect()
}

fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let (subjects, filters) = match &words[..] {
        [first, folder, rest @ ..] if first == "in" => (vec![Subject::Given(folder.into(), rest.to_vec())], &[][..]),
        filters => (own_subjects(), filters),
    };
    println!("{}", report::HEADER);
    let mut rows = Vec::new();
    for race in Race::ALL {
        for subject in subjects.iter().filter(|subject| race.suits(subject)) {
            let name = format!("{}/{}", race.name(), subject.name());
            if filters.is_empty() || filters.iter().any(|filter| name.contains(filter)) {
                let row = race.run(subject);
                println!("{row}");
                rows.push(row);
            }
        }
    }
    let chart = kept().join("chart.svg");
    std::fs::create_dir_all(kept()).and_then(|()| std::fs::write(&chart, report::chart(&rows))).unwrap();
    eprintln!("The chart is in {}", chart.display());
}
