//! The hierarchy, unfolded from the bodies that its instances share.

use fud3_sim_ir as ir;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::typed::{self, Body, BodyId, BodyKind, Connection, Design, Reference, RouteId, ScopeId, ScopeKind, Step};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct InstanceId(u32);

/// A scope of one instance.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct At {
    pub instance: InstanceId,
    pub scope: ScopeId,
}

pub(super) struct Instance<'d> {
    pub id: BodyId,
    pub body: &'d Body,
    /// The scope above it, and how it is written there.
    pub site: Option<(At, &'d typed::Instance)>,
    /// By the ids of its body.
    children: Vec<InstanceId>,
    levels: Vec<Option<ir::ScopeId>>,
}

pub(super) struct Instances<'d> {
    design: &'d Design,
    all: Vec<Instance<'d>>,
    /// An instance of each body.
    roots: FxHashMap<BodyId, InstanceId>,
    /// The scopes of tasks.
    tasks: FxHashSet<(BodyId, ScopeId)>,
}

impl InstanceId {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn root(self) -> At {
        At { instance: self, scope: ScopeId::ROOT }
    }
}

impl<'d> std::ops::Index<InstanceId> for Instances<'d> {
    type Output = Instance<'d>;

    fn index(&self, id: InstanceId) -> &Instance<'d> {
        &self.all[id.index()]
    }
}

impl<'d> Instances<'d> {
    /// Adds a scope to the output for each package, instance and generate block.
    pub fn unfold(design: &'d Design, output: &mut ir::Design) -> Self {
        let mut this = Self { design, all: Vec::new(), roots: FxHashMap::default(), tasks: FxHashSet::default() };
        for &id in design.packages.iter().chain(&design.tops) {
            let instance = this.add(id, None);
            // An empty `$unit` would be clutter in a waveform.
            if Some(&id) != design.packages.last() || !design[id][ScopeId::ROOT].parameters.is_empty() {
                this.level(instance.root(), output);
            }
            this.unfold_scope(instance.root(), output);
        }
        this
    }

