"""The tests that fud3's own tests run in each of cocotb's ways."""

import os
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.handle import Force, Release
from cocotb.triggers import ClockCycles, FallingEdge, First, ReadOnly, RisingEdge


async def reset(dut: Any) -> None:
    cocotb.start_soon(Clock(dut.clk, 10, unit="ns").start())
    dut.rst.value = 1
    dut["in"].value = 0
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0


@cocotb.test()
async def reaches_inside(dut: Any) -> None:
    await reset(dut)
    for n in range(1, 7):
        dut["in"].value = n
        await RisingEdge(dut.clk)
        assert dut.sum.value == n * (n - 1) // 2
    await ReadOnly()
    assert len(dut.sum) == int(os.environ.get("WIDTH", "8"))
    assert dut.link.data.value == 21
    assert [lane.picked.value for lane in dut.lane] == [1, 0]
    assert dut.seen.low.value == 6
    assert [dut.seen.last[i].value for i in (2, 1)] == [5, 6]


@cocotb.test()
async def forces(dut: Any) -> None:
    await reset(dut)
    await FallingEdge(dut.clk)
    dut["in"].value = 1
    dut.copy.value = Force(10)
    await ClockCycles(dut.clk, 3, rising=False)
    assert (dut.sum.value, dut["in"].value) == (30, 1)
    dut.copy.value = Release()
    await ClockCycles(dut.clk, 3, rising=False)
    assert dut.sum.value == 33

    # Two signals change together, and the second is not lost while the first is heard.
    changes = {dut.sum.value_change, dut.lane[0].picked.value_change}
    assert {await First(*changes), await First(*changes)} == changes
