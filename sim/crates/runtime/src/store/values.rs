//! What every variable and local holds.

use fud3_sim_ir::{Bits, Handle, Type, Value, VarId};

use super::address::{Address, Root, follow};
use super::frames::Frames;
use super::heap::Heap;
use crate::program::{Home, Program};

/// What a reference reads once it has outlived its variable.
static GONE: Value = Value::Handle(Handle::NULL);

#[derive(Clone, Default)]
pub(crate) struct Values {
    /// As the layout orders them.
    pub words: Vec<u64>,
    /// The variables that the layout has no room for.
    pub objects: Vec<Value>,
    pub frames: Frames,
    pub heap: Heap,
}

impl Values {
    pub fn new(program: &Program) -> Self {
        let vars = program.design.vars.iter().zip(&program.homes);
        let objects = vars.filter(|(_, home)| matches!(home, Home::Object(_))).map(|(var, _)| Value::zero(&var.ty));
        Self { words: vec![0; program.layout().words()], objects: objects.collect(), ..Self::default() }
    }

    #[inline]
    pub fn is_high(&self, program: &Program, bit: VarId) -> bool {
        matches!(program.homes[bit.index()], Home::Words(at) if self.words[at as usize] == 1)
    }

    /// The value, of type `ty`, that is at an address.
    pub fn read(&self, address: &Address, ty: &Type) -> Value {
        match (address, ty) {
            (_, Type::Bits(width)) => {
                let mut bits = Bits::zero(*width);
                self.read_bits(address, &mut bits);
                Value::Bits(bits)
            }
            (Address::Words { at, .. }, _) => self.load(*at, ty),
            (Address::Object { root, path, .. }, _) if let Some(value) = follow(self.root(*root), path) => {
                value.clone()
            }
            _ => Value::zero(ty),
        }
    }

    fn read_bits(&self, address: &Address, bits: &mut Bits) {
        match address {
            Address::Nowhere => {}
            Address::Words { at, window, .. } => window.read(&self.words[*at..], bits),
            Address::Object { root, path, window } => {
                if let Some(Value::Bits(stored)) = follow(self.root(*root), path) {
                    window.read(stored.words(), bits);
                }
            }
            Address::Parts(parts) => parts.iter().for_each(|part| self.read_bits(part, bits)),
        }
    }

    /// The value that starts at this word of the layout.
    pub fn load(&self, at: usize, ty: &Type) -> Value {
        match ty {
            Type::Array(element, length) => {
                let stride = element.words().unwrap_or(0);
                Value::Items((0..*length as usize).map(|index| self.load(at + index * stride, element)).collect())
            }
            _ => Value::Bits(Bits::select_words(&self.words[at..], 0, ty.width().unwrap_or(0))),
        }
    }

    /// The value at an address outside the layout, where it is.
    pub fn stored(&self, address: &Address) -> Option<&Value> {
        let Address::Object { root, path, .. } = address else { return None };
        follow(self.root(*root), path)
    }

    pub fn root(&self, root: Root) -> &Value {
        match root {
            Root::Var(_, slot) => &self.objects[slot as usize],
            Root::Local(frame, local) => self.frames[frame].values.get(local.index()).unwrap_or(&GONE),
            Root::Property { object, index, .. } => {
                self.heap.get(object).and_then(|object| object.properties.get(index as usize)).unwrap_or(&GONE)
            }
        }
    }
}
