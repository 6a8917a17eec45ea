//! The arguments of calls into C.

use crate::foreign::{CType, Direction, Foreign, Formal, Operand};
use crate::{Argument, Type};

pub(super) fn accepts(callee: &Foreign, arguments: &[Argument], result: &Type) -> bool {
    let is_value = |argument: &Argument| matches!(argument, Argument::In(_));
    let after_number = match arguments {
        [Argument::In(number), rest @ ..] if number.ty == Type::INT => Some(rest),
        _ => None,
    };
    let fits = |formals: &[Formal]| {
        formals.len() == arguments.len() && formals.iter().zip(arguments).all(|(it, given)| holds(&it.ty, ty(given)))
    };
    match callee {
        Foreign::Call(import) => {
            let function = &import.function;
            let mut pairs = function.formals.iter().zip(arguments);
            fits(&function.formals)
                && pairs.all(|(formal, given)| is_value(given) == (formal.direction == Direction::Input))
                && function.result.as_ref().map_or(*result == Type::unit(), |returned| holds(returned, result))
        }
        Foreign::Begin(import) => {
            fits(&import.function.formals) && arguments.iter().all(is_value) && *result == Type::INT
        }
        Foreign::Next(_) => after_number.is_some_and(<[_]>::is_empty) && *result == Type::INT,
        Foreign::Take | Foreign::End => after_number.is_some_and(|rest| !rest.iter().any(is_value)),
        Foreign::Give => after_number.is_some_and(|rest| rest.iter().all(is_value)),
        Foreign::System(call) => {
            let values = call.operands.iter().filter(|it| !matches!(it, Operand::Scope(_) | Operand::Empty));
            values.count() == arguments.len()
        }
    }
}

fn ty(argument: &Argument) -> &Type {
    match argument {
        Argument::In(value) => &value.ty,
        Argument::Out(place) | Argument::InOut(place) | Argument::Ref(place) => &place.ty,
    }
}

fn holds(c: &CType, ty: &Type) -> bool {
    match (c, ty) {
        (CType::Integer { width, .. }, _) if !matches!(width, 8 | 16 | 32 | 64) => false,
        (CType::Double | CType::Float, Type::Real) | (CType::String, Type::Text) => true,
        (CType::Array(element, left, right), Type::Array(stored, length)) => {
            length.checked_sub(1) == Some(left.abs_diff(*right)) && holds(element, stored)
        }
        (CType::Unsized(element), Type::List(stored)) => holds(element, stored),
        (CType::Open(array), _) => matches!(**array, CType::Array(..) | CType::Unsized(_)) && holds(array, ty),
        (CType::Struct(members), Type::Tuple(fields)) => {
            members.len() == fields.len() && members.iter().zip(&**fields).all(|((_, c), ty)| holds(c, ty))
        }
        _ => c.width().is_some() && c.width() == ty.width(),
    }
}
