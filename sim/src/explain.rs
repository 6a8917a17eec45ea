//! What the engines make of a design: the passes, the kernels, and what stays in the interpreter.

mod threads;

use fud3_sim_ir::{self as ir, ProcessId};
use fud3_sim_jit::Jit;
use fud3_sim_passes::{self as passes, Judge, PASSES};

use crate::{Design, Error, Result, Settings, stack};

impl Design {
    /// A line for each block of logic that machine code leaves to the interpreter, with its place and the reason.
    /// It compiles the design to find out.
    pub fn interpreted(&self) -> Result<Vec<String>> {
        let settings = Settings::new().prune(true);
        interpreted_logic(self.0.ir(), &self.compiler(&settings)?)
    }

    /// Why a run with these settings may be slow: the lines of [`interpreted`](Self::interpreted), and then one for
    /// each thread that keeps the scheduler busy.
    pub fn explain(&self, settings: &Settings) -> Result<Vec<String>> {
        let executable = self.0.executable(&settings.passes()?)?;
        let design = executable.ir();
        let mut lines = interpreted_logic(design, &self.compiler(settings)?)?;
        let threads = stack::large(|| threads::busy(design));
        lines.extend(threads.into_iter().map(|(id, reason)| line(design, id, "thread", &reason)));
        Ok(lines)
    }

    /// The IR as it is after the pass of this name, or for `kernels` what machine code is generated from. An unknown
    /// name is an error that lists the known ones.
    pub fn dump(&self, stage: &str, settings: &Settings) -> Result<String> {
        if stage == "kernels" {
            return self.compiler(settings)?.kernels().map_err(Error::new);
        }
        if PASSES.iter().all(|pass| pass.name != stage) {
            let known: Vec<&str> = PASSES.iter().map(|pass| pass.name).collect();
            return Err(Error::new(format!(
                "`{stage}` is neither `kernels` nor a pass; the passes are {}",
                known.join(", ")
            )));
        }
        let options = settings.passes()?;
        stack::large(|| {
            let mut text = String::new();
            let print = |pass: &passes::Pass, design: &ir::Design| {
                if pass.name == stage {
                    text = design.to_string();
                }
            };
            passes::run(&mut self.0.written(), &options, print).map_err(Error::new)?;
            Ok(text)
        })
    }

    fn compiler(&self, settings: &Settings) -> Result<Jit> {
        let mut options = settings.recipe.options();
        options.waves = settings.options.wave.is_some();
        Ok(Jit::new(self.0.executable(&settings.passes()?)?.ir().clone(), options))
    }
}

fn interpreted_logic(design: &ir::Design, jit: &Jit) -> Result<Vec<String>> {
    stack::large(|| {
        let judge = Judge::new(design);
        let explain = |(id, reason): (ProcessId, String)| match judge.explain(&design.processes[id.index()]) {
            Some(cause) => line(design, id, "process", &format!("is no plain logic, because {cause}; it {reason}")),
            None if design.processes[id.index()].kind == ir::ProcessKind::Thread => line(design, id, "thread", &reason),
            None => line(design, id, "process", &reason),
        };
        Ok(jit.refused().map_err(Error::new)?.into_iter().map(explain).collect())
    })
}

fn line(design: &ir::Design, id: ProcessId, kind: &str, reason: &str) -> String {
    let process = &design.processes[id.index()];
    format!("{}: this {kind} in `{}` {reason}", design.describe(process.location), design.scope_path(process.scope))
}
