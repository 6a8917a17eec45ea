//! Nets of a type that the user defines (IEEE 1800-2017 6.6.7).

use fud3_sim_verilog_syntax::ast::{self, NetKind, TypeKind};

use crate::check::draft::Reached;
use crate::check::expr::name::{self, Meaning};
use crate::check::lookup::{self, Seeking};
use crate::check::{Context, subroutine};
use crate::error::{Result, Rule};
use crate::scope::Declaration;
use crate::typed::{Net, Reference, SubroutineId, Type};

/// The net that a declaration makes, if its type is a `nettype`. That has been found to mean `ty`.
pub(super) fn net<'a>(cx: Context<'a>, syntax: &'a ast::DataType, ty: &Type) -> Result<Option<Net>> {
    let found = match syntax.kind {
        _ if cx.scope.is_procedural() || cx.scope.class().is_some() => None,
        TypeKind::Named(Some(package), name) => lookup::find_in_package(cx.compilation, package, name).ok(),
        TypeKind::Named(None, name) => lookup::find(cx, name, Seeking::Anything)?,
        _ => None,
    };
    let Some(found) = found else { return Ok(None) };
    let Declaration::Nettype(nettype) = found.entry().declaration else { return Ok(None) };
    let cx = cx.at(lookup::reach(cx, found.scope));
    let resolver = match &nettype.resolver {
        Some(function) => Some(resolver(cx, function, ty)?),
        None => net(cx, &nettype.ty, ty)?.and_then(|net| net.resolver),
    };
    Ok(Some(Net { kind: NetKind::Wire, delays: Vec::new(), is_implicit: false, resolver }))
}

fn resolver<'a>(cx: Context<'a>, syntax: &'a ast::Expr, ty: &Type) -> Result<Reference<SubroutineId>> {
    if let Meaning::Scope(Reached { scope, route }) = name::meaning(cx, syntax)?
        && scope.routine().is_some()
    {
        let signature = subroutine::signature(cx.compilation, scope)?;
        if let ([drivers], Some((_, result))) = (&signature.formals[..], &signature.result)
            && matches!(&drivers.ty, Type::Dynamic(element) if element.is_equivalent(result))
            && std::iter::successors(Some(ty), |ty| ty.element()).any(|ty| ty.is_equivalent(result))
        {
            if !ty.is_equivalent(result) {
                return crate::error::unsupported(syntax.span, "an array of nets that this function resolves");
            }
            return Ok(Reference { route, id: signature.id });
        }
    }
    Rule::Type.fail(syntax.span, "this must be a function that takes a dynamic array of the net's type, and gives one")
}
