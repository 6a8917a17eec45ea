//! The commands that show what is in a design: its scopes, its signals and its groups.

use anyhow::{Context, Result};
use fud3_sim::debug::Radix;
use fud3_sim::{Entry, EntryKind};
use fud3_stdlib::{Activity, Frame, MAIN};

use super::{Session, Written};
use crate::report;

/// How much of a value a listing shows.
const VALUE_WIDTH: usize = 60;

impl Session {
    /// What a scope holds. Of a Calyx program, that is what its source has: the compiler's wires for guards and
    /// for the ports of cells are left out, and the probes become groups, which have no kind.
    pub(super) fn entries(&self, scope: &str) -> Vec<(String, Option<EntryKind>)> {
        let entries = self.live.debugger.names.hierarchy.entries(scope);
        if self.live.activity.is_none() || !entries.iter().any(|entry| Activity::is_probe(&entry.name)) {
            return entries.into_iter().map(|Entry { name, kind }| (name, Some(kind))).collect();
        }
        let is_hole = |name: &str| name.strip_suffix("_go").or(name.strip_suffix("_done")).is_some();
        let mut shown: Vec<_> = (entries.into_iter())
            .filter_map(|Entry { name, kind }| match &kind {
                EntryKind::Signal(_) => None,
                _ if Activity::is_probe(&name) => Some((Activity::group_of(&name)?.to_owned(), None)),
                EntryKind::Instance(module)
                    if module == "std_wire" && (is_hole(&name) || name.starts_with("wrapper_")) =>
                {
                    None
                }
                _ => Some((name, Some(kind))),
            })
            .collect();
        shown.sort_by_key(|(_, kind)| kind.is_some());
        shown
    }
}

pub(super) fn list(session: &mut Session, argument: &str, radix: Radix) -> Result<()> {
    let scope = session.live.debugger.names.scope(&session.scope, argument)?;
    let mut rows = Vec::new();
    for (name, kind) in session.entries(&scope) {
        let (what, has_value) = match kind {
            None => ("group".into(), true),
            Some(EntryKind::Instance(module)) => (format!("instance of {module}"), session.live.activity.is_some()),
            Some(EntryKind::Block) => ("block".into(), false),
            Some(EntryKind::Input(shape)) => (format!("input {shape}"), true),
            Some(EntryKind::Output(shape)) => (format!("output {shape}"), true),
            Some(EntryKind::Signal(shape)) => (shape, true),
        };
        // A cell has a value only if it has an output to stand for.
        let written = Written { scope: scope.clone(), text: format!("\\{scope}.{name}") };
        let term = if has_value { written.term(&session.live.debugger).ok() } else { None };
        let mut value = term.map(|term| session.live.debugger.show(&term, radix)).transpose()?.unwrap_or_default();
        if let Some((cut, _)) = value.char_indices().nth(VALUE_WIDTH) {
            value.replace_range(cut.., "...");
        }
        rows.push([name, what.trim_end().to_owned(), value]);
    }
    let [names, kinds] = [0, 1].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |[name, kind, value]: &[String; 3]| {
        format!("{name:names$}  {kind:kinds$}  {value}").trim_end().to_owned() + "\n"
    };
    report::print(rows.iter().map(line).collect::<String>())
}

pub(super) fn enter(session: &mut Session, argument: &str) -> Result<()> {
    let names = &session.live.debugger.names;
    session.scope = match argument {
        "" if session.live.activity.is_some() => MAIN.into(),
        "" => names.hierarchy.top(),
        _ => argument.split_inclusive('/').try_fold(session.scope.clone(), |scope, step| {
            names.scope(&scope, step.strip_suffix('/').filter(|step| !step.is_empty()).unwrap_or(step))
        })?,
    };
    Ok(())
}

pub(super) fn groups(session: &mut Session, _: &str) -> Result<()> {
    let activity = session.live.activity.as_ref().context("only a Calyx program has groups")?;
    let debugger = &mut session.live.debugger;
    let mut values = Vec::new();
    for probe in &activity.probes {
        let term = Written { scope: String::new(), text: format!("\\{probe}") }.term(debugger)?;
        values.push(debugger.holds(&term)?);
    }
    let mut text = String::new();
    match activity.frames(&values) {
        Some(main) if !main.children.is_empty() => outline(&main, 0, &mut text),
        _ => text += "no group is active\n",
    }
    report::print(text)
}

fn outline(frame: &Frame<'_>, depth: usize, text: &mut String) {
    text.extend([&"  ".repeat(depth), frame.name, "\n"]);
    frame.children.iter().for_each(|child| outline(child, depth + 1, text));
}
