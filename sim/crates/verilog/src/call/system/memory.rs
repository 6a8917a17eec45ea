//! The system tasks that take whole memories or scopes: `$readmemh` and its family, `$fread` and `$dumpvars`.

use fud3_sim_ir::{self as ir, Argument, Builtin, VarId};
use fud3_sim_verilog_syntax::ast::{self, ExprKind};

use super::SystemCall;
use crate::build;
use crate::call::Copies;
use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::expr::{Meaning, Operand};
use crate::types::Type;

/// The index of a memory's first stored element.
fn first_index(ty: &Type) -> i32 {
    if let Type::Array(_, range) = ty { range.low() } else { 0 }
}

fn holds_vectors(ty: &Type) -> bool {
    ty.element().is_some_and(|element| element.is_packed() || holds_vectors(element))
}

impl Elaborator<'_> {
    pub(super) fn memory_call(&mut self, call: SystemCall) -> Result<Option<Operand>> {
        match call.name {
            "$readmemh" | "$readmemb" | "$writememh" | "$writememb" => self.memory_file(call).map(Some),
            "$fread" => self.read_bytes(call).map(Some),
            "$dumpvars" => self.dump_variables(call).map(Some),
            _ => Ok(None),
        }
    }

    fn memory_file(&mut self, call: SystemCall) -> Result<Operand> {
        let args = self.plain_arguments(call.name, call.args, 2..=4, call.span)?;
        let mut arguments = vec![Argument::In(self.assigned(args[0], &Type::Text)?)];
        let memory = self.operand(args[1])?;
        if !holds_vectors(&memory.ty) {
            return error(
                args[1].span,
                format!("`{}` needs an unpacked array of vectors, not a {}", call.name, memory.ty),
            );
        }
        let (radix, first) = (if call.name.ends_with('h') { 16 } else { 2 }, first_index(&memory.ty));
        let signed_keys = matches!(&memory.ty, Type::Associative(_, key) if key.is_signed());
        let callee = if call.name.starts_with("$read") {
            arguments.push(Argument::Ref(self.place(memory, args[1].span)?));
            Builtin::ReadMemory { radix, first, signed_keys }
        } else {
            arguments.push(Argument::In(memory.finish()));
            Builtin::WriteMemory { radix, first, signed_keys }
        };
        for address in &args[2..] {
            arguments.push(Argument::In(self.assigned(address, &Type::int())?));
        }
        self.effect(Type::Void, callee, arguments, Copies::default(), call.span)
    }

    fn read_bytes(&mut self, call: SystemCall) -> Result<Operand> {
        let (given, optional) = call.args.split_at(call.args.len().min(2));
        let [destination, file] = self.exactly(SystemCall { args: given, ..call })?;
        let target = self.variable_target(destination)?;
        let is_memory = matches!(&target.ty, Type::Array(element, _) if element.is_packed());
        if !(is_memory || target.ty.is_packed()) || optional.len() > 2 {
            return error(call.span, "`$fread` takes a vector or a memory, a file, and perhaps a start and a count");
        }
        let first = first_index(&target.ty);
        let mut arguments = vec![
            Argument::Ref(self.place(target, destination.span)?),
            Argument::In(self.assigned(file, &Type::int())?),
        ];
        for (arg, default) in optional.iter().zip([first, i32::MAX]) {
            let value =
                arg.value.as_ref().map_or(Ok(build::int(default.into())), |value| self.assigned(value, &Type::int()));
            arguments.push(Argument::In(value?));
        }
        self.effect(Type::int(), Builtin::ReadBytes { first }, arguments, Copies::default(), call.span)
    }

    fn dump_variables(&mut self, call: SystemCall) -> Result<Operand> {
        let args = self.plain_arguments(call.name, call.args, 0..=usize::MAX, call.span)?;
        let (mut depth, mut scopes, mut signals) = (None, Vec::new(), Vec::new());
        for (position, &arg) in args.iter().enumerate() {
            match self.watching(|this| this.meaning(arg))? {
                Meaning::Scope(scope) => scopes.push(self[scope].level),
                Meaning::Scopes(array) => {
                    let mut elements = Vec::new();
                    array.elements.iter().for_each(|element| element.collect_scopes(&mut elements));
                    scopes.extend(elements.into_iter().map(|scope| self[scope].level));
                }
                Meaning::Root => scopes.extend(self.tops.iter().map(|&top| self[top].level)),
                Meaning::Value(value) if position == 0 => depth = Some(self.convert(value, &Type::int(), arg.span)?),
                Meaning::Value(value) => {
                    let mut vars = Vec::new();
                    build::place(&value.finish()).inspect(|place| place.for_each_var(&mut |var| vars.push(var)));
                    for var in vars {
                        signals.push((self.level_of(arg, var)?, var));
                    }
                }
                Meaning::Type(_) => return error(arg.span, "a type cannot be dumped"),
            }
        }
        self.task(Builtin::DumpVars { scopes, signals }, depth, call.span)
    }

    /// The level at which a name finds a variable, which ports may show at several.
    fn level_of(&mut self, name: &ast::Expr, var: VarId) -> Result<ir::ScopeId> {
        let start = match &name.kind {
            ExprKind::Index(base, _) => return self.level_of(base, var),
            ExprKind::Member(base, _) if let Meaning::Scope(scope) = self.prefix(base)? => scope,
            _ => self.scope,
        };
        let mut levels = std::iter::successors(Some(start), |&scope| self[scope].outer).map(|scope| self[scope].level);
        let shows =
            |level: &ir::ScopeId| self.design.scopes[level.index()].signals.iter().any(|signal| signal.var == var);
        Ok(levels.find(shows).unwrap_or(self.design.vars[var.index()].scope))
    }
}
