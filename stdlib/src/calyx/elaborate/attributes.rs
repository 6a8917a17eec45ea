//! Attributes, with a warning for each that has no effect.

use calyx_ir::{Attribute, Attributes, BoolAttr, NumAttr};
use calyx_utils::CalyxResult;
use fud3_calyx_syntax::tree;

use crate::calyx::messages::{error_at, place};
use crate::calyx::warnings::warn;

/// On a `seq`: each child starts in the cycle in which the one before it is done.
pub(in crate::calyx) const FAST: &str = "fast";
/// On a cell or a primitive: no pass removes or shares the cell.
pub(in crate::calyx) const PROTECTED: &str = "protected";

/// An attribute that is newer than the IR.
pub(in crate::calyx) fn named(name: &str) -> Attribute {
    Attribute::Unknown(name.into())
}

/// The attributes of the thing that starts at `at`.
pub(super) fn build(written: &[tree::Attribute], at: usize) -> CalyxResult<Attributes> {
    let mut attributes = place(at);
    for &tree::Attribute { name, value } in written {
        let text = name.id.as_ref();
        let known =
            text.parse::<BoolAttr>().map(Attribute::Bool).or_else(|_| text.parse::<NumAttr>().map(Attribute::Num));
        let key = known.unwrap_or(Attribute::Unknown(name.id));
        let is_flag = matches!(key, Attribute::Bool(_)) || [FAST, PROTECTED].contains(&text);
        if let Some(reason) = without_effect(key, value) {
            warn(error_at(name.at, format!("the attribute `{text}` has no effect: {reason}")));
        }
        let Some(value) = value else { continue };
        if attributes.has(key) {
            return Err(error_at(name.at, format!("the attribute `{text}` is given twice")));
        }
        if is_flag && value != 1 {
            return Err(error_at(name.at, format!("the attribute `{text}` takes no value but 1")));
        }
        attributes.insert(key, value);
    }
    Ok(attributes)
}

fn without_effect(key: Attribute, value: Option<u64>) -> Option<&'static str> {
    let Attribute::Unknown(name) = key else {
        // `@pos{…}` only points into a front end's source.
        return (value.is_none() && key != NumAttr::Pos.into()).then_some("it takes a number, not a set");
    };
    match name.as_ref() {
        FAST | PROTECTED => None,
        // Calyx's own passes leave these in the programs that they print.
        "fsm_control" | "one_state" | "par" | "state" => None,
        internal if internal.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_') => None,
        "static" => Some("write `static<n>`, `@promotable(n)` or `@interval(n)`"),
        "one_hot" => Some("the built-in compiler numbers states in binary"),
        _ => Some("the built-in compiler does not know it"),
    }
}
