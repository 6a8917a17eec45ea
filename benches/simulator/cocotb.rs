//! How each simulator runs a core under cocotb. None goes through make or a runner, which would add the same to all.

use std::path::PathBuf;
use std::process::Command;

use crate::common::{Run, run};
use crate::designs::{Design, own_file};

const COCOTB: &str = "cocotb==2.1.0";
const TOP: &str = "cocotb_bench";
const MODULE: &str = "awaits_edges";

pub struct Cocotb<'a> {
    design: &'a Design,
    sources: Vec<String>,
    /// The `bin` of a virtual environment that has cocotb.
    programs: PathBuf,
    /// What a simulator needs in order to start Python.
    users: String,
    /// The VPI module for Icarus, which fud3 loads too.
    module: String,
}

impl<'a> Cocotb<'a> {
    pub fn new(design: &'a Design) -> Self {
        // Make cannot take an `=` in a path.
        let folder = crate::kept().join(COCOTB.replace("==", "-"));
        let programs = folder.join("bin");
        if !programs.join("cocotb-config").exists() {
            run(Command::new("python3").args(["-m", "venv"]).arg(&folder));
            run(Command::new(programs.join("pip")).args(["install", "--quiet", COCOTB]));
        }
        let ask =
            |words: &[&str]| run(Command::new(programs.join("cocotb-config")).args(words)).stdout.trim().to_owned();
        let users = format!("{};{}", ask(&["--libpython"]), ask(&["--pygpi-entry-point"]));
        let module = ask(&["--lib-name-path", "vpi", "icarus"]);
        let sources =
            [&["-DCLOCK_FROM_OUTSIDE".into()], &design.sources[..], &[own_file("rtl/cocotb_bench.sv")]].concat();
        Self { design, sources, programs, users, module }
    }

    /// From an empty cache, as a user would ask for it.
    pub fn fud3_from_source(&self) -> Run {
        self.design.forget();
        let mut command = self.design.fud3();
        command.args(["sim", "--top", TOP, "--cocotb", MODULE]).args(&self.sources);
        self.test(command)
    }

    pub fn icarus_from_source(&self) -> Run {
        std::fs::write(self.design.file("timescale.f"), "+timescale+1ns/1ps\n").unwrap();
        let flags = ["-g2012", "-f", "timescale.f", "-s", TOP, "-o", "bench.vvp"];
        let compiled = run(self.design.command("iverilog").args(flags).args(&self.sources));
        let mut command = self.design.command("vvp");
        command.args(["-m", &self.module, "bench.vvp"]);
        let ran = self.test(command);
        Run { seconds: compiled.seconds + ran.seconds, ..ran }
    }

    /// Compiles in two states, as Verilator does, and gives what runs the result.
    pub fn fud3_compiled(&self) -> impl Fn() -> Run {
        let flags = ["sim", "--two-state", "--top", TOP, "--timescale", "1ns/1ps", "-o", "core.bench"];
        run(self.design.fud3().args(flags).args(&self.sources));
        || {
            let mut command = self.design.fud3();
            command.args(["sim", "core.bench", "-m", &self.module]).env("COCOTB_TRUST_INERTIAL_WRITES", "1");
            self.test(command)
        }
    }

    /// The same, with the flags of cocotb's own makefile, and optimized.
    pub fn verilator_compiled(&self) -> impl Fn() -> Run {
        let ask = |flag| run(Command::new(self.programs.join("cocotb-config")).arg(flag)).stdout.trim().to_owned();
        let libraries = ask("--lib-dir");
        let flags = "--cc --exe --build -j 0 -O3 -MAKEFLAGS OPT_FAST=-O3 --vpi --public-flat-rw --prefix Vtop -o Vtop \
            --timescale 1ns/1ps -Wno-fatal -Wno-lint -Wno-style --top-module";
        run((self.design.command("verilator").args(flags.split_whitespace()).arg(TOP))
            .args(["-LDFLAGS", &format!("-Wl,-rpath,{libraries} -L{libraries} -lcocotbvpi_verilator")])
            .args(&self.sources)
            .arg(ask("--share") + "/lib/verilator/verilator.cpp"));
        || {
            let mut command = self.design.command(self.design.file("obj_dir/Vtop"));
            command.env("COCOTB_TRUST_INERTIAL_WRITES", "1");
            self.test(command)
        }
    }

    fn test(&self, mut command: Command) -> Run {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths([self.programs.clone()].into_iter().chain(std::env::split_paths(&path)));
        command.env("PATH", path.unwrap()).env("PYGPI_PYTHON_BIN", self.programs.join("python"));
        command.env("PYTHONPATH", own_file("")).env("PYTHONDONTWRITEBYTECODE", "1");
        let settings = [("GPI_USERS", &*self.users), ("COCOTB_TOPLEVEL", TOP), ("COCOTB_TEST_MODULES", MODULE)];
        run(command.envs(settings).args(&self.design.plusargs))
    }
}
