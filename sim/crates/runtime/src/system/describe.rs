//! `%p` of an object. The standard leaves its form open, and this is Verilator's.

use fud3_sim_ir::{Handle, Key, Value};

use crate::program::Program;
use crate::store::Heap;

/// How deep objects are shown inside one another, and how many in all. The rest are only numbered.
const MAX_DEPTH: usize = 16;
const MAX_OBJECTS: usize = 1 << 10;

pub(crate) fn describe(program: &Program, heap: &Heap, object: Handle) -> Vec<u8> {
    Describer { program, heap, open: Vec::new(), shown: 0 }.object(object).into_bytes()
}

struct Describer<'d> {
    program: &'d Program,
    heap: &'d Heap,
    /// The objects that are being shown, to which a handle may lead back.
    open: Vec<Handle>,
    shown: usize,
}

impl Describer<'_> {
    fn object(&mut self, handle: Handle) -> String {
        let Some(object) = self.heap.get(handle) else { return "null".to_owned() };
        if self.open.contains(&handle) || self.open.len() >= MAX_DEPTH || self.shown >= MAX_OBJECTS {
            return format!("@{}", handle.serial());
        }
        self.shown += 1;
        self.open.push(handle);
        let properties = self.program.design.classes[object.class.index()].properties.iter().zip(&object.properties);
        let named = properties.filter(|(property, _)| !property.is_hidden());
        let text = pattern(named.map(|(property, value)| format!("{}:{}", property.name, self.value(value))));
        self.open.pop();
        text
    }

    fn value(&mut self, value: &Value) -> String {
        match value {
            Value::Bits(bits) => format!("'h{}", bits.to_radix(16)),
            Value::Logic(logic) => {
                format!("'h{}", logic.known().map_or_else(|| logic.to_digits(4), |it| it.to_radix(16)))
            }
            Value::Real(real) => real.to_string(),
            Value::Text(text) => format!("\"{}\"", String::from_utf8_lossy(text)),
            Value::Handle(handle) => self.object(*handle),
            Value::Items(items) => pattern(items.iter().map(|item| self.value(item))),
            Value::Map(entries) => {
                let entries = entries.iter().filter(|(key, _)| **key != Key::DEFAULT);
                pattern(entries.map(|(key, item)| format!("{}:{}", self.value(&key.0), self.value(item))))
            }
        }
    }
}

fn pattern(items: impl Iterator<Item = String>) -> String {
    format!("'{{{}}}", items.collect::<Vec<_>>().join(", "))
}
