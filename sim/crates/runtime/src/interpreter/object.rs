//! Objects: their properties, their virtual methods, and the builtins on them.

use fud3_sim_ir::{Bits, Call, ClassId, Expr, ExprKind, Handle, Location, Member, ObjectOp, RoutineId, Value};
use fud3_sim_solver::Generator;

use super::{Flow, Interpreter, Reason, Unwind};

use crate::store::Root;
use crate::system::{Arguments, describe};

/// How many calls an error names.
const MAX_TRACED: u32 = 40;

impl Interpreter<'_> {
    /// The value of an expression whose type is a handle.
    #[inline]
    pub(super) fn handle(&mut self, expr: &Expr) -> Flow<Handle> {
        match &expr.kind {
            ExprKind::Local(local) if self.locals().alias(*local).is_none() => {
                Ok(self.locals().values[local.index()].handle())
            }
            ExprKind::Member(member) => self.property(member).map(Value::handle),
            ExprKind::Const(value) => Ok(value.handle()),
            _ => self.value(expr).map(|value| value.handle()),
        }
    }

    pub(super) fn property(&mut self, member: &Member) -> Flow<&Value> {
        let root = self.property_root(member)?;
        Ok(self.values().root(root))
    }

    pub(super) fn property_root(&mut self, member: &Member) -> Flow<Root> {
        let object = self.handle(&member.object)?;
        if object.is_null() {
            return Err(self.null_member(member));
        }
        Ok(Root::Property { object, index: member.index, changes: member.changes })
    }

    #[cold]
    pub(super) fn null_member(&mut self, member: &Member) -> Unwind {
        let name = &self.program.design.vars[member.changes.index()].name;
        self.fail_with_calls(member.location, format!("a null handle has no `{name}`"))
    }

    /// The routine that a virtual one stands for, given its first argument.
    #[inline]
    pub(super) fn dispatch(&self, callee: RoutineId, object: &Value) -> RoutineId {
        let overrides = &self.routines[callee.index()].overrides;
        let Some(object) = self.values().heap.get(object.handle()) else { return callee };
        overrides.binary_search_by_key(&object.class, |&(class, _)| class).map_or(callee, |at| overrides[at].1)
    }

    /// Fails with an error that each call adds itself to, on the way out.
    pub fn fail_with_calls(&mut self, location: Location, message: String) -> Unwind {
        self.traced_calls = Some(0);
        self.fail_at(location, message)
    }

    /// Adds a call to the error that is on its way out of it, if that asks for them.
    #[cold]
    pub fn trace(&mut self, call: &Call<RoutineId>, callee: &str) {
        let (Some(count), Reason::Error(error)) = (&mut self.traced_calls, &mut self.unwinding) else { return };
        *count += 1;
        if *count <= MAX_TRACED {
            error.message += &format!("\n  in `{callee}`, called at {}", self.program.design.describe(call.location));
        } else if *count == MAX_TRACED + 1 {
            error.message += "\n  and in more calls";
        }
    }

    /// Collects garbage if that is due, and if every handle is where the collector can see it.
    #[inline]
    pub fn offer_collection(&mut self) {
        if self.values().heap.needs_collection() && self.open_expressions == 0 {
            self.state.collect_garbage();
        }
    }

    /// Runs code in the middle of an expression, whose other operands may be the last to hold some objects.
    #[inline]
    pub(super) fn within_expression<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.open_expressions += 1;
        let result = run(self);
        self.open_expressions -= 1;
        result
    }

    /// The random numbers of the running thread.
    pub(super) fn generator(&mut self) -> &mut Generator {
        &mut self.state.threads.control(self.state.store.writer).random
    }

    pub(super) fn object_builtin(&mut self, op: ObjectOp, arguments: &Arguments<'_>) -> Flow<Value> {
        let location = arguments.location;
        let classes = &self.program.design.classes;
        let handle = arguments.values.first().map_or(Handle::NULL, Value::handle);
        let object = self.values().heap.get(handle);
        Ok(match (op, object) {
            (ObjectOp::New(class), _) => {
                let properties = classes[class.index()].properties.iter().map(|property| self.zero(&property.ty));
                let properties = properties.collect::<Flow<_>>()?;
                let random = self.generator().split();
                self.allocate(class, properties, random, location)?
            }
            (ObjectOp::Copy, Some(object)) => {
                let object = object.clone();
                let copy = self.allocate(object.class, object.properties, object.random, location)?;
                *self.state.store.values.heap.modes(copy.handle()) = object.modes;
                copy
            }
            (ObjectOp::Copy, None) => {
                return Err(self.fail_with_calls(location, "a null handle cannot be copied".into()));
            }
            (ObjectOp::IsA(wanted), _) => {
                let is_a = |class: ClassId| class == wanted || classes[class.index()].bases.contains(&wanted);
                Bits::from_bool(object.is_some_and(|object| is_a(object.class))).into()
            }
            (ObjectOp::Serial, _) => Bits::from_u64(64, handle.serial()).into(),
            (ObjectOp::Describe, _) => Value::Text(describe(self.program, &self.values().heap, handle)),
            (ObjectOp::Fail, _) => {
                return Err(self.fail_with_calls(location, String::from_utf8_lossy(&arguments.text(0)).into()));
            }
        })
    }

    fn allocate(
        &mut self,
        class: ClassId,
        properties: Box<[Value]>,
        random: Generator,
        location: Location,
    ) -> Flow<Value> {
        match self.state.store.values.heap.add(class, properties, random) {
            Some(handle) => Ok(Value::Handle(handle)),
            None => Err(self.fail_at(location, format!("more than {} objects are alive at once", Handle::SLOTS))),
        }
    }
}
