//! The last phase: turns typed bodies into the IR, once for each instance.
//!
//! `instances` unfolds the hierarchy, and `storage` gives each variable its place. Each process and each subroutine
//! that is called is then lowered in a [`Frame`](frame::Frame) of its own. Last come the three things that depend on
//! the whole design: the switches of assertions, the static variables that must outlast a run of their block, and the
//! nets with several drivers.
//!
//! A lowered vector has four states only where it needs them, so a known constant has two. The conversions that places
//! and parameters then need are put in at the very end, unless `two_state` erases X and Z altogether.

mod assertion;
mod black_box;
mod build;
mod call;
mod class;
mod concurrent;
mod coverage;
mod deferred;
mod dpi;
mod drive;
mod expr;
mod frame;
mod gates;
mod instances;
mod nets;
mod process;
mod program;
mod routine;
mod sampled;
mod specify;
mod statics;
mod stmt;
mod storage;
mod two_state;
mod types;
mod uses;
mod vpi;

use fud3_sim_ir as ir;
use fud3_source::{Diagnostic, Sources, Span};

use self::instances::{At, Instances};
use self::uses::Uses;
use crate::error::{Report, Rule, refusal};
use crate::typed::Design;
use crate::{Elaborated, Options};

/// What is being made, and what the parts of this phase keep between one process and the next.
struct Lowering<'d> {
    typed: &'d Design,
    sources: &'d Sources,
    options: &'d Options,
    uses: &'d Uses,
    report: Report,
    design: ir::Design,
    instances: Instances<'d>,
    storage: storage::Storage,
    nets: nets::Nets,
    timings: specify::Timings,
    routines: routine::Routines,
    classes: class::Classes,
    exports: dpi::Exports<'d>,
    /// How many calls of VPI modules there are so far.
    system_calls: u32,
    processes: Vec<process::Notes>,
    assertions: assertion::Switches,
    clocks: concurrent::Clocks,
    counters: coverage::Counters,
    histories: sampled::Histories,
    programs: program::Programs,
    labels: stmt::Labels,
}

/// Lowers a design that has been [checked](crate::check) without errors. It fails only for want of a top, or of a
/// feature that the design turns out to need.
pub fn lower(typed: &Design, sources: &Sources, options: &Options) -> Result<Elaborated, Vec<Diagnostic>> {
    if typed.tops.is_empty() {
        return Err(vec![Rule::Hierarchy.unplaced("there is no module to simulate")]);
    }
    let precision = typed.bodies.iter().map(|body| body.timescale().precision).fold(0, i8::min);
    let files = sources.files.iter().map(|file| file.name.clone()).collect();
    let mut design = ir::Design { files, precision, ..ir::Design::default() };
    let instances = Instances::unfold(typed, &mut design);
    let mut lowering = Lowering {
        typed,
        classes: class::Classes::default(),
        sources,
        options,
        uses: &Uses::of(typed),
        report: Report::default(),
        design,
        storage: storage::Storage::new(&instances),
        instances,
        nets: nets::Nets::default(),
        timings: specify::Timings::default(),
        routines: routine::Routines::default(),
        exports: dpi::Exports::default(),
        system_calls: 0,
        processes: Vec::new(),
        assertions: assertion::Switches::default(),
        clocks: concurrent::Clocks::default(),
        counters: coverage::Counters::default(),
        histories: sampled::Histories::default(),
        programs: program::Programs::default(),
        labels: stmt::Labels::default(),
    };
    class::event::declare(&mut lowering);
    let roots = lowering.instances.roots();
    roots.iter().for_each(|&root| storage::declare(&mut lowering, root));
    black_box::place_all(&mut lowering);
    specify::declare(&mut lowering);
    dpi::declare(&mut lowering, typed);
    if options.serves_exports {
        dpi::serve_outside(&mut lowering);
    }
    roots.iter().for_each(|&root| process::lower_scope(&mut lowering, root));
    nets::call_resolvers(&mut lowering);
    storage::initialize(&mut lowering);
    while class::add_overrides(&mut lowering) {
        storage::initialize(&mut lowering);
    }
    concurrent::finish(&mut lowering);
    program::finish(&mut lowering);
    if !lowering.report.has_errors() {
        lowering.assertions.connect(&mut lowering.design);
        statics::settle(&mut lowering);
        nets::resolve(&mut lowering);
        coverage::finish(&mut lowering);
    }
    if lowering.report.has_errors() {
        return Err(lowering.report.take());
    }
    match options.two_states {
        Some(two_states) => two_state::erase(&mut lowering.design, two_states),
        None => lowering.design.convert_states(),
    }
    Ok(Elaborated { design: lowering.design, warnings: lowering.report.take() })
}

impl Lowering<'_> {
    fn location(&self, span: Span) -> ir::Location {
        fud3_sim_link::locate(self.sources, span)
    }

    /// The scope of the IR that stands for one of an instance.
    fn level(&mut self, at: At) -> ir::ScopeId {
        self.instances.level(at, &mut self.design)
    }

    /// The hierarchical name of a scope.
    fn path(&mut self, at: At) -> String {
        let level = self.level(at);
        self.design.scope_path(level)
    }

    /// A variable that no source names, and that starts as zero.
    fn hidden(&mut self, at: At, name: &str, ty: ir::Type, span: Span) -> ir::Place {
        let initial = Some(build::zero(ty.clone()));
        let var = ir::Var {
            name: name.to_owned(),
            scope: self.level(at),
            ty: ty.clone(),
            initial,
            location: self.location(span),
        };
        ir::Place::var(self.storage.add(&mut self.design, var), ty)
    }

    fn refuse(&self, span: Span, what: &str) {
        self.report.error(refusal(span, what));
    }
}
