//! What may stand where (IEEE 1800-2017 A.1.4 to A.1.11, and A.4.2).

use fud3_source::Diagnostic;

use super::Parser;
use super::decl::direction;
use super::instance::gate_kind;
use crate::ast::ModuleKind::{self, Interface, Module, Package, Program};
use crate::token::Kind;

/// Where the parser is.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    /// `None` outside any module.
    pub container: Option<ModuleKind>,
    pub in_generate: bool,
    pub in_fork: bool,
    /// The module's header has parameters, which makes those of its body local.
    pub params_are_local: bool,
}

/// A sort of item, and what may hold it.
struct Rule {
    what: &'static str,
    containers: &'static [ModuleKind],
    may_stand_alone: bool,
    may_be_generated: bool,
}

const HARDWARE: &[ModuleKind] = &[Module, Interface];
const INSTANTIABLE: &[ModuleKind] = &[Module, Interface, Program];
const ANY: &[ModuleKind] = &[Module, Interface, Program, Package];

impl Rule {
    fn inside(what: &'static str, containers: &'static [ModuleKind]) -> Self {
        Self { what, containers, may_stand_alone: false, may_be_generated: true }
    }

    fn or_alone(self) -> Self {
        Self { may_stand_alone: true, ..self }
    }

    fn not_generated(self) -> Self {
        Self { may_be_generated: false, ..self }
    }

    fn of(first: Kind) -> Option<Self> {
        Some(match first {
            Kind::Always | Kind::AlwaysComb | Kind::AlwaysFf | Kind::AlwaysLatch => {
                Self::inside("an `always` block", HARDWARE)
            }
            Kind::Initial | Kind::Final => Self::inside("a process", INSTANTIABLE),
            Kind::Assert | Kind::Assume | Kind::Cover => Self::inside("an assertion", INSTANTIABLE),
            Kind::Assign => Self::inside("a continuous assignment", INSTANTIABLE),
            Kind::Generate | Kind::Genvar | Kind::If | Kind::Case | Kind::For | Kind::Begin => {
                Self::inside("a generate construct", INSTANTIABLE)
            }
            Kind::Defparam => Self::inside("a `defparam`", HARDWARE),
            Kind::Modport => Self::inside("a modport", &[Interface]),
            Kind::Specify => Self::inside("a `specify` block", &[Module]).not_generated(),
            Kind::Specparam => Self::inside("a `specparam`", &[Module]).not_generated(),
            Kind::Module | Kind::Macromodule => Self::inside("a module", &[Module]).or_alone().not_generated(),
            Kind::Interface => Self::inside("an interface", HARDWARE).or_alone().not_generated(),
            Kind::Program => Self::inside("a program", HARDWARE).or_alone().not_generated(),
            Kind::Package => Self::inside("a package", &[]).or_alone(),
            Kind::Primitive => Self::inside("a primitive", &[]).or_alone(),
            Kind::Timeunit | Kind::Timeprecision => Self::inside("a unit of time", ANY).or_alone().not_generated(),
            Kind::Bind => Self::inside("a `bind`", HARDWARE).or_alone(),
            _ if gate_kind(first).is_some() => Self::inside("a gate", &[Module]),
            _ if direction(first).is_some() => Self::inside("a port", INSTANTIABLE).not_generated(),
            _ => return None,
        })
    }
}

impl Parser<'_> {
    /// Reports the item that begins here if it may not.
    pub(super) fn check_placement(&mut self) {
        let rule = match self.token.kind {
            _ if self.at_instances() => Some(Rule::inside("an instance", HARDWARE)),
            Kind::Name if self.peek(1) == Kind::Colon => Rule::of(self.peek(2)),
            Kind::SystemName if !self.at_decl() => Some(Rule::inside("a system task", INSTANTIABLE)),
            first => Rule::of(first),
        };
        let Some(Rule { what, containers, may_stand_alone, may_be_generated }) = rule else { return };
        let message = match self.place.container {
            None if !may_stand_alone => format!("{what} must be inside {}", with_article(containers[0])),
            Some(kind) if !containers.contains(&kind) => format!("{} cannot hold {what}", with_article(kind)),
            _ if self.place.in_generate && !may_be_generated => format!("a generate block cannot hold {what}"),
            _ => return,
        };
        self.report(Diagnostic::error(self.token.span, message));
    }

    /// Parses something that stands in `place`.
    pub(super) fn within<T>(&mut self, place: Place, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.place, place);
        let parsed = parse(self);
        self.place = outer;
        parsed
    }
}

fn with_article(kind: ModuleKind) -> &'static str {
    match kind {
        Module => "a module",
        Interface => "an interface",
        Program => "a program",
        Package => "a package",
    }
}
