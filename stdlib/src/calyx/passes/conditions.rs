//! `simplify-with-control`: replaces the comb group of an `if` or a `while` by a cycle that stores the condition.
//!
//! A comb group lasts as long as its statement. One cycle stands for that unless the body reads its results, and
//! then a flag keeps those assignments active. Statements share a stored condition only if they cannot run at once.

use calyx_ir::{self as ir, Builder, Canonical, Control, Guard, Id, RRC};
use rustc_hash::{FxHashMap, FxHashSet};

use super::control::{self, Use, bottom_up, children};
use super::wiring::{self, Access, Drivers, Port, assign, key};

pub fn run(component: &mut ir::Component, library: &ir::LibrarySignatures) {
    if component.comb_groups.is_empty() {
        return;
    }
    let control = component.control.clone();
    let mut concurrent = FxHashSet::default();
    comb_groups(&control.borrow(), &mut concurrent);
    let mut lent = FxHashMap::default();
    let continuous = Drivers::of(&component.continuous_assignments);
    find_lent(&control.borrow(), &continuous, &mut FxHashMap::default(), &mut lent);

    let builder = Builder::new(component, library);
    let mut simplifier = Simplifier { builder, concurrent, lent, tests: FxHashMap::default() };
    bottom_up(&mut control.borrow_mut(), &mut |statement| simplifier.simplify(statement));
}

fn comb_group_of(statement: &Control) -> Option<&RRC<ir::CombGroup>> {
    match statement {
        Control::If(ir::If { cond, .. }) | Control::While(ir::While { cond, .. }) => cond.as_ref(),
        _ => None,
    }
}

/// The comb groups of the conditions in a statement. Notes those that two threads use.
fn comb_groups(statement: &Control, concurrent: &mut FxHashSet<Id>) -> FxHashSet<Id> {
    let mut found: FxHashSet<Id> = comb_group_of(statement).map(|group| group.borrow().name()).into_iter().collect();
    for child in children(statement) {
        for group in comb_groups(child, concurrent) {
            if !found.insert(group) && matches!(statement, Control::Par(_)) {
                concurrent.insert(group);
            }
        }
    }
    found
}

/// Finds, for each comb group, the ports that it drives for the bodies of its statements. `enclosing` gives the
/// comb group that drives each port at this place.
fn find_lent(
    statement: &Control,
    continuous: &Drivers,
    enclosing: &mut FxHashMap<Canonical, Id>,
    lent: &mut FxHashMap<Id, Vec<Port>>,
) {
    if !enclosing.is_empty() {
        let mut access = Access::default();
        control::own_uses(statement, &mut |used: Use<'_>| access.add(used));
        for (name, port) in wiring::cone(access.reads.into_values(), &[continuous]) {
            if let Some(&group) = enclosing.get(&name)
                && !access.writes.contains_key(&name)
            {
                lent.entry(group).or_default().push(port);
            }
        }
    }
    let mut hidden = Vec::new();
    if let Some(group) = comb_group_of(statement) {
        let group = group.borrow();
        for port in group.assignments.iter().map(|assignment| key(&assignment.dst)) {
            hidden.push((port.clone(), enclosing.insert(port, group.name())));
        }
    }
    for child in children(statement) {
        find_lent(child, continuous, enclosing, lent);
    }
    for (port, outer) in hidden.into_iter().rev() {
        match outer {
            Some(group) => enclosing.insert(port, group),
            None => enclosing.remove(&port),
        };
    }
}

/// The cycle that evaluates a comb group, and the register for each condition that it stores.
struct Test {
    group: RRC<ir::StaticGroup>,
    stored: FxHashMap<Canonical, Port>,
}

struct Simplifier<'a> {
    builder: Builder<'a>,
    concurrent: FxHashSet<Id>,
    lent: FxHashMap<Id, Vec<Port>>,
    tests: FxHashMap<Id, Test>,
}

impl Simplifier<'_> {
    fn simplify(&mut self, statement: &mut Control) {
        let (Control::If(ir::If { port, cond, .. }) | Control::While(ir::While { port, cond, .. })) = statement else {
            return;
        };
        let Some(comb_group) = cond.take() else { return };
        let comb_group = comb_group.borrow();
        let (test, stored) = self.test(&comb_group, port);
        *port = stored;
        if let Control::While(ir::While { body, .. }) = statement {
            **body = Control::seq(vec![body.take_control(), Control::static_enable(test.clone())]);
        }
        let mut steps = vec![Control::static_enable(test), statement.take_control()];
        if let Some([raise, lower]) = self.keep_active(&comb_group) {
            steps.insert(1, raise);
            steps.push(lower);
        }
        *statement = Control::seq(steps);
    }

    fn test(&mut self, comb_group: &ir::CombGroup, condition: &Port) -> (RRC<ir::StaticGroup>, Port) {
        let name = comb_group.name();
        if self.concurrent.contains(&name) {
            self.tests.remove(&name);
        }
        let builder = &mut self.builder;
        let test = self.tests.entry(name).or_insert_with(|| {
            let group = builder.add_static_group(name, 1);
            group.borrow_mut().assignments = comb_group.assignments.iter().cloned().map(Into::into).collect();
            Test { group, stored: FxHashMap::default() }
        });
        let stored = test.stored.entry(key(condition)).or_insert_with(|| {
            let register = builder.add_primitive("comb_reg", "std_reg", &[1]);
            test.group.borrow_mut().assignments.extend(store(&register.borrow(), condition.clone(), builder));
            register.borrow().get("out")
        });
        (test.group.clone(), stored.clone())
    }

    /// Drives what a comb group lends to a body while a flag is up. Gives the statements that raise and lower it.
    fn keep_active(&mut self, comb_group: &ir::CombGroup) -> Option<[Control; 2]> {
        let lent = self.lent.get(&comb_group.name())?.iter().cloned();
        let continuous = Drivers::of(&self.builder.component.continuous_assignments);
        let needed = wiring::cone(lent, &[&Drivers::of(&comb_group.assignments), &continuous]);
        let flag = self.builder.add_primitive(format!("{}_active", comb_group.name()), "std_reg", &[1]);
        let flag = flag.borrow();
        for assignment in comb_group.assignments.iter().filter(|it| needed.contains_key(&key(&it.dst))) {
            let mut assignment = assignment.clone();
            *assignment.guard &= Guard::port(flag.get("out"));
            self.builder.component.continuous_assignments.push(assignment);
        }
        Some([1, 0].map(|level| {
            let group = self.builder.add_static_group("with", 1);
            let level = wiring::constant(&mut self.builder, level, 1);
            group.borrow_mut().assignments = store(&flag, level, &mut self.builder).into();
            Control::static_enable(group)
        }))
    }
}

fn store<T>(register: &ir::Cell, value: Port, builder: &mut Builder<'_>) -> [ir::Assignment<T>; 2] {
    [
        assign(register.get("in"), Guard::True, value),
        assign(register.get("write_en"), Guard::True, wiring::one(builder)),
    ]
}
