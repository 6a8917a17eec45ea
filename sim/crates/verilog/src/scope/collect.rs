//! Fills the table of a module, a block or a subroutine.

use fud3_sim_ir::SignalKind;
use fud3_sim_verilog_syntax::ast::{
    self, Decl, DimensionKind, Direction, ExprKind, Ident, IntBits, IntLiteral, ItemKind, StmtKind, TypeKind,
};
use fud3_sim_verilog_syntax::{Names, Symbol};
use fud3_source::Span;

use super::survey::{defparams, for_each_branch};
use super::{Declaration, Entry, Survey, Table, VariableSyntax, modules, ports};
use crate::error::{Result, Rule, declared_twice};
use crate::foreign::{Foreign, Level};
use crate::limits;
use crate::types::Range;

pub(crate) struct Collector<'a> {
    pub(super) names: &'a Names,
    survey: &'a Survey<'a>,
    pub(super) table: Table<'a>,
    /// Names that become nets if nothing declares them.
    connected: Vec<Ident>,
    generates: u32,
}

impl<'a> Collector<'a> {
    pub fn new(names: &'a Names, survey: &'a Survey<'a>) -> Self {
        Self { names, survey, table: Table::default(), connected: Vec::new(), generates: 0 }
    }

    pub fn finish(mut self) -> Table<'a> {
        for name in std::mem::take(&mut self.connected) {
            if !self.table.slots.contains_key(&name.name) {
                self.declare(name, Declaration::Implicit);
            }
        }
        self.table
    }

    pub(super) fn push(&mut self, name: Option<Symbol>, span: Span, declaration: Declaration<'a>) -> usize {
        self.table.entries.push(Entry { name, span, declaration });
        self.table.entries.len() - 1
    }

    pub fn declare(&mut self, name: Ident, declaration: Declaration<'a>) -> usize {
        let slot = self.push(Some(name.name), name.span, declaration);
        self.bind(name, slot);
        slot
    }

    /// Of two declarations of one name, the first counts.
    fn bind(&mut self, name: Ident, slot: usize) {
        let first = *self.table.slots.entry(name.name).or_insert(slot);
        if first != slot {
            let twice = declared_twice(&self.names[name.name], name.span, self.table.entries[first].span);
            self.table.mistakes.push(twice);
        }
    }

    pub(super) fn is_interface(&self, name: Ident) -> bool {
        let mut known = self.table.modules.iter().chain(self.survey.modules.get(&name.name));
        known.any(|module| module.name.name == name.name && module.kind == ast::ModuleKind::Interface)
            && !self.table.slots.contains_key(&name.name)
    }

    pub fn module(&mut self, module: &'a ast::Module) {
        module.imports.iter().for_each(|import| self.import(import));
        module.params.iter().for_each(|decl| self.parameters(decl));
        if let ast::Ports::Ansi(ports) = &module.ports {
            ports.iter().for_each(|port| ports::ansi_port(self, port));
        }
        let header = self.table.entries.len();
        self.items(&module.items);
        modules(&module.items).for_each(|nested| self.nested_module(nested));
        match &module.ports {
            ast::Ports::Listed(ports) => ports::listed_ports(self, ports),
            // As in Icarus, a module without any ports may call its variables outputs.
            ast::Ports::Ansi(ports) => ports::refuse_unlisted(self, |slot, direction| {
                slot < header || (ports.is_empty() && direction == Direction::Output)
            }),
        }
        let survey = self.survey;
        survey.binds.get(&module.name.name).into_iter().flatten().for_each(|instances| self.instances(instances));
    }

    fn nested_module(&mut self, module: &'a ast::Module) {
        self.table.modules.push(module);
        let has_ports = !matches!(&module.ports, ast::Ports::Ansi(ports) if ports.is_empty());
        if !has_ports && module.kind != ast::ModuleKind::Interface && !self.survey.is_instantiated(module.name.name) {
            self.declare(module.name, Declaration::Nested(module));
        }
    }

    pub fn black_box(&mut self, foreign: &'a Foreign) {
        for (name, setting) in &foreign.parameters {
            let slot = self.push(Some(name.name), name.span, Declaration::Fixed(setting));
            self.table.slots.insert(name.name, slot);
            self.table.parameters.push(slot);
        }
        self.level(&foreign.root);
        for (name, signal) in &foreign.root.signals {
            match signal.kind {
                SignalKind::Input => self.table.add_named_port(*name, Direction::Input),
                SignalKind::Output => self.table.add_named_port(*name, Direction::Output),
                _ => {}
            }
        }
    }

    /// Another language may give two things one name. Then the name stands for the signal.
    pub fn level(&mut self, level: &'a Level) {
        let externals = level.externals.iter().map(|it| (it.name, Declaration::External(it)));
        let inner = level.inner.iter().map(|it| (it.name, Declaration::Level(it)));
        let signals = level.signals.iter().map(|(name, signal)| (*name, Declaration::Signal(signal)));
        for (name, declaration) in externals.chain(inner).chain(signals) {
            let slot = self.push(Some(name.name), name.span, declaration);
            self.table.slots.insert(name.name, slot);
        }
    }

    pub fn subroutine(&mut self, routine: &'a ast::Subroutine) {
        routine.ports.iter().for_each(|decl| self.ports(decl, true));
        self.statements(&routine.decls, &routine.body);
        let listed = routine.decls.iter().filter_map(|decl| match decl {
            Decl::Port(decl) => Some(decl),
            _ => None,
        });
        for decl in routine.ports.iter().chain(listed) {
            decl.names.iter().for_each(|it| self.table.add_named_port(it.name, decl.direction));
        }
        if let Some(ty) = routine.returns.as_ref().filter(|ty| !matches!(ty.kind, TypeKind::Void)) {
            self.declare(routine.name, Declaration::Result(ty));
        }
    }

    /// The parameters of a class, which are its first entries.
    pub fn class_header(&mut self, class: &'a ast::Class) {
        class.params.iter().for_each(|decl| self.parameters(decl));
    }

    pub fn class(&mut self, class: &'a ast::Class) {
        self.class_header(class);
        self.table.qualifiers.resize(self.table.entries.len(), ast::Qualifiers::default());
        for (qualifiers, item) in &class.members {
            self.item(item);
            self.table.qualifiers.resize(self.table.entries.len(), *qualifiers);
        }
    }

    pub fn modport(&mut self, modport: &'a ast::Modport) {
        for port in modport.ports.iter().filter(|port| port.direction.is_some()) {
            self.declare(port.name, Declaration::ModportPort(port));
        }
    }

    pub fn statements(&mut self, decls: &'a [Decl], body: &'a [ast::Stmt]) {
        decls.iter().for_each(|decl| self.decl(decl));
        body.iter().for_each(|stmt| self.named_blocks(stmt));
    }

    /// Declares the blocks that no other scope lies around.
    pub fn named_blocks(&mut self, stmt: &'a ast::Stmt) {
        let visit = |stmt| self.named_blocks(stmt);
        match &stmt.kind {
            StmtKind::Block(block) if let Some(name) = block.name => _ = self.declare(name, Declaration::Block(block)),
            StmtKind::Block(block) if block.decls.is_empty() => block.body.iter().for_each(visit),
            StmtKind::If(it) => it.arms.iter().map(|(_, arm)| arm).chain(&it.otherwise).for_each(visit),
            StmtKind::Case(it) => it.items.iter().map(|(_, arm)| arm).chain(&it.default).for_each(visit),
            StmtKind::Assert(it) => it.pass.iter().chain(&it.fail).for_each(visit),
            StmtKind::RandCase(arms) => arms.iter().map(|(_, arm)| arm).for_each(visit),
            StmtKind::WaitOrder(it) => it.pass.iter().chain(&it.fail).for_each(visit),
            StmtKind::Concurrent(it) => it.pass.iter().chain(&it.fail).for_each(visit),
            StmtKind::For(it) if it.decls.is_empty() => self.named_blocks(&it.body),
            StmtKind::While(_, body)
            | StmtKind::DoWhile(body, _)
            | StmtKind::Repeat(_, body)
            | StmtKind::Forever(body)
            | StmtKind::Timed(_, body)
            | StmtKind::Wait(_, body) => self.named_blocks(body),
            _ => {}
        }
    }

    pub fn items(&mut self, items: &'a [ast::Item]) {
        self.table.items = items;
        items.iter().for_each(|item| self.item(item));
        self.name_unnamed_generates();
        for defparam in defparams(items) {
            match defparam.local {
                Some((instance, parameter)) => {
                    self.table.local_defparams.entry(instance).or_default().push((parameter, defparam.value));
                }
                None => self.table.defparams.push((defparam.target, defparam.value)),
            }
        }
    }

    fn item(&mut self, item: &'a ast::Item) {
        match &item.kind {
            ItemKind::Decl(decl) => self.decl(decl),
            ItemKind::Net(decl) => self.nets(decl),
            ItemKind::Genvar(names) => names.iter().for_each(|&name| _ = self.declare(name, Declaration::Genvar)),
            ItemKind::Subroutine(routine) => {
                routine.returns.iter().for_each(|ty| self.enum_members(ty));
                self.declare(routine.name, Declaration::Subroutine(routine));
            }
            ItemKind::Class(class) => _ = self.declare(class.name, Declaration::Class(class)),
            ItemKind::OutOfBlock(outer) => {
                let name = outer.subroutine.name;
                if let Some(first) = self.table.out_of_block.insert((outer.class.name, name.name), &outer.subroutine) {
                    self.table.mistakes.push(declared_twice(&self.names[name.name], name.span, first.name.span));
                }
            }
            ItemKind::Export(exports) => self.table.exports.push(exports),
            ItemKind::Assign(assign) => assign.assigns.iter().for_each(|(target, _)| self.connect(target)),
            ItemKind::Process(_, body) => self.named_blocks(body),
            ItemKind::Instances(instances) => self.instances(instances),
            ItemKind::Gates(gates) => {
                for gate in &gates.gates {
                    gate.name.into_iter().for_each(|name| _ = self.declare(name, Declaration::Gate));
                    gate.terminals.iter().for_each(|terminal| self.connect(terminal));
                }
            }
            ItemKind::Verification(it) => super::verification::item(self, it, item.span),
            ItemKind::Alias(nets) => nets.iter().for_each(|net| self.connect(net)),
            ItemKind::Modport(all) => all.iter().for_each(|it| _ = self.declare(it.name, Declaration::Modport(it))),
            ItemKind::GenerateIf(_)
            | ItemKind::GenerateCase(_)
            | ItemKind::GenerateFor(_)
            | ItemKind::GenerateBlock(_) => self.generate(item),
            ItemKind::Module(_)
            | ItemKind::Attribute(_)
            | ItemKind::Path(_)
            | ItemKind::TimingCheck(_)
            | ItemKind::Defparam(_)
            | ItemKind::DpiExport(_)
            | ItemKind::ElaborationTask(_)
            | ItemKind::Bind(..) => {}
        }
    }

    fn generate(&mut self, item: &'a ast::Item) {
        fn branch_names(item: &ast::Item, names: &mut Vec<Ident>) {
            for_each_branch(item, &mut |block| match directly_nested(block) {
                Some(nested) if !matches!(item.kind, ItemKind::GenerateFor(_)) => branch_names(nested, names),
                _ => names.extend(block.name),
            });
        }
        self.generates += 1;
        let slot = self.push(None, item.span, Declaration::Generate(item, self.generates));
        let mut names = Vec::new();
        branch_names(item, &mut names);
        names.into_iter().for_each(|name| self.bind(name, slot));
    }

    /// Lets `genblk1` and its like be used in hierarchical names.
    fn name_unnamed_generates(&mut self) {
        for (slot, entry) in self.table.entries.iter().enumerate() {
            if let Declaration::Generate(_, number) = entry.declaration
                && let Some(name) = self.names.find(&self.table.generate_name(slot, number, self.names))
            {
                self.table.slots.insert(name, slot);
            }
        }
    }

    pub fn instances(&mut self, instances: &'a ast::Instances) {
        for instance in &instances.instances {
            self.declare(instance.name, Declaration::Instance(instances, instance));
            // `.name` declares nothing.
            let written = instance.connections.iter().filter(|connection| !connection.implicit);
            written.flat_map(|connection| &connection.value).for_each(|value| self.connect(value));
        }
    }

    fn connect(&mut self, expr: &ast::Expr) {
        match &expr.kind {
            &ExprKind::Name(name) if !self.table.slots.contains_key(&name) => {
                self.connected.push(Ident { name, span: expr.span });
            }
            ExprKind::Concat(parts) => parts.iter().for_each(|part| self.connect(part)),
            _ => {}
        }
    }

    fn decl(&mut self, decl: &'a Decl) {
        match decl {
            Decl::Var(decl) => self.variables(decl, decl.lifetime),
            Decl::Param(decl) => self.parameters(decl),
            Decl::Typedef(ty, declarator) => {
                self.enum_members(ty);
                self.declare(declarator.name, Declaration::Typedef(ty, declarator));
            }
            Decl::Nettype(it) => {
                self.enum_members(&it.ty);
                self.declare(it.declarator.name, Declaration::Nettype(it));
            }
            Decl::ForwardTypedef(kind, name) => self.table.forward_typedefs.push((*kind, *name)),
            Decl::Import(imports) => imports.iter().for_each(|import| self.import(import)),
            Decl::Port(decl) => self.ports(decl, false),
            Decl::Let(syntax) => _ = self.declare(syntax.name, Declaration::Let(syntax)),
        }
    }

    fn import(&mut self, import: &'a ast::Import) {
        let Some(name) = import.name else { return self.table.wildcards.push(import) };
        let earlier = self.table.slots.get(&name.name).map(|&slot| self.table.entries[slot].declaration);
        match earlier {
            // Whether two packages offer the same thing is known only once their exports are.
            Some(Declaration::Import(_)) => _ = self.push(Some(name.name), name.span, Declaration::Import(import)),
            _ => _ = self.declare(name, Declaration::Import(import)),
        }
    }

    fn parameters(&mut self, decl: &'a ast::ParamDecl) {
        decl.ty.iter().for_each(|ty| self.enum_members(ty));
        for declarator in &decl.names {
            if let Some(ast::Expr { kind: ExprKind::Type(ty), .. }) = &declarator.init {
                self.enum_members(ty);
            }
            let slot = self.declare(declarator.name, Declaration::Parameter(decl, declarator));
            if !decl.local {
                self.table.parameters.push(slot);
            }
        }
    }

    fn enum_members(&mut self, ty: &'a ast::DataType) {
        match &ty.kind {
            TypeKind::Enum(enumeration) => {
                for member in &enumeration.members {
                    // What is never spelled out is never referred to. A wrong range is reported with the enum.
                    let texts = enum_member_names(member, self.names).unwrap_or_default();
                    for name in texts.iter().filter_map(|text| self.names.find(text)) {
                        self.declare(Ident { name, span: member.name.span }, Declaration::EnumMember(enumeration));
                    }
                }
            }
            TypeKind::Struct(record) => record.members.iter().for_each(|(ty, _)| self.enum_members(ty)),
            _ => {}
        }
    }

    pub fn variables(&mut self, decl: &'a ast::VarDecl, lifetime: Option<ast::Lifetime>) {
        self.enum_members(&decl.ty);
        for declarator in &decl.names {
            let plain = VariableSyntax::new(&decl.ty, declarator);
            self.variable(VariableSyntax { constant: decl.constant, lifetime, ..plain });
        }
    }

    fn nets(&mut self, decl: &'a ast::NetDecl) {
        self.enum_members(&decl.ty);
        for declarator in &decl.names {
            let plain = VariableSyntax::new(&decl.ty, declarator);
            self.variable(VariableSyntax {
                net: Some(decl.kind),
                delays: &decl.delays,
                strengths: decl.strengths,
                ..plain
            });
        }
    }

    pub(super) fn ports(&mut self, decl: &'a ast::PortDecl, in_header: bool) {
        self.enum_members(&decl.ty);
        let is_typed = !matches!(decl.ty.kind, TypeKind::Implicit);
        let is_variable = match decl.direction {
            Direction::Ref => true,
            Direction::Output => decl.var || is_typed,
            Direction::Input => decl.var,
            Direction::Inout => decl.explicit_var,
        };
        for declarator in &decl.names {
            self.variable(VariableSyntax {
                net: if is_variable { decl.net } else { decl.net.or(Some(ast::NetKind::Wire)) },
                direction: Some(decl.direction),
                constant: decl.constant,
                is_incomplete: !(in_header || is_typed || decl.var || decl.net.is_some()),
                ..VariableSyntax::new(&decl.ty, declarator)
            });
        }
    }

    /// Declares a variable, or completes a port whose direction and type are declared apart.
    fn variable(&mut self, new: VariableSyntax<'a>) {
        let name = new.declarator.name;
        if let Some(&slot) = self.table.slots.get(&name.name)
            && let Declaration::Variable(old) = &mut self.table.entries[slot].declaration
        {
            let [port, data] = if old.direction.is_some() { [*old, new] } else { [new, *old] };
            if port.is_incomplete && data.direction.is_none() {
                *old = VariableSyntax { direction: port.direction, port_type: Some(port.ty), ..data };
                if let Some(value) = &port.declarator.init {
                    let message = "this port is declared again with its type, and only that may give it a value";
                    self.table.mistakes.push(Rule::Port.at(value.span, message));
                }
                if !port.declarator.unpacked.is_empty() && data.declarator.unpacked.is_empty() {
                    let message = format!("`{}` is an array as a port, and not here", &self.names[name.name]);
                    self.table.mistakes.push(Rule::Port.at(data.declarator.name.span, message));
                }
                return;
            }
        }
        self.declare(name, Declaration::Variable(new));
    }
}

