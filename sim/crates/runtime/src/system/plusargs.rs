//! `$test$plusargs` and `$value$plusargs`.

use super::scan::{Input, read_field};
use super::{Arguments, Datum};
use crate::machine::{Flow, Machine};

impl Machine<'_> {
    /// The rest of the first plusarg that starts with `prefix`.
    pub(crate) fn plusarg(&self, prefix: &[u8]) -> Option<&[u8]> {
        self.host.options.plusargs.iter().find_map(|plusarg| plusarg.as_bytes().strip_prefix(prefix))
    }

    pub(crate) fn value_plusarg(&mut self, arguments: &Arguments<'_>) -> Flow<i32> {
        let (format, location) = (arguments.text(0), arguments.location);
        let (prefix, spec) = format.split_at(format.iter().position(|&byte| byte == b'%').unwrap_or(format.len()));
        let conversion = spec.iter().find(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_lowercase);
        let (Some(conversion), Some(place)) = (conversion, arguments.places.first()) else {
            return Err(self.fail_at(location, "the format of $value$plusargs must end in a conversion, such as %d"));
        };
        let Some(text) = self.plusarg(prefix).map(<[u8]>::to_vec) else { return Ok(0) };
        let mut input = Input::text(&text);
        let datum = match conversion {
            b's' => Some(Datum::Bytes(text.clone())),
            _ => read_field(&mut input, conversion)
                .map_err(|message| self.fail_at(location, message))?
                .filter(|_| input.peek().is_none()),
        };
        if datum.is_none() && !text.is_empty() {
            let plusarg = [prefix, &text].concat().escape_ascii().to_string();
            self.warn(
                location,
                &format!("+{plusarg} is not what `%{}` reads, so it counts as 0", char::from(conversion)),
            )?;
        }
        self.deliver(place, datum.unwrap_or(Datum::Real(0.0)));
        Ok(1)
    }
}
