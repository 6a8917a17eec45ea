//! Stepping, peeking, poking, snapshots and interruption.

use std::ops::ControlFlow;

use fud3_sim_ir::{Bits, Value, VarId};
use fud3_sim_runtime::{Simulation, Status};

use crate::harness::start;

const COUNTER: &str = r#"(var clk#0 "clk" 1 (init 1'd0)) (var n#1 "n" 32) (var twice#2 "twice" 32) (var m#3 "m" (array 32 2))
    (process thread (while 1'd1 (delay 64'd5) (assign clk#0 (not clk#0))))
    (process (clocked (rise clk#0)) (update n#1 (add n#1 32'd1)))
    (process comb (assign twice#2 (add (add n#1 n#1) (element m#3 1'd1))))"#;

fn number(value: u64) -> Value {
    Bits::from_u64(32, value).into()
}

fn twice(simulation: &mut Simulation) -> Value {
    simulation.peek(VarId(2), &[]).unwrap()
}

#[test]
fn a_poke_takes_effect_at_once() {
    let (mut simulation, _) = start(COUNTER, |_| {});
    assert_eq!(simulation.run_until(27), Ok(Status::Paused));
    assert_eq!((simulation.time(), twice(&mut simulation)), (27, number(6)));
    simulation.poke(VarId(3), &[1], number(100)).unwrap();
    assert_eq!(twice(&mut simulation), number(106));
    assert_eq!(simulation.poke(VarId(3), &[2], number(0)).unwrap_err().message, "`m` has no element 2");
    assert_eq!(
        simulation.poke(VarId(0), &[], number(0)).unwrap_err().message,
        "the value does not have the type of `clk`"
    );
}

#[test]
fn a_snapshot_goes_back_in_time_on_any_thread() {
    let (mut simulation, _) = start(COUNTER, |_| {});
    simulation.run_until(30).unwrap();
    let snapshot = simulation.snapshot().unwrap();
    simulation.run_until(1000).unwrap();
    let replay = std::thread::spawn(move || {
        simulation.restore(&snapshot).unwrap();
        simulation.step().unwrap();
        (simulation.time(), twice(&mut simulation))
    });
    assert_eq!(replay.join().unwrap(), (35, number(8)));
}

#[test]
fn a_run_pauses_on_a_change_that_is_accepted() {
    let (mut simulation, _) = start(COUNTER, |_| {});
    let status = simulation.run_until_change(u64::MAX, &[VarId(2)], |values| values[0] == number(20));
    assert_eq!((status, simulation.time()), (Ok(Status::Paused), 95));
}

#[test]
fn an_interrupted_run_can_go_on() {
    let (mut simulation, _) = start(COUNTER, |options| options.on_progress = Box::new(|_| ControlFlow::Break(())));
    assert_eq!(simulation.run(), Ok(Status::Interrupted));
    let time = simulation.time() / 10 * 10 + 100;
    assert_eq!(simulation.run_until(time), Ok(Status::Paused));
    assert_eq!(twice(&mut simulation), number(time / 5));
}
