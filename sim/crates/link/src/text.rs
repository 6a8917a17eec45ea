//! The IR's text as a front end.

use fud3_sim_ir::{self as ir, Text, Value};
use fud3_source::{Diagnostic, Sources};

use crate::{Definition, External, Literal, Module, Parameter, Unit};

struct File {
    definition: Definition,
    module: Module,
}

impl Unit for File {
    fn definitions(&self) -> Vec<Definition> {
        vec![self.definition.clone()]
    }

    fn lower(&self, _: &str, _: &Sources) -> Result<Module, Vec<Diagnostic>> {
        Ok(self.module.clone())
    }
}

/// A [`Parse`](crate::Parse) function.
pub fn parse_text(file: u32, sources: &Sources) -> Result<Box<dyn Unit>, Vec<Diagnostic>> {
    let source = &sources.files[file as usize];
    let span = |line| sources.span_of_line(file, line);
    let Text { design, module: (name, line), externals, has_timescale } = Text::parse(&source.name, &source.text)
        .map_err(|error| [Diagnostic::error(span(error.line), error.message)])?;
    let external = |ir::External { scope, module, parameters, line }| External {
        scope,
        module,
        parameters: parameters.into_iter().map(parameter).collect(),
        span: span(line),
    };
    let externals = externals.into_iter().map(external).collect();
    let definition = Definition { name, span: span(line), is_main: true };
    Ok(Box::new(File { definition, module: Module { design, externals, has_timescale, ..Module::default() } }))
}

fn parameter(ir::Parameter { name, value, signed, .. }: ir::Parameter) -> Parameter {
    let value = match value {
        Value::Bits(bits) => Literal::Integer { bits, signed },
        Value::Logic(logic) => Literal::Integer { bits: logic.into_ones(), signed },
        Value::Real(real) => Literal::Real(real),
        Value::Text(text) => Literal::Text(text),
        Value::Items(_) | Value::Map(_) | Value::Handle(_) => unreachable!("the text has no such parameter"),
    };
    Parameter { name, value }
}
