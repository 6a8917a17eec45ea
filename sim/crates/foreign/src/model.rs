//! What a generated `Vtop.h` calls, so that a harness written for Verilator drives the design.

mod ports;

use std::cell::Cell;
use std::ffi::{c_int, c_void};

use fud3_sim_ir::foreign::Foreign;
use fud3_sim_ir::{Argument, Builtin, Call, Design, Expr, ExprKind, Location, Node, RoutineId, Stmt};
use fud3_sim_runtime::{Access, Point, RunError, Simulation, Trace};

pub use self::ports::expose;
pub(crate) use self::ports::{Port, ports};
use crate::c::{Text, state};
use crate::dpi::marshal;
use crate::library::Library;
use crate::symbols::{Symbol, table};
use crate::{crash, dpi, run, vpi};

/// Starts a simulation with these plusargs, and runs its time 0.
pub type Starter = Box<dyn Fn(Vec<String>) -> Result<Simulation, String>>;

/// The bits of what an evaluation returns.
const FINISHED: c_int = 1;
const FAILED: c_int = 2;

struct Model {
    ports: Vec<Wired>,
    /// Asks the harness for its plusargs, once they are needed.
    arguments: unsafe extern "C" fn(owner: *mut c_void, position: c_int) -> Text,
    owner: *mut c_void,
    /// It is absent before the first evaluation, and while it runs.
    simulation: Option<Box<Simulation>>,
    is_running: bool,
}

/// A port, with the member of the harness's class that stands for it.
struct Wired {
    port: Port,
    member: u64,
    /// The bytes of an input when it was last given to the design.
    last: Vec<u8>,
}

#[derive(Default)]
struct Models {
    starter: Option<&'static Starter>,
    /// By number. One that has been deleted is `None`, as is such a trace.
    all: Vec<Option<Model>>,
    traces: Vec<Option<Trace>>,
    /// What the model that is running must do, and from what time on.
    pending: Option<(u64, Vec<Stmt>)>,
}

state! { fn models() -> Models }

