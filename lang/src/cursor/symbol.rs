//! Finds the name under the cursor, and what it stands for.

use super::frames_at;
use crate::ast::{Annotation, Decl, DeclKind, Expr, Ident, Namespace, Site, TypeExpr, TypeExprKind};
use crate::types::Scheme;
use crate::{Item, Name, Scope, Span, type_at};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub span: Span,
    pub meaning: Meaning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// A declaration, a built-in function or a native.
    Global(Namespace, Name),
    /// A parameter, a port or a name in a `let`, with where it is bound; or else a field or a tag.
    Local { binder: Option<Span>, ty: Option<Scheme> },
    /// The path of an import, as written.
    Import(Name),
}

/// The name that a cursor at `offset` is in, or just after.
pub fn symbol_at(item: &Item, offset: u32, scope: &dyn Scope) -> Option<Symbol> {
    let decl = &*item.decl;
    let spans = &item.spans;
    let here = |site: Site| spans.get(site).touches(offset);
    let symbol = |site: Site, meaning| Some(Symbol { span: spans.get(site), meaning });
    let local = |site: Site, binder: Option<Site>| {
        symbol(site, Meaning::Local { binder: binder.map(|binder| spans.get(binder)), ty: type_at(decl, site, scope) })
    };
    if let (DeclKind::Import { package, .. }, true) = (&decl.kind, here(decl.name.site)) {
        let meaning = match package {
            Some(package) => Meaning::Global(Namespace::Package, package.clone()),
            None => Meaning::Import(decl.name.text.clone()),
        };
        return symbol(decl.name.site, meaning);
    } else if let Some((site, namespace, name)) = globals(decl, scope).into_iter().find(|global| here(global.0)) {
        return symbol(site, Meaning::Global(namespace, name.clone()));
    }
    for (id, expr) in decl.exprs().filter(|(id, _)| here((*id).into())) {
        if let Expr::Local { up, slot } = *expr {
            let frames = frames_at(decl, id);
            return local(id.into(), Some(frames.get(up as usize)?.get(slot as usize)?.site));
        } else if let Some(binder) = expr.frame().into_iter().flatten().find(|binder| here(binder.site)) {
            return local(binder.site, Some(binder.site));
        }
    }
    if let DeclKind::Op(op) = &decl.kind
        && let Some(name) = op.names().find(|name| here(name.site))
    {
        return local(name.site, Some(name.site));
    }
    local(fields(decl).into_iter().find(|field| here(field.site))?.site, None)
}

/// Each place that names a declaration, the declaration's own name included.
fn globals<'d>(decl: &'d Decl, scope: &dyn Scope) -> Vec<(Site, Namespace, &'d Name)> {
    let mut idents: Vec<(Namespace, &Ident)> = Vec::from_iter(decl.namespace().zip(Some(&decl.name)));
    let mut annotations: Vec<&Annotation> = Vec::new();
    match &decl.kind {
        DeclKind::StateAlias { base, .. } => idents.push((Namespace::Value, base)),
        DeclKind::OpAlias { base, .. } => idents.push((Namespace::Op, base)),
        DeclKind::Op(op) => idents.extend(op.ports().map(|port| (Namespace::Value, &port.state))),
        DeclKind::Let { annotation, .. } => annotations.extend(annotation),
        _ => {}
    }
    let mut found: Vec<_> = idents.into_iter().map(|(namespace, ident)| (ident.site, namespace, &ident.text)).collect();
    for (id, expr) in decl.exprs() {
        match expr {
            Expr::Global(namespace, name) => found.push((id.into(), *namespace, name)),
            Expr::Option { name, .. } | Expr::OptionIsSet(name) => found.push((id.into(), Namespace::Option, name)),
            Expr::Select { record, path, .. }
                if let Expr::Global(Namespace::Value, group) = &decl[*record]
                    && let Some(namespace) = Namespace::of_record(group)
                    && scope.lookup(namespace, &path[0].text).is_some() =>
            {
                found.push((path[0].site, namespace, &path[0].text));
            }
            Expr::Let { bindings, .. } => annotations.extend(bindings.iter().filter_map(|it| it.annotation.as_deref())),
            _ => {}
        }
    }
    let mut types: Vec<&TypeExpr> = annotations.into_iter().map(|annotation| &annotation.ty).collect();
    while let Some(ty) = types.pop() {
        match &ty.kind {
            TypeExprKind::Named(name) => found.push((ty.site, Namespace::Value, name)),
            TypeExprKind::List(element) | TypeExprKind::Map(element) => types.push(element),
            TypeExprKind::Function(from, to) => types.extend([&**from, to]),
            TypeExprKind::Record(fields, _) => types.extend(fields.iter().map(|field| &field.ty)),
        }
    }
    found
}

/// Each place that names a field or a tag.
fn fields(decl: &Decl) -> Vec<&Ident> {
    let mut records = Vec::new();
    let mut found = Vec::new();
    match &decl.kind {
        DeclKind::StateAlias { tags, .. } | DeclKind::OpAlias { tags, .. } => records.push(tags),
        DeclKind::Op(op) => records.extend(op.ports().map(|port| &port.tags)),
        _ => {}
    }
    for (_, expr) in decl.exprs() {
        match expr {
            Expr::Record(fields) => records.push(fields),
            Expr::Select { path, .. } | Expr::Has { path, .. } => found.extend(path),
            _ => {}
        }
    }
    found.extend(records.into_iter().flat_map(|fields| fields.iter()).map(|field| &field.name));
    found
}
