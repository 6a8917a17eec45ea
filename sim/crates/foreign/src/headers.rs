//! The headers that C may include: the standard's, Verilator's in brief, and those of one design.

use std::fmt::Write;

use fud3_sim_ir::foreign::{CType, Direction, Formal, Function};
use fud3_sim_ir::{Design, Scope};

use crate::model::{Port, ports};
use crate::vector::Vector;

macro_rules! included {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../include/", $name)))),*] };
}

const FIXED: [(&str, &str); 6] =
    included!["svdpi.h", "vpi_user.h", "sv_vpi_user.h", "verilated.h", "verilated_vcd_c.h", "verilated_fst_c.h"];

/// Each of these only includes the other.
const ALIASES: [(&str, &str); 4] = [
    ("verilated_dpi.h", "svdpi.h"),
    ("verilated_vpi.h", "sv_vpi_user.h"),
    ("verilated_heavy.h", "verilated.h"),
    ("verilatedos.h", "verilated.h"),
];

/// The name and the text of each. They depend only on the design's interface, so an edit inside it recompiles no C.
///
/// With `model`, the design's class for a harness is among them, under that name.
pub fn headers(design: &Design, model: Option<&str>) -> Result<Vec<(String, String)>, String> {
    let top = design.top().map_or("top", |top| &design.scopes[top.index()].name);
    let class = model.map_or_else(|| format!("V{}", identifier(top)), str::to_owned);
    let includes =
        |names: &[&str]| names.iter().fold(String::new(), |text, name| text + &format!("#include \"{name}\"\n"));

    let mut headers: Vec<_> = FIXED.iter().map(|&(name, text)| (name.to_owned(), text.to_owned())).collect();
    headers.extend(ALIASES.map(|(name, other)| (name.to_owned(), includes(&["verilated.h", other]))));
    let dpi = format!("{class}__Dpi.h");
    headers.push((dpi.clone(), dpi_header(design)));
    headers.push(("dpi.h".to_owned(), includes(&[&dpi])));
    if model.is_some() {
        let model = format!("{class}.h");
        headers.extend(["__Syms.h", "___024root.h"].map(|end| (format!("{class}{end}"), includes(&[&model, &dpi]))));
        headers.push((model, model_header(&class, &ports(design)?, design)));
    }
    Ok(headers)
}

fn dpi_header(design: &Design) -> String {
    let mut text = String::new();
    for prototype in &design.prototypes {
        let Function { name, formals, result, is_task } = &prototype.function;
        let formals: Vec<_> = formals.iter().map(|it| formal(name, it, &mut text)).collect();
        let formals = if formals.is_empty() { "void".to_owned() } else { formals.join(", ") };
        let result = result.as_ref().map_or(if *is_task { "int" } else { "void" }, spelling);
        let kind = if prototype.is_export { "Exported" } else { "Imported" };
        let _ = writeln!(text, "/* {kind}. */\nextern {result} {name}({formals});");
    }
    include_str!("../include/design_dpi.h").replace("/* PROTOTYPES */\n", &text)
}

/// Adds to `types` the struct that it needs, if any. Its name is in a comment, since it may be a keyword of C.
fn formal(function: &str, Formal { name, direction, ty }: &Formal, types: &mut String) -> String {
    let element = innermost(ty);
    let base = match element {
        CType::Struct(_) => {
            let named = format!("{function}_{}_t", identifier(name));
            let _ = writeln!(types, "typedef {};", declaration(element, &named));
            named
        }
        _ => spelling(element).to_owned(),
    };
    let spelt = match (ty, direction) {
        (CType::Open(_), _) => "const svOpenArrayHandle".to_owned(),
        (_, Direction::Input) if ty.is_small() => base,
        (_, Direction::Input) if matches!(element, CType::String | CType::Pointer) => format!("{base}*"),
        (_, Direction::Input) => format!("const {base}*"),
        _ => format!("{base}*"),
    };
    format!("{spelt} /* {} */", identifier(name))
}

fn innermost(ty: &CType) -> &CType {
    match ty {
        CType::Array(element, ..) | CType::Unsized(element) | CType::Open(element) => innermost(element),
        _ => ty,
    }
}

