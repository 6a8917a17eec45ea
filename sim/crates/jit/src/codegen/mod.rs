//! From a kernel to machine code that needs no relocation, so that it can be stored and loaded anywhere.

mod entry;
mod foreign;
mod step;
mod value;

use std::cell::RefCell;
use std::ops::Range;
use std::sync::LazyLock;

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use fud3_sim_netlist::Kernel;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use entry::signature_of;
pub(crate) use step::{DELAYED, HEARD, LOG_ENTRY};

use crate::Error;

/// A compiled kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Object {
    /// The first is the entry.
    pub parts: Vec<Part>,
    pub needs: Needs,
    pub shape: Shape,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Part {
    #[serde(with = "serde_bytes")]
    pub code: Vec<u8>,
    /// What it reads through its third argument.
    pub constants: Vec<Constant>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Constant {
    Word(u64),
    /// The address of a part's code, or of its constants.
    CodeOf(usize),
    ConstantsOf(usize),
}

/// How many words of each buffer one run may touch.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Needs {
    pub state: usize,
    pub scratch: usize,
    pub log: usize,
}

impl Needs {
    pub fn or(self, other: Self) -> Self {
        Self {
            state: self.state.max(other.state),
            scratch: self.scratch.max(other.scratch),
            log: self.log.max(other.log),
        }
    }
}

/// What the entry does around its steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Shape {
    Once,
    /// Repeats them until they raise the status or reach the limit.
    Loop,
    /// A link of a [chain](crate::chain), which goes on to its successor.
    Link(Outcome),
    /// A link that returns the row of its successor instead, or 0.
    Turn(Outcome),
    /// Has no steps, and starts a chain.
    Starter,
}

impl Shape {
    /// Only the entry has the object's shape.
    pub fn of_part(self, part: usize) -> Self {
        if part == 0 { self } else { Self::Once }
    }
}

/// So many words of the scratch, from `first`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub first: u32,
    pub words: u32,
}

impl Outcome {
    pub fn new(words: Range<u32>) -> Self {
        Self { first: words.start, words: words.len() as u32 }
    }

    pub fn of(self, scratch: &[u64]) -> &[u64] {
        &scratch[self.first as usize..][..self.words as usize]
    }
}

static ISA: LazyLock<Result<OwnedTargetIsa, String>> = LazyLock::new(|| {
    let mut flags = settings::builder();
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    // A kernel comes optimized and scheduled. Cranelift's own passes would only move its values about.
    let choices = [
        ("opt_level", "none"),
        ("enable_verifier", verify),
        ("unwind_info", "false"),
        ("preserve_frame_pointers", "true"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ];
    choices.into_iter().try_for_each(|(name, value)| flags.set(name, value)).map_err(|error| error.to_string())?;
    if cfg!(any(target_endian = "big", not(target_pointer_width = "64"))) {
        return Err("it is not 64-bit and little-endian".into());
    }
    cranelift_native::builder()?.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())
});

pub(crate) fn isa() -> Result<&'static OwnedTargetIsa, Error> {
    ISA.as_ref().map_err(|reason| Error::Processor(reason.clone()))
}

/// Names the instructions that generated code may use here.
pub(crate) fn target() -> Result<String, Error> {
    let isa = isa()?;
    let features = isa.isa_flags().into_iter().filter(|flag| flag.as_bool() == Some(true)).map(|flag| flag.name);
    Ok(format!("{} {}", isa.triple(), features.collect::<Vec<_>>().join(",")))
}

thread_local! {
    /// Thousands of small functions are compiled, and these keep their allocations from one to the next.
    static CONTEXTS: RefCell<(Context, FunctionBuilderContext)> = RefCell::new((Context::new(), FunctionBuilderContext::new()));
}

pub(crate) fn compile(kernel: &Kernel, shape: Shape) -> Result<Object, Error> {
    let isa = isa()?;
    let compile_part = |(n, steps): (usize, &Vec<_>)| {
        CONTEXTS.with_borrow_mut(|(context, builder)| {
            context.clear();
            let built = entry::build(&**isa, &mut context.func, builder, steps, shape.of_part(n));
            let compiled = context.compile(&**isa, &mut ControlPlane::default());
            let compiled = compiled.map_err(|error| Error::Codegen(format!("{:?}", error.inner)))?;
            if !compiled.buffer.relocs().is_empty() {
                return Err(Error::Codegen("it calls a library function".into()));
            }
            Ok((Part { code: compiled.code_buffer().to_vec(), constants: built.constants }, built.log_words))
        })
    };
    let (parts, logs): (Vec<Part>, Vec<usize>) =
        kernel.parts.par_iter().enumerate().map(compile_part).collect::<Result<_, _>>()?;
    let needs = Needs { state: kernel.state_words, scratch: kernel.scratch_words as usize, log: logs.iter().sum() };
    Ok(Object { parts, needs, shape })
}
