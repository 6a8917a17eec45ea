//! The calls of `$strobe` and `$monitor`, which print once a time step has ended.

use std::sync::Arc;

use fud3_sim_ir::{Design, Expr, ExprKind, Format, Node, Usage, Value, VarId};

use crate::host::names_same_file;
use crate::store::{FrameId, Frames};

#[derive(Clone, Default)]
pub(crate) struct Monitors {
    pub strobes: Vec<Arc<LatePrint>>,
    pub monitors: Vec<Monitor>,
    /// Whether `$monitoroff` has silenced the monitor that has no file.
    pub is_off: bool,
}

/// A call that has yet to evaluate its values.
pub(crate) struct LatePrint {
    pub format: Format,
    /// `None` for the plain tasks, of which there is one monitor at most.
    pub file: Option<u32>,
    pub values: Vec<Expr>,
    pub frame: FrameId,
}

#[derive(Clone)]
pub(crate) struct Monitor {
    pub print: Arc<LatePrint>,
    /// The positions of the values whose change makes it print, which leave out the time.
    pub watched: Vec<usize>,
    /// The watched values when it last printed.
    pub last: Option<Vec<Value>>,
    vars: Vec<VarId>,
}

impl Monitors {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.strobes.is_empty() && self.monitors.is_empty()
    }

    pub fn watches(&self, var: VarId) -> bool {
        self.monitors.iter().any(|monitor| monitor.vars.contains(&var))
    }

    pub fn add_monitor(&mut self, design: &Design, print: LatePrint, frames: &mut Frames) {
        if print.file.is_none() {
            self.remove(frames, |file| file.is_none());
        }
        let is_impure = &mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Builtin(call), .. }) => !call.callee.is_pure(),
            _ => false,
        };
        let watched =
            (0..print.values.len()).filter(|&index| !Node::Expr(&print.values[index]).any(is_impure)).collect();
        let vars = Usage::of(design, print.values.iter().map(Node::Expr)).reads;
        self.monitors.push(Monitor { print: Arc::new(print), watched, last: None, vars });
    }

    pub fn switch(&mut self, is_on: bool) {
        self.is_off = !is_on;
        for monitor in self.monitors.iter_mut().filter(|monitor| monitor.print.file.is_none()) {
            monitor.last = None;
        }
    }

    /// Ends the monitors that print to a file.
    pub fn close(&mut self, closed: u32, frames: &mut Frames) {
        self.remove(frames, |file| file.is_some_and(|file| names_same_file(file, closed)));
    }

    fn remove(&mut self, frames: &mut Frames, test: impl Fn(Option<u32>) -> bool) {
        for monitor in self.monitors.extract_if(.., |monitor| test(monitor.print.file)) {
            frames.release(monitor.print.frame);
        }
    }
}