    fn add(&mut self, id: BodyId, site: Option<(At, &'d typed::Instance)>) -> InstanceId {
        let body = &self.design[id];
        let instance = InstanceId(self.all.len() as u32);
        if self.roots.insert(id, instance).is_none() {
            self.tasks.extend(body.subroutines.iter().filter(|it| it.is_task).map(|task| (id, task.scope)));
        }
        let children = vec![instance; body.instances.len()];
        self.all.push(Instance { id, body, site, children, levels: vec![None; body.scopes.len()] });
        instance
    }

    fn unfold_scope(&mut self, at: At, output: &mut ir::Design) {
        let body = self[at.instance].body;
        for &id in &body[at.scope].instances {
            let child = self.add(body[id].body, Some((at, &body[id])));
            self.all[at.instance.index()].children[id.index()] = child;
            self.level(child.root(), output);
            self.unfold_scope(child.root(), output);
        }
        for &scope in &body[at.scope].blocks {
            self.level(At { scope, ..at }, output);
            self.unfold_scope(At { scope, ..at }, output);
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = InstanceId> + use<> {
        (0..self.all.len() as u32).map(InstanceId)
    }

    /// The packages and then the tops.
    pub fn roots(&self) -> Vec<At> {
        self.design.packages.iter().chain(&self.design.tops).map(|id| self.roots[id].root()).collect()
    }

    pub fn child(&self, parent: InstanceId, id: typed::InstanceId) -> InstanceId {
        self[parent].children[id.index()]
    }

    /// The generate blocks of a scope and then its instances, which is the order that Icarus starts them in.
    pub fn below(&self, at: At) -> Vec<At> {
        let scope = &self[at.instance].body[at.scope];
        let blocks = scope.blocks.iter().map(|&scope| At { scope, ..at });
        blocks.chain(scope.instances.iter().map(|&id| self.child(at.instance, id).root())).collect()
    }

    /// The instance at the end of a route.
    pub fn follow(&self, start: InstanceId, route: Option<RouteId>) -> InstanceId {
        let Some(route) = route.map(|route| self.design[route]) else { return start };
        let from = self.follow(start, route.from);
        match (route.step, self[from].site) {
            (Step::Root, _) => self.only(route.body),
            (Step::Child(id), _) => self.child(from, id),
            (Step::Parent, Some((above, _))) => above.instance,
            (Step::Interface { port, element }, Some((above, site)))
                if let Connection::Interfaces(routes) = &site.connections[port as usize] =>
            {
                self.follow(above.instance, routes[element as usize])
            }
            _ => unreachable!("the checker has found this route"),
        }
    }

    /// The instance of a body that has just one.
    pub fn only(&self, body: BodyId) -> InstanceId {
        self.roots[&body]
    }

    /// The end of a route that begins at a virtual interface, if that names `start`. The instances on the way may have
    /// other bodies than the route knows.
    pub fn follow_by_name(&self, start: InstanceId, route: RouteId) -> Option<InstanceId> {
        let typed::Route { from, step, .. } = self.design[route];
        let Some(from) = from else { return Some(start) };
        let model = &self.design[self.design[from].body];
        let from = self.follow_by_name(start, from)?;
        match (step, self[from].site) {
            (Step::Child(id), _) => {
                let is_twin = |it: &typed::Instance| it.name == model[id].name && it.span == model[id].span;
                let twin = if std::ptr::eq(model, self[from].body) {
                    id.index()
                } else {
                    self[from].body.instances.iter().position(is_twin)?
                };
                Some(self[from].children[twin])
            }
            (Step::Interface { port, element }, Some((above, site)))
                if let Connection::Interfaces(routes) = &site.connections[port as usize] =>
            {
                Some(self.follow(above.instance, routes[element as usize]))
            }
            (_, site) => site.map(|(above, _)| above.instance),
        }
    }

    pub fn scope(&self, start: InstanceId, scope: Reference<ScopeId>) -> At {
        At { instance: self.follow(start, scope.route), scope: scope.id }
    }

    /// The output's scope for one of an instance, made now if this is the first time of asking. A scope without a name
    /// has that of its parent.
    pub fn level(&mut self, at: At, output: &mut ir::Design) -> ir::ScopeId {
        let Instance { id, body, site, ref levels, .. } = self[at.instance];
        if let Some(level) = levels[at.scope.index()] {
            return level;
        }
        let scope = &body[at.scope];
        let above = scope.parent.map(|scope| At { scope, ..at }).or(site.map(|(above, _)| above));
        let parent = above.map(|above| self.level(above, output));
        let (name, kind) = match (scope.kind, &scope.name, parent) {
            (ScopeKind::Root, ..) if matches!(body.kind, BodyKind::Package) => (&body.name, ir::ScopeKind::Package),
            (ScopeKind::Root, ..) => {
                (site.map_or(&body.name, |(_, site)| &site.name), ir::ScopeKind::Instance(body.name.clone()))
            }
            (ScopeKind::Subroutine, Some(name), _) => (name, ir::ScopeKind::Routine),
            (_, Some(name), _) => (name, ir::ScopeKind::Block),
            (_, None, parent) => return parent.expect("only a root has no parent"),
        };
        let parameters =
            scope.parameters.iter().filter(|it| !it.value.ty.is_aggregate()).filter_map(parameter).collect();
        let level = ir::ScopeId(output.scopes.len() as u32);

        let origin = ir::ScopeOrigin {
            timescale: Some((body.timescale().unit, body.timescale().precision)),
            is_procedural: scope.kind == ScopeKind::Block || self.tasks.contains(&(id, at.scope)),
        };
        output.scopes.push(ir::Scope { parameters, origin, ..ir::Scope::new(name, parent, kind) });
        self.all[at.instance.index()].levels[at.scope.index()] = Some(level);
        level
    }
}

fn parameter(typed::Parameter { name, value }: &typed::Parameter) -> Option<ir::Parameter> {
    let signed = value.ty.is_signed();
    let is_text = value.notation() == Some(typed::Notation::Text);
    Some(ir::Parameter { name: name.clone(), value: value.as_constant()?.value.to_ir(&value.ty), signed, is_text })
}
