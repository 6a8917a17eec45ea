//! Finds the likely mistakes in legal SystemVerilog: the warnings that `-Wall` adds.
//!
//! Each check reads the typed bodies, so it sees real widths and only the generate blocks that exist. Where a check
//! cannot tell, it stays silent, since a false alarm teaches people to switch it off.
//!
//! | Checks | In | They rest on |
//! |---|---|---|
//! | `WIDTHTRUNC`, `WIDTHEXPAND` | `widths` | |
//! | `SELRANGE` | `ranges` | |
//! | `CASEINCOMPLETE` | `cases` | |
//! | `UNUSEDSIGNAL`, `UNDRIVEN` | `signals` | `usage`: the bits that the whole design reads and writes |
//! | `LATCH`, `SENSINCOMPLETE`, `BLKSEQ`, `COMBDLY`, `MULTIDRIVEN` | `procedures` | `flow`: what each path assigns |

mod bit_set;
mod cases;
mod flow;
mod procedures;
mod ranges;
mod signals;
mod usage;
mod walk;
mod widths;

use fud3_sim_verilog::typed::{BodyId, BodyKind, Design};
use fud3_sim_verilog_syntax::{Lint, Warnings};
use fud3_source::Diagnostic;
use rustc_hash::FxHashSet;

use self::usage::Usage;

/// The warnings that the flags ask for, in the order of the source. The design must have been checked without errors.
pub fn check(design: &Design, flags: &Warnings) -> Vec<Diagnostic> {
    if !Lint::ALL.iter().any(|&lint| flags.asks_for(lint)) {
        return Vec::new();
    }
    let usage = Usage::of(design);
    let mut found = Vec::new();
    for (id, body) in (0..).map(BodyId).zip(&design.bodies) {
        if matches!(body.kind, BodyKind::BlackBox(_)) {
            continue;
        }
        widths::check(body, &mut found);
        walk::live(body, &mut |node| {
            found.extend(ranges::check(node));
            found.extend(cases::check(node));
        });
        signals::check(body, usage.in_body(id), &mut found);
        procedures::check(body, usage.in_body(id), &mut found);
    }
    // One place in the source may be in many bodies and generate blocks.
    let mut seen = FxHashSet::default();
    found.retain(|warning| warning.name.and_then(Lint::named).is_some_and(|lint| flags.asks_for(lint)));
    found.retain(|warning| seen.insert((warning.span(), warning.name)));
    found.sort_by_key(Diagnostic::span);
    found
}
