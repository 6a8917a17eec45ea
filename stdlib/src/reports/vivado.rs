//! The figures in the reports of Vivado and Vitis HLS, under the names that Calyx's `synthrep` gives them.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::table::{self, Row};

#[derive(Serialize)]
pub(super) struct Summary<'a> {
    pub synth: Utilization<'a>,
    #[serde(rename = "impl")]
    pub implementation: Utilization<'a>,
    #[serde(flatten)]
    pub timing: Timing,
}

#[derive(Serialize)]
pub(super) struct Utilization<'a> {
    summary: IndexMap<&'static str, Value>,
    tables: IndexMap<&'static str, Vec<Row<'a>>>,
}

#[derive(Serialize)]
pub(super) struct Timing {
    meet_timing: u8,
    worst_slack: Option<f64>,
    period: Option<f64>,
    frequency: Option<f64>,
}

/// UltraScale parts and 7-series parts title the same tables differently.
pub(super) fn utilization(report: &str) -> Result<Utilization<'_>, String> {
    let find = |new: &str, old: &str| {
        table::boxed(report, new).or_else(|| table::boxed(report, old)).ok_or(format!("the table \"{new}\" is missing"))
    };
    let logic = find("CLB Logic", "Slice Logic")?;
    let memory = find("BLOCKRAM", "Memory")?;
    let arithmetic = find("ARITHMETIC", "DSP")?;
    // A resource that the part lacks counts as -1.
    let used = |table: &[Row<'_>], name: &str| {
        let row = table.iter().find(|row| row.name().trim_end_matches('*').ends_with(name));
        row.and_then(|row| row.number("Used")).unwrap_or(-1.0)
    };
    let count = |table: &[Row<'_>], name: &str| Value::from(used(table, name) as i64);
    let summary = IndexMap::from([
        ("lut", count(&logic, " LUTs")),
        ("dsp", count(&arithmetic, "DSPs")),
        ("brams", used(&memory, "Block RAM Tile").into()),
        ("registers", count(&logic, " Registers")),
        ("carry8", count(&logic, "CARRY8")),
        ("f7_muxes", count(&logic, "F7 Muxes")),
        ("f8_muxes", count(&logic, "F8 Muxes")),
        ("f9_muxes", count(&logic, "F9 Muxes")),
    ]);
    let tables = IndexMap::from([("slice_logic", logic), ("bram_table", memory), ("dsp_table", arithmetic)]);
    Ok(Utilization { summary, tables })
}

pub(super) fn timing(report: &str) -> Result<Timing, String> {
    let slack = table::bare(report, "Design Timing Summary").ok_or("the \"Design Timing Summary\" is missing")?;
    let clock = table::bare(report, "Clock Summary");
    Ok(Timing {
        meet_timing: u8::from(!report.contains("Timing constraints are not met.")),
        worst_slack: slack.number("WNS(ns)"),
        period: clock.as_ref().and_then(|clock| clock.number("Period(ns)")),
        frequency: clock.as_ref().and_then(|clock| clock.number("Frequency(MHz)")),
    })
}

/// Each instance's row, by its path with `separator` between the names.
pub(super) fn hierarchy<'a>(report: &'a str, separator: &str) -> Result<IndexMap<String, Row<'a>>, String> {
    let rows =
        table::boxed(report, "Utilization by Hierarchy").ok_or("the table \"Utilization by Hierarchy\" is missing")?;
    let mut path = Vec::new();
    let with_path = |row: Row<'a>| {
        path.truncate(row.depth);
        path.push(row.name().to_owned());
        (path.join(separator), row)
    };
    Ok(rows.into_iter().map(with_path).collect())
}

/// The lines of a flame graph: the path and the amount of each instance that holds no others.
pub(super) fn folded(report: &str, resource: &str) -> Result<Vec<String>, String> {
    let heading = match resource {
        "ff" => "FFs",
        "lut" => "Total LUTs",
        "llut" => "Logic LUTs",
        "lutram" => "LUTRAMs",
        other => return Err(format!("synth-verilog.var is \"{other}\", and must be ff, lut, llut or lutram")),
    };
    let rows = hierarchy(report, ";")?;
    let is_leaf = |at: usize| rows.get_index(at + 1).is_none_or(|(_, next)| next.depth <= rows[at].depth);
    let leaves = rows.iter().enumerate().filter(|&(at, _)| is_leaf(at));
    let lines = leaves.map(|(_, (path, row))| Some(format!("{path} {}", row.number(heading)?)));
    lines.collect::<Option<_>>().ok_or(format!("the column \"{heading}\" is missing"))
}

