//! Gives written types their meaning.

use rustc_hash::FxHashMap;

use super::Scope;
use super::checker::Checker;
use super::table::{Field, Term, Ty, Var};
use crate::ast::{Annotation, DeclKind, Namespace, RestTypeExpr, Site, TypeExpr, TypeExprKind};
use crate::suggest::list;
use crate::types::{BASIC, Class, Classes, Scheme, Signature, Type};
use crate::{Diagnostic, Name, Span};

/// The variables of one annotation.
type Variables = FxHashMap<Name, Ty>;

impl Checker<'_> {
    /// The written type, with new rigid variables.
    pub fn annotation(&mut self, annotation: &Annotation) -> Ty {
        let mut variables = Variables::default();
        let ty = self.written(&annotation.ty, &mut variables);
        for (class, name) in &annotation.constraints {
            let variable = variables.get(&name.text).map(|&ty| (ty, self.table.term(ty)));
            let (Some(known), Some((variable, Term::Var(var)))) = (Class::named(&class.text), &variable) else {
                self.report(|_| match variable {
                    None => Diagnostic::error(format!("`{}` is not a variable of this type", name.text))
                        .label(name.site, "only a variable can be constrained"),
                    Some(_) => Diagnostic::error(format!("unknown constraint `{}`", class.text))
                        .label(class.site, format!("expected {}", list(Class::ALL.map(Class::name), "or")))
                        .suggest(&class.text, Class::ALL.map(Class::name)),
                });
                return Ty::ERROR;
            };
            let Some(classes) = var.classes.with(known) else {
                return self.report(|_| {
                    Diagnostic::error(format!("no type meets all the constraints on `{}`", name.text))
                        .label(class.site, "this contradicts those before it")
                });
            };
            self.table.set(*variable, Term::Var(Var { classes, ..var.clone() }));
        }
        ty
    }

    /// The type of an option, which must be one that a string can be read as.
    pub fn option_type(&mut self, written: &TypeExpr) -> Type {
        let ty = self.written(written, &mut Variables::default());
        let ty = self.table.export(ty).map_or(Type::Error, |scheme| scheme.ty);
        let element = if let Type::List(element) = &ty { element } else { &ty };
        if matches!(element, Type::Bool | Type::Int | Type::Float | Type::String | Type::Path | Type::Error) {
            return ty;
        }
        self.report(|_| {
            Diagnostic::error(format!("an option cannot have the type `{ty}`"))
                .label(written.site, "expected `Bool`, `Int`, `Float`, `String`, `Path` or a list of one of them")
        });
        Type::Error
    }

    fn written(&mut self, written: &TypeExpr, variables: &mut Variables) -> Ty {
        match &written.kind {
            TypeExprKind::Named(name) => self.named_type(name, written.site, variables),
            TypeExprKind::List(element) => {
                let element = self.written(element, variables);
                self.table.list(element)
            }
            TypeExprKind::Map(value) => {
                let value = self.written(value, variables);
                self.table.map(value)
            }
            TypeExprKind::Function(from, to) => {
                let from = self.written(from, variables);
                let to = self.written(to, variables);
                self.table.function(from, to)
            }
            TypeExprKind::Record(fields, rest) => {
                let fields = fields.iter().map(|field| Field {
                    name: field.name.text.clone(),
                    presence: if field.optional { self.rigid("", Classes::default()) } else { Ty::PRESENT },
                    ty: self.written(&field.ty, variables),
                });
                let fields = fields.collect();
                let tail = match rest {
                    RestTypeExpr::Closed => Ty::END,
                    RestTypeExpr::Open => self.rigid("", Classes::default()),
                    RestTypeExpr::Named(name) => self.variable(name, true, written.site, variables),
                };
                self.table.record(fields, tail)
            }
        }
    }

    fn rigid(&mut self, name: &str, classes: Classes) -> Ty {
        self.table.add(Term::Var(Var { level: self.table.level, classes, rigid: Some(name.into()) }))
    }

    fn variable(&mut self, name: &Name, is_rest: bool, site: Site, variables: &mut Variables) -> Ty {
        let rest_key: Name = format!("...{name}").into();
        if variables.contains_key(name) && variables.contains_key(&rest_key) != is_rest {
            return self.report(|_| {
                Diagnostic::error(format!("`{name}` stands for both a type and the rest of a record"))
                    .label(site, "use another letter here")
            });
        }
        let ty = *variables.entry(name.clone()).or_insert_with(|| self.rigid(name, Classes::default()));
        if is_rest {
            variables.insert(rest_key, ty);
        }
        ty
    }

    fn named_type(&mut self, name: &Name, site: Site, variables: &mut Variables) -> Ty {
        let declared = if crate::types::is_reserved(name) { None } else { self.lookup_outside(Namespace::Value, name) };
        if let Some(Signature::State(state)) = &declared {
            return self.table.import_file(state);
        } else if let Some((_, basic)) = BASIC.iter().find(|basic| basic.0 == &**name) {
            return self.table.import_plain(basic);
        } else if let Some(class) = Class::named(name) {
            return self.rigid(name, class.into());
        }
        let is_variable =
            matches!(name.as_bytes(), [b'a'..=b'z', digits @ ..] if digits.iter().all(u8::is_ascii_digit));
        match declared {
            _ if is_variable => self.variable(name, false, site, variables),
            Some(Signature::Error) => Ty::ERROR,
            _ => self.report(|this| {
                let built_in = BASIC.iter().map(|basic| basic.0).chain(Class::ALL.map(Class::name)).map(Name::from);
                Diagnostic::error(format!("unknown type `{name}`"))
                    .label(site, "expected a built-in type, a state, or one letter for a variable")
                    .suggest(name, built_in.chain(this.scope.names(Namespace::Value)))
            }),
        }
    }
}

struct Nothing;

impl Scope for Nothing {
    fn lookup(&self, _: Namespace, _: &str) -> Option<Signature> {
        None
    }

    fn names(&self, _: Namespace) -> Vec<Name> {
        Vec::new()
    }

    fn origin(&self) -> u64 {
        0
    }
}

pub fn parse_scheme(text: &str) -> Result<Scheme, Diagnostic<Span>> {
    let parsed = crate::syntax::parse_type(text);
    let unreadable = || Diagnostic::error("expected a type").label(Span::default(), "here");
    if let Some(diagnostic) = parsed.diagnostics.into_iter().next() {
        return Err(diagnostic);
    }
    let item = parsed.items.first().ok_or_else(unreadable)?;
    let DeclKind::Let { annotation: Some(annotation), .. } = &item.decl.kind else { return Err(unreadable()) };
    let group = [&*item.decl];
    let mut checker = Checker::new(&group, &Nothing);
    let ty = checker.annotation(annotation);
    match checker.take_diagnostics(0).into_iter().next() {
        Some(diagnostic) => Err(diagnostic.map(|site| item.spans.get(site))),
        None => checker.table.export(ty).ok_or_else(unreadable),
    }
}
