//! Gathers the tasks of each branch into as few visits to it as their dependencies allow.

/// Tasks are numbered from 0, and groups too.
pub(super) struct Dependencies {
    /// The tasks that each must follow.
    pub before: Vec<Vec<usize>>,
    /// The branch that each lies in, if any.
    pub groups: Vec<Option<usize>>,
    pub group_count: usize,
}

/// Splits the tasks into units, in an order that the dependencies allow. A unit is one task that is in no group,
/// or sorted tasks of one group. A group is split only if it depends on its own results through something else.
pub(super) fn cluster(dependencies: &Dependencies) -> Vec<Vec<usize>> {
    let mut state = State::new(dependencies);
    let exported = |&task: &usize| state.after[task].iter().any(|&user| state.crosses(task, user));
    let mut exported: Vec<usize> = (0..state.done.len()).filter(exported).rev().collect();
    loop {
        if let Some(task) = state.free.pop() {
            state.finish(task);
            state.units.push(vec![task]);
        } else if let Some(group) = state.unblocked.pop() {
            state.visit(group);
        } else {
            // Each group that is left waits for another. One that something outside it waits for goes in part.
            while exported.pop_if(|task| state.done[*task]).is_some() {}
            let Some(&task) = exported.last() else { return state.units };
            state.visit(state.holding_up(task));
        }
    }
}

struct State<'a> {
    dependencies: &'a Dependencies,
    after: Vec<Vec<usize>>,
    done: Vec<bool>,
    /// For each task, its dependencies that are not done.
    waiting: Vec<usize>,
    /// For each group, those of its tasks that lie outside it.
    blocked: Vec<usize>,
    /// The tasks that wait for nothing, in no group and in each.
    free: Vec<usize>,
    ready: Vec<Vec<usize>>,
    unblocked: Vec<usize>,
    units: Vec<Vec<usize>>,
}

impl<'a> State<'a> {
    fn new(dependencies: &'a Dependencies) -> Self {
        let tasks = dependencies.before.len();
        let groups = dependencies.group_count;
        let mut state = Self {
            dependencies,
            after: vec![Vec::new(); tasks],
            done: vec![false; tasks],
            waiting: dependencies.before.iter().map(Vec::len).collect(),
            blocked: vec![0; groups],
            free: Vec::new(),
            ready: vec![Vec::new(); groups],
            unblocked: Vec::new(),
            units: Vec::new(),
        };
        for (task, before) in dependencies.before.iter().enumerate() {
            for &earlier in before {
                state.after[earlier].push(task);
                if let Some(group) = dependencies.groups[task] {
                    state.blocked[group] += usize::from(state.crosses(earlier, task));
                }
            }
            if before.is_empty() {
                state.release(task);
            }
        }
        state.unblocked = (0..groups).filter(|&group| state.blocked[group] == 0).collect();
        state
    }

    fn crosses(&self, from: usize, to: usize) -> bool {
        self.dependencies.groups[from] != self.dependencies.groups[to]
    }

    fn release(&mut self, task: usize) {
        self.dependencies.groups[task].map_or(&mut self.free, |group| &mut self.ready[group]).push(task);
    }

    fn finish(&mut self, task: usize) {
        self.done[task] = true;
        for user in std::mem::take(&mut self.after[task]) {
            self.waiting[user] -= 1;
            if self.waiting[user] == 0 {
                self.release(user);
            }
            if let Some(group) = self.dependencies.groups[user]
                && self.crosses(task, user)
            {
                self.blocked[group] -= 1;
                self.unblocked.extend((self.blocked[group] == 0).then_some(group));
            }
        }
    }

    /// Does all that can be done in a group.
    fn visit(&mut self, group: usize) {
        let mut unit = Vec::new();
        while let Some(task) = self.ready[group].pop() {
            self.finish(task);
            unit.push(task);
        }
        unit.sort_unstable();
        self.units.push(unit);
    }

    /// The group of a ready task that this one waits for.
    fn holding_up(&self, mut task: usize) -> usize {
        while let Some(&earlier) = self.dependencies.before[task].iter().find(|&&earlier| !self.done[earlier]) {
            task = earlier;
        }
        self.dependencies.groups[task].expect("a ready task in no group would have been done")
    }
}
