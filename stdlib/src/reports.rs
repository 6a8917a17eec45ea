//! The natives that read the text reports of Vivado and Vitis HLS.

mod table;
mod vivado;

use std::fs;

use fud3_executor::{Context, File, NativeResult, Value, decode_text};
use inferno::flamegraph;
use serde::Serialize;

use crate::builtin::Builtin;

pub(crate) const NATIVES: &[Builtin] = &[
    Builtin {
        name: "vivado-summary",
        doc: "Sums up a folder of Vivado's reports, as JSON.",
        signature: "{ reports : Readable; out : File; }",
        run: summary,
    },
    Builtin {
        name: "vivado-hierarchy",
        doc: "Turns Vivado's hierarchical utilization report into JSON.",
        signature: "{ src : Readable; out : File; }",
        run: hierarchy,
    },
    Builtin {
        name: "area-flamegraph",
        doc: "Draws how much of `resource` each instance uses.",
        signature: "{ src : Readable; out : File; resource : String; }",
        run: draw_area,
    },
    Builtin {
        name: "hls-summary",
        doc: "Sums up the reports that Vitis HLS left in `folder`, as JSON.",
        signature: "{ folder : String; top : String; implemented : Bool; out : File; }",
        run: hls_summary,
    },
];

struct Report {
    name: String,
    text: String,
}

impl Report {
    fn read(file: &File, context: &Context<'_>) -> NativeResult<Report> {
        Ok(Report { name: context.name(file), text: context.read_text(file)? })
    }

    fn parse<'a, T>(&'a self, parser: impl FnOnce(&'a str) -> Result<T, String>) -> NativeResult<T> {
        Ok(parser(&self.text).map_err(|reason| format!("{}: {reason}", self.name))?)
    }
}

fn write_json(value: &impl Serialize, argument: &Value, context: &Context<'_>) -> NativeResult {
    Ok(context.write(argument.field("out")?.file()?, serde_json::to_string_pretty(value)? + "\n")?)
}

fn write_summary(reports: [NativeResult<Report>; 3], argument: &Value, context: &Context<'_>) -> NativeResult {
    let [synthesized, placed, timed] = reports;
    let synthesized = synthesized?;
    let placed = placed?;
    let summary = vivado::Summary {
        synth: synthesized.parse(vivado::utilization)?,
        implementation: placed.parse(vivado::utilization)?,
        timing: timed?.parse(vivado::timing)?,
    };
    write_json(&summary, argument, context)
}

fn summary(argument: &Value, context: &Context<'_>) -> NativeResult {
    let folder = argument.field("reports")?.file()?;
    let reports =
        ["synthesis.rpt", "utilization.rpt", "timing.rpt"].map(|name| Report::read(&folder.join(name), context));
    write_summary(reports, argument, context)
}

fn hierarchy(argument: &Value, context: &Context<'_>) -> NativeResult {
    let report = Report::read(argument.field("src")?.file()?, context)?;
    write_json(&report.parse(|text| vivado::hierarchy(text, "."))?, argument, context)
}

fn draw_area(argument: &Value, context: &Context<'_>) -> NativeResult {
    let resource = argument.field("resource")?.string()?;
    let report = Report::read(argument.field("src")?.file()?, context)?;
    let lines = report.parse(|text| vivado::folded(text, resource))?;
    if lines.iter().all(|line| line.ends_with(" 0")) {
        return Err(format!("{}: no instance uses the resource \"{resource}\"", report.name).into());
    }
    let mut options = flamegraph::Options::default();
    (options.title, options.count_name, options.deterministic) = ("Area".into(), resource.into(), true);
    let mut svg = Vec::new();
    flamegraph::from_lines(&mut options, lines.iter().map(String::as_str), &mut svg)?;
    Ok(context.write(argument.field("out")?.file()?, svg)?)
}

fn hls_summary(argument: &Value, context: &Context<'_>) -> NativeResult {
    let folder = context.folder()?.join(argument.field("folder")?.string()?);
    let read = |name: String| match fs::read(folder.join(&name)) {
        Ok(bytes) => Ok(Report { name, text: decode_text(bytes) }),
        Err(error) => Err(format!("Vitis HLS left no {name}: {error}").into()),
    };
    let top = argument.field("top")?.string()?;
    if argument.field("implemented")?.bool()? {
        let names = ["utilization_synth", "utilization_routed", "timing_routed"];
        return write_summary(
            names.map(|name| read(format!("hls/impl/verilog/report/{top}_{name}.rpt"))),
            argument,
            context,
        );
    }
    let data = read("hls/hls_data.json".into())?.parse(|text| serde_json::from_str(text).map_err(|e| e.to_string()))?;
    let estimates =
        read(format!("hls/syn/report/{top}_csynth.rpt"))?.parse(|text| vivado::estimates(text, &data, top))?;
    write_json(&estimates, argument, context)
}