fn declaration(ty: &CType, name: &str) -> String {
    match ty {
        CType::Array(element, left, right) => declaration(element, &format!("{name}[{}]", left.abs_diff(*right) + 1)),
        CType::Vector { width, .. } => format!("{} {name}[{}]", spelling(ty), width.div_ceil(32)),
        CType::Struct(members) => {
            let members: Vec<_> = members.iter().map(|(name, ty)| declaration(ty, &identifier(name))).collect();
            format!("struct {{ {}; }} {name}", members.join("; "))
        }
        _ => format!("{} {name}", spelling(ty)),
    }
}

/// That of a small type, or of one word of a vector.
fn spelling(ty: &CType) -> &'static str {
    match *ty {
        CType::Integer { width, signed } => {
            let names = [["unsigned char", "char"], ["unsigned short", "short"], ["unsigned int", "int"]];
            names.get(width.ilog2() as usize - 3).unwrap_or(&["unsigned long long", "long long"])[usize::from(signed)]
        }
        CType::Double => "double",
        CType::Float => "float",
        CType::String => "const char*",
        CType::Scalar { four_state: false } => "svBit",
        CType::Scalar { four_state: true } => "svLogic",
        CType::Vector { four_state: false, .. } => "svBitVecVal",
        CType::Vector { four_state: true, .. } => "svLogicVecVal",
        _ => "void*",
    }
}

fn model_header(class: &str, ports: &[Port], design: &Design) -> String {
    let mut members = String::new();
    let mut addresses = String::new();
    for port in ports {
        let name = identifier(&port.name);
        let _ = writeln!(members, "    {} {name}{{}};", member(&port.ty));
        let _ = write!(addresses, "&this->{name}, ");
    }
    if let Some(top) = design.top().map(|top| &design.scopes[top.index()])
        && !top.parameters.is_empty()
        && ports.iter().all(|port| port.name != top.name)
    {
        members += &parameters(top);
    }
    let unit = design.top().and_then(|top| design.scopes[top.index()].origin.timescale).map(|(unit, _)| unit);
    include_str!("../include/design_model.h")
        .replace("Model_", class)
        .replace("/* TIMESCALE */", &format!("{}, {}", unit.unwrap_or(design.precision), design.precision))
        .replace("    /* MEMBERS */\n", &members)
        .replace("/* ADDRESSES */ ", &addresses)
}

/// Verilator lets a harness read the top's parameters as `model.top->WIDTH`.
fn parameters(top: &Scope) -> String {
    let mut text = String::from("\n    struct Parameters {\n");
    for parameter in &top.parameters {
        if let Some(value) = Vector::of(&parameter.value).filter(|value| value.width() <= 64) {
            let ty = if value.width() <= 32 { "IData" } else { "QData" };
            let name = identifier(&parameter.name);
            let value = value.ones().low_word();
            // A macro of the same name is common, since `-CFLAGS` often repeats `-G`.
            let _ = writeln!(text, "#ifndef {name}\n        const {ty} {name} = {value}U;\n#endif");
        }
    }
    text + &format!("    }} m_parameters;\n    const Parameters* const {} = &m_parameters;\n", identifier(&top.name))
}

fn member(ty: &CType) -> String {
    match ty {
        CType::Integer { width, .. } => ["CData", "SData", "IData", "QData"][width.ilog2() as usize - 3].to_owned(),
        CType::Vector { width, .. } => format!("VlWide<{}>", width.div_ceil(32)),
        CType::Array(element, _, last) => format!("VlUnpacked<{}, {}>", member(element), last + 1),
        _ => spelling(ty).to_owned(),
    }
}

/// The keywords of C++ that SystemVerilog lets be names.
const KEYWORDS: &str = "alignas alignof asm auto bool catch char compl concept delete double explicit false float \
    friend goto inline long mutable namespace nullptr operator private public register requires short sizeof switch \
    template throw true try typeid typename using volatile";

/// A name as Verilator spells it in C++.
fn identifier(name: &str) -> String {
    if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        return format!("__SYM__{name}");
    }
    let mut spelt = String::new();
    for (position, byte) in name.bytes().enumerate() {
        let follows_underscore = byte == b'_' && position > 0 && spelt.ends_with('_');
        if byte.is_ascii_alphabetic() || position > 0 && byte.is_ascii_digit() || byte == b'_' && !follows_underscore {
            spelt.push(byte.into());
        } else if follows_underscore {
            spelt += "__05F";
        } else {
            let _ = write!(spelt, "__0{byte:02x}");
        }
    }
    spelt
}
