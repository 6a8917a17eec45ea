//! The names that one piece of syntax declares, shared by all its instances.

use fud3_sim_verilog_syntax::{Names, Symbol, ast};
use fud3_source::Span;
use rustc_hash::FxHashMap;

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
    /// A loop's own variable or a formal of a `let`, which is filled in by what opens the scope.
    Counter,
    Parameter(&'a ast::ParamDecl, &'a ast::Declarator),
    Typedef(&'a ast::DataType, &'a ast::Declarator),
    EnumMember(&'a ast::Enum),
    Import(&'a ast::Import),
    Genvar,
    Subroutine(&'a ast::Subroutine),
    Block(&'a ast::Block),
    Let(&'a ast::Let),
    Instance(&'a ast::Instances, &'a ast::Instance),
    /// A module inside another, which has no ports and is not instantiated, and so is its own instance.
    Nested(&'a ast::Module),
    Gate,
    /// With its number among the generate constructs of the scope.
    Generate(&'a ast::Item, u32),
    InterfacePort {
        interface: Option<ast::Ident>,
        modport: Option<ast::Ident>,
        declarator: &'a ast::Declarator,
        port: usize,
    },
    Modport(&'a ast::Modport),
    ModportPort(&'a ast::ModportPort),
}

#[derive(Clone, Copy)]
pub(crate) struct VariableSyntax<'a> {
    pub ty: &'a ast::DataType,
    pub declarator: &'a ast::Declarator,
    pub net: Option<ast::NetKind>,
    pub delays: &'a [ast::Expr],
    pub constant: bool,
    pub lifetime: Option<ast::Lifetime>,
    pub direction: Option<ast::Direction>,
    /// The type given with the direction, where that was a declaration of its own.
    pub port_type: Option<&'a ast::DataType>,
    /// The number of the port that is exactly this variable.
    pub port: Option<usize>,
}

pub(crate) struct Port<'a> {
    pub name: Option<Symbol>,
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
    /// Whether a hierarchical name can go through it.
    pub fn is_scope(&self) -> bool {
        matches!(
            self,
            Self::Subroutine(_)
                | Self::Let(_)
                | Self::Nested(_)
                | Self::Block(_)
                | Self::Instance(..)
                | Self::Generate(..)
                | Self::InterfacePort { .. }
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
            constant: false,
            lifetime: None,
            direction: None,
            port_type: None,
            port: None,
        }
    }
}

impl<'a> Table<'a> {
    /// The slot of a parameter that can be overridden.
    pub fn parameter(&self, name: Symbol) -> Option<usize> {
        let slot = *self.slots.get(&name)?;
        matches!(self.entries[slot].declaration, Declaration::Parameter(decl, _) if !decl.local).then_some(slot)
    }

    /// The value of an input that is left out.
    pub fn default_of(&self, port: &Port) -> Option<&'a ast::Expr> {
        let (PortTarget::Slot(slot), ast::Direction::Input) = (port.target, port.direction) else { return None };
        let Declaration::Variable(syntax) = self.entries[slot].declaration else { return None };
        syntax.declarator.init.as_ref()
    }

    /// The name of a generate block that is given none (IEEE 1800-2017 27.6).
    pub fn generate_name(&self, slot: usize, number: u32, names: &Names) -> String {
        let mut name = format!("genblk{number}");
        while names.find(&name).and_then(|symbol| self.slots.get(&symbol)).is_some_and(|&taken| taken != slot) {
            name.insert("genblk".len(), '0');
        }
        name
    }
}
