//! `$strobe` and `$monitor`, which print once a time step has ended.

use std::sync::Arc;

use fud3_sim_ir::{Argument, Builtin, Call, Expr, ExprKind, Format, Node, Usage, Value, VarId};

use super::frames::FrameId;
use super::{Flow, Machine};
use crate::system::{STDOUT, names_same_file};

#[derive(Clone, Default)]
pub(super) struct Watches {
    strobes: Vec<Arc<Watch>>,
    monitors: Vec<Monitor>,
    is_monitor_off: bool,
}

/// A call that has yet to evaluate its values.
struct Watch {
    format: Format,
    /// `None` for the plain tasks, of which there is one monitor at most.
    file: Option<u32>,
    values: Vec<Expr>,
    frame: FrameId,
}

#[derive(Clone)]
struct Monitor {
    watch: Arc<Watch>,
    /// The values whose change makes it print: not the time.
    watched: Vec<usize>,
    vars: Vec<VarId>,
    /// What those were when it last printed.
    last: Option<Vec<Value>>,
}

impl Watches {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.strobes.is_empty() && self.monitors.is_empty()
    }

    pub fn monitors(&self, var: VarId) -> bool {
        self.monitors.iter().any(|monitor| monitor.vars.contains(&var))
    }
}

impl Machine<'_> {
    pub(super) fn strobe(&mut self, call: &Call<Builtin>, format: &Format, to_file: bool) -> Flow {
        let watch = self.watch(call, format, to_file)?;
        self.state.watches.strobes.push(watch);
        Ok(())
    }

    pub(super) fn monitor(&mut self, call: &Call<Builtin>, format: &Format, to_file: bool) -> Flow {
        let watch = self.watch(call, format, to_file)?;
        if !to_file {
            self.drop_monitors(|file| file.is_none());
        }
        let is_impure = &mut |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Builtin(call), .. }) if !call.callee.is_pure());
        let watched =
            (0..watch.values.len()).filter(|&index| !Node::Expr(&watch.values[index]).any(is_impure)).collect();
        let vars = Usage::of(&self.program.design, watch.values.iter().map(Node::Expr)).reads;
        self.state.watches.monitors.push(Monitor { watch, watched, vars, last: None });
        Ok(())
    }

    pub(crate) fn set_monitor(&mut self, is_on: bool) {
        let watches = &mut self.state.watches;
        watches.is_monitor_off = !is_on;
        watches
            .monitors
            .iter_mut()
            .filter(|monitor| monitor.watch.file.is_none())
            .for_each(|monitor| monitor.last = None);
    }

    pub(crate) fn end_monitors_of(&mut self, closed: u32) {
        self.drop_monitors(|file| file.is_some_and(|file| names_same_file(file, closed)));
    }

    pub(super) fn print_watches(&mut self) -> Flow {
        for watch in std::mem::take(&mut self.state.watches.strobes) {
            self.print_watch(&watch)?;
            self.state.frames.release(watch.frame);
        }
        let mut monitors = std::mem::take(&mut self.state.watches.monitors);
        let printed = monitors.iter_mut().try_for_each(|monitor| self.print_monitor(monitor));
        self.state.watches.monitors.splice(0..0, monitors);
        printed
    }

    fn print_monitor(&mut self, monitor: &mut Monitor) -> Flow {
        let watch = &monitor.watch;
        if watch.file.is_none() && self.state.watches.is_monitor_off {
            return Ok(());
        }
        let now = self.values_in(watch.frame, monitor.watched.iter().map(|&index| &watch.values[index]))?;
        if monitor.last.as_ref() != Some(&now) {
            monitor.last = Some(now);
            self.print_watch(watch)?;
        }
        Ok(())
    }

    fn print_watch(&mut self, watch: &Watch) -> Flow {
        let values = self.values_in(watch.frame, watch.values.iter())?;
        self.print(watch.file.unwrap_or(STDOUT), &watch.format, &values)
    }

    fn values_in<'e>(&mut self, frame: FrameId, values: impl Iterator<Item = &'e Expr>) -> Flow<Vec<Value>> {
        self.in_frame(frame, |machine| values.map(|value| machine.value(value)).collect())
    }

    fn watch(&mut self, call: &Call<Builtin>, format: &Format, to_file: bool) -> Flow<Arc<Watch>> {
        let mut values = call.arguments.iter().filter_map(|argument| match argument {
            Argument::In(value) => Some(value),
            _ => None,
        });
        let file = match to_file.then(|| values.next()).flatten() {
            Some(file) => Some(self.bits(file)?.low_word() as u32),
            None => None,
        };
        file.map_or(Ok(()), |file| self.check_open(file, call.location))?;
        let values: Vec<Expr> = values.cloned().collect();
        self.state.agenda.add_backlog(16 * (1 + values.len()));
        let frame = self.capture_frame(values.iter().any(reads_locals));
        Ok(Arc::new(Watch { format: format.clone(), file, values, frame }))
    }

    fn drop_monitors(&mut self, test: impl Fn(Option<u32>) -> bool) {
        for monitor in self.state.watches.monitors.extract_if(.., |monitor| test(monitor.watch.file)) {
            self.state.frames.release(monitor.watch.frame);
        }
    }
}

pub(super) fn reads_locals(expr: &Expr) -> bool {
    Node::Expr(expr).any(&mut |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Local(_), .. })))
}
