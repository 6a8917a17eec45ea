//! Prints declarations, types, values and builtins.

use serde_json::Value as Json;

use super::print_code::Printer;
use super::tree::{Tree, list, text, word};
use super::{Keyword, VERSION};
use crate::{
    Builtin, Class, Design, Format, Instance, Location, Module, Node, Parameter, Piece, Process, ProcessKind, Routine,
    Scope, ScopeId, ScopeKind, Sensitivity, Signal, Spec, Stmt, Style, Type, Value, VarId,
};

pub(super) fn design(design: &Design) -> impl Iterator<Item = Tree> {
    std::iter::once(list("fud3-ir", [word(VERSION)]))
        .chain(design.modules.iter().enumerate().map(|(index, it)| module(index, it)))
        .chain(declarations(design, has_timescale(design)))
}

fn module(index: usize, module: &Module) -> Tree {
    list("module", [word(format!("#{index}")), text(&module.name)])
        .and(unless_empty("black-boxes", module.black_boxes.iter().map(|scope| word(scope.0))))
        .and(declarations(&module.design, module.has_timescale))
}

fn instance(instance: &Instance) -> Tree {
    let pair = |head, own: u32, given: u32| list(head, [word(own), word(given)]);
    list("instance", [word(instance.module.0)])
        .and(location(instance.location))
        .and(instance.scopes.iter().map(|(own, given)| pair("scope", own.0, given.0)))
        .and(instance.inputs.iter().map(|(own, given)| pair("input", own.0, given.0)))
        .and(instance.stand_ins.iter().map(|(own, given)| pair("stand-in", own.0, given.0)))
}

fn prototype(prototype: &crate::foreign::Prototype) -> Tree {
    let function = serde_json::to_value(&prototype.function).unwrap_or_default();
    list(if prototype.is_export { "export" } else { "import" }, location(prototype.location)).and([json(&function)])
}

fn parameter(parameter: &Parameter) -> Tree {
    list("parameter", [text(&parameter.name), value(&parameter.value)])
        .and(parameter.signed.then(|| list("signed", [])))
}

fn declarations(design: &Design, has_timescale: bool) -> impl Iterator<Item = Tree> {
    let printer = Printer { design };
    let precision = has_timescale.then(|| list("precision", [word(design.precision)]));
    precision
        .into_iter()
        .chain(design.files.iter().map(|file| list("file", [text(file)])))
        .chain(design.prototypes.iter().map(prototype))
        .chain(design.scopes.iter().enumerate().map(move |(index, scope)| printer.scope(index, scope)))
        .chain((0..design.vars.len() as u32).map(move |var| printer.var_item(VarId(var))))
        .chain(design.classes.iter().enumerate().map(move |(index, class)| printer.class(index, class)))
        .chain(design.routines.iter().enumerate().map(move |(index, routine)| printer.routine(index, routine)))
        .chain(design.processes.iter().map(move |process| printer.process(process)))
        .chain(design.instances.iter().map(instance))
}

/// A design that has neither a precision nor a delay takes on the ticks of the one that it joins.
fn has_timescale(design: &Design) -> bool {
    let delays = &mut |node| {
        matches!(node, Node::Stmt(Stmt::Delay(_) | Stmt::Inertial { .. } | Stmt::NonBlocking { delay: Some(_), .. }))
    };
    design.precision != 0
        || design.modules.iter().any(|module| module.has_timescale)
        || design.bodies().flatten().any(|stmt| Node::Stmt(stmt).any(delays))
}

impl Printer<'_> {
    fn scope(self, index: usize, scope: &Scope) -> Tree {
        let kind = match &scope.kind {
            ScopeKind::Instance(module) => text(module),
            ScopeKind::Package => word("package"),
            ScopeKind::Block => word("block"),
            ScopeKind::Routine => word("routine"),
        };
        list("scope", [word(format!("#{index}")), text(&scope.name), kind])
            .and(scope.parent.map(|parent| list("in", [word(parent.0)])))
            .and(scope.parameters.iter().map(parameter))
            .and(scope.signals.iter().map(|signal| self.signal(signal)))
    }

    fn signal(self, signal: &Signal) -> Tree {
        list(signal.kind.keyword(), [text(&signal.name), self.var(signal.var)])
            .and(signal.signed.then(|| list("signed", [])))
            .and(signal.range.map(|(left, right)| list("range", [word(left), word(right)])))
            .and(unless_empty("from", signal.first_indices.iter().map(word)))
    }

    fn var_item(self, id: VarId) -> Tree {
        let var = &self.design.vars[id.index()];
        list("var", [self.var(id), text(&var.name), ty(&var.ty)])
            .and(location(var.location))
            .and(within(var.scope))
            .and(var.initial.as_ref().map(|initial| list("init", [self.expr(initial)])))
    }

    fn class(self, index: usize, class: &Class) -> Tree {
        let properties = class.properties.iter().map(|property| {
            list("property", [text(&property.name), ty(&property.ty), self.var(property.changes)])
                .and(property.signed.then(|| list("signed", [])))
        });
        list("class", [word(format!("#{index}")), text(&class.name)])
            .and(unless_empty("is", class.bases.iter().map(|base| word(base.0))))
            .and(properties)
    }

    fn routine(self, index: usize, routine: &Routine) -> Tree {
        list("routine", [word(format!("#{index}")), text(&routine.name)])
            .and(location(routine.location))
            .and(unless_empty("locals", routine.locals.iter().map(ty)))
            .and(routine.result.map(|result| list("result", [word(result.0)])))
            .and(routine.overrides.iter().map(|(class, target)| list("override", [word(class.0), word(target.0)])))
            .and(self.body(&routine.body))
    }

    fn process(self, process: &Process) -> Tree {
        let kind = match &process.kind {
            ProcessKind::Comb => word("comb"),
            ProcessKind::Clocked(triggers) => list("clocked", self.triggers(triggers)),
            ProcessKind::Always(Sensitivity::Inferred) => word("always-comb"),
            ProcessKind::Always(Sensitivity::Implicit) => word("always"),
            ProcessKind::Always(Sensitivity::List(triggers)) => list("always", self.triggers(triggers)),
            ProcessKind::Level(triggers) => list("level", self.triggers(triggers)),
            ProcessKind::Thread => word("thread"),
            ProcessKind::Postponed => word("postponed"),
            ProcessKind::Final => word("final"),
        };
        list("process", location(process.location))
            .and([kind])
            .and((process.style != Style::Continuous).then(|| list("style", [word(process.style.keyword())])))
            .and(within(process.scope))
            .and(unless_empty("locals", process.locals.iter().map(ty)))
            .and(self.body(&process.body))
    }
}