thread_local! {
    static IS_PENDING: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn symbols() -> Vec<Symbol> {
    table! {
        fud3_model_new => new,
        fud3_model_delete => delete,
        fud3_model_eval => eval,
        fud3_model_final => end,
        fud3_model_next_time => next_time,
        fud3_trace_open => open_trace,
        fud3_trace_dump => dump_trace,
        fud3_trace_flush => flush_trace,
        fud3_trace_close => close_trace,
        fud3_finish => finish,
        fud3_argument => vpi::argument,
        fud3_make_folder => make_folder,
    }
}

pub(crate) fn run_main(libraries: &[Library], starter: Starter) -> Result<i32, String> {
    let main = libraries.iter().find_map(|library| library.find("main"));
    let main = main.ok_or("none of the C++ files has a `main` function")?;
    models().starter = Some(Box::leak(Box::new(starter)));
    dpi::serve_outside_with(serve_export);
    crash::set_last_will(close_everything);
    let (count, arguments) = vpi::command_line();
    // SAFETY: `main` has this signature or a shorter one, and the arguments last for ever.
    Ok(unsafe {
        let main = std::mem::transmute::<*mut c_void, unsafe extern "C" fn(c_int, *const Text) -> c_int>(main.as_ptr());
        main(count, arguments)
    })
}

/// Gives the running model its inputs. Returns whether it did.
#[inline]
pub(crate) fn reach(access: &mut Access<'_, '_>, point: Point) -> bool {
    if !IS_PENDING.get() || !matches!(point, Point::Start | Point::NewTime) {
        return false;
    }
    let is_due = |(time, _): &mut (u64, _)| point == Point::Start || *time <= access.time();
    let Some((_, statements)) = models().pending.take_if(is_due) else { return false };
    IS_PENDING.set(false);
    statements.iter().for_each(|stmt| or_fatal(access.run(stmt)));
    true
}

fn or_fatal<T>(result: Result<T, impl ToString>) -> T {
    result.unwrap_or_else(|error| crash::fatal(&error.to_string()))
}

fn with_model<T>(number: c_int, work: impl FnOnce(&mut Model) -> T) -> T {
    let done = models().all.get_mut(number as usize).and_then(Option::as_mut).map(work);
    or_fatal(done.ok_or("the harness uses a model that it has deleted"))
}

/// The design may call C, which may call in here, so the simulation is taken out of the table while it runs.
fn with_simulation<T>(number: c_int, work: impl FnOnce(&mut Simulation) -> Result<T, RunError>) -> T {
    let (simulation, was_running) =
        with_model(number, |it| (it.simulation.take(), std::mem::replace(&mut it.is_running, true)));
    if was_running {
        crash::fatal("the harness uses its model from inside a call that the model has made");
    }
    let mut simulation = simulation.unwrap_or_else(|| start(number));
    let result = or_fatal(crash::guarding(&mut simulation, work));
    with_model(number, |model| {
        model.simulation = Some(simulation);
        model.is_running = false;
    });
    result
}

fn start(number: c_int) -> Box<Simulation> {
    let (arguments, owner) = with_model(number, |model| (model.arguments, model.owner));
    // SAFETY: the generated class has given both, and the function gives null past the last argument.
    let words = (0..).map(|position| unsafe { arguments(owner, position) }).take_while(|word| !word.is_null());
    let plusargs = words.filter_map(|word| Some(word.string().strip_prefix('+')?.to_owned())).collect();
    let starter = models().starter;
    set_pending(0, with_model(number, Model::changed_inputs));
    Box::new(or_fatal(or_fatal(starter.ok_or("only a harness can make a model"))(plusargs)))
}

fn set_pending(time: u64, statements: Vec<Stmt>) {
    IS_PENDING.set(true);
    models().pending = Some((time, statements));
}

impl Model {
    fn changed_inputs(&mut self) -> Vec<Stmt> {
        let mut assignments = Vec::new();
        for Wired { port, member, last } in self.ports.iter_mut().filter(|wired| wired.port.is_input) {
            // SAFETY: the generated class has the member, of this type, for as long as the model lives.
            let memory = unsafe { marshal::memory_at(*member, &port.ty) };
            if last != memory {
                memory.clone_into(last);
                let mut value = fud3_sim_ir::Value::zero(&port.place.ty);
                // SAFETY: no port holds a string.
                unsafe { marshal::load(&port.ty, memory, &mut value) };
                assignments.push(Stmt::Assign(port.place.clone(), Expr::constant(port.place.ty.clone(), value)));
            }
        }
        assignments
    }

    fn show_outputs(&mut self) -> c_int {
        let Some(simulation) = &mut self.simulation else { return 0 };
        let is_finishing = simulation.visit(|access| {
            for Wired { port, member, .. } in self.ports.iter().filter(|wired| !wired.port.is_input) {
                if let Ok(value) = access.evaluate(&port.value) {
                    // SAFETY: as for the inputs.
                    marshal::store(&port.ty, &value, unsafe { marshal::memory_at(*member, &port.ty) }, &mut Vec::new());
                }
            }
            access.is_finishing()
        });
        c_int::from(is_finishing) * FINISHED + c_int::from(simulation.failure_count() > 0) * FAILED
    }
}

unsafe extern "C" fn new(
    members: *const u64,
    arguments: unsafe extern "C" fn(*mut c_void, c_int) -> Text,
    owner: *mut c_void,
) -> c_int {
    let ports = or_fatal(ports(run::design())).into_iter().enumerate();
    // SAFETY: the generated class passes the address of a member for each port, in their order.
    let ports = ports.map(|(n, port)| Wired { port, member: unsafe { members.add(n).read() }, last: Vec::new() });
    let model = Model { ports: ports.collect(), arguments, owner, simulation: None, is_running: false };
    let all = &mut models().all;
    all.push(Some(model));
    all.len() as c_int - 1
}

extern "C" fn delete(number: c_int) {
    let model = models().all.get_mut(number as usize).and_then(Option::take);
    drop(model);
}

extern "C" fn eval(number: c_int, time: u64) -> c_int {
    with_simulation(number, |simulation| {
        set_pending(time, with_model(number, Model::changed_inputs));
        simulation.evaluate_at(time)
    });
    with_model(number, Model::show_outputs)
}

extern "C" fn end(number: c_int) -> c_int {
    with_simulation(number, |simulation| {
        let ended = simulation.end();
        simulation.visit(|access| run::lend(access, vpi::end));
        ended
    });
    with_model(number, Model::show_outputs)
}

/// It is all ones if nothing is due.
extern "C" fn next_time(number: c_int) -> u64 {
    with_simulation(number, |simulation| Ok(simulation.next_time().unwrap_or(u64::MAX)))
}

/// For an import that ends the run in Verilator's way.
extern "C" fn finish() {
    run::with_access(|access| access.finish());
}

/// If this fails, so does writing a file there, which has a message.
extern "C" fn make_folder(path: Text) {
    let _ = std::fs::create_dir(path.string());
}

/// The routine that serves every export. Of two, the one that has the tasks too serves more.
fn server(design: &Design) -> Option<RoutineId> {
    let served = |body: &[Stmt]| {
        let mut count = None;
        Node::Stmt(body.first()?).walk(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Builtin(call), .. }) = node
                && let Builtin::Foreign(callee) = &call.callee
                && let Foreign::Next(exports) = &**callee
            {
                count = Some(exports.len());
            }
        });
        count
    };
    let servers = (0..).map(RoutineId).zip(&design.routines).filter_map(|(id, it)| Some((served(&it.body)?, id)));
    servers.max().map(|(_, id)| id)
}

