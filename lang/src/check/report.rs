//! Puts a mismatch of types into words.

use super::checker::Checker;
use super::table::{Term, Ty, Var};
use super::unify::{Cause, Mismatch};
use crate::ast::{ExprId, Ident, Site};
use crate::suggest::list;
use crate::types::Class;
use crate::{Diagnostic, Name};

/// Why an expression is expected to have some type.
#[derive(Clone, Copy)]
pub enum Reason<'a> {
    /// A rule of the language, worded as the message.
    Rule(&'a str),
    /// The value must agree with an earlier expression. Holds the message and the expression.
    Agreement(&'a str, ExprId),
    /// The value is given to a function of the type `ty`.
    Argument {
        call: ExprId,
        function: ExprId,
        ty: Ty,
    },
    Annotation(Site),
    /// The value has a name. Holds a noun, such as "field", and the name.
    Named(&'a str, &'a str),
}

impl Reason<'_> {
    /// The reason as it holds for a part of the expression. An earlier expression has the type
    /// of the whole, so it is not pointed at.
    pub fn for_part(self) -> Self {
        match self {
            Reason::Agreement(message, _) => Reason::Rule(message),
            other => other,
        }
    }
}

impl Checker<'_> {
    /// Makes `found`, the type at `site`, the expected one, or reports why it cannot be.
    pub fn expect(&mut self, site: impl Into<Site>, expected: Ty, found: Ty, reason: Reason<'_>) -> bool {
        let Err(mismatch) = self.table.unify(expected, found) else { return true };
        self.report(|this| this.explain(site.into(), [expected, found], &mismatch, reason));
        false
    }

    pub fn require(&mut self, site: impl Into<Site>, class: Class, found: Ty, reason: Reason<'_>) -> bool {
        let Err(mismatch) = self.table.require(class, found) else { return true };
        let expected = self.table.fresh_in(class);
        self.report(|this| this.explain(site.into(), [expected, found], &mismatch, reason));
        false
    }

    fn explain(&mut self, site: Site, types: [Ty; 2], mismatch: &Mismatch, reason: Reason<'_>) -> Diagnostic<Site> {
        let [expected, found] = self.describe(types);
        let message = match reason {
            Reason::Rule(message) | Reason::Agreement(message, _) => message.to_owned(),
            Reason::Argument { .. } => "this argument has the wrong type".to_owned(),
            Reason::Annotation(_) => "this does not have the type that it is declared with".to_owned(),
            Reason::Named(noun, name) => format!("the {noun} `{name}` has the wrong type"),
        };
        let mut diagnostic = Diagnostic::error(message).label(site, format!("expected {expected}, found {found}"));
        diagnostic = match reason {
            Reason::Agreement(_, other) => diagnostic.label(other, format!("this is {expected}")),
            Reason::Argument { call, function, ty } => {
                let [ty] = self.table.show([ty]);
                if self.list_around(call.into()) == Some(1) {
                    diagnostic =
                        diagnostic.note("this list has one element, a call; several would need commas between them");
                }
                diagnostic.label(function, format!("this is `{ty}`"))
            }
            Reason::Annotation(annotation) => diagnostic.label(annotation, "declared here"),
            Reason::Rule(_) | Reason::Named(..) => diagnostic,
        };
        self.add_cause(diagnostic, types, mismatch)
    }

    /// Each type in backticks, or in words if all that is known of it is a constraint.
    fn describe(&mut self, types: [Ty; 2]) -> [String; 2] {
        let shown = self.table.show(types);
        [0, 1].map(|index| match self.table.term(types[index]) {
            Term::Var(var)
                if var.rigid.is_none()
                    && let Some(class) = var.classes.iter().next() =>
            {
                class.description().to_owned()
            }
            _ if self.table.state(types[index]).is_some() => format!("a file in the state `{}`", shown[index]),
            _ => format!("`{}`", shown[index]),
        })
    }

    fn add_cause(&mut self, diagnostic: Diagnostic<Site>, whole: [Ty; 2], mismatch: &Mismatch) -> Diagnostic<Site> {
        let path: Vec<&str> = mismatch.fields.iter().rev().map(|field| &**field).collect();
        let place = if path.is_empty() { String::new() } else { format!("in the field `{}`, ", path.join(".")) };
        let is_inner = |this: &mut Self, ty| !whole.iter().any(|&whole| this.table.resolve(whole) == ty);
        match mismatch.cause {
            Cause::Differ { expected, found } => {
                let help = self.advice(expected, found);
                let [expected, found] = self.describe([expected, found]);
                let mut diagnostic = diagnostic;
                diagnostic.help = help;
                if place.is_empty() {
                    diagnostic
                } else {
                    diagnostic.note(format!("{place}expected {expected}, found {found}"))
                }
            }
            Cause::Missing { ref field, found } => {
                let diagnostic = diagnostic.note(format!("{place}`{field}` is missing"));
                match crate::nearest(field, self.field_names(found)) {
                    Some(near) => diagnostic.help(format!("are `{field}` and `{near}` meant to be the same?")),
                    None => diagnostic,
                }
            }
            Cause::Unexpected { ref field, expected } => diagnostic
                .note(format!("{place}there is no place for `{field}`"))
                .suggest(field, self.field_names(expected)),
            Cause::Unmet(class, ty) => {
                let [shown] = self.table.show([ty]);
                let mut diagnostic = diagnostic;
                diagnostic.help = self.advice_for_class(class, ty);
                let note = format!("{place}`{shown}` is not {}", class.description());
                if is_inner(self, ty) { diagnostic.note(note) } else { diagnostic }
            }
            Cause::Infinite => diagnostic.note("the one type would have to contain itself"),
        }
    }

    fn advice(&mut self, expected: Ty, found: Ty) -> Option<String> {
        let advice = match (self.table.state(expected), self.table.state(found)) {
            (Some(a), Some(b)) if a.name == b.name => {
                format!("these are two states called `{}`: one declaration hides the other", a.name)
            }
            (Some(state), Some(_)) => format!("to find a route, write `derive {{ from = …; to = {}; }}`", state.name),
            (Some(state), None) if found == Ty::PATH => format!("give the path its state: `{} ./…`", state.name),
            _ => match (expected, found, self.table.term(expected), self.table.term(found)) {
                (Ty::STRING, Ty::INT | Ty::FLOAT | Ty::BOOL, ..) => "make a string of it with `\"${…}\"`",
                (Ty::INT, Ty::STRING, ..) => "`toInt` reads a number from a string",
                (Ty::FLOAT, Ty::INT, ..) => "a `Float` is written with a point, as in `1.0`",
                (Ty::PATH, Ty::STRING, ..) => "a path is written without quotes, and starts with `./` or `../`",
                (Ty::COMMAND, Ty::STRING, ..) => "a command is written in backticks",
                (.., Term::Var(var), _) | (.., Term::Var(var)) if var.rigid.is_some() => {
                    "a variable in an annotation stands for any type, so the code must work for all"
                }
                (.., Term::Function(..), _) => return None,
                (.., Term::Function(..)) => "this is a function; is an argument missing?",
                (.., Term::List(element), _) if self.table.resolve(element) == found => "make a list of it: `[…]`",
                _ => return None,
            }
            .to_owned(),
        };
        Some(advice)
    }

    fn advice_for_class(&mut self, class: Class, found: Ty) -> Option<String> {
        let is_file = self.table.state(found).is_some();
        let advice = match (class, self.table.term(found)) {
            (_, Term::Var(Var { rigid: Some(ref name), .. })) => {
                let name = if name.is_empty() || Class::named(name).is_some() { "a" } else { name };
                return Some(format!("add the constraint to the annotation: `{} {name} => …`", class.name()));
            }
            (Class::Equatable, _) => return None,
            (_, Term::Function(..)) => "this is a function; is an argument missing?",
            (Class::Text, _) if found == Ty::PATH || is_file => {
                "a string would lose track of the file; interpolate it in a command, in backticks"
            }
            (Class::Text, Term::List(_)) => "`join` makes one string of a list",
            (Class::Addable, Term::List(_)) => "lists are joined with `++`",
            (Class::Addable, Term::Record(..)) if !is_file => "records are merged with `//`",
            (Class::File | Class::Target, _) if found == Ty::PATH => "give the path its state: `STATE ./…`",
            (Class::Readable, _) if found == Ty::STRING => {
                "a path is written without quotes, and starts with `./` or `../`"
            }
            (Class::File | Class::Argument, Term::Record(..)) if !is_file => {
                return Some(format!("select one of its fields: {}", list(self.field_names(found), "or")));
            }
            _ => return None,
        };
        Some(advice.to_owned())
    }

    /// The fields that a record has or may have.
    pub fn field_names(&mut self, record: Ty) -> Vec<Name> {
        let Some(row) = self.table.row(record) else { return Vec::new() };
        let present = row.fields.iter().filter(|field| self.table.resolve(field.presence) != Ty::ABSENT);
        present.map(|field| field.name.clone()).collect()
    }
}

/// `owner` has nothing called `name` among its `noun`s, which are `known`.
pub fn no_such<S: AsRef<str>>(owner: &str, noun: &str, name: &Ident, known: &[S]) -> Diagnostic<Site> {
    let label = match known {
        [] => format!("it has no {noun}s"),
        [only] => format!("its only {noun} is `{}`", only.as_ref()),
        _ => format!("its {noun}s are {}", list(known, "and")),
    };
    Diagnostic::error(format!("{owner} has no {noun} `{}`", name.text))
        .label(name.site, label)
        .suggest(&name.text, known)
}