/// The conditional that a branch consists of, as in `else if`. It opens no scope of its own.
pub(crate) fn directly_nested(block: &ast::GenerateBlock) -> Option<&ast::Item> {
    match &block.items[..] {
        [item] if block.bare && matches!(item.kind, ItemKind::GenerateIf(_) | ItemKind::GenerateCase(_)) => Some(item),
        _ => None,
    }
}

/// The names of `a`, `a[3]` or `a[2:4]`.
pub(crate) fn enum_member_names(member: &ast::EnumMember, names: &Names) -> Result<Vec<String>> {
    let name = &names[member.name.name];
    let number = |expr: &ast::Expr| match expr.kind {
        ExprKind::Int(IntLiteral { bits: IntBits::Small(number), .. }) if number < limits::COPIES => Ok(number as i32),
        _ => Rule::Range.fail(expr.span, format!("the range of `{name}` needs plain numbers below {}", limits::COPIES)),
    };
    let range = match member.range.as_ref().map(|dimension| &dimension.kind) {
        None => return Ok(vec![name.to_owned()]),
        Some(DimensionKind::Range(left, right)) => Range { left: number(left)?, right: number(right)? },
        Some(DimensionKind::Size(size)) if number(size)? > 0 => Range { left: 0, right: number(size)? - 1 },
        Some(_) => return Rule::Range.fail(member.name.span, format!("the range of `{name}` is empty")),
    };
    Ok(range.indices().map(|index| format!("{name}{index}")).collect())
}
