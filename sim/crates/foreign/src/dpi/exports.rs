//! Calls from C back into the design.
//!
//! A `context` import runs on a stack of its own. To call an export it suspends, and the design's code that resumed it
//! runs the export as it would any subroutine, waits included.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ffi::CString;
use std::ptr::NonNull;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use fud3_sim_ir::foreign::{Direction, Export, Function};
use fud3_sim_ir::{ScopeId, Value};
use rustc_hash::FxHashMap;

use super::imports::Prepared;
use super::marshal::{self, Strings};
use super::scopes;
use super::thunks::Thunks;
use crate::c::state;
use crate::crash::{self, Caller};
use crate::run;
use crate::symbols::Symbol;

/// As that of a main thread. Only the pages that C touches cost memory.
const STACK: usize = 8 << 20;
/// How many of the strings that exports have given stay valid.
const KEPT_STRINGS: usize = 256;

/// What C has called, and with what.
#[derive(Clone, Copy)]
struct Request {
    function: &'static Function,
    scope: Option<ScopeId>,
    words: *mut u64,
}

enum Call {
    Suspended {
        coroutine: Coroutine<(), Request, Prepared>,
        scope: ScopeId,
        caller: Caller,
    },
    Returned(Box<Prepared>),
    /// It comes from outside every import, and has yet to be served.
    Outside(Request),
}

#[derive(Default)]
struct Calls {
    /// By number. One that is running is not here.
    all: FxHashMap<usize, Call>,
    /// The export that each is waiting for.
    requests: FxHashMap<usize, Request>,
    last_number: u32,
    stacks: Vec<DefaultStack>,
    strings: VecDeque<CString>,
}

state! { fn calls() -> Calls }

thread_local! {
    /// The way out of the coroutine that is running.
    static YIELDER: Cell<Option<NonNull<Yielder<(), Request>>>> = const { Cell::new(None) };
    static OUTSIDE: Cell<Option<fn(usize)>> = const { Cell::new(None) };
}

/// A function for C to call, under the name of each export.
pub(crate) fn export_symbols() -> Result<Vec<Symbol>, String> {
    let exports: Vec<_> = run::design().prototypes.iter().enumerate().filter(|(_, it)| it.is_export).collect();
    if exports.is_empty() {
        return Ok(Vec::new());
    }
    let mut thunks = Thunks::new()?;
    let made = exports.iter().map(|(number, export)| thunks.export(&export.function, *number, receive));
    let made = made.collect::<Result<Vec<_>, _>>()?;
    let names = exports.iter().map(|(_, export)| export.function.name.clone());
    Ok(names.zip(made.into_iter().map(thunks.finish()?).map(<*const u8>::expose_provenance)).collect())
}

/// Lets a harness call exports. `server` must have the design serve the call that it is given the number of.
pub(crate) fn serve_outside_with(server: fn(usize)) {
    OUTSIDE.set(Some(server));
}

unsafe extern "C" fn receive(export: usize, words: *mut u64) {
    let function = &run::design().prototypes[export].function;
    let request = Request { function, scope: scopes::current(), words };
    if let Some(yielder) = YIELDER.take() {
        // SAFETY: it is set only while its coroutine runs, on whose stack it lies.
        unsafe { yielder.as_ref() }.suspend(request);
        YIELDER.set(Some(yielder));
        return scopes::set_current(request.scope);
    }
    match (crash::caller(), OUTSIDE.get()) {
        (None, Some(server)) => {
            let number = add(Call::Outside(request));
            server(number);
            calls().requests.remove(&number);
        }
        (Some(Caller { name, .. }), _) => crash::fatal(&format!(
            "`{name}` calls the export `{}`, which only a function that is imported as `context` may do",
            function.name
        )),
        (None, None) => crash::fatal(&format!("C calls the export `{}` from outside any import", function.name)),
    }
}

fn add(call: Call) -> usize {
    let mut calls = calls();
    calls.last_number = calls.last_number.wrapping_add(1);
    while calls.all.contains_key(&(calls.last_number as usize)) {
        calls.last_number = calls.last_number.wrapping_add(1);
    }
    let number = calls.last_number as usize;
    calls.all.insert(number, call);
    number
}

pub(super) fn begin(mut prepared: Prepared) -> Result<usize, String> {
    let spare = calls().stacks.pop();
    let stack = spare.map_or_else(|| DefaultStack::new(STACK), Ok);
    let stack = stack.map_err(|error| format!("there is no room for another stack for C: {error}"))?;
    let Prepared { scope, caller, .. } = prepared;
    let coroutine = Coroutine::with_stack(stack, move |yielder, ()| {
        YIELDER.set(Some(yielder.into()));
        prepared.enter();
        YIELDER.set(None);
        prepared
    });
    Ok(add(Call::Suspended { coroutine, scope, caller }))
}

