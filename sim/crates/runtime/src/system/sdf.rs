//! `$sdf_annotate`: rewrites the table of a design's delays and limits from an SDF file.

mod syntax;

use std::collections::BTreeMap;

use fud3_sim_ir::timing::{self, Annotatable, Arc, Cell, Pin};
use fud3_sim_ir::{Bits, Value};
use rustc_hash::FxHashMap;

use self::syntax::{List, Mistake, Node, text};
use super::{Arguments, Context};
use crate::RunError;

pub(super) fn annotate(cx: &mut Context<'_>, design: &Annotatable, arguments: &Arguments<'_>) -> Result<(), RunError> {
    let name = String::from_utf8_lossy(&arguments.text(0)).into_owned();
    let file = match std::fs::read(cx.host.path(&arguments.text(0), false)) {
        Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(error) => return cx.task_failed(arguments.location, &format!("reading delays from {name}: {error}")),
    };
    let (address, ty) = &arguments.places[0];
    let Value::Items(table) = cx.store.values.read(address, ty) else { unreachable!("the table is an array") };
    let table = table.iter().map(|time| time.as_bits().map_or(0, Bits::low_word)).collect();
    let mut annotator = Annotator { design, table, ticks: 1.0, left_out: BTreeMap::new() };
    if let Err((line, mistake)) = syntax::parse(&file).and_then(|file| annotator.file(&file)) {
        return cx.task_failed(arguments.location, &format!("reading delays from {name}:{line}: {mistake}"));
    }
    for (what, (line, count)) in &annotator.left_out {
        let more = if *count > 1 { format!(", as do {} more", count - 1) } else { String::new() };
        cx.warn(arguments.location, &format!("{name}:{line}: this entry has no effect{more}: {what}"))?;
    }
    let table = annotator.table.into_iter().map(|time| Bits::from_u64(64, time).into()).collect();
    cx.store.write(cx.program, address, Value::Items(table));
    Ok(())
}

struct Annotator<'a> {
    design: &'a Annotatable,
    table: Vec<u64>,
    /// In the file's unit of time.
    ticks: f64,
    /// By the reason: the line of the first entry, and the number of all.
    left_out: BTreeMap<String, (usize, usize)>,
}

impl<'a> Annotator<'a> {
    fn file(&mut self, file: &List<'_>) -> Result<(), Mistake> {
        let file = file.all("delayfile").next().ok_or((1, "an SDF file starts with `(DELAYFILE`".into()))?;
        let unit = file.entry("timescale").unwrap_or("1ns".into());
        let seconds = seconds(&unit).ok_or_else(|| (file.line, format!("`{unit}` is not a unit of time")))?;
        self.ticks = seconds / 10f64.powi(self.design.precision.into());
        let divides_by_slash = file.entry("divider").as_deref() == Some("/");
        let by_instance: FxHashMap<_, _> = self.design.cells.iter().map(|cell| (&*cell.instance, cell)).collect();
        for entry in file.all("cell") {
            let module = entry.entry("celltype").unwrap_or_default();
            let mut instance = entry.entry("instance").unwrap_or_default();
            if divides_by_slash {
                instance = instance.split("\\/").map(|part| part.replace('/', ".")).collect::<Vec<_>>().join("/");
            }
            let mut cells: Vec<_> = match &*instance.replace('\\', "") {
                "*" => self.design.cells.iter().collect(),
                instance => by_instance.get(instance).copied().into_iter().collect(),
            };
            cells.retain(|cell| cell.module == module);
            for delays in entry.all("delay").flat_map(List::lists) {
                let is_added = delays.keyword() == "increment";
                delays.lists().try_for_each(|delay| self.delay(&cells, delay, None, is_added))?;
            }
            entry.all("timingcheck").flat_map(List::lists).try_for_each(|check| self.check(&cells, check))?;
        }
        Ok(())
    }