fn serve(callee: RoutineId, call: usize) -> Stmt {
    let arguments = vec![Argument::In(Expr::number(32, call as u64))];
    Stmt::Call(Call { callee, arguments, location: Location::default() })
}

/// A scope does not tell its model, so the export is that of the last one made.
fn serve_export(call: usize) {
    static SERVER: std::sync::OnceLock<Option<RoutineId>> = std::sync::OnceLock::new();
    let number = models().all.iter().rposition(Option::is_some);
    let found = number.zip(*SERVER.get_or_init(|| server(run::design())));
    let (number, server) = or_fatal(found.ok_or("the harness calls an export before it has made a model"));
    let stmt = serve(server, call);
    with_simulation(number as c_int, |simulation| {
        simulation.visit(|access| access.run(&stmt))?;
        simulation.evaluate_at(simulation.time())
    });
}

extern "C" fn open_trace(path: Text) -> c_int {
    let traces = &mut models().traces;
    traces.push(Some(Trace::new(path.string().into())));
    traces.len() as c_int - 1
}

extern "C" fn dump_trace(trace: c_int, model: c_int, time: u64) {
    with_simulation(model, |simulation| match models().traces.get_mut(trace as usize) {
        Some(Some(trace)) => trace.sample(simulation, time),
        _ => Ok(()),
    });
}

extern "C" fn flush_trace(trace: c_int) {
    models().traces.get_mut(trace as usize).into_iter().flatten().for_each(Trace::flush);
}

extern "C" fn close_trace(trace: c_int) {
    let trace = models().traces.get_mut(trace as usize).and_then(Option::take);
    or_fatal(trace.map_or(Ok(()), Trace::close));
}

/// A harness often ends by `exit`, with its files still open.
fn close_everything() {
    let mut models = models();
    models.traces.iter_mut().filter_map(Option::take).for_each(|trace| drop(trace.close()));
    models.all.iter_mut().flatten().flat_map(|model| &mut model.simulation).for_each(|it| it.salvage());
}