/// Area from the report of C synthesis, and latency from its `hls_data.json`.
pub(super) fn estimates(report: &str, data: &Value, top: &str) -> Result<IndexMap<&'static str, Option<i64>>, String> {
    let rows = table::boxed(report, "Utilization Estimates").unwrap_or_default();
    let total = rows.iter().find(|row| row.name() == "Total").ok_or("the \"Utilization Estimates\" are missing")?;
    let area = |heading| total.number(heading).map(|count| count as i64);
    let latency = |key: &str| {
        let value = &data["ModuleInfo"]["Metrics"][top]["Latency"][key];
        value.as_i64().or_else(|| value.as_str()?.parse().ok())
    };
    Ok(IndexMap::from([
        ("lut", area("LUT")),
        ("ff", area("FF")),
        ("dsp", area("DSP")),
        ("avg_latency", latency("LatencyAvg")),
        ("best_latency", latency("LatencyBest")),
        ("worst_latency", latency("LatencyWorst")),
    ]))
}

#[cfg(test)]
mod tests {
    use serde_json::{json, to_value};

    use super::*;

    fn section(title: &str, rows: &[&str]) -> String {
        format!("{title}\n-----\n\n+---+\n|{}|\n+---+\n|{}|\n+---+\n\n", rows[0], rows[1..].join("|\n|"))
    }

    #[test]
    fn utilization_of_both_families() {
        for [logic, memory, arithmetic] in [["CLB", "BLOCKRAM", "ARITHMETIC"], ["Slice", "Memory", "DSP"]] {
            let luts = format!(" {logic} LUTs* | 70 ");
            let registers = format!(" {logic} Registers | 12 ");
            let report = format!("1. {logic} Logic\n2. {memory}\n3. {arithmetic}\n\n\n\n")
                + &section(&format!("1. {logic} Logic*"), &[" Site Type | Used ", &luts, &registers, " F7 Muxes | - "])
                + &section(&format!("2. {memory}"), &[" Site Type | Used ", " Block RAM Tile | 0.5 "])
                + &section(&format!("3. {arithmetic}"), &[" Site Type | Used ", " DSPs | 3 "]);
            let found = to_value(utilization(&report).unwrap()).unwrap();
            let summary = json!({"lut": 70, "dsp": 3, "brams": 0.5, "registers": 12, "carry8": -1, "f7_muxes": 0, "f8_muxes": -1, "f9_muxes": -1});
            assert_eq!(found["summary"], summary);
            assert_eq!(found["tables"]["dsp_table"], json!([{"Site Type": "DSPs", "Used": "3"}]));
        }
        assert_eq!(utilization("").err().unwrap(), "the table \"CLB Logic\" is missing");
    }

    #[test]
    fn timing_that_is_not_met() {
        let report = "| Design Timing Summary\n| ---\n-----\n\n  WNS(ns)  TNS Total\n  ---  ---\n  -0.25  9\n\n\
            Timing constraints are not met.\n| Clock Summary\n\nClock  Waveform(ns)  Period(ns)  Frequency(MHz)\n\
            --  --\nclk  {0.000 2.000}  4.000  250.000\n";
        let expected = json!({"meet_timing": 0, "worst_slack": -0.25, "period": 4.0, "frequency": 250.0});
        assert_eq!(to_value(timing(report).unwrap()).unwrap(), expected);
    }

    #[test]
    fn a_hierarchy_counts_each_leaf_once() {
        let rows = [" Instance | FFs ", " main | 9 ", "   (main) | 1 ", "   pe | 6 ", "     acc | 6(1%) ", "   r | 2 "];
        let report = section("1. Utilization by Hierarchy", &rows);
        assert_eq!(folded(&report, "ff").unwrap(), ["main;(main) 1", "main;pe;acc 6", "main;r 2"]);
        assert_eq!(hierarchy(&report, ".").unwrap()["main.pe"].number("FFs"), Some(6.0));
    }

    #[test]
    fn estimates_of_high_level_synthesis() {
        let report = section("== Utilization Estimates", &["Name|DSP|FF|LUT", "Register|-|40|-", "Total|-|40|95"]);
        let data = json!({"ModuleInfo": {"Metrics": {"k": {"Latency": {"LatencyAvg": "5", "LatencyBest": "4", "LatencyWorst": ""}}}}});
        let expected =
            json!({"lut": 95, "ff": 40, "dsp": 0, "avg_latency": 5, "best_latency": 4, "worst_latency": null});
        assert_eq!(to_value(estimates(&report, &data, "k").unwrap()).unwrap(), expected);
    }
}
