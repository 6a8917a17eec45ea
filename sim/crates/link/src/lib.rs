//! What a front end gives, so that its modules can be mixed with those of any other.
//!
//! A front end is a [`Parse`] function. It lowers a module with all that its own file defines below it, and leaves
//! each instance of anything else as an [`External`]. Whoever builds the hierarchy makes an [`Instance`](fud3_sim_ir::Instance)
//! of such a module, which a pass flattens.

mod library;
pub mod structural;
mod text;

pub use library::{Library, Lowered};
pub use text::parse_text;

use fud3_source::{Diagnostic, Sources, Span};

use fud3_sim_ir::{Bits, Design, Location, ScopeId};

/// Parses the text `sources.files[file]`, which is decoded and has no byte order mark.
///
/// It is called on a large stack, as are the methods of its result.
pub type Parse = fn(file: u32, sources: &Sources) -> Result<Box<dyn Unit>, Vec<Diagnostic>>;

/// A file that a front end has parsed.
pub trait Unit {
    /// The modules that it defines. A declaration of an external module is not among them.
    fn definitions(&self) -> Vec<Definition>;

    /// Lowers one of its definitions. That happens once, however many instances there are.
    fn lower(&self, name: &str, sources: &Sources) -> Result<Module, Vec<Diagnostic>>;

    /// The name and text of each source that the file carries inside it, such as an inline black box. The name's
    /// extension tells its language.
    fn enclosed(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub name: String,
    pub span: Span,
    /// Whether the file is there for this module, which is then a top unless another file instantiates it. The
    /// others count only where they are asked for, and give way to a main module or a Verilog module of their name.
    pub is_main: bool,
}

/// A lowered module.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Its first root scope of the kind `Instance` is the module. The `Input` and `Output` signals there are the
    /// ports, in order, and each is a vector or an array of them. Nothing in the design drives an input.
    ///
    /// It is verified. Flattening renumbers its files and labels, and puts the instance's path in place of the root's name
    /// in each [`Format::scope`](fud3_sim_ir::Format).
    pub design: Design,
    pub externals: Vec<External>,
    /// The values that it was built with. An instance may state these again, and may give no others.
    pub parameters: Vec<Parameter>,
    /// Whether its delays and times count in ticks of `design.precision`. Otherwise they count in those of the
    /// design that it becomes part of.
    pub has_timescale: bool,
    pub warnings: Vec<Diagnostic>,
}

/// An instance of a module that another file defines.
#[derive(Clone, Debug)]
pub struct External {
    /// A scope with no process and no scope in it. Each of its signals is connected to the port of that name, which
    /// must have the same width. The design drives an `Input` and reads an `Output`. A `Net` is a port whose
    /// direction the file does not tell.
    pub scope: ScopeId,
    pub module: String,
    pub parameters: Vec<Parameter>,
    /// Where a missing module, port or parameter is reported.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub value: Literal,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Integer {
        bits: Bits,
        signed: bool,
    },
    Real(f64),
    Text(Vec<u8>),
    /// A constant expression in the language of the instantiated module.
    Verbatim(String),
}

/// Where a span starts. The location's file is an index into `sources`.
pub fn locate(sources: &Sources, span: Span) -> Location {
    let (file, line) = sources.line(span);
    let line_start = sources.files.get(file as usize).map(|file| file.line_range(line).start as u32);
    let column = line_start.map_or(0, |start| sources.origin(span).start.saturating_sub(start) + 1);
    Location { file, line, column }
}
