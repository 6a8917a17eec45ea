//! The statements that print or end the run, as formats whose values the host finds in memory.

use fud3_sim_ir::{
    self as ir, Argument, Bits, Builtin, Call, Design, Expr, ExprKind, Field, Layout, Severity, Spec, Stmt, Value,
};
use fud3_sim_netlist::{EffectSite, Slot};
use serde::Serialize;

use crate::Error;
use crate::codegen::Map;
use crate::interface::address;

#[derive(Serialize)]
pub(crate) struct Message {
    /// The task's name, less its `$`. All that only print are `write`.
    task: &'static str,
    /// As `file:line`.
    place: String,
    pieces: Vec<Piece>,
    /// A value that `%t` prints counts 10 to this power, in seconds.
    unit: i8,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Piece {
    Text(String),
    Value { vector: Vector, spec: Spec },
    Field { vector: Vector, field: Field },
}

/// As a [`Layout`] stores it.
#[derive(Serialize)]
struct Vector {
    address: u32,
    width: u32,
    four_states: bool,
}

pub(crate) struct Writer<'a> {
    pub design: &'a Design,
    pub layout: &'a Layout,
    pub map: &'a mut Map,
}

impl Writer<'_> {
    pub fn effect(&mut self, site: &EffectSite) -> Result<Message, Error> {
        let Stmt::Eval(Expr { kind: ExprKind::Builtin(call), .. }) = &*site.stmt else {
            unreachable!("an effect is a call of a builtin")
        };
        self.message(call, &site.locals)
    }

    /// `locals` are as in an [`EffectSite`].
    pub fn message(&mut self, call: &Call<Builtin>, locals: &[(u32, ir::Type)]) -> Result<Message, Error> {
        let nothing = ir::Format::default();
        let (task, format, values) = match &call.callee {
            Builtin::Print { format, to_file, .. } => ("write", &**format, &call.arguments[usize::from(*to_file)..]),
            Builtin::Report(severity, format) => (task(*severity), &**format, &call.arguments[..]),
            Builtin::Finish => ("finish", &nothing, &[][..]),
            Builtin::Stop => ("stop", &nothing, &[][..]),
            _ => ("write", &nothing, &[][..]),
        };
        let mut values = values.iter();
        let piece = |piece: &ir::Piece| match piece {
            ir::Piece::Text(text) => Ok(text_piece(text)),
            ir::Piece::Value(spec) if let Some(Argument::In(value)) = values.next() => self.value(*spec, value, locals),
            ir::Piece::Field(field) if let Some(Argument::In(value)) = values.next() => {
                Ok(Piece::Field { vector: self.locate(value, locals)?, field: *field })
            }
            // That is how a front end names the instance before it knows where that stands.
            ir::Piece::RunTime { .. } if values.next() == Some(&Argument::In(Expr::text("%m"))) => {
                Ok(text_piece(format.scope.as_bytes()))
            }
            _ => Err("a format that is not a literal".into()),
        };
        let pieces = format.pieces.iter().map(piece).collect::<Result<_, String>>().map_err(|name| {
            Error::at(self.design, call.location, format!("the WebAssembly engine does not support {name}"))
        })?;
        Ok(Message { task, place: self.design.describe(call.location), pieces, unit: format.time_unit })
    }

    fn value(&mut self, mut spec: Spec, value: &Expr, locals: &[(u32, ir::Type)]) -> Result<Piece, String> {
        spec.conversion.make_ascii_lowercase();
        if !"bcdhostx".contains(spec.conversion) {
            return Err(format!("the format `%{}`", spec.conversion));
        }
        if let ExprKind::Const(Value::Text(text)) = &value.kind
            && (spec.bare || spec.conversion == 's')
        {
            return Ok(text_piece(&spec.pad(text)));
        }
        Ok(Piece::Value { vector: self.locate(value, locals)?, spec })
    }

    /// Adds a constant to the module.
    fn locate(&mut self, value: &Expr, locals: &[(u32, ir::Type)]) -> Result<Vector, String> {
        let (address, width) = match (&value.kind, value.ty.width()) {
            (ExprKind::Const(Value::Text(text)), _) => {
                let bits = Bits::from_bytes(8 * text.len().max(1) as u32, text);
                (self.map.add_constants(bits.words()), bits.width())
            }
            (ExprKind::Const(Value::Bits(bits)), Some(width)) => (self.map.add_constants(bits.words()), width),
            (ExprKind::Const(Value::Logic(logic)), Some(width)) => {
                let [values, known] = logic.planes();
                (self.map.add_constants(&[values.words(), known.words()].concat()), width)
            }
            (ExprKind::Local(local), Some(width)) => (self.map.address(Slot::Scratch(locals[local.index()].0)), width),
            (ExprKind::Var(var), Some(width)) if let Some(address) = address(self.layout, *var) => (address, width),
            _ => return Err("printing a string variable, a real number or an array".into()),
        };
        Ok(Vector { address, width, four_states: value.ty.is_logic() })
    }
}

fn text_piece(text: &[u8]) -> Piece {
    Piece::Text(String::from_utf8_lossy(text).into_owned())
}

fn task(severity: Severity) -> &'static str {
    match severity {
        Severity::Info => "info",
        Severity::Warning => "warning",
        Severity::Error => "error",
        Severity::Fatal => "fatal",
    }
}
