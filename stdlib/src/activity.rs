//! Which groups and components of a compiled Calyx program are at work, going by the probes in its design.

use fud3_sim::{Entry, EntryKind, Hierarchy};

/// A probe is a `std_wire` with a `$` in its name, which no name in Calyx has. `GROUP$active` is high while that
/// group runs, and `GROUP$runs$CELL` says that the group starts that cell. An `invoke` is the group `invoke$CELL`.
pub(crate) const ACTIVE: &str = "$active";
pub(crate) const RUNS: &str = "$runs$";
/// The component's own `go`.
pub(crate) const BUSY: &str = "this$go";

/// The program's instance in the harness.
pub const MAIN: &str = "toplevel.main";

/// The components and groups of a design.
pub struct Activity {
    /// The full names of the bits that tell what is at work.
    pub probes: Vec<String>,
    main: Option<Component>,
}

struct Component {
    /// The instance, with its component.
    title: String,
    instance: String,
    go: Option<usize>,
    groups: Vec<Group>,
    cells: Vec<Component>,
}

struct Group {
    name: String,
    probe: usize,
    starts: Vec<String>,
}

/// A component or a group that is at work, with those that work for it.
pub struct Frame<'a> {
    pub name: &'a str,
    pub children: Vec<Frame<'a>>,
}

impl Activity {
    pub fn of(hierarchy: &Hierarchy) -> Self {
        let mut activity = Self { probes: Vec::new(), main: None };
        activity.main = activity.component(hierarchy, MAIN, "main", "main");
        activity
    }

    /// Whether an entry is only a probe, or a wire of one.
    pub fn is_probe(name: &str) -> bool {
        [ACTIVE, RUNS, BUSY].iter().any(|mark| name.contains(mark))
    }

    /// The name of the group whose probe an entry is, as an expression spells it.
    pub fn group_of(name: &str) -> Option<&str> {
        name.strip_suffix(ACTIVE)
    }

    /// What is at work when the [`probes`](Self::probes) have these values.
    pub fn frames(&self, values: &[bool]) -> Option<Frame<'_>> {
        self.main.as_ref()?.frame(values)
    }

    fn probe(&mut self, hierarchy: &Hierarchy, path: String) -> Option<usize> {
        hierarchy.has_signal(&path).then(|| {
            self.probes.push(path);
            self.probes.len() - 1
        })
    }

    fn component(&mut self, hierarchy: &Hierarchy, path: &str, instance: &str, module: &str) -> Option<Component> {
        let entries = hierarchy.entries(path);
        let instances = entries.iter().filter_map(|Entry { name, kind }| match kind {
            EntryKind::Instance(module) => Some((name, module)),
            _ => None,
        });
        let (wires, others): (Vec<_>, Vec<_>) = instances.partition(|(_, module)| *module == "std_wire");
        let mut go = self.probe(hierarchy, format!("{path}.{BUSY}.out"));
        // Without probes, as from another compiler, the groups that are left keep a wire for their `go` hole.
        let suffix = if go.is_some() { ACTIVE } else { "_go" };
        let mut groups = Vec::new();
        for label in wires.iter().filter_map(|(wire, _)| wire.strip_suffix(suffix)) {
            let starts =
                wires.iter().filter_map(|(wire, _)| Some(wire.strip_prefix(label)?.strip_prefix(RUNS)?.to_owned()));
            let is_group = go.is_some() || !["tdcc", "par"].contains(&label.trim_end_matches(char::is_numeric));
            let probe = is_group.then(|| self.probe(hierarchy, format!("{path}.{label}{suffix}.out"))).flatten();
            groups.extend(probe.map(|probe| Group { name: label.replace('$', " "), probe, starts: starts.collect() }));
        }
        let cells = others
            .iter()
            .filter_map(|(cell, module)| self.component(hierarchy, &format!("{path}.{cell}"), cell, module));
        let cells: Vec<_> = cells.collect();
        if go.is_none() && groups.is_empty() && cells.is_empty() {
            return None;
        }
        go = go.or_else(|| self.probe(hierarchy, format!("{path}.go")));
        let title = if instance == module { module.to_owned() } else { format!("{instance}: {module}") };
        Some(Component { title, instance: instance.into(), go, groups, cells })
    }
}

impl Component {
    /// A static component has its `go` for one cycle only, so it also counts while anything in it works.
    fn frame(&self, values: &[bool]) -> Option<Frame<'_>> {
        let active: Vec<_> = self.groups.iter().filter(|group| values[group.probe]).collect();
        let mut children: Vec<_> =
            active.iter().map(|group| Frame { name: &group.name, children: Vec::new() }).collect();
        for (cell, frame) in self.cells.iter().filter_map(|cell| Some((cell, cell.frame(values)?))) {
            match active.iter().position(|group| group.starts.contains(&cell.instance)) {
                Some(starter) => children[starter].children.push(frame),
                None => children.push(frame),
            }
        }
        (self.go.is_some_and(|go| values[go]) || !children.is_empty()).then(|| Frame { name: &self.title, children })
    }
}
