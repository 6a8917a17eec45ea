//! The text as a front end: a file is one module, which may have externals.

use std::path::Path;

use fud3_source::{Diagnostic, Sources};

use super::parse::{self, Items, Parsed, UNPLACED};
use super::tree::{self, Kind, Tree};
use crate::link::{Definition, External, Literal, Module, Parameter, Unit};
use crate::{Scope, ScopeId, ScopeKind, Value};

struct Text {
    definition: Definition,
    module: Module,
}

impl Unit for Text {
    fn definitions(&self) -> Vec<Definition> {
        vec![self.definition.clone()]
    }

    fn lower(&self, _: &str, _: &Sources) -> Result<Module, Vec<Diagnostic>> {
        Ok(self.module.clone())
    }
}

/// A [`Parse`](crate::link::Parse) function.
pub fn parse_unit(file: u32, sources: &Sources) -> Result<Box<dyn Unit>, Vec<Diagnostic>> {
    match read(file, sources) {
        Ok(text) => Ok(Box::new(text)),
        Err(error) => Err(vec![Diagnostic::error(sources.span_of_line(file, error.line), error.message)]),
    }
}

fn read(file: u32, sources: &Sources) -> Parsed<Text> {
    let source = &sources.files[file as usize];
    let span = |tree: &Tree| sources.span_of_line(file, tree.line);
    let trees = tree::read(&source.text)?;
    let (externals, trees): (Vec<_>, Vec<_>) = trees.into_iter().partition(|item| item.head() == Some("external"));
    let mut design = parse::design(&trees)?;

    // What names no source of its own is reported at its line of this text.
    let own = design.files.len() as u32;
    design.relocate(|location| location.file = if location.file == UNPLACED { own } else { location.file });
    design.files.push(source.name.clone());

    let root = design.top().unwrap_or_else(|| {
        let name = Path::new(&source.name).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        design.scopes.push(Scope { kind: ScopeKind::Instance(name.clone()), name, parent: None, signals: Vec::new() });
        ScopeId(design.scopes.len() as u32 - 1)
    });
    let ScopeKind::Instance(name) = design.scopes[root.index()].kind.clone() else { unreachable!("a top is one") };
    let declared = trees.iter().filter(|item| item.head() == Some("scope")).nth(root.index());
    let definition = Definition { name, span: span(declared.unwrap_or(&trees[0])), is_main: true };

    let externals = externals.iter().map(|item| {
        item.open("an external", |_, items| {
            let number = items.next()?;
            let scope = ScopeId(number.read("a number", |word| word.parse().ok())?);
            let Some(Scope { kind: ScopeKind::Instance(module), .. }) = design.scopes.get(scope.index()) else {
                return number.expected("the number of a scope that is an instance");
            };
            let parameters = items.repeated("parameter", parameter)?;
            Ok(External { scope, module: module.clone(), parameters, span: span(item) })
        })
    });
    let externals = externals.collect::<Parsed<_>>()?;
    let has_timescale = trees.iter().any(|item| item.head() == Some("precision"));
    Ok(Text { definition, module: Module { design, externals, has_timescale, ..Module::default() } })
}

fn parameter(items: &mut Items<'_>) -> Parsed<Parameter> {
    let (name, item) = (items.string()?, items.next()?);
    let signed = matches!(item.kind, Kind::Word(_)) && items.optional("signed", |_| Ok(()))?.is_some();
    let value = match parse::value(item)? {
        Value::Bits(bits) => Literal::Integer { bits, signed },
        Value::Real(real) => Literal::Real(real),
        Value::Text(text) => Literal::Text(text),
        Value::Items(_) | Value::Map(_) => return item.expected("a number or a string"),
    };
    Ok(Parameter { name, value })
}
