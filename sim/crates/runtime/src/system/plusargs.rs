//! `$test$plusargs` and `$value$plusargs`.

use super::scan::{Input, read_field};
use super::{Arguments, Context, Datum};
use crate::RunError;

/// The rest of the first plusarg that starts with `prefix`.
pub(super) fn plusarg<'c>(cx: &'c Context<'_>, prefix: &[u8]) -> Option<&'c [u8]> {
    cx.host.options.plusargs.iter().find_map(|plusarg| plusarg.as_bytes().strip_prefix(prefix))
}

pub(super) fn value_plusarg(cx: &mut Context<'_>, arguments: &Arguments<'_>) -> Result<i32, RunError> {
    let format = arguments.text(0);
    let location = arguments.location;
    let (prefix, spec) = format.split_at(format.iter().position(|&byte| byte == b'%').unwrap_or(format.len()));
    let conversion = spec.iter().find(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_lowercase);
    let (Some(conversion), Some(place)) = (conversion, arguments.places.first()) else {
        return Err(cx.error(location, "the format of $value$plusargs must end in a conversion, such as %d"));
    };
    let Some(text) = plusarg(cx, prefix).map(<[u8]>::to_vec) else { return Ok(0) };
    let mut input = Input::text(&text);
    let datum = match conversion {
        b's' => Some(Datum::Bytes(text.clone())),
        _ => {
            let field = read_field(&mut input, conversion).map_err(|message| cx.error(location, message))?;
            if input.peek().is_none() { field } else { None }
        }
    };
    if datum.is_none() && !text.is_empty() {
        let plusarg = [prefix, &text].concat().escape_ascii().to_string();
        cx.warn(location, &format!("+{plusarg} is not what `%{}` reads, so it counts as X", char::from(conversion)))?;
    }
    let digits = if text.is_empty() { "0" } else { "x" };
    cx.deliver(place, datum.unwrap_or(Datum::Digits { digits: digits.into(), radix: 2, is_negative: false }));
    Ok(1)
}
