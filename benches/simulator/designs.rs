//! The designs: five RISC-V cores from PyPI, three Calyx programs, two ordinary benches, and any that is given.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use fud3_sim::Word;

use crate::assembler::{MEMORY_WORDS, assemble};
use crate::common::{Run, run};

pub struct Core {
    name: &'static str,
    version: &'static str,
    sha256: &'static str,
    /// Flags and files, in which `~` is the folder of the package, and braces work as in a shell.
    sources: &'static str,
    pub runs_on_icarus: bool,
}

pub const CORES: [Core; 5] = [
    Core {
        name: "picorv32",
        version: "1.0.post218",
        sha256: "c6d3e405a50c54f86a436a49cc24ea2f0c00d9cc07c96e7ee12e65736d75eabd",
        sources: "~/verilog/picorv32.v",
        runs_on_icarus: true,
    },
    Core {
        name: "serv",
        version: "1.2.0.post146",
        sha256: "8465be7bd4598fa2446f0286e6cff96219a85d7bce029df555cb432813b56ea5",
        sources: "-DSERV_CLEAR_RAM -y ~/verilog/rtl",
        runs_on_icarus: true,
    },
    Core {
        name: "vexriscv",
        version: "1.0.1.post407",
        sha256: "8fbdd9ee58ab2300343846e12a70e8f8f882eced13456c359a6b65a442ce0fbc",
        sources: "~/verilog/VexRiscv.v",
        runs_on_icarus: true,
    },
    Core {
        name: "ibex",
        version: "0.0.post2937",
        sha256: "bcb32ffccc75097248a11b3e52031eca92d21c6c6161a29151c8c79d6157e1c9",
        sources: "-DSYNTHESIS -I~/system_verilog/vendor/lowrisc_ip/{ip/prim/rtl,dv/sv/dv_utils}
            ~/system_verilog/vendor/lowrisc_ip/ip/prim/rtl/prim_{util,cipher,mubi,ram_1p,secded}_pkg.sv
            ~/system_verilog/vendor/lowrisc_ip/ip/prim_generic/rtl/prim_generic_buf.sv
            ~/system_verilog/{dv/uvm/core_ibex/common/prim/prim_buf.sv,syn/rtl/prim_clock_gating.v}
            ~/system_verilog/rtl/ibex_{pkg,top,core,if_stage,id_stage,ex_block,wb_stage,load_store_unit}.sv
            ~/system_verilog/rtl/ibex_{prefetch_buffer,fetch_fifo,compressed_decoder,decoder,controller}.sv
            ~/system_verilog/rtl/ibex_{alu,multdiv_fast,register_file_ff,cs_registers,csr,counter}.sv",
        runs_on_icarus: false,
    },
    Core {
        name: "cv32e40p",
        version: "1.0.1.post1909",
        sha256: "424a04b65d854903ada62feb94a78346e60dc84c5487ed1f32405666eee6f8c3",
        sources: "~/system_verilog/rtl/include/cv32e40p_{apu_core_,fpu_,}pkg.sv
            ~/system_verilog/rtl/cv32e40p_{top,core,if_stage,id_stage,ex_stage,load_store_unit,sleep_unit}.sv
            ~/system_verilog/rtl/cv32e40p_{prefetch_buffer,prefetch_controller,fifo,obi_interface,aligner}.sv
            ~/system_verilog/rtl/cv32e40p_{compressed_decoder,decoder,controller,int_controller,hwloop_regs}.sv
            ~/system_verilog/rtl/cv32e40p_{alu,alu_div,mult,ff_one,popcnt,apu_disp,register_file_ff,cs_registers}.sv
            ~/system_verilog/bhv/cv32e40p_sim_clock_gate.sv",
        runs_on_icarus: false,
    },
];

/// Each works on a memory `data` of 256 words, for as many rounds as its memory `rounds` says.
#[derive(Clone, Copy)]
pub struct Calyx {
    name: &'static str,
    long_rounds: u32,
}

