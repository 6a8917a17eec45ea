//! Looks names up, and explains those that are not found.

use std::sync::Arc;

use super::checker::{Checker, Slot};
use super::decoding::{Use, Used};
use super::table::Ty;
use crate::ast::{BinaryOp, DeclKind, Expr, ExprId, Ident, Namespace, Site};
use crate::suggest::list;
use crate::types::{Signature, StateType};
use crate::{Diagnostic, Name};

impl Checker<'_> {
    pub fn local(&mut self, id: ExprId, up: u32, slot: u32) -> Ty {
        let frame = self.frames.len() - 1 - up as usize;
        if let Some((field, outputs)) = self.planning.clone()
            && frame == 0
            && outputs.contains(&slot)
        {
            return self.report(|_| {
                Diagnostic::error(format!("`{field}` cannot read an output"))
                    .label(id, "this is an output")
                    .note(format!("the planner needs `{field}` before it has chosen the op"))
            });
        }
        self.use_slot(self.frames[frame][slot as usize])
    }

    fn use_slot(&mut self, slot: Slot) -> Ty {
        if slot.is_generic { self.table.instantiate(slot.ty) } else { slot.ty }
    }

    /// Asks the scope, but not about the group's own names, which it could not answer yet.
    pub fn lookup_outside(&self, namespace: Namespace, name: &Name) -> Option<Signature> {
        let is_member = self.group.iter().any(|decl| decl.namespace() == Some(namespace) && decl.name.text == *name);
        if is_member { None } else { self.scope.lookup(namespace, name) }
    }

    pub fn global(&mut self, expr: ExprId, namespace: Namespace, name: &Name) -> Ty {
        if let Some(&slot) = self.globals.get(&(namespace, name.clone())) {
            let ty = self.use_slot(slot);
            if let (Namespace::Value, Some(&used)) = (namespace, self.members.get(name)) {
                self.uses.push(Use { member: self.member, expr, used: Used::Member(used, ty) });
            }
            return ty;
        }
        let ty = match self.scope.lookup(namespace, name) {
            Some(Signature::Value(scheme)) if !scheme.vars.is_empty() => return self.use_scheme(expr, &scheme),
            Some(Signature::Value(scheme)) => self.table.import(&scheme),
            Some(Signature::State(state)) => {
                let file = self.table.import_file(&state);
                self.table.function(Ty::PATH, file)
            }
            Some(Signature::Op(op)) if !op.parameters.is_empty() => return self.table.import_op(&op),
            Some(Signature::Op(op)) => self.table.import_op(&op),
            Some(Signature::Option(ty)) => self.table.import_plain(&ty),
            Some(Signature::Tool) => Ty::TOOL,
            Some(Signature::Error) => Ty::ERROR,
            None => return self.report(|this| this.unknown(expr.into(), namespace, name)),
        };
        self.globals.insert((namespace, name.clone()), ty.into());
        ty
    }

    pub fn option(&mut self, expr: ExprId, name: &Name) -> Ty {
        self.global(expr, Namespace::Option, name)
    }

    pub fn state(&mut self, name: &Ident) -> Option<Arc<StateType>> {
        let Ident { text, site } = name;
        match self.scope.lookup(Namespace::Value, text) {
            Some(Signature::State(state)) => return Some(state),
            Some(Signature::Error) => Ty::ERROR,
            Some(other) => self.report(|_| {
                Diagnostic::error(format!("`{text}` is not a state")).label(*site, format!("this is a `{other}`"))
            }),
            None => self.report(|this| {
                Diagnostic::error(format!("unknown state `{text}`"))
                    .label(*site, "no state has this name")
                    .help(format!("declare it: `state {text} {{ extensions = […]; }}`"))
                    .suggest(text, this.scope.names(Namespace::Value))
            }),
        };
        None
    }

    pub fn unknown(&self, site: Site, namespace: Namespace, name: &str) -> Diagnostic<Site> {
        let mut known = self.scope.names(namespace);
        let (noun, help) = match namespace {
            Namespace::Value => {
                known.extend(self.local_names().chain(["true", "false", "derive"].map(Name::from)));
                ("name", self.advice_for_name(site, name))
            }
            Namespace::Op if let Some(ambiguous) = ambiguous_op(site, name, &known) => return ambiguous,
            Namespace::Op => ("op", None),
            Namespace::Native => ("native", None),
            Namespace::Tool => ("tool", Some(format!("declare it: `tool {name} {{ }}`"))),
            Namespace::Package => ("package", Some(format!("declare it: `package {name} {{ git = \"…\"; }}`"))),
            Namespace::Environment => {
                ("environment", Some(format!("declare it: `environment {name} {{ conda = […]; }}`")))
            }
            Namespace::Option => {
                let prefix = format!("{name}.");
                let inside: Vec<_> = known.iter().filter(|option| option.starts_with(&prefix)).collect();
                (
                    "option",
                    Some(match inside[..] {
                        [] => format!("declare it: `option {name} : String;`"),
                        _ => format!("name one option: {}", list(inside, "or")),
                    }),
                )
            }
        };
        let mut diagnostic =
            Diagnostic::error(format!("unknown {noun} `{name}`")).label(site, format!("no such {noun} is in scope"));
        diagnostic.help = help;
        match diagnostic.help {
            Some(_) if namespace == Namespace::Value => diagnostic,
            _ => diagnostic.suggest(name, known),
        }
    }

    fn advice_for_name(&self, site: Site, name: &str) -> Option<String> {
        let prefixes = [(Namespace::Op, "ops"), (Namespace::Tool, "tools"), (Namespace::Option, "config")];
        let declares = |namespace, name: &str| self.scope.names(namespace).iter().any(|known| &**known == name);
        if let Some((_, prefix)) = prefixes.into_iter().find(|&(namespace, _)| declares(namespace, name)) {
            return Some(format!("did you mean `{prefix}.{name}`?"));
        }
        let is_known = |part: &str| self.local_names().any(|local| &*local == part) || declares(Namespace::Value, part);
        let starts_bare_path = |(_, expr): (ExprId, &Expr)| match *expr {
            Expr::Binary(BinaryOp::Divide, left, right) => {
                site == left.into() && matches!(self.decl[right], Expr::Select { .. })
            }
            _ => false,
        };
        let is_shell_variable = !name.contains(|c: char| c.is_ascii_lowercase());
        Some(match name {
            "null" => "there is no `null`; use a list, or a field that may be absent".into(),
            "with" => "there is no `with`; write `let inherit (record) a b; in …`".into(),
            "builtins" | "lib" => "the built-in functions are in scope by their own names".into(),
            "import" => "`import` is a declaration, at the top level of a file".into(),
            "not" | "and" => "the logical operators are `!`, `&&` and `||`".into(),
            _ if self.decl.exprs().any(starts_bare_path) => format!("a path starts with `./`, as in `./{name}/…`"),
            _ if is_shell_variable && self.decl.exprs().any(|(_, expr)| matches!(expr, Expr::Command(_))) => {
                format!("for the shell's variable, write `${name}` or `\\${{{name}}}`")
            }
            _ => match name.split_once('-') {
                Some((left, right)) if is_known(left) && is_known(right) => {
                    format!("to subtract, write `{left} - {right}`")
                }
                _ => return None,
            },
        })
    }

    /// Every name that the declaration binds anywhere, which is near enough for a hint.
    fn local_names(&self) -> impl Iterator<Item = Name> {
        let mut names: Vec<&Ident> = self.decl.exprs().filter_map(|(_, expr)| expr.frame()).flatten().collect();
        if let DeclKind::Op(op) = &self.decl.kind {
            names.extend(op.names());
        }
        names.into_iter().map(|name| name.text.clone())
    }
}

/// Where several imported projects have an op of one name, the scope knows each as `PROJECT.NAME`.
fn ambiguous_op(site: Site, name: &str, known: &[Name]) -> Option<Diagnostic<Site>> {
    let projects = known.iter().filter_map(|known| known.strip_suffix(name)?.strip_suffix('.'));
    let choices: Vec<_> = projects.map(|project| format!("{project}.ops.{name}")).collect();
    (!choices.is_empty()).then(|| {
        Diagnostic::error(format!("several imported projects have an op `{name}`"))
            .label(site, "this could be any of them")
            .help(format!("import each with `as`, and write {}", list(choices, "or")))
    })
}
