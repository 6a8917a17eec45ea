//! The planner's view of [`Rules`]: each question is asked once, and values become small numbers.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::{Graph, OpId, OpRules, PortTag, Rules, StateId, TagRule};

/// An interned tag value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Val(usize);

/// An error that matters only if the chosen plan depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Deferred(usize);

/// An op's rules.
pub(super) struct Spec {
    /// The cost, scaled so that a free op still weighs something and is never used in vain.
    pub weight: u64,
    pub demands: Vec<(PortTag, Val)>,
    pub tags: Vec<(PortTag, TagRule<Val>)>,
    pub when: Option<Vec<PortTag>>,
    pub has_late_tag: bool,
}

/// Where a tag of an output gets its value.
pub(super) enum Setter<'a> {
    Rule(&'a TagRule<Val>),
    CarriedFrom(usize),
    Default,
}

type Reads = Vec<(PortTag, Val)>;
type Memo<K, T> = RefCell<FxHashMap<K, Result<T, Deferred>>>;

pub(super) struct Oracle<'a, R: Rules> {
    pub graph: &'a Graph,
    rules: &'a R,
    specs: Vec<OnceCell<Spec>>,
    ids: RefCell<FxHashMap<R::Value, Val>>,
    values: RefCell<Vec<R::Value>>,
    errors: RefCell<Vec<R::Error>>,
    defaults: Memo<(StateId, usize), Val>,
    whens: Memo<(OpId, Reads), bool>,
    tags: Memo<(OpId, PortTag, Reads), Val>,
}

impl<'a, R: Rules> Oracle<'a, R> {
    pub fn new(graph: &'a Graph, rules: &'a R) -> Self {
        Self {
            graph,
            rules,
            specs: graph.ops.iter().map(|_| OnceCell::new()).collect(),
            ids: RefCell::default(),
            values: RefCell::default(),
            errors: RefCell::default(),
            defaults: RefCell::default(),
            whens: RefCell::default(),
            tags: RefCell::default(),
        }
    }

    pub fn intern(&self, value: &R::Value) -> Val {
        *self.ids.borrow_mut().entry(value.clone()).or_insert_with(|| {
            let mut values = self.values.borrow_mut();
            values.push(value.clone());
            Val(values.len() - 1)
        })
    }

    pub fn value(&self, val: Val) -> R::Value {
        self.values.borrow()[val.0].clone()
    }

    pub fn error(&self, deferred: Deferred) -> R::Error {
        self.errors.borrow()[deferred.0].clone()
    }

    /// Evaluates an op's rules, for [`spec`](Self::spec).
    pub fn load(&self, op: OpId) -> Result<(), R::Error> {
        if self.specs[op.0].get().is_none() {
            let rules = self.rules.op(op)?;
            self.specs[op.0].get_or_init(|| self.intern_rules(rules));
        }
        Ok(())
    }

    pub fn spec(&self, op: OpId) -> &Spec {
        self.specs[op.0].get().expect("every op on a route is loaded")
    }

    pub fn setter(&self, op: OpId, output: PortTag) -> Setter<'_> {
        if let Some((_, rule)) = self.spec(op).tags.iter().find(|(at, _)| *at == output) {
            return Setter::Rule(rule);
        }
        let op = self.graph.op(op);
        let state = op.outputs[output.port].state;
        let carrier = op.inputs.iter().position(|port| port.state == state);
        carrier.map_or(Setter::Default, Setter::CarriedFrom)
    }

    pub fn default(&self, state: StateId, tag: usize) -> Result<Val, Deferred> {
        *self
            .defaults
            .borrow_mut()
            .entry((state, tag))
            .or_insert_with(|| self.defer(self.rules.default(state, tag)).map(|value| self.intern(&value)))
    }

    pub fn when(&self, op: OpId, reads: Reads) -> Result<bool, Deferred> {
        *self
            .whens
            .borrow_mut()
            .entry((op, reads))
            .or_insert_with_key(|(_, reads)| self.defer(self.rules.when(op, &self.values_of(reads))))
    }

    pub fn tag(&self, op: OpId, output: PortTag, reads: Reads) -> Result<Val, Deferred> {
        *self.tags.borrow_mut().entry((op, output, reads)).or_insert_with_key(|(_, _, reads)| {
            let value = self.rules.tag(op, output, &self.values_of(reads));
            self.defer(value).map(|value| self.intern(&value))
        })
    }

    pub fn values_of(&self, tags: &[(PortTag, Val)]) -> Vec<(PortTag, R::Value)> {
        tags.iter().map(|&(at, val)| (at, self.value(val))).collect()
    }

    pub fn intern_all<K: Copy>(&self, tags: &[(K, R::Value)]) -> Vec<(K, Val)> {
        tags.iter().map(|(at, value)| (*at, self.intern(value))).collect()
    }

    fn defer<T>(&self, result: Result<T, R::Error>) -> Result<T, Deferred> {
        result.map_err(|error| {
            let mut errors = self.errors.borrow_mut();
            errors.push(error);
            Deferred(errors.len() - 1)
        })
    }

    fn intern_rules(&self, rules: OpRules<R::Value>) -> Spec {
        let intern_rule = |rule| match rule {
            TagRule::Fixed(value) => TagRule::Fixed(self.intern(&value)),
            TagRule::Any => TagRule::Any,
            TagRule::Computed(reads) => TagRule::Computed(reads),
            TagRule::Late => TagRule::Late,
        };
        Spec {
            weight: (u64::from(rules.cost) << 16).max(1),
            demands: self.intern_all(&rules.demands),
            has_late_tag: rules.tags.iter().any(|(_, rule)| matches!(rule, TagRule::Late)),
            tags: rules.tags.into_iter().map(|(at, rule)| (at, intern_rule(rule))).collect(),
            when: rules.when,
        }
    }
}