pub const CALYX: [Calyx; 3] = [
    Calyx { name: "matrix", long_rounds: 1200 },
    Calyx { name: "sort", long_rounds: 1000 },
    Calyx { name: "collatz", long_rounds: 1000 },
];

pub enum Subject {
    /// So many side by side, each with other data.
    Cores(&'static Core, u32),
    Calyx(Calyx),
    /// PicoRV32 with a second clock, random stimulus and a monitor.
    System,
    /// A FIFO between two clocks, with tasks and a scoreboard.
    Unit,
    /// A folder, and the flags, files and plusargs with which to run there.
    Given(PathBuf, Vec<String>),
}

/// What drives a design's clocks.
#[derive(Clone, Copy, PartialEq)]
pub enum Clocking {
    /// Verilator may take the one clock from a loop in C++.
    Port,
    Delays,
}

/// A subject in a scratch folder, ready to simulate.
pub struct Design {
    folder: tempfile::TempDir,
    /// Where a given design runs instead.
    pub home: Option<PathBuf>,
    pub clocking: Clocking,
    /// Flags and files, which all three simulators spell alike. The bench comes last.
    pub sources: Vec<String>,
    pub plusargs: Vec<String>,
    pub is_calyx: bool,
}

impl Subject {
    pub fn name(&self) -> String {
        match self {
            Self::Cores(core, 1) => core.name.into(),
            Self::Cores(core, count) => format!("{count}x{}", core.name),
            Self::Calyx(program) => program.name.into(),
            Self::System => "system".into(),
            Self::Unit => "unit".into(),
            Self::Given(folder, _) => folder.file_name().unwrap_or_default().display().to_string(),
        }
    }

    /// In cycles for cores, and in rounds for Calyx.
    pub fn short(&self) -> u32 {
        if matches!(self, Self::Cores(..)) { 1000 } else { 1 }
    }

    pub fn long(&self) -> u32 {
        match self {
            Self::Cores(_, 1) | Self::System | Self::Unit | Self::Given(..) => 4_000_000,
            Self::Cores(..) => 1_000_000,
            Self::Calyx(program) => program.long_rounds,
        }
    }

    pub fn prepare(&self, length: u32) -> Design {
        let folder = tempfile::tempdir().unwrap();
        let is_calyx = matches!(self, Self::Calyx(_));
        let plusarg = if is_calyx { "+DATA=.".into() } else { format!("+CYCLES={length}") };
        let clocking = if matches!(self, Self::Cores(..) | Self::Calyx(_)) { Clocking::Port } else { Clocking::Delays };
        let mut design =
            Design { folder, home: None, clocking, sources: Vec::new(), plusargs: vec![plusarg], is_calyx };
        design.sources = match self {
            Self::Cores(core, count) => {
                design.write_words("program.hex", assemble(include_str!("kernels.s")));
                [vec![format!("-DCORES={count}")], core.sources(), vec![own_file("rtl/core_bench.sv")]].concat()
            }
            Self::System => {
                design.compile_firmware();
                [CORES[0].sources(), vec![own_file("rtl/system_bench.sv")]].concat()
            }
            Self::Unit => vec![own_file("rtl/unit_bench.sv")],
            Self::Given(folder, words) => {
                let is_plusarg = |word: &String| Word::of(word) == Word::Plusarg;
                let (plusargs, sources) = words.iter().cloned().partition(is_plusarg);
                design.home = Some(folder.clone());
                design.plusargs = plusargs;
                sources
            }
            Self::Calyx(program) => {
                design.write_words("rounds.dat", [length]);
                design.write_words("data.dat", (1..=256u32).map(|index| index.wrapping_mul(2_654_435_761) >> 12));
                let source = own_file(&format!("calyx/{}.futil", program.name));
                run(design.fud3().args([&source, "--to", "verilog-noverify", "-o", "design.sv"]));
                vec!["design.sv".into(), own_file("rtl/calyx_bench.sv")]
            }
        };
        design
    }
}

impl Core {
    /// With its adapter, and a memory for it.
    fn sources(&self) -> Vec<String> {
        let package = self.download().display().to_string();
        let sources = self.sources.split_whitespace().flat_map(expand).map(|word| word.replace('~', &package));
        sources.chain([&format!("rtl/{}.sv", self.name), "rtl/node.sv"].map(own_file)).collect()
    }

