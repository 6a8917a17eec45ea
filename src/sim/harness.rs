//! `--cc --exe --build`: makes a program of a design and a C++ harness that was written for Verilator.
//!
//! The program is a script. It starts fud3, which loads the harness as a library and calls its `main`.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fud3_executor::{Artifact, Goal, quote};
use fud3_sim::foreign::{self, CSources};
use fud3_sim::{Design, Sources};
use fud3_stdlib::Run;

use super::build::Build;
use super::c;
use super::host::{self, Launch};

/// Marks the files that may be replaced.
const SIGNATURE: &str = "Written by `fud3 sim --cc`.";

pub(super) fn make(sources: &Sources, run: Run, build: &mut Build) -> Result<()> {
    let CSources { harness, files, .. } = sources.c();
    let (mut graph, bench, bytes) = build.compile(sources)?;
    let design = Design::from_bytes(&bytes)?;
    let class = harness.class.clone().unwrap_or_else(|| format!("V{}", foreign::top(&design).unwrap_or("top")));
    let folder = std::path::absolute(harness.folder.as_deref().unwrap_or("obj_dir".as_ref()))?;
    std::fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let own = |extension: &str| PathBuf::from(format!("{class}.{extension}"));

    // Verilator runs the compiler in that folder.
    let mut library = c::library(sources.c(), &[folder.clone(), std::env::current_dir()?])?;
    library.class = Some(class.clone());
    let traces = [("", harness.traces), ("_VCD", harness.traces && !harness.traces_fst), ("_FST", harness.traces_fst)];
    let defines = traces.map(|(format, is_on)| format!("-DVM_TRACE{format}={}", u8::from(is_on)));
    library.compiler_flags.splice(..0, defines);

    for (name, text) in foreign::headers(&design, Some(&class))?.iter().filter(|(name, _)| name.starts_with(&class)) {
        write(&folder.join(name), &format!("// {SIGNATURE}\n{text}"))?;
    }
    let program = folder.join(harness.program.clone().unwrap_or_else(|| class.clone().into()));
    check_replaceable(&program)?;
    if !harness.builds {
        return write(&folder.join(own("mk")), &makefile(&program)?);
    }
    ensure!(!files.is_empty(), "`--build` needs the C++ file that has `main`");
    let made = [(Some(bench.clone()), "bench"), (library.add(&mut graph, bench), "so")];
    let goal = |(artifact, extension): (Option<Artifact>, _)| {
        Some(Goal { artifact: artifact?, destination: Some(folder.join(own(extension))) })
    };
    let goals: Vec<_> = made.into_iter().filter_map(goal).collect();
    build.run(&graph, &goals)?;
    let libraries = [c::prebuilt(sources.c())?, vec![own("so")]].concat();
    let is_traced = harness.traces;
    let launch =
        Launch { bench: own("bench"), libraries, run, has_harness: true, is_traced, is_cached: true, more_flags: None };
    let launch_file = folder.join(own("launch"));
    std::fs::write(&launch_file, serde_json::to_vec(&launch)?)?;
    write(&program, &script(&launch_file)?)?;
    Ok(std::fs::set_permissions(&program, std::fs::Permissions::from_mode(0o755))?)
}

fn quoted(path: &Path) -> String {
    quote(path)
}

fn script(launch: &Path) -> Result<String> {
    let fud3 = quoted(&std::env::current_exe()?);
    Ok(format!("#!/bin/sh\n# {SIGNATURE}\nexec {fud3} {} {} \"$@\"\n", host::FLAG, quoted(launch)))
}

/// It runs this very command again, with `--build`. The cache knows what is left to do.
fn makefile(program: &Path) -> Result<String> {
    let words = std::env::args().skip(1).map(quote).collect::<Vec<_>>().join(" ");
    let start = std::env::var_os("PWD").map_or(std::env::current_dir()?, PathBuf::from);
    let command = format!("cd {} && {} {words} --build", quoted(&start), quoted(&std::env::current_exe()?));
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let command = command.replace('$', "$$");
    Ok(format!("# {SIGNATURE}\n.PHONY: default {name}\ndefault: {name}\n{name}:\n\t{command}\n"))
}

/// Only what fud3 or Verilator has made may be replaced.
fn check_replaceable(path: &Path) -> Result<()> {
    let Ok(old) = std::fs::read(path) else { return Ok(()) };
    let start = String::from_utf8_lossy(&old[..old.len().min(200)]);
    let is_made = start.contains(SIGNATURE) || start.contains("Verilated -*-") || old.starts_with(b"\x7fELF");
    ensure!(is_made, "{} is not a file that fud3 has made, so it is left alone; move it away", path.display());
    Ok(())
}

/// A file that is already right keeps its time, for the sake of `make`.
fn write(path: &Path, text: &str) -> Result<()> {
    check_replaceable(path)?;
    if std::fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}
