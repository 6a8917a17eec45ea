//! The first phase: which names each piece of the source declares. It needs no type and no value.

mod collect;
mod ports;
mod survey;
mod table;
mod verification;

pub(crate) use collect::{Collector, directly_nested, enum_member_names};
pub(crate) use survey::{Survey, modules};
pub(crate) use table::{Declaration, Entry, InterfacePort, Port, PortTarget, Table, VariableSyntax};
pub(crate) use verification::{DefaultClocking, Defaults, Verification};
