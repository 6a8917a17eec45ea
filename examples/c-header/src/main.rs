//! A backend in a crate: all of fud3, and a route from Calyx to a C header.

use std::process::ExitCode;

use fud3::{Context, Native, NativeResult, Plugins, Value};
use serde::Deserialize;

#[derive(Deserialize)]
struct Yxi {
    memories: Vec<Memory>,
}

#[derive(Deserialize)]
struct Memory {
    name: String,
    data_width: u32,
    dimension_sizes: Vec<u64>,
}

struct CHeader;

impl Native for CHeader {
    fn name(&self) -> &str {
        "c-header"
    }

    fn signature(&self) -> &str {
        "{ src : Readable; out : File; name : String; }"
    }

    fn run(&self, argument: &Value, context: &Context<'_>) -> NativeResult {
        let yxi: Yxi = serde_json::from_str(&context.read_text(argument.field("src")?.file()?)?)?;
        let mut header = format!("#include <stdint.h>\n\nstruct {} {{\n", argument.field("name")?.string()?);
        for Memory { name, data_width, dimension_sizes } in yxi.memories {
            if data_width > 64 {
                return Err(format!("C has no integer for the {data_width} bits of `{name}`").into());
            }
            let sizes: String = dimension_sizes.iter().map(|size| format!("[{size}]")).collect();
            header += &format!("  uint{}_t {name}{sizes};\n", data_width.next_power_of_two().max(8));
        }
        Ok(context.write(argument.field("out")?.file()?, header + "};\n")?)
    }
}

fn main() -> ExitCode {
    fud3::main(Plugins::new().native(CHeader).file("header.fud", include_str!("header.fud")))
}