pub(super) fn unless_empty(head: &str, items: impl ExactSizeIterator<Item = Tree>) -> Option<Tree> {
    (items.len() > 0).then(|| list(head, items))
}

pub(super) fn location(location: Location) -> Option<Tree> {
    match location {
        Location { file: 0, line: 0, column: 0 } => None,
        Location { file, line, column: 0 } => Some(word(format!("@{file}:{line}"))),
        Location { file, line, column } => Some(word(format!("@{file}:{line}:{column}"))),
    }
}

fn within(scope: ScopeId) -> Option<Tree> {
    (scope.0 != 0).then(|| list("in", [word(scope.0)]))
}

pub(super) fn ty(of: &Type) -> Tree {
    match of {
        Type::Bits(width) => word(width),
        Type::Logic(width) => list("logic", [word(width)]),
        Type::Real => word("real"),
        Type::Text => word("text"),
        Type::Handle => word("handle"),
        Type::Array(element, length) => list("array", [ty(element), word(length)]),
        Type::List(element) => list("list", [ty(element)]),
        Type::Map(key, element) => list("map", [ty(key), ty(element)]),
        Type::Tuple(fields) if fields.is_empty() => word("unit"),
        Type::Tuple(fields) => list("tuple", fields.iter().map(ty)),
    }
}

pub(super) fn value(of: &Value) -> Tree {
    match of {
        Value::Bits(bits) => word(bits),
        Value::Logic(logic) => word(logic),
        Value::Real(real) if real.is_nan() => list("nan", [word(real.to_bits())]),
        Value::Real(real) => list("real", [word(format!("{real:?}"))]),
        Value::Text(bytes) => text(bytes),
        // No object exists before the run, so a constant is null.
        Value::Handle(_) => word("null"),
        Value::Items(items) => list("items", items.iter().map(value)),
        Value::Map(entries) => list("entries", entries.iter().flat_map(|(key, item)| [value(&key.0), value(item)])),
    }
}

/// Those without a format are spelled as in Rust.
pub(super) fn builtin(builtin: &Builtin) -> Tree {
    match builtin {
        Builtin::Print { format, to_file, when } => {
            list(if *to_file { "print-to" } else { "print" }, [word(when.keyword())]).and(pieces(format))
        }
        Builtin::Format(format) => list("format", pieces(format)),
        Builtin::Report(severity, format) => list("report", [word(severity.keyword())]).and(pieces(format)),
        _ => match serde_json::to_value(builtin).unwrap_or_default() {
            Json::String(name) => word(name),
            other => json(&other),
        },
    }
}

fn json(value: &Json) -> Tree {
    match value {
        Json::String(string) => text(string),
        Json::Array(items) => list("*", items.iter().map(json)),
        Json::Object(fields) => {
            let mut items = fields.iter().flat_map(|(name, value)| [word(name), json(value)]);
            list(items.next().map(|name| name.to_string()).unwrap_or_default(), items)
        }
        _ => word(value),
    }
}

fn pieces(format: &Format) -> impl Iterator<Item = Tree> {
    let is_placed = !format.scope.is_empty() || format.time_unit != 0;
    let pieces = format.pieces.iter().map(|piece| match piece {
        Piece::Text(bytes) => text(bytes),
        Piece::Value(spec) => word(conversion(spec)),
        Piece::Field(field) => list("field", [text(field.to_string())]),
        Piece::RunTime { signed, bare } => list("run-time", [word(bare)]).and(signed.iter().map(word)),
    });
    is_placed.then(|| list("at", [text(&format.scope), word(format.time_unit)])).into_iter().chain(pieces)
}

/// As it was written, then `/s` if signed and `/b` if bare.
fn conversion(spec: &Spec) -> String {
    let flag = |is_set: bool, flag: &'static str| if is_set { flag } else { "" };
    let width = spec.width.map(|width| width.to_string()).unwrap_or_default();
    let precision = spec.precision.map(|precision| format!(".{precision}")).unwrap_or_default();
    let left = flag(spec.left, "-");
    let plus = flag(spec.plus, "+");
    let zero = flag(spec.zero, "0");
    format!(
        "%{left}{plus}{zero}{width}{precision}{}{}{}",
        spec.conversion,
        flag(spec.signed, "/s"),
        flag(spec.bare, "/b")
    )
}
