//! The methods of a string (IEEE 1800-2017 6.16).

use fud3_sim_ir::{self as ir, Builtin, Printed};

use super::Method;
use crate::elaborator::Elaborator;
use crate::error::Result;
use crate::expr::Operand;
use crate::types::Type;

impl Elaborator<'_> {
    pub(super) fn text_method(&mut self, object: Operand, method: Method) -> Result<Operand> {
        let (int, byte) = (Type::int(), Type::vector(8, true));
        let parse = |radix| (Builtin::ParseInteger { radix }, Type::int());
        let mut rest = Vec::new();
        let (callee, ty) = match method.name {
            "len" | "size" => (Builtin::Length, int),
            "toupper" => (Builtin::ToUpper, Type::Text),
            "tolower" => (Builtin::ToLower, Type::Text),
            "atoi" => parse(10),
            "atohex" => parse(16),
            "atooct" => parse(8),
            "atobin" => parse(2),
            "atoreal" => (Builtin::ParseReal, Type::Real),
            "getc" => {
                rest.extend(self.values(method, [&int])?);
                (Builtin::Byte, byte)
            }
            "substr" => {
                rest.extend(self.values(method, [&int, &int])?);
                (Builtin::Substring, Type::Text)
            }
            "compare" | "icompare" => {
                rest.extend(self.values(method, [&Type::Text])?);
                (Builtin::Compare { ignore_case: method.name == "icompare" }, int)
            }
            "putc" => {
                let [index, character] = self.values(method, [&int, &byte])?;
                let value = self.builtin(
                    ir::Type::Text,
                    Builtin::WithByte,
                    [object.clone().finish(), index, character],
                    method.span,
                );
                return self.replace(object, value, method.span);
            }
            _ => return self.print_into(object, method),
        };
        if rest.is_empty() {
            self.values(method, [])?;
        }
        let value = self.builtin(ty.lower(), callee, std::iter::once(object.finish()).chain(rest), method.span);
        Ok(Operand::new(ty, value))
    }

    /// `itoa` and its family.
    fn print_into(&mut self, object: Operand, method: Method) -> Result<Operand> {
        let (format, ty) = match method.name {
            "itoa" => ("%0d", Type::int()),
            "hextoa" => ("%0h", Type::int()),
            "octtoa" => ("%0o", Type::int()),
            "bintoa" => ("%0b", Type::int()),
            "realtoa" => ("%g", Type::Real),
            _ => return method.unknown(&Type::Text),
        };
        let [value] = self.values(method, [&ty])?;
        let printed = vec![Printed::Literal(format.into()), Printed::Value { value, signed: true }];
        let text = self.formatted(printed, Some('d'), method.span)?;
        self.replace(object, text, method.span)
    }
}
