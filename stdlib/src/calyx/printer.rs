//! Writes a program as Calyx again.

use std::borrow::Cow;

use calyx_ir as ir;
use calyx_utils::CalyxResult;

use super::flags::Mode;
use super::sources::Sources;

pub(super) fn print(mut context: ir::Context, mode: Mode, sources: &Sources) -> CalyxResult<String> {
    let mut text = Vec::new();
    if mode == Mode::File {
        context.components.retain(|component| !sources.imported.contains(&component.name));
        text.extend(sources.imports.iter().flat_map(|import| format!("import \"{import}\";\n").into_bytes()));
    }
    ir::Printer::write_context(&context, mode == Mode::File, &mut text)?;
    let text = String::from_utf8_lossy(&text);
    Ok(text.split_inclusive('\n').map(|line| float_constant(line).map_or(line.into(), Cow::Owned)).collect())
}

/// The IR holds a float constant as its bits, and the language writes it in decimal.
fn float_constant(line: &str) -> Option<String> {
    let (cell, arguments) = line.split_once(" = std_float_const(0, ")?;
    let (width, bits) = arguments.strip_suffix(");\n")?.split_once(", ")?;
    let decimal = match width {
        "32" => f32::from_bits(bits.parse().ok()?).to_string(),
        _ => f64::from_bits(bits.parse().ok()?).to_string(),
    };
    Some(format!("{cell} = std_float_const(0, {width}, {decimal});\n"))
}
