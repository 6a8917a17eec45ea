//! Changes the analyzer's symbols, once it is done, so that the emitter takes native tests for plain modules.

use veryl_analyzer::namespace::Namespace;
use veryl_analyzer::symbol::{Affiliation, InstanceProperty, Symbol, SymbolKind, Type, TypeKind, VariableProperty};
use veryl_analyzer::symbol_table;
use veryl_parser::veryl_token::Token;

use super::emit::span;
use super::project::{Project, Source};
use crate::sources::translation::Test;

pub(super) fn tests(tests: &[Test], project: &Project) {
    let can_run = |token: &Token| {
        let holds = |source: &&Source| token.source.to_string() == source.path.to_string_lossy();
        let mut spans = project.sources.iter().filter(holds).map(|source| span(source.file, token));
        spans.any(|span| tests.iter().any(|test| test.refusal.is_none() && test.span.contains(span)))
    };
    for mut symbol in symbol_table::get_all() {
        match &mut symbol.kind {
            SymbolKind::Module(module) if module.test.is_some() && can_run(&symbol.token) => module.test = None,
            SymbolKind::Instance(instance) if let Some(variable) = as_variable(instance) => symbol.kind = variable,
            SymbolKind::TbComponent(_) => symbol.kind = SymbolKind::SystemVerilog,
            _ => continue,
        }
        symbol_table::update(symbol);
    }
    // The members of a clock or a reset are looked for outside every project.
    for token in ["next", "assert"].map(Token::from_external_text) {
        let method = Symbol::new(&token, SymbolKind::SystemVerilog, &Namespace::new(), true, Default::default());
        symbol_table::insert(&token, method);
    }
}

/// The emitter takes only a variable for the clock or the reset of an `always_ff`.
fn as_variable(instance: &InstanceProperty) -> Option<SymbolKind> {
    let path: Vec<_> = instance.type_name.paths.iter().map(|part| part.base.to_string()).collect();
    let kind = match &*path.join("::") {
        "$tb::clock_gen" => TypeKind::Clock,
        "$tb::reset_gen" => TypeKind::Reset,
        _ => return None,
    };
    let (modifier, width, array, token) = Default::default();
    Some(SymbolKind::Variable(VariableProperty {
        r#type: Type { modifier, kind, width, array, array_type: None, is_const: false, token },
        affiliation: Affiliation::Module,
        prefix: None,
        suffix: None,
        clock_domain: instance.clock_domain,
        loop_variable: false,
    }))
}
