"""Runs a core for +CYCLES=N, and looks at it on every rising edge."""

from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge


@cocotb.test()
async def runs(dut: Any) -> None:
    dut.reset.value = 1
    cocotb.start_soon(Clock(dut.clk, 10, unit="ns").start(start_high=False))
    await ClockCycles(dut.clk, 10)
    dut.reset.value = 0
    total = 0
    for _ in range(int(cocotb.plusargs["CYCLES"])):
        await RisingEdge(dut.clk)
        total += int(dut.digest.value)
    print(f"result {int(dut.rounds.value)}:{total:x}", flush=True)
