//! The system tasks and functions that modules register (IEEE 1800-2017 38.37).

#![allow(non_upper_case_globals)]

use std::mem::MaybeUninit;

use fud3_sim_ir::foreign::{Foreign, Returns, SystemCall};
use fud3_sim_ir::{Expr, ExprKind, Node, ScopeId, Stmt, Value, walk};
use fud3_sim_runtime::ForeignCall;
use rustc_hash::{FxHashMap, FxHashSet};

use super::errors;
use super::names::*;
use super::objects::{Handle, Key, Object};
use super::sites::{Definition, Site};
use crate::c::{Text, state};
use crate::crash::{self, Caller};
use crate::symbols::{Symbol, table};
use crate::{Error, run};

#[derive(Default)]
struct Tasks {
    definitions: FxHashMap<String, &'static Definition>,
    sites: FxHashMap<(ScopeId, u32), &'static Site>,
    uncompiled: Vec<&'static Site>,
}

state! { fn tasks() -> Tasks }

pub(super) fn symbols() -> Vec<Symbol> {
    table! {
        vpi_register_systf => register,
        vpi_get_systf_info => get_info,
        vpi_put_userdata => put_user_data,
        vpi_get_userdata => get_user_data,
    }
}

/// Gives each call its definition, which must agree with how the call was compiled.
pub(super) fn check_calls() -> Result<(), Error> {
    let design = run::design();
    let mut calls = Vec::new();
    design.for_each_foreign_call(|callee, call, result| {
        if let Foreign::System(callee) = callee {
            calls.push((callee, call, result));
        }
    });
    let mut statements = FxHashSet::default();
    for body in design.bodies().filter(|_| !calls.is_empty()) {
        walk(body, &mut |node| {
            if let Node::Stmt(Stmt::Eval(Expr { kind: ExprKind::Builtin(call), .. })) = node {
                statements.insert(std::ptr::from_ref(&**call));
            }
        });
    }

    let mut mistyped = Vec::new();
    for (callee, call, result) in calls {
        let name = &callee.name;
        let mistake = |problem| Error::Other(format!("{}: `{name}` {problem}", design.describe(call.location)));
        let definition = tasks().definitions.get(name).copied();
        let definition =
            definition.ok_or_else(|| mistake("is an unknown system task or function: no VPI module registers it"))?;
        match returns(definition) {
            _ if statements.contains(&std::ptr::from_ref(call)) && definition.kind == vpiSysTask => {}
            None => return Err(mistake("is a task, and has no value")),
            Some(returns) if returns == callee.returns || mistyped.contains(&(name.clone(), returns)) => {}
            Some(returns) => mistyped.push((name.clone(), returns)),
        }
        let site = &*Box::leak(Box::new(Site { callee, call, result, definition, user_data: Default::default() }));
        let mut tasks = tasks();
        if tasks.sites.insert((callee.scope, callee.number), site).is_none() {
            tasks.uncompiled.push(site);
        }
    }
    if mistyped.is_empty() { Ok(()) } else { Err(Error::Mistyped(mistyped)) }
}

/// `None` for a task.
fn returns(definition: &Definition) -> Option<Returns> {
    // SAFETY: the module has registered it for this.
    let width = || definition.size.map_or(32, |size| unsafe { size(definition.user_data) }.max(1) as u32);
    Some(match definition.function_type {
        _ if definition.kind == vpiSysTask => return None,
        vpiRealFunc => Returns::Real,
        vpiTimeFunc => Returns::Vector { width: 64, signed: false },
        vpiSizedFunc => Returns::Vector { width: width(), signed: false },
        vpiSizedSignedFunc => Returns::Vector { width: width(), signed: true },
        _ => Returns::INTEGER,
    })
}

/// Runs the `compiletf` of each call, unless that has been done.
pub(super) fn compile_calls() {
    let sites = std::mem::take(&mut tasks().uncompiled);
    for site in sites {
        crash::calling(caller(site), || site.run(site.definition.compile, Vec::new()));
    }
}

fn caller(site: &'static Site) -> Caller {
    Caller { name: &site.callee.name, location: site.call.location }
}

pub(crate) fn call(callee: &SystemCall, call: ForeignCall<'_>) -> Result<Value, String> {
    // The first value of a variable may call one before the run has begun.
    compile_calls();
    let site = tasks().sites.get(&(callee.scope, callee.number)).copied();
    let site = site.ok_or_else(|| format!("no VPI module registers `{}`", callee.name))?;
    let (arguments, result) = crash::calling(caller(site), || site.run(site.definition.call, call.arguments.to_vec()));
    call.arguments.iter_mut().zip(arguments).for_each(|(argument, value)| *argument = value);
    Ok(result)
}

extern "C" fn register(definition: Option<&Definition>) -> Handle {
    errors::guard_aloud(|| {
        let definition = *definition.ok_or("`vpi_register_systf` needs its data")?;
        let name = definition.name.string();
        if !name.starts_with('$') {
            return Err(format!("the name of the system task `{name}` must start with `$`"));
        }
        let definition = &*Box::leak(Box::new(Definition { name: Text::lasting(&name), ..definition }));
        tasks().definitions.insert(name, definition);
        Ok(Handle::of(Key::Task(definition), || Object::Task(definition)))
    })
}

extern "C" fn get_info(handle: Handle, info: Option<&mut MaybeUninit<Definition>>) {
    errors::guard(|| match (handle.object()?, info) {
        (Object::Task(definition) | Object::Call(Site { definition, .. }), Some(info)) => {
            info.write(**definition);
            Ok(())
        }
        _ => Err("the handle is not that of a system task".to_owned()),
    });
}

fn site_of(handle: Handle) -> errors::Result<&'static Site> {
    if let Object::Call(site) = handle.object()? { Ok(site) } else { Err("the handle is not that of a call".into()) }
}

extern "C" fn put_user_data(call: Handle, data: usize) -> i32 {
    errors::guard(|| site_of(call).map(|site| site.user_data.set(data)).map(|()| 1))
}

extern "C" fn get_user_data(call: Handle) -> usize {
    errors::guard(|| site_of(call).map(|site| site.user_data.get()))
}
