//! What may stand where (IEEE 1800-2017 A.1.4 to A.1.11, and A.4.2).

use fud3_source::Diagnostic;

use super::decl::{at_decl, direction};
use super::gate::gate_kind;
use super::instance::at_instances;
use crate::ast::ModuleKind::{self, Interface, Module, Package, Program};
use crate::parser::Parser;
use crate::token::Kind;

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
            Kind::Assert | Kind::Assume | Kind::Cover | Kind::Restrict => Self::inside("an assertion", INSTANTIABLE),
            Kind::Clocking => Self::inside("a clocking block", INSTANTIABLE),
            Kind::Default => Self::inside("a default", INSTANTIABLE),
            Kind::Assign => Self::inside("a continuous assignment", INSTANTIABLE),
            Kind::Generate => Self::inside("a `generate` region", INSTANTIABLE).not_generated(),
            Kind::Genvar | Kind::If | Kind::Case | Kind::For | Kind::Begin => {
                Self::inside("a generate construct", INSTANTIABLE)
            }
            Kind::Alias => Self::inside("an `alias`", HARDWARE),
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

/// Reports the item that begins here if it may not.
pub(super) fn check_placement(p: &mut Parser<'_>) {
    let rule = match p.token.kind {
        _ if super::class::at_class(p) => None,
        Kind::Name if p.unit.checkers.contains(&crate::Symbol(p.token.value)) => None,
        _ if at_instances(p) => Some(Rule::inside("an instance", HARDWARE)),
        Kind::Name if p.peek(1) == Kind::Colon => Rule::of(p.peek(2)),
        Kind::Export if p.peek(1) != Kind::Literal => Some(Rule::inside("an `export`", &[Package]).or_alone()),
        Kind::SystemName if !at_decl(p) => Some(Rule::inside("a system task", INSTANTIABLE)),
        first => Rule::of(first),
    };
    let Some(Rule { what, containers, may_stand_alone, may_be_generated }) = rule else { return };
    let message = match p.place.container {
        None if !may_stand_alone => format!("{what} must be inside {}", with_article(containers[0])),
        Some(kind) if !containers.contains(&kind) => format!("{} cannot hold {what}", with_article(kind)),
        _ if p.place.in_generate && !may_be_generated => format!("a generate block cannot hold {what}"),
        _ => return,
    };
    p.report(Diagnostic::error(p.token.span, message));
}

fn with_article(kind: ModuleKind) -> &'static str {
    match kind {
        Module => "a module",
        Interface => "an interface",
        Program => "a program",
        Package => "a package",
    }
}
