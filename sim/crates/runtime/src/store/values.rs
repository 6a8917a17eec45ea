//! What every variable and local holds.

use fud3_sim_ir::{Bits, Handle, Logic, Type, Value, VarId};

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
        let words = 1 + program.design.vars[bit.index()].ty.plane_gap() as usize;
        matches!(program.homes[bit.index()], Home::Words(at) if self.words[at as usize..][..words].iter().all(|&word| word == 1))
    }

    /// The value, of type `ty`, that is at an address.
    pub fn read(&self, address: &Address, ty: &Type) -> Value {
        match (address, ty) {
            (_, &Type::Bits(width)) => {
                let mut planes = [Bits::zero(width), Bits::ones(width)];
                self.read_planes(address, &mut planes);
                let [value, known] = planes;
                Value::Bits(Logic::from_planes(value, &known).into_ones())
            }
            (_, &Type::Logic(width)) => {
                let mut planes = [Bits::zero(width), Bits::zero(width)];
                self.read_planes(address, &mut planes);
                let [value, known] = planes;
                Value::Logic(Logic::from_planes(value, &known))
            }
            (Address::Words { at, .. }, _) => self.load(*at, ty),
            (Address::Object { root, path, .. }, _) if let Some(value) = follow(self.root(*root), path) => {
                value.clone()
            }
            _ => Value::zero(ty),
        }
    }

    /// Copies the bits that exist to their places in the two planes.
    fn read_planes(&self, address: &Address, planes: &mut [Bits; 2]) {
        match address {
            Address::Nowhere => {}
            Address::Words { at, window, .. } => {
                let known = (window.gap > 0).then(|| &self.words[at + window.gap as usize..]);
                window.read(&self.words[*at..], known, planes);
            }
            Address::Object { root, path, window } => match follow(self.root(*root), path) {
                Some(Value::Bits(stored)) => window.read(stored.words(), None, planes),
                Some(Value::Logic(stored)) => {
                    let [value, known] = stored.planes();
                    window.read(value.words(), Some(known.words()), planes);
                }
                _ => {}
            },
            Address::Parts(parts) => parts.iter().for_each(|part| self.read_planes(part, planes)),
        }
    }

    /// The value that starts at this word of the layout.
    pub fn load(&self, at: usize, ty: &Type) -> Value {
        Value::load(ty, &self.words[at..])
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
