//! What Calyx's generator of static AXI wrappers assumes of a program, and does not check.
//!
//! It builds one set of channels from the first memory's shape, and uses them for every memory. So a program
//! with other memories would get a wrapper that does not compile, or that copies the wrong number of words.

use fud3_executor::{Context, NativeResult, Value};

use super::interface::{MemoryType, Yxi};

pub(super) fn check_static(argument: &Value, context: &Context<'_>) -> NativeResult {
    let Yxi { memories, .. } = serde_json::from_str(&context.read_text(argument.field("yxi")?.file()?)?)?;
    let program = context.name(argument.field("src")?.file()?);
    let first = memories.first().ok_or_else(|| format!("{program}: an AXI wrapper needs an @external memory"))?;
    for memory in &memories {
        let fault = if memory.memory_type != MemoryType::Sequential || memory.dimension_sizes.len() != 1 {
            "is not a `seq_mem_d1`".to_owned()
        } else if memory.data_width != first.data_width || memory.dimension_sizes != first.dimension_sizes {
            format!("differs from `{}` in width or size", first.name)
        } else {
            continue;
        };
        let rule = "Calyx's static AXI wrapper takes only `seq_mem_d1` memories, all of one width and size. \
                    With `-s dynamic=true` it takes `dyn_mem_d1` memories of any sizes.";
        return Err(format!("{program}: the memory `{}` {fault}\n{rule}", memory.name).into());
    }
    Ok(())
}
