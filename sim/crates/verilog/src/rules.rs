//! The third phase: the rules that no one statement shows to be broken.

mod drivers;
mod timing;

use crate::error::Report;
use crate::typed::{BodyId, Design};

pub(crate) fn check(design: &Design, report: &Report) {
    let mut waits = timing::Waits::new(design);
    for (id, body) in (0..).map(BodyId).zip(&design.bodies) {
        waits.check(id, report);
        drivers::check(body, report);
    }
}
