//! Finds the functions of C that the design imports, and calls them.

use fud3_sim_ir::foreign::{CType, Direction, Function, Import};
use fud3_sim_ir::{Location, ScopeId, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::arrays::OpenArray;
use super::marshal::{self, Memory, Strings};
use super::thunks::{DirectThunk, Thunk, Thunks};
use super::{direct, scopes};
use crate::c::state;
use crate::crash::{self, Caller};
use crate::library::Library;
use crate::run;

state! { fn linked() -> FxHashMap<&'static str, (&'static Function, Thunk)> }

/// Only an import that something calls must be defined. The C library's own functions may be imported too.
pub(crate) fn link(libraries: &[Library]) -> Result<(), String> {
    let design = run::design();
    let mut called = FxHashSet::default();
    let mut pure = FxHashSet::default();
    design.for_each_foreign_call(|callee, _, _| {
        let name = callee.import().map(|import| &*import.function.name);
        called.extend(name);
        pure.extend(name.filter(|_| callee.is_pure()));
    });
    if called.is_empty() {
        return Ok(());
    }
    let system = [Library::load("libm.so.6".as_ref()).ok(), Some(Library::GLOBAL)];
    let mut thunks = Thunks::new()?;
    let mut made = Vec::new();
    let mut missing = Vec::new();
    for prototype in design.prototypes.iter().filter(|prototype| called.remove(&*prototype.function.name)) {
        let name = &prototype.function.name;
        match libraries.iter().chain(system.iter().flatten()).find_map(|library| library.find(name)) {
            Some(address) => {
                let function = &prototype.function;
                let address = address.as_ptr().expose_provenance();
                let direct = if pure.contains(&**name) { thunks.direct(function, address)? } else { None };
                made.push((function, thunks.import(function, address)?, direct));
            }
            None => missing
                .push(format!("{}: nothing defines the C function `{name}`", design.describe(prototype.location))),
        }
    }
    if !missing.is_empty() {
        let hint = match libraries {
            [] => "name the C or C++ file that does, or its library with `-sv_lib`",
            _ => "a function in a C++ file must be declared `extern \"C\"`",
        };
        return Err(format!("{}\nhint: {hint}", missing.join("\n")));
    }
    let address = thunks.finish()?;
    for (function, thunk, direct) in made {
        // SAFETY: `Thunks::import` has compiled it with this signature.
        let thunk = unsafe { std::mem::transmute::<*const u8, Thunk>(address(thunk)) };
        linked().insert(&function.name, (function, thunk));
        if let Some(thunk) = direct {
            // SAFETY: so has `Thunks::direct`.
            direct::define(&function.name, unsafe { std::mem::transmute::<*const u8, DirectThunk>(address(thunk)) });
        }
    }
    Ok(())
}

/// A call whose arguments are where C wants them.
pub(super) struct Prepared {
    function: &'static Function,
    thunk: Thunk,
    pub scope: ScopeId,
    pub caller: Caller,
    words: SmallVec<[u64; 8]>,
    /// By the position of their argument.
    passed: Vec<(usize, Passed)>,
    strings: Strings,
}

/// What C is given the address of.
enum Passed {
    Plain(Memory),
    Open(Box<OpenArray>),
}

impl Prepared {
    pub fn new(import: &Import, arguments: &[Value], location: Location) -> Result<Self, String> {
        let name = &*import.function.name;
        let found = linked().get(name).copied().filter(|(function, _)| function.formals.len() == arguments.len());
        let (function, thunk) = found.ok_or_else(|| format!("the design does not import `{name}` in this form"))?;
        let mut words = SmallVec::new();
        let mut passed = Vec::new();
        let mut strings = Strings::new();
        for (position, (formal, value)) in import.function.formals.iter().zip(arguments).enumerate() {
            words.push(match &formal.ty {
                ty if ty.is_small() && formal.direction == Direction::Input => {
                    marshal::to_word(ty, value, &mut strings)
                }
                CType::Open(ty) => {
                    let array = Box::new(OpenArray::new(ty, value, &mut strings)?);
                    let handle = std::ptr::from_ref(&*array).expose_provenance();
                    passed.push((position, Passed::Open(array)));
                    handle as u64
                }
                ty => {
                    let mut memory = Memory::new(marshal::size(ty));
                    marshal::store(ty, value, memory.bytes(), &mut strings);
                    let address = memory.start().expose_provenance();
                    passed.push((position, Passed::Plain(memory)));
                    address as u64
                }
            });
        }
        words.push(0);
        let caller = Caller { name: &function.name, location };
        Ok(Self { function, thunk, scope: import.scope, caller, words, passed, strings })
    }

    pub fn run(&mut self) {
        scopes::within(self.scope, || crash::calling(self.caller, || self.enter()));
    }

    /// As [`run`](Self::run), for a caller that sees to the scope itself.
    pub fn enter(&mut self) {
        // SAFETY: the words are what the prototype asks for. That C agrees with it is the user's promise.
        unsafe { (self.thunk)(self.words.as_mut_ptr()) };
    }

    /// Reads each argument that is not an input, and gives the result.
    pub fn finish<'v>(mut self, outputs: impl Iterator<Item = &'v mut Value>, result: &Type) -> Value {
        let formals = &self.function.formals;
        let written = self.passed.iter_mut().filter(|(position, _)| formals[*position].direction != Direction::Input);
        let mut value = Value::zero(result);
        // SAFETY: a string that C gives must be valid once it has returned (IEEE 1800-2017 H.8.10).
        unsafe {
            for ((position, passed), output) in written.zip(outputs) {
                match passed {
                    Passed::Plain(memory) => marshal::load(&formals[*position].ty, memory.bytes(), output),
                    Passed::Open(array) => array.load(output),
                }
            }
            if let Some(ty) = &self.function.result {
                marshal::from_word(ty, self.words[formals.len()], &mut value);
            }
        }
        // Only now, since C may hand back a string that it was given.
        drop(self.strings);
        value
    }
}