/// Gives the position from 1 of the export that C calls next, or 0 if it has returned.
pub(super) fn next(number: usize, served: &[Export]) -> Result<usize, String> {
    let call = calls().all.remove(&number);
    let request = match call {
        Some(Call::Suspended { mut coroutine, scope, caller }) => {
            match scopes::within(scope, || crash::calling(caller, || coroutine.resume(()))) {
                CoroutineResult::Yield(request) => {
                    calls().all.insert(number, Call::Suspended { coroutine, scope, caller });
                    request
                }
                CoroutineResult::Return(prepared) => {
                    let mut calls = calls();
                    calls.stacks.push(coroutine.into_stack());
                    calls.requests.remove(&number);
                    calls.all.insert(number, Call::Returned(prepared.into()));
                    return Ok(0);
                }
            }
        }
        Some(Call::Outside(request)) => request,
        _ => return Ok(0),
    };
    calls().requests.insert(number, request);
    find(request, served).map(|position| position + 1)
}

/// An export of a scope around the current one serves too, as does that of a package or of `$unit`.
fn find(Request { function, scope, .. }: Request, served: &[Export]) -> Result<usize, String> {
    let design = run::design();
    let name = &function.name;
    let named = || served.iter().enumerate().filter(|(_, export)| export.name == *name);
    let mut outward = std::iter::successors(scope, |scope| design.scopes[scope.index()].parent);
    let is_package = |scope: ScopeId| design.scopes[scope.index()].kind == fud3_sim_ir::ScopeKind::Package;
    let found = outward.find_map(|scope| named().find(|(_, export)| export.scope == scope));
    if let Some((position, _)) = found.or_else(|| named().find(|(_, export)| is_package(export.scope))) {
        return Ok(position);
    }
    Err(match (named().next(), scope) {
        (None, _) if function.is_task => {
            format!("C calls the exported task `{name}`, which only an imported task that may wait can do")
        }
        (_, Some(scope)) => format!(
            "C calls `{name}` in the scope `{}`, which does not export it; choose another with `svSetScope`",
            design.scope_path(scope)
        ),
        (_, None) => format!("C calls the export `{name}` in no scope; choose one with `svSetScope`"),
    })
}

/// The export that a call waits for, and its words.
fn request<'w>(number: usize) -> Result<(&'static Function, &'w mut [u64]), String> {
    let Request { function, words, .. } = *calls().requests.get(&number).ok_or("C is not calling an export")?;
    // SAFETY: the export's thunk has these words on its stack, and waits until they have been given back.
    Ok((function, unsafe { std::slice::from_raw_parts_mut(words, function.formals.len() + 1) }))
}

pub(super) fn take(number: usize, arguments: &mut [Value]) -> Result<(), String> {
    let (function, words) = request(number)?;
    for ((formal, &word), value) in function.formals.iter().zip(&*words).zip(arguments) {
        let is_by_value = formal.direction == Direction::Input && formal.ty.is_small();
        if !is_by_value && word == 0 {
            return Err(format!("C calls `{}` with a null pointer for `{}`", function.name, formal.name));
        }
        // SAFETY: that C has passed what the prototype asks for is the user's promise.
        unsafe {
            if is_by_value {
                marshal::from_word(&formal.ty, word, value);
            } else if formal.direction != Direction::Output {
                marshal::load(&formal.ty, marshal::memory_at(word, &formal.ty), value);
            }
        }
    }
    Ok(())
}

/// `values` are the arguments, and then the result if there is one.
pub(super) fn give(number: usize, values: &[Value]) -> Result<(), String> {
    let (function, words) = request(number)?;
    let mut strings = Strings::new();
    for ((formal, &word), value) in function.formals.iter().zip(&*words).zip(values) {
        if formal.direction != Direction::Input {
            // SAFETY: as in `take`, which has refused a null pointer.
            marshal::store(&formal.ty, value, unsafe { marshal::memory_at(word, &formal.ty) }, &mut strings);
        }
    }
    if let (Some(ty), Some(result)) = (&function.result, values.get(function.formals.len())) {
        words[function.formals.len()] = marshal::to_word(ty, result, &mut strings);
    }
    let kept = &mut calls().strings;
    kept.drain(..kept.len().saturating_sub(KEPT_STRINGS));
    kept.extend(strings);
    Ok(())
}

pub(super) fn end(number: usize) -> Result<Prepared, String> {
    let mut calls = calls();
    if matches!(calls.all.get(&number), Some(Call::Returned(_)))
        && let Some(Call::Returned(prepared)) = calls.all.remove(&number)
    {
        return Ok(*prepared);
    }
    Err("the call of C has not returned".to_owned())
}
