//! Formats constants. A constant function prints nothing, but an error that it reports stops the elaboration.

use fud3_sim_ir::{self as ir, Severity, TimeFormat};
use fud3_source::Span;

use super::convert::in_states;
use super::expr::value;
use super::{Machine, Outcome, method, stop};
use crate::format::{self, Role};
use crate::typed::{Print, Reference, Sink, Type, Value};

pub(super) fn print(m: &mut Machine, print: &Print, span: Span) -> Outcome<Value> {
    match print.sink {
        Sink::Text => text(m, print).map(Value::Text),
        Sink::Report(Severity::Error | Severity::Fatal) => stop(span, String::from_utf8_lossy(&text(m, print)?)),
        Sink::Report(_) | Sink::Output { .. } => Ok(Value::VOID),
    }
}

fn text(m: &mut Machine, print: &Print) -> Outcome<Vec<u8>> {
    let mut values = Vec::new();
    for role in format::roles(print) {
        values.push(match role {
            Role::Pattern(argument) => Some(ir::Expr::text(pattern(&value(m, argument)?, &argument.ty))),
            Role::Value(argument) | Role::Strengths(argument) => {
                let ty = if argument.ty.is_text() { ir::Type::Text } else { ir::Type::unit() };
                Some(ir::Expr::constant(ty, value(m, argument)?.to_ir(&argument.ty)))
            }
            Role::Format(_) | Role::Fixed => None,
        });
    }
    // A path ties the body to its instance, so it is asked for only where a format has `%m`.
    let has_path =
        format::formats(print).any(|(format, _)| ir::Format::parse(&format, "") != ir::Format::parse(&format, "."));
    let scope = m.frame.scope.map(|id| Reference { route: m.frame.route, id });
    let path = if has_path { m.environment.path(scope) } else { String::new() };

    let timescale = m.environment.timescale();
    let (format, values) = format::build(print, values, path, timescale);
    let values = values.into_iter().filter_map(|value| match value.kind {
        ir::ExprKind::Const(value) => Some(value),
        _ => None,
    });
    Ok(format.print(&values.collect::<Vec<_>>(), &TimeFormat::new(timescale.precision)))
}

/// The text of a value as an assignment pattern.
fn pattern(value: &Value, ty: &Type) -> Vec<u8> {
    let labelled = |label: &[u8], value: &Value, ty: &Type| [label, b":", &pattern(value, ty)].concat();
    let items: Vec<_> = match (value, ty.record(), ty.element()) {
        (Value::Bits(bits), ..) if let Some(enumeration) = ty.enumeration() => {
            let member = enumeration.position(bits).map(|position| enumeration.members[position].0.clone().into());
            return member.unwrap_or_else(|| pattern(value, &enumeration.base));
        }
        (Value::Bits(bits), Some(record), _) => (record.fields.iter())
            .map(|it| {
                labelled(it.name.as_bytes(), &in_states(bits.select(it.offset.into(), it.ty.width()), &it.ty), &it.ty)
            })
            .collect(),
        (Value::Items(items), Some(record), _) => record
            .fields
            .iter()
            .zip(items)
            .map(|(field, item)| labelled(field.name.as_bytes(), item, &field.ty))
            .collect(),
        (Value::Items(items), _, Some(element)) => items.iter().map(|item| pattern(item, element)).collect(),
        (Value::Map(_), _, Some(element)) => (method::elements(value, ty).into_iter())
            .map(|(key, item)| labelled(&pattern(&key, &ty.key()), item, element))
            .collect(),
        _ => return format::plain_pattern(ty).print(&[value.to_ir(ty)], &TimeFormat::new(0)),
    };
    [b"'{", &items.join(&b", "[..])[..], b"}"].concat()
}
