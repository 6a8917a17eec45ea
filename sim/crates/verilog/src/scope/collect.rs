//! Finds the names that a module, a block or a subroutine declares.

mod ports;

use fud3_sim_verilog_syntax::ast::{self, Decl, Direction, ExprKind, Ident, ItemKind, StmtKind, TypeKind};
use fud3_sim_verilog_syntax::{Names, Symbol};
use fud3_source::Span;

use super::{Declaration, Entry, Table, VariableSyntax};
use crate::declare::enum_member_names;
use crate::error::Result;
use crate::hierarchy::directly_nested;
use crate::survey::{Survey, declared_twice, for_each_branch, for_each_child, modules};

pub(crate) struct Collector<'a, 's> {
    names: &'a Names,
    survey: &'s Survey<'a>,
    table: Table<'a>,
    /// Names that become nets if nothing declares them.
    connected: Vec<Ident>,
    generates: u32,
}

impl<'a, 's> Collector<'a, 's> {
    pub fn new(names: &'a Names, survey: &'s Survey<'a>) -> Self {
        Self { names, survey, table: Table::default(), connected: Vec::new(), generates: 0 }
    }

    pub fn finish(mut self) -> Table<'a> {
        for name in std::mem::take(&mut self.connected) {
            if !self.table.slots.contains_key(&name.name) {
                let slot = self.push(Some(name.name), name.span, Declaration::Implicit);
                self.table.slots.insert(name.name, slot);
            }
        }
        self.table
    }

    fn push(&mut self, name: Option<Symbol>, span: Span, declaration: Declaration<'a>) -> usize {
        self.table.entries.push(Entry { name, span, declaration });
        self.table.entries.len() - 1
    }

    pub fn declare(&mut self, name: Ident, declaration: Declaration<'a>) -> Result<usize> {
        let slot = self.push(Some(name.name), name.span, declaration);
        self.bind(name, slot)?;
        Ok(slot)
    }

    fn bind(&mut self, name: Ident, slot: usize) -> Result<()> {
        match self.table.slots.insert(name.name, slot) {
            Some(first) if first != slot => {
                declared_twice(&self.names[name.name], name.span, self.table.entries[first].span)
            }
            _ => Ok(()),
        }
    }

    pub fn module(&mut self, module: &'a ast::Module) -> Result<()> {
        module.refusal.clone().map_or(Ok(()), Err)?;
        module.imports.iter().try_for_each(|import| self.import(import))?;
        module.params.iter().try_for_each(|decl| self.parameters(decl))?;
        if let ast::Ports::Ansi(ports) = &module.ports {
            ports.iter().try_for_each(|port| self.ansi_port(port))?;
        }
        self.items(&module.items)?;
        modules(&module.items).try_for_each(|nested| self.nested_module(nested))?;
        if let ast::Ports::Listed(ports) = &module.ports {
            ports.iter().try_for_each(|port| self.listed_port(port))?;
        }
        let bound = self.survey.binds.get(&module.name.name).into_iter().flatten();
        bound.copied().try_for_each(|instances| self.instances(instances))
    }

    fn nested_module(&mut self, module: &'a ast::Module) -> Result<()> {
        self.table.modules.push(module);
        let has_ports = !matches!(&module.ports, ast::Ports::Ansi(ports) if ports.is_empty());
        if !has_ports
            && module.kind != ast::ModuleKind::Interface
            && !self.survey.instantiated.contains(&module.name.name)
        {
            self.declare(module.name, Declaration::Nested(module))?;
        }
        Ok(())
    }

    pub fn subroutine(&mut self, routine: &'a ast::Subroutine) -> Result<()> {
        routine.ports.iter().try_for_each(|decl| self.ports(decl))?;
        self.statements(&routine.decls, &routine.body)?;
        let listed = routine.decls.iter().filter_map(|decl| match decl {
            Decl::Port(decl) => Some(decl),
            _ => None,
        });
        for decl in routine.ports.iter().chain(listed) {
            decl.names.iter().for_each(|it| self.add_named_port(it.name.name, decl.direction));
        }
        match &routine.returns {
            Some(ty) if !matches!(ty.kind, TypeKind::Void) => {
                self.declare(routine.name, Declaration::Result(ty)).map(drop)
            }
            _ => Ok(()),
        }
    }

    pub fn modport(&mut self, modport: &'a ast::Modport) -> Result<()> {
        let mut data = modport.ports.iter().filter(|port| port.direction.is_some());
        data.try_for_each(|port| self.declare(port.name, Declaration::ModportPort(port)).map(drop))
    }

    pub fn statements(&mut self, decls: &'a [Decl], body: &'a [ast::Stmt]) -> Result<()> {
        decls.iter().try_for_each(|decl| self.decl(decl))?;
        body.iter().try_for_each(|stmt| self.named_blocks(stmt))
    }

    /// Declares the blocks that no other scope lies around.
    pub fn named_blocks(&mut self, stmt: &'a ast::Stmt) -> Result<()> {
        match &stmt.kind {
            StmtKind::Block(block) if let Some(name) = block.name => {
                self.declare(name, Declaration::Block(block)).map(drop)
            }
            StmtKind::Block(block) if !block.decls.is_empty() => Ok(()),
            StmtKind::For(it) if !it.decls.is_empty() => Ok(()),
            StmtKind::Foreach(_) => Ok(()),
            _ => {
                let mut result = Ok(());
                for_each_child(stmt, &mut |child| {
                    if result.is_ok() {
                        result = self.named_blocks(child);
                    }
                });
                result
            }
        }
    }

    pub fn items(&mut self, items: &'a [ast::Item]) -> Result<()> {
        self.table.items = items;
        items.iter().try_for_each(|item| self.item(item))?;
        self.name_unnamed_generates();
        Ok(())
    }

    fn item(&mut self, item: &'a ast::Item) -> Result<()> {
        match &item.kind {
            ItemKind::Decl(decl) => self.decl(decl)?,
            ItemKind::Net(decl) => self.nets(decl)?,
            ItemKind::Genvar(names) => {
                names.iter().try_for_each(|&name| self.declare(name, Declaration::Genvar).map(drop))?;
            }
            ItemKind::Subroutine(routine) => {
                routine.returns.iter().try_for_each(|ty| self.enum_members(ty))?;
                self.declare(routine.name, Declaration::Subroutine(routine))?;
            }
            ItemKind::Export(exports) => self.table.exports.push(exports),
            ItemKind::Assign(assign) => assign.assigns.iter().for_each(|(target, _)| self.connect(target)),
            ItemKind::Process(_, body) => self.named_blocks(body)?,
            ItemKind::Instances(instances) => self.instances(instances)?,
            ItemKind::Gates(gates) => {
                for gate in &gates.gates {
                    gate.name.map(|name| self.declare(name, Declaration::Gate)).transpose()?;
                    gate.terminals.iter().for_each(|terminal| self.connect(terminal));
                }
            }
            ItemKind::Modport(modports) => {
                modports.iter().try_for_each(|it| self.declare(it.name, Declaration::Modport(it)).map(drop))?;
            }
            ItemKind::GenerateIf(_)
            | ItemKind::GenerateCase(_)
            | ItemKind::GenerateFor(_)
            | ItemKind::GenerateBlock(_) => {
                self.generate(item)?;
            }
            ItemKind::Module(_) | ItemKind::Defparam(_) | ItemKind::ElaborationTask(_) | ItemKind::Bind(..) => {}
        }
        Ok(())
    }

    fn generate(&mut self, item: &'a ast::Item) -> Result<()> {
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
        names.into_iter().try_for_each(|name| self.bind(name, slot))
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

    pub fn instances(&mut self, instances: &'a ast::Instances) -> Result<()> {
        for instance in &instances.instances {
            self.declare(instance.name, Declaration::Instance(instances, instance))?;
            instance.connections.iter().flat_map(|it| &it.value).for_each(|value| self.connect(value));
        }
        Ok(())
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

    fn decl(&mut self, decl: &'a Decl) -> Result<()> {
        match decl {
            Decl::Var(decl) => self.variables(decl),
            Decl::Param(decl) => self.parameters(decl),
            Decl::Typedef(ty, declarator) => {
                self.enum_members(ty)?;
                self.declare(declarator.name, Declaration::Typedef(ty, declarator)).map(drop)
            }
            Decl::Import(imports) => imports.iter().try_for_each(|import| self.import(import)),
            Decl::Port(decl) => self.ports(decl),
            Decl::ForwardTypedef(..) => Ok(()),
            Decl::Let(syntax) => self.declare(syntax.name, Declaration::Let(syntax)).map(drop),
        }
    }

    fn import(&mut self, import: &'a ast::Import) -> Result<()> {
        let Some(name) = import.name else {
            self.table.wildcards.push(import);
            return Ok(());
        };
        let earlier = self.table.slots.get(&name.name).map(|&slot| self.table.entries[slot].declaration);
        match earlier {
            Some(Declaration::Import(_)) => Ok(()),
            _ => self.declare(name, Declaration::Import(import)).map(drop),
        }
    }

    fn parameters(&mut self, decl: &'a ast::ParamDecl) -> Result<()> {
        decl.ty.iter().try_for_each(|ty| self.enum_members(ty))?;
        for declarator in &decl.names {
            if let Some(ast::Expr { kind: ExprKind::Type(ty), .. }) = &declarator.init {
                self.enum_members(ty)?;
            }
            let slot = self.declare(declarator.name, Declaration::Parameter(decl, declarator))?;
            if !decl.local {
                self.table.parameters.push(slot);
            }
        }
        Ok(())
    }

    fn enum_members(&mut self, ty: &'a ast::DataType) -> Result<()> {
        match &ty.kind {
            TypeKind::Enum(enumeration) => {
                for member in &enumeration.members {
                    for text in enum_member_names(member, self.names)? {
                        // What is never spelled out is never referred to.
                        let Some(name) = self.names.find(&text) else { continue };
                        self.declare(Ident { name, span: member.name.span }, Declaration::EnumMember(enumeration))?;
                    }
                }
                Ok(())
            }
            TypeKind::Struct(record) => record.members.iter().try_for_each(|(ty, _)| self.enum_members(ty)),
            _ => Ok(()),
        }
    }

    pub fn variables(&mut self, decl: &'a ast::VarDecl) -> Result<()> {
        self.enum_members(&decl.ty)?;
        decl.names.iter().try_for_each(|declarator| {
            let plain = VariableSyntax::new(&decl.ty, declarator);
            self.variable(VariableSyntax { constant: decl.constant, lifetime: decl.lifetime, ..plain })
        })
    }

    fn nets(&mut self, decl: &'a ast::NetDecl) -> Result<()> {
        self.enum_members(&decl.ty)?;
        decl.names.iter().try_for_each(|declarator| {
            let plain = VariableSyntax::new(&decl.ty, declarator);
            self.variable(VariableSyntax { net: Some(decl.kind), delays: &decl.delays, ..plain })
        })
    }

    fn ports(&mut self, decl: &'a ast::PortDecl) -> Result<()> {
        self.enum_members(&decl.ty)?;
        let typed = !matches!(decl.ty.kind, TypeKind::Implicit);
        let variable = decl.var || decl.direction == Direction::Ref || (decl.direction == Direction::Output && typed);
        let net = decl.net.or((!variable).then_some(ast::NetKind::Wire));
        decl.names.iter().try_for_each(|declarator| {
            let plain = VariableSyntax::new(&decl.ty, declarator);
            self.variable(VariableSyntax { net, direction: Some(decl.direction), ..plain })
        })
    }

    /// Declares a variable, or completes a port whose direction and type are declared apart.
    fn variable(&mut self, new: VariableSyntax<'a>) -> Result<()> {
        let name = new.declarator.name;
        if let Some(&slot) = self.table.slots.get(&name.name)
            && let Declaration::Variable(old) = &mut self.table.entries[slot].declaration
            && old.direction.is_some() != new.direction.is_some()
            && old.port_type.is_none()
            && old.port.is_none()
        {
            let (port, data) = if old.direction.is_some() { (*old, new) } else { (new, *old) };
            *old = VariableSyntax { direction: port.direction, port_type: Some(port.ty), ..data };
            return Ok(());
        }
        self.declare(name, Declaration::Variable(new)).map(drop)
    }
}
