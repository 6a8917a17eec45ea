//! Descriptions of a program in JSON: its memories (YXI), and the primitives that it uses.

use std::collections::BTreeSet;

use calyx_ir::{self as ir, BoolAttr, CellType};
use calyx_utils::{CalyxResult, Error};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Yxi {
    pub toplevel: String,
    pub memories: Vec<Memory>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Memory {
    pub name: String,
    pub memory_type: MemoryType,
    pub data_width: u64,
    dimensions: usize,
    pub dimension_sizes: Vec<u64>,
    total_size: u64,
    pub idx_sizes: Vec<u64>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum MemoryType {
    Combinational,
    Sequential,
    Dynamic,
}

/// The `@external` and `ref` memories of the top component.
pub(super) fn yxi(context: &ir::Context) -> CalyxResult<Yxi> {
    let cells = context.entrypoint().cells.iter().map(|cell| cell.borrow());
    let outside = cells.filter(|cell| cell.attributes.has(BoolAttr::External) || cell.is_reference());
    let memories = outside.map(|cell| {
        memory(&cell)
            .ok_or_else(|| Error::misc(format!("`{}` is not a memory", cell.name())).with_pos(&cell.attributes))
    });
    Ok(Yxi { toplevel: context.entrypoint.to_string(), memories: memories.collect::<CalyxResult<_>>()? })
}

fn memory(cell: &ir::Cell) -> Option<Memory> {
    let CellType::Primitive { name, param_binding, .. } = &cell.prototype else {
        return None;
    };
    let memory_type = match name.as_ref().split_once("_mem_d")?.0 {
        "comb" => MemoryType::Combinational,
        "seq" => MemoryType::Sequential,
        "dyn" => MemoryType::Dynamic,
        _ => return None,
    };
    let values: Vec<u64> = param_binding.iter().map(|&(_, value)| value).collect();
    let (&data_width, axes) = values.split_first()?;
    let (sizes, bits) = axes.split_at(axes.len() / 2);
    Some(Memory {
        name: cell.name().to_string(),
        memory_type,
        data_width,
        dimensions: sizes.len(),
        dimension_sizes: sizes.to_vec(),
        total_size: sizes.iter().try_fold(1u64, |total, &size| total.checked_mul(size))?,
        idx_sizes: bits.to_vec(),
    })
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct PrimitiveUse {
    name: String,
    params: Vec<Parameter>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Parameter {
    param_name: String,
    param_value: u64,
}

/// Each distinct instantiation under the top component, sorted.
pub(super) fn primitive_uses(context: &ir::Context) -> BTreeSet<PrimitiveUse> {
    let mut uses = BTreeSet::new();
    let mut unvisited: Vec<_> = context.components.iter().collect();
    let mut pending = vec![context.entrypoint];
    while let Some(name) = pending.pop() {
        let component = unvisited.extract_if(.., |component| component.name == name).next();
        for cell in component.iter().flat_map(|component| component.cells.iter()) {
            match &cell.borrow().prototype {
                CellType::Component { name } => pending.push(*name),
                CellType::Primitive { name, param_binding, .. } => {
                    let params = param_binding
                        .iter()
                        .map(|&(name, param_value)| Parameter { param_name: name.to_string(), param_value });
                    uses.insert(PrimitiveUse { name: name.to_string(), params: params.collect() });
                }
                _ => {}
            }
        }
    }
    uses
}
