//! The annotations in a circuit's `%[…]`. Most speak only of the Verilog that a compiler would write.

use fud3_sim_link::structural::json::Json;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::ground::{Circuit, MemoryFile};
use crate::{Result, fail};

/// These change what the circuit does.
const UNSUPPORTED: &[&str] = &[
    "DataTapsAnnotation",
    "FullAsyncResetAnnotation",
    "FullResetAnnotation",
    "MemTapAnnotation",
    "MemoryArrayInitAnnotation",
    "MemoryScalarInitAnnotation",
    "PresetAnnotation",
    "SinkAnnotation",
    "SourceAnnotation",
];

const MALFORMED: &str = "the annotations are malformed";

#[derive(Default)]
pub(crate) struct Annotations {
    /// The name and the text of each inline Verilog file.
    pub black_boxes: Vec<(String, String)>,
}

#[derive(Deserialize)]
struct Any {
    class: String,
}

#[derive(Deserialize)]
struct BlackBox {
    name: String,
    text: String,
}

#[derive(Deserialize)]
struct Load {
    target: String,
    #[serde(alias = "fileName")]
    filename: String,
    #[serde(rename = "hexOrBinary")]
    radix: Option<Radix>,
}

#[derive(Deserialize, PartialEq)]
enum Radix {
    #[serde(rename = "h")]
    Hexadecimal,
    #[serde(rename = "b")]
    Binary,
}

impl Annotations {
    /// Notes in the circuit the files that its memories start from, and returns the rest.
    pub fn apply(json: Option<Json<'_>>, circuit: &mut Circuit) -> Result<Self> {
        let mut annotations = Self::default();
        let Some(json) = json else { return Ok(annotations) };
        for one in json.parse::<Vec<&RawValue>>(MALFORMED)?.into_iter().map(|raw| json.part(raw.get())) {
            let Any { class } = one.parse(MALFORMED)?;
            match class.rsplit('.').next().unwrap_or_default() {
                "BlackBoxInlineAnno" => {
                    let BlackBox { name, text } = one.parse(MALFORMED)?;
                    let is_verilog = [".v", ".sv", ".vh", ".svh"].iter().any(|extension| name.ends_with(extension));
                    if is_verilog && annotations.black_boxes.iter().all(|(other, _)| *other != name) {
                        annotations.black_boxes.push((name, text));
                    }
                }
                "MemoryFileInlineAnnotation" | "LoadMemoryAnnotation" => load_memory(one, circuit)?,
                name if UNSUPPORTED.contains(&name) => return fail(one.span, format!("`{class}` is not supported")),
                _ => {}
            }
        }
        Ok(annotations)
    }
}

fn load_memory(json: Json<'_>, circuit: &mut Circuit) -> Result<()> {
    let Load { target, filename, radix } = json.parse(MALFORMED)?;
    // A target is `~Circuit|Module>memory`, perhaps with instances before the module, or `Circuit.Module.memory`.
    let mut names = target.rsplit(['>', '|', ':', '.']);
    let name = names.next();
    let module = names.next();
    let module = circuit.modules.iter_mut().find(|candidate| Some(&*candidate.name) == module);
    let memory = module.and_then(|module| module.memories.iter_mut().find(|memory| Some(&*memory.name) == name));
    let Some(memory) = memory else {
        return fail(json.span, format!("`{target}` is not a memory, which a file could fill"));
    };
    let file = MemoryFile { name: filename, radix: if radix == Some(Radix::Binary) { 2 } else { 16 } };
    if *memory.file.get_or_insert_with(|| file.clone()) != file {
        return fail(json.span, format!("`{target}` is filled from two files, which is not supported"));
    }
    Ok(())
}
