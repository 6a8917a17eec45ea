//! The JSON that Yosys writes, with the place of each thing that has a name.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use fud3_sim_ir::Bits;
use fud3_sim_link::structural::json::Json;
use fud3_source::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::constant::{Bit, Constant, bytes};
use crate::{Result, fail};

const MALFORMED: &str = "this is not a netlist as Yosys writes it";

pub(crate) struct Netlist {
    pub modules: Vec<Named<Module>>,
    numbers: FxHashMap<String, usize>,
}

pub(crate) struct Named<T> {
    pub name: String,
    pub span: Span,
    value: T,
}

pub(crate) struct Module {
    attributes: Attributes,
    pub parameters: BTreeMap<String, Constant>,
    pub ports: Vec<Named<Wire>>,
    pub cells: Vec<Named<Cell>>,
    pub memories: Vec<Named<Memory>>,
    pub wires: Vec<Named<Wire>>,
}

/// A port or a named net.
#[derive(Deserialize)]
pub(crate) struct Wire {
    /// The least significant comes first.
    pub bits: Vec<Bit>,
    pub direction: Option<Direction>,
    #[serde(default)]
    pub offset: i32,
    #[serde(default)]
    pub upto: u8,
    #[serde(default)]
    pub signed: u8,
    #[serde(default)]
    pub attributes: Attributes,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Direction {
    Input,
    Output,
    Inout,
}

#[derive(Deserialize)]
pub(crate) struct Cell {
    #[serde(rename = "type")]
    pub ty: String,
    #[serde(default)]
    pub parameters: BTreeMap<String, Constant>,
    #[serde(default)]
    pub attributes: Attributes,
    #[serde(default)]
    pub port_directions: BTreeMap<String, Direction>,
    #[serde(default)]
    pub connections: BTreeMap<String, Vec<Bit>>,
}

/// One whose ports are cells of their own.
#[derive(Deserialize)]
pub(crate) struct Memory {
    pub width: u64,
    pub size: u64,
    #[serde(default)]
    pub start_offset: i32,
}

/// Those that matter to a simulation.
#[derive(Default, Deserialize)]
pub(crate) struct Attributes {
    pub init: Option<Constant>,
    /// What a `$scopeinfo` was an instance of.
    pub module: Option<Constant>,
    /// The place in the source.
    pub src: Option<Constant>,
    top: Option<Constant>,
    blackbox: Option<Constant>,
    whitebox: Option<Constant>,
}

#[derive(Deserialize)]
struct RawNetlist<'a> {
    #[serde(borrow)]
    modules: Option<Members<'a, RawModule<'a>>>,
}

#[derive(Deserialize)]
struct RawModule<'a> {
    #[serde(default)]
    attributes: Attributes,
    #[serde(default)]
    parameter_default_values: BTreeMap<String, Constant>,
    #[serde(borrow)]
    ports: Option<Members<'a, Wire>>,
    cells: Option<Members<'a, Cell>>,
    memories: Option<Members<'a, Memory>>,
    netnames: Option<Members<'a, Wire>>,
}

/// Those of an object, in order. A raw key tells where it is.
struct Members<'a, T>(Vec<(&'a RawValue, T)>);

impl Netlist {
    pub fn read(json: Json<'_>) -> Result<Self> {
        let is_object = json.text.trim_start().starts_with('{');
        let raw = if is_object { json.parse::<RawNetlist<'_>>(MALFORMED)?.modules } else { None };
        let modules =
            named(raw, json)?.into_iter().map(|module| Module::new(module, json)).collect::<Result<Vec<_>>>()?;
        if modules.is_empty() {
            let error = Diagnostic::error(json.span, "this JSON is not a netlist: it has no \"modules\"");
            return Err(error.help("Yosys writes a netlist with `write_json`"));
        }
        let numbers = modules.iter().map(|module| module.name.clone()).zip(0..).collect();
        Ok(Self { modules, numbers })
    }

    pub fn number(&self, module: &str) -> Option<usize> {
        self.numbers.get(module).copied()
    }

    /// The number of a module that has its cells here.
    pub fn defined(&self, module: &str) -> Option<usize> {
        self.number(module).filter(|&number| !self.modules[number].is_black_box())
    }
}

impl Module {
    fn new(Named { name, span, value: raw }: Named<RawModule<'_>>, json: Json<'_>) -> Result<Named<Self>> {
        if raw.ports.is_none() && raw.cells.is_none() {
            return fail(span, format!("{MALFORMED}: `{name}` has no \"ports\" and no \"cells\""));
        }
        let module = Self {
            attributes: raw.attributes,
            parameters: raw.parameter_default_values,
            ports: named(raw.ports, json)?,
            cells: named(raw.cells, json)?,
            memories: named(raw.memories, json)?,
            wires: named(raw.netnames, json)?,
        };
        let wires = module.ports.iter().chain(&module.wires).map(|wire| (wire.span, &wire.bits));
        let connections = module.cells.iter().flat_map(|cell| cell.connections.values().map(|bits| (cell.span, bits)));
        match wires.chain(connections).find(|(_, bits)| bits.len() > Bits::MAX_WIDTH as usize) {
            Some((span, _)) => fail(span, format!("a signal may have at most {} bits", Bits::MAX_WIDTH)),
            None => Ok(Named { name, span, value: module }),
        }
    }

    pub fn is_top(&self) -> bool {
        self.attributes.top.as_ref().is_some_and(Constant::is_set)
    }

    /// A white box is a cell of a library too, and holds a model for one set of parameters only.
    pub fn is_black_box(&self) -> bool {
        self.attributes.blackbox.iter().chain(&self.attributes.whitebox).any(Constant::is_set)
    }
}

fn named<'a, T>(members: Option<Members<'a, T>>, json: Json<'a>) -> Result<Vec<Named<T>>> {
    let mut seen = FxHashSet::default();
    let name = |(key, value): (&'a RawValue, T)| {
        let key = json.part(key.get());
        let name = String::from_utf8_lossy(&bytes(&key.parse::<String>(MALFORMED)?)).into_owned();
        match seen.insert(name.clone()) {
            true => Ok(Named { name, span: key.span, value }),
            false => fail(key.span, format!("`{name}` is declared twice")),
        }
    };
    members.into_iter().flat_map(|members| members.0).map(name).collect()
}

impl<T> Deref for Named<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Members<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Object<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Object<T> {
            type Value = Vec<(&'de RawValue, T)>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect()
            }
        }

        deserializer.deserialize_map(Object(PhantomData)).map(|members| Self(members))
    }
}
