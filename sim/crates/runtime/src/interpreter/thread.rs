//! What code that does not suspend can do to threads: start one, control one, and draw from its random numbers.

use fud3_sim_ir::{Bits, Builtin, Call, Handle, RoutineId, ThreadOp, ThreadState, Value};
use fud3_sim_solver::Generator;

use super::{Flow, Interpreter, Reason};

use crate::state::State;
use crate::store::Writer;
use crate::system::{Arguments, unit};
use crate::threads::{Activation, MAX_THREADS};

impl Interpreter<'_> {
    pub(super) fn spawn(&mut self, call: &Call<RoutineId>) -> Flow {
        if self.is_constant || self.state.threads.is_full() {
            return Err(self.fail_at(call.location, format!("more than {MAX_THREADS} threads are alive at once")));
        }
        let (callee, frame, _) = self.enter(call)?;
        let caller = self.frame;
        self.frames().keep_caller(frame, caller);
        let code = self.program.codes.of_routine[callee.index()].expect("what is spawned has flat code");
        self.state.threads.start_call(self.program, self.state.store.writer, Activation::new(code, frame, Vec::new()));
        Ok(())
    }

    /// Tells the objects of the threads that have ended how they did.
    #[inline]
    pub fn publish_ends(&mut self) {
        while let Some((address, state)) = self.state.threads.ended.pop() {
            self.state.store.write(self.program, &address, Bits::from_u64(32, state as u64).into());
        }
    }

    pub(super) fn thread_builtin(&mut self, op: ThreadOp, mut arguments: Arguments<'_>) -> Flow<Value> {
        self.publish_ends();
        let State { threads, store, .. } = &mut self.state;
        let running = store.writer;
        let word = |index: usize| arguments.values.get(index).and_then(Value::as_bits).map_or(0, Bits::low_word);
        let state = |state: ThreadState| Bits::from_u64(32, state as u64).into();
        match (op, threads.named(word(0))) {
            (ThreadOp::Object, _) => {
                return Ok(Value::Handle(
                    threads.control(running).object.as_ref().map_or(Handle::NULL, |object| object.0),
                ));
            }
            (ThreadOp::Adopt, _) => {
                let object = arguments.take(0).handle();
                threads.control(running).object = arguments.places.pop().map(|(address, _)| (object, address));
            }
            (ThreadOp::Current, _) => return Ok(Bits::from_u64(64, threads.name(running)).into()),
            (ThreadOp::State, Some(Writer::Thread(id))) => return Ok(state(threads.state(id, running))),
            (ThreadOp::State, Some(_)) => return Ok(state(ThreadState::Running)),
            (ThreadOp::State, None) => return Ok(state(ThreadState::Finished)),
            (ThreadOp::RandomState, thread) => {
                return Ok(Bits::from_u64(64, thread.map_or(0, |thread| threads.control(thread).random.0)).into());
            }
            (ThreadOp::SetRandomState, Some(thread)) => threads.control(thread).random = Generator(word(1)),
            (ThreadOp::Suspend | ThreadOp::Resume, Some(Writer::Thread(id))) => {
                threads.set_suspended(id, op == ThreadOp::Suspend)
            }
            (ThreadOp::Kill, Some(Writer::Thread(id))) => {
                let is_suicide = threads.kill_family(id, store);
                self.publish_ends();
                if is_suicide {
                    return Err(self.unwind(Reason::Disabled));
                }
            }
            _ => {}
        }
        Ok(unit())
    }

    /// `$urandom`, `$urandom_range`, `$random` without a seed and `shuffle`, from the stream of the running thread.
    pub(super) fn draw(&mut self, callee: &Builtin, mut arguments: Arguments<'_>) -> Value {
        if let Some((address, ty)) = arguments.places.first() {
            *self.generator() = Generator(self.values().read(address, ty).as_bits().map_or(0, Bits::low_word));
        }
        let generator = self.generator();
        let [low, high] = match callee {
            Builtin::RandomRange => [0, 1].map(|index| u64::from(arguments.int(index) as u32)),
            Builtin::Shuffle => {
                let mut value = arguments.take(0);
                if let Value::Items(items) = &mut value {
                    (1..items.len()).rev().for_each(|last| items.swap(last, generator.below(last as u64 + 1) as usize));
                }
                return value;
            }
            _ => [0, u32::MAX.into()],
        };
        let number = low.min(high) + generator.below(low.abs_diff(high) + 1);
        if let Some((address, ty)) = arguments.places.first() {
            self.state.store.write(self.program, address, Bits::from_u64(ty.width().unwrap_or(32), number).into());
        }
        Bits::from_u64(32, number).into()
    }
}
