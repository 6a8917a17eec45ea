//! The names that one piece of syntax declares, listed once however often it is elaborated.

use fud3_sim_ir as ir;
use fud3_sim_verilog_syntax::{Names, Symbol, ast};
use fud3_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::foreign::{External, Level, Setting};

#[derive(Default)]
pub(crate) struct Table<'a> {
    pub entries: Vec<Entry<'a>>,
    /// The entry of each name.
    pub slots: FxHashMap<Symbol, usize>,
    pub items: &'a [ast::Item],
    /// Each `import package::*`.
    pub wildcards: Vec<&'a ast::Import>,
    /// What a package passes on. An empty list among them stands for everything that it imports.
    pub exports: Vec<&'a [ast::Import]>,
    /// The modules that are declared inside this one.
    pub modules: Vec<&'a ast::Module>,
    /// The slots of the parameters that can be overridden, in order.
    pub parameters: Vec<usize>,
    /// The ports of a module, or the arguments of a function or a task.
    pub ports: Vec<Port<'a>>,
    pub port_numbers: FxHashMap<Symbol, usize>,
    /// By the name of an instance here, the parameters that a `defparam` here gives it.
    pub local_defparams: FxHashMap<Symbol, Vec<(ast::Ident, &'a ast::Expr)>>,
    /// The targets and the values of the other `defparam`s.
    pub defparams: Vec<(&'a ast::Expr, &'a ast::Expr)>,
    pub forward_typedefs: Vec<(Option<ast::ForwardKind>, ast::Ident)>,
    /// Those of each entry of a class.
    pub qualifiers: Vec<ast::Qualifiers>,
    /// The bodies of methods and constraints that stand here, by the names of their class and of themselves.
    pub out_of_block: FxHashMap<(Symbol, Symbol), &'a ast::Subroutine>,
    pub defaults: super::Defaults<'a>,
    pub mistakes: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    /// Absent for a generate construct, which may have a name for each of its branches.
    pub name: Option<Symbol>,
    pub span: Span,
    pub declaration: Declaration<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Declaration<'a> {
    Variable(VariableSyntax<'a>),
    /// A name that is connected or driven without a declaration here: a net, unless an outer scope has it.
    Implicit,
    /// The variable that has the name of its function.
    Result(&'a ast::DataType),
    /// The variable of a `foreach` or of a generate loop, which is filled in by what opens the scope.
    Counter,
    Parameter(&'a ast::ParamDecl, &'a ast::Declarator),
    Typedef(&'a ast::DataType, &'a ast::Declarator),
    Nettype(&'a ast::Nettype),
    EnumMember(&'a ast::Enum),
    Import(&'a ast::Import),
    Genvar,
    Subroutine(&'a ast::Subroutine),
    Block(&'a ast::Block),
    Class(&'a ast::Class),
    Let(&'a ast::Let),
    Verification(super::Verification<'a>),
    Instance(&'a ast::Instances, &'a ast::Instance),
    /// A module inside another, which has no ports and is not instantiated, and so is its own instance.
    Nested(&'a ast::Module),
    Gate,
    /// With its number among the generate constructs of the scope.
    Generate(&'a ast::Item, u32),
    InterfacePort(InterfacePort<'a>),
    Modport(&'a ast::Modport),
    ModportPort(&'a ast::ModportPort),
    /// A port or another signal of a black box.
    Signal(&'a ir::Signal),
    /// A parameter of a black box, with the value that it was built with.
    Fixed(&'a Setting),
    /// A scope inside a black box.
    Level(&'a Level),
    /// A black box's instance of a module from elsewhere.
    External(&'a External),
}

#[derive(Clone, Copy)]
pub(crate) struct VariableSyntax<'a> {
    pub ty: &'a ast::DataType,
    pub declarator: &'a ast::Declarator,
    pub net: Option<ast::NetKind>,
    pub delays: &'a [ast::Expr],
    pub strengths: ast::Strengths,
    pub constant: bool,
    pub lifetime: Option<ast::Lifetime>,
    pub direction: Option<ast::Direction>,
    /// The type given with the direction, where that was a declaration of its own.
    pub port_type: Option<&'a ast::DataType>,
    /// It is a port with neither a type nor a kind, which another declaration may give it.
    pub is_incomplete: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct InterfacePort<'a> {
    pub interface: Option<ast::Ident>,
    pub modport: Option<ast::Ident>,
    pub declarator: &'a ast::Declarator,
    pub number: usize,
}

pub(crate) struct Port<'a> {
    pub name: Option<Symbol>,
    pub span: Span,
    pub target: PortTarget<'a>,
    pub direction: ast::Direction,
}

/// What a port stands for inside its module.
#[derive(Clone, Copy)]
pub(crate) enum PortTarget<'a> {
    Slot(usize),
    Expr(&'a ast::Expr),
    Nothing,
}

impl Declaration<'_> {
    /// Whether a hierarchical name can go through it, or a call name it.
    pub fn is_scope(&self) -> bool {
        use Declaration::*;
        matches!(
            self,
            Subroutine(_)
                | Let(_)
                | Verification(super::Verification::Clocking(_) | super::Verification::Checker(_))
                | Nested(_)
                | Block(_)
                | Instance(..)
                | Generate(..)
                | InterfacePort(_)
                | Level(_)
                | External(_)
        )
    }
}

impl<'a> VariableSyntax<'a> {
    pub fn new(ty: &'a ast::DataType, declarator: &'a ast::Declarator) -> Self {
        Self {
            ty,
            declarator,
            net: None,
            delays: &[],
            strengths: ast::Strengths::USUAL,
            constant: false,
            lifetime: None,
            direction: None,
            port_type: None,
            is_incomplete: false,
        }
    }

    /// Whether the value in its declaration is for a call or an instance that leaves it out.
    pub fn has_default(&self) -> bool {
        self.direction == Some(ast::Direction::Input) && self.port_type.is_none() && self.declarator.init.is_some()
    }
}

impl<'a> Table<'a> {
    /// The slot of a parameter that can be overridden.
    pub fn parameter(&self, name: Symbol) -> Option<usize> {
        self.slots.get(&name).copied().filter(|slot| self.parameters.binary_search(slot).is_ok())
    }

    pub fn interface_port(&self, port: &Port) -> Option<(usize, InterfacePort<'a>)> {
        let PortTarget::Slot(slot) = port.target else { return None };
        let Declaration::InterfacePort(syntax) = self.entries[slot].declaration else { return None };
        Some((slot, syntax))
    }

    /// The value of an input that is left out.
    pub fn default_of(&self, port: &Port) -> Option<&'a ast::Expr> {
        let PortTarget::Slot(slot) = port.target else { return None };
        match self.entries[slot].declaration {
            Declaration::Variable(syntax) if syntax.has_default() => syntax.declarator.init.as_ref(),
            _ => None,
        }
    }

    /// The name of a generate block that is given none (IEEE 1800-2017 27.6).
    pub fn generate_name(&self, slot: usize, number: u32, names: &Names) -> String {
        let mut name = format!("genblk{number}");
        while names.find(&name).and_then(|symbol| self.slots.get(&symbol)).is_some_and(|&taken| taken != slot) {
            name.insert("genblk".len(), '0');
        }
        name
    }

    pub(super) fn add_port(&mut self, port: Port<'a>) {
        self.port_numbers.extend(port.name.map(|name| (name, self.ports.len())));
        self.ports.push(port);
    }

    /// Adds the port that is exactly the declaration of this name.
    pub(super) fn add_named_port(&mut self, name: ast::Ident, direction: ast::Direction) {
        let target = PortTarget::Slot(self.slots[&name.name]);
        self.add_port(Port { name: Some(name.name), span: name.span, target, direction });
    }
}