    fn delay(
        &mut self,
        cells: &[&'a Cell],
        entry: &List<'_>,
        condition: Option<&str>,
        is_added: bool,
    ) -> Result<(), Mistake> {
        match (&*entry.keyword(), entry.rest()) {
            ("condelse", [Node::List(inner)]) => self.delay(cells, inner, Some("else"), is_added),
            ("cond", [condition @ .., Node::List(inner)]) => {
                let is_named = matches!(condition.first(), Some(Node::Word(word)) if word.starts_with('"'));
                self.delay(cells, inner, Some(&text(&condition[usize::from(is_named)..])), is_added)
            }
            ("iopath", [source, target, values @ ..]) => {
                let is_given = |value: &&Node<'_>| !matches!(value, Node::List(list) if list.keyword() == "retain");
                let values = values.iter().filter(is_given).map(|value| self.time(value, entry.line));
                let delays = timing::transitions(&values.collect::<Result<Vec<_>, _>>()?);
                let delays = delays.ok_or((entry.line, "a path has one, two, three, six or twelve delays".into()))?;
                for arc in self.arcs(cells, entry, "iopath", [Some(source), Some(target)], condition) {
                    self.set(arc, &delays, is_added);
                }
                Ok(())
            }
            // Tools write a delay of zero for each wire.
            (_, values)
                if values
                    .iter()
                    .all(|it| matches!(it, Node::Word(_)) || matches!(self.time(it, 0), Ok(None | Some(0)))) =>
            {
                Ok(())
            }
            (keyword, _) => {
                self.leave_out(entry, format!("`{}` is not supported", keyword.to_uppercase()));
                Ok(())
            }
        }
    }

    fn check(&mut self, cells: &[&'a Cell], entry: &List<'_>) -> Result<(), Mistake> {
        let keyword = entry.keyword();
        let checks = match (&*keyword, entry.rest()) {
            (kind @ ("setup" | "recovery" | "skew"), [a, b, limit]) => vec![(kind, a, Some(b), limit)],
            (kind @ ("hold" | "removal"), [a, b, limit]) => vec![(kind, b, Some(a), limit)],
            (kind @ ("width" | "period"), [a, limit]) => vec![(kind, a, None, limit)],
            ("setuphold", [a, b, setup, hold, ..]) => vec![("setup", a, Some(b), setup), ("hold", b, Some(a), hold)],
            ("recrem", [a, b, recovery, removal, ..]) => {
                vec![("recovery", a, Some(b), recovery), ("removal", b, Some(a), removal)]
            }
            _ => Vec::new(),
        };
        if checks.is_empty() {
            self.leave_out(entry, format!("`{}` is not supported in this form", keyword.to_uppercase()));
        }
        for (kind, opens, closes, limit) in checks {
            let limit = self.time(limit, entry.line)?;
            for arc in self.arcs(cells, entry, kind, [Some(opens), closes], None) {
                self.set(arc, &[limit], false);
            }
        }
        Ok(())
    }

    /// What an entry names. An edge or a condition that it leaves out stands for all.
    fn arcs(
        &mut self,
        cells: &[&'a Cell],
        entry: &List<'_>,
        kind: &str,
        pins: [Option<&Node<'_>>; 2],
        condition: Option<&str>,
    ) -> Vec<&'a Arc> {
        let pins = pins.map(|pin| pin.map(self::pin));
        let is_named = |arc: &&Arc| {
            let has_pins =
                pins.iter().zip(&arc.pins).all(|(named, own)| named.as_ref().is_none_or(|named| names(named, own)));
            let has_condition = condition.is_none_or(|named| arc.condition.as_deref().map(bare) == Some(bare(named)));
            arc.kind == kind && has_pins && has_condition
        };
        let arcs: Vec<_> = cells.iter().flat_map(|cell| &cell.arcs).filter(is_named).collect();
        if cells.is_empty() {
            self.leave_out(entry, "the design has no such instance of that cell".into());
        } else if arcs.is_empty() {
            self.leave_out(entry, format!("the cell has no such `{}`", kind.to_uppercase()));
        }
        arcs
    }

    fn set(&mut self, arc: &Arc, times: &[Option<u64>], is_added: bool) {
        for (kept, time) in self.table.iter_mut().skip(arc.slot as usize).zip(times) {
            *kept = time.map_or(*kept, |time| time.saturating_add(if is_added { *kept } else { 0 }));
        }
    }

    /// The typical value of `(min:typ:max)`, or else the greatest. A negative one counts as 0.
    fn time(&self, value: &Node<'_>, line: usize) -> Result<Option<u64>, Mistake> {
        let Node::List(list) = value else { return Err((line, "a time stands in parentheses".into())) };
        // The limits of a pulse may follow.
        let written = text(&list.lists().next().unwrap_or(list).items);
        let values: Vec<_> = written.split(':').collect();
        let Some(chosen) = [1, 2, 0].into_iter().filter_map(|at| values.get(at)).find(|it| !it.is_empty()) else {
            return Ok(None);
        };
        let time: f64 = chosen.parse().map_err(|_| (list.line, format!("`{chosen}` is not a number")))?;
        Ok(Some((time * self.ticks).round() as u64))
    }

    fn leave_out(&mut self, entry: &List<'_>, reason: String) {
        self.left_out.entry(reason).or_insert((entry.line, 0)).1 += 1;
    }
}

fn seconds(time: &str) -> Option<f64> {
    let (number, unit) = time.split_at(time.find(char::is_alphabetic)?);
    let thousandths = ["s", "ms", "us", "ns", "ps", "fs"].iter().position(|known| unit.eq_ignore_ascii_case(known))?;
    Some(number.parse::<f64>().ok()? / 1000f64.powi(thousandths as i32))
}

/// `a`, `(posedge a)` or `(COND condition a)`.
fn pin(node: &Node<'_>) -> Pin {
    match node {
        Node::Word(name) => Pin { name: bare(name), rises: None },
        Node::List(list) => {
            let inner = list.rest().last().map_or(Pin { name: String::new(), rises: None }, pin);
            match &*list.keyword() {
                "posedge" | "01" => Pin { rises: Some(true), ..inner },
                "negedge" | "10" => Pin { rises: Some(false), ..inner },
                _ => inner,
            }
        }
    }
}

/// An entry for one bit stands for the whole of a vector that the cell names as one.
fn names(named: &Pin, own: &Pin) -> bool {
    let name = bare(&own.name);
    let has_edge = named.rises.zip(own.rises).is_none_or(|(a, b)| a == b);
    has_edge && named.name.strip_prefix(&name).is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
}

/// Less what two tools may write differently.
fn bare(text: &str) -> String {
    text.replace(|c: char| c.is_whitespace() || "()\\".contains(c), "").replace("1'b", "").replace("===", "==")
}
