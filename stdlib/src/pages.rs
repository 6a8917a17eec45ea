//! Pages: HTML files that hold their own styles, scripts and data. The scripts are in `stdlib/pages/`.

mod page;
mod wave;

use std::collections::{BTreeMap, BTreeSet};

use fud3_sim::coverage::Coverage;
pub use page::is_page;
pub(crate) use page::{Page, assets};

use crate::builtin::Builtin;

pub(crate) const NATIVES: &[Builtin] = &[Builtin {
    name: "wave-page",
    doc: "Makes a page of a VCD or FST file.",
    signature: "{ src : Readable; out : File; }",
    run: wave::run,
}];

/// What every page is built on.
pub(crate) const COMMON: page::Assets = assets![
    "common/page.css",
    "common/settings.js",
    "common/dom.js",
    "common/data.js",
    "common/shell.js",
    "common/list.js",
    "common/time.js",
    "common/axis.js",
    "common/canvas.js",
];

/// The waveform viewer. `wave/viewer.js` says how a page feeds it.
pub(crate) const VIEWER: page::Assets = assets![
    "wave/viewer.css",
    "wave/signal.js",
    "wave/trace.js",
    "wave/radix.js",
    "wave/fit.js",
    "wave/extremes.js",
    "wave/draw.js",
    "wave/rows.js",
    "wave/tree.js",
    "wave/field.js",
    "wave/cursors.js",
    "wave/failures.js",
    "wave/plot.js",
    "wave/keys.js",
    "wave/viewer.js",
];

/// The page of a build. `report/build.js` has the type of its data.
pub fn report_page(title: &str, build: &impl serde::Serialize) -> String {
    let own = assets![
        "report/report.css",
        "report/build.js",
        "report/steps.js",
        "report/layout.js",
        "report/graph.js",
        "report/timeline.js",
        "report/details.js",
        "report/main.js",
    ];
    Page::new(title, &[COMMON, own]).json("build", build).finish()
}

/// The page of coverage. `read` gives a source file, if it is there.
pub fn coverage_page(coverage: &Coverage, read: impl Fn(&str) -> Option<Vec<u8>>) -> String {
    let own = assets![
        "coverage/coverage.css",
        "coverage/model.js",
        "coverage/hierarchy.js",
        "coverage/source.js",
        "coverage/points.js",
        "coverage/main.js",
    ];
    let files: BTreeSet<_> = coverage.points().map(|(point, _)| point.file.as_str()).collect();
    let texts = files.into_iter().filter_map(|file| Some((file, fud3_executor::decode_text(read(file)?))));
    let sources = serde_json::to_vec(&texts.collect::<BTreeMap<_, _>>()).expect("plain data");
    Page::new("Coverage", &[COMMON, own]).bytes("coverage", &coverage.to_bytes()).bytes("sources", &sources).finish()
}