    /// Returns the folder of the package.
    fn download(&self) -> PathBuf {
        let folder = crate::kept().join("cores").join(format!("{}-{}", self.name, self.version));
        if !folder.join("complete").exists() {
            fs::create_dir_all(&folder).unwrap();
            let wanted = format!("pythondata-cpu-{}=={} --hash=sha256:{}", self.name, self.version, self.sha256);
            fs::write(folder.join("wanted.txt"), wanted).unwrap();
            let install =
                "-m pip install --quiet --no-deps --no-compile --only-binary :all: --upgrade --target . -r wanted.txt";
            run(Command::new("python3").args(install.split(' ')).current_dir(&folder));
            fs::write(folder.join("complete"), "").unwrap();
        }
        folder.join(format!("pythondata_cpu_{}", self.name))
    }
}

impl Design {
    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.home.as_deref().unwrap_or(self.folder.path()));
        command
    }

    /// The flags that name the top module. A given design brings its own.
    pub fn top(&self) -> &[&str] {
        if self.home.is_some() { &[] } else { &["--top-module", "bench"] }
    }

    /// Gives a core `firmware/main.c` to run.
    pub fn compile_firmware(&self) {
        let flags =
            "-march=rv32i -mabi=ilp32 -O2 -ffreestanding -nostdlib -Wl,--no-warn-rwx-segments -o program.elf -T";
        let files = ["firmware/link.ld", "firmware/main.c"].map(own_file);
        run(self.command("riscv64-unknown-elf-gcc").args(flags.split(' ')).args(files).arg("-lgcc"));
        run(self.command("riscv64-unknown-elf-objcopy").args(["-O", "binary", "program.elf", "program.bin"]));
        let mut bytes = fs::read(self.file("program.bin")).unwrap();
        bytes.resize(4 * MEMORY_WORDS, 0);
        self.write_words("program.hex", bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
    }

    /// For Ibex. Its assertions reach into modules that it does not otherwise use, which Verilator wants to see.
    pub fn check_assertions(&mut self) {
        let core = self.sources.iter().position(|source| source.ends_with("/ibex_core.sv")).unwrap();
        let unused = ["multdiv_slow", "pmp", "dummy_instr"];
        let unused = unused.map(|name| self.sources[core].replace("ibex_core.sv", &format!("ibex_{name}.sv")));
        self.sources.splice(core..core, unused);
        self.sources.splice(..0, ["--assert".into(), own_file("rtl/ibex_assertions.sv")]);
    }

    /// The result line, and the words of the memory that the run has left. A given design must check itself.
    pub fn take_result(&self, run: &Run) -> Vec<String> {
        if self.home.is_some() {
            return Vec::new();
        }
        let line = run.stdout.lines().find(|line| line.starts_with("result ")).expect("the run has no result");
        let mut result = vec![line.to_owned()];
        if self.is_calyx {
            let words = fs::read_to_string(self.file("data.out")).unwrap();
            result.extend(words.lines().filter(|line| !line.starts_with("//")).map(str::to_lowercase));
            fs::remove_file(self.file("data.out")).unwrap();
        }
        result
    }

    fn write_words(&self, name: &str, words: impl IntoIterator<Item = u32>) {
        fs::write(self.file(name), words.into_iter().map(|word| format!("{word:08x}\n")).collect::<String>()).unwrap();
    }
}

fn expand(word: &str) -> Vec<String> {
    match word.split(['{', '}']).collect::<Vec<_>>()[..] {
        [before, choices, after] => choices.split(',').map(|choice| [before, choice, after].concat()).collect(),
        _ => vec![word.into()],
    }
}

/// The path of one of this benchmark's files.
pub fn own_file(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/simulator").join(name).display().to_string()
}
