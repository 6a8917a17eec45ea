`include "uvm_macros.svh"

package alu_tests;
  import uvm_pkg::*;
  import alu_pkg::*;

  class operation extends uvm_sequence_item;
    `uvm_object_utils(operation)

    rand op_e op;
    rand bit [15:0] a, b;
    bit [15:0] result;

    constraint mix {op dist {ADD := 3, SUB := 3, [AND : SHIFT] :/ 4};}
    constraint shifts {op == SHIFT -> b < 16;}

    function new(string name = "operation");
      super.new(name);
    endfunction

    function bit [15:0] expected();
      case (op)
        ADD: return a + b;
        SUB: return a - b;
        AND: return a & b;
        XOR: return a ^ b;
        default: return a << b;
      endcase
    endfunction

    virtual function string convert2string();
      return $sformatf("%s %h %h", op.name(), a, b);
    endfunction
  endclass

  class corner_operation extends operation;
    `uvm_object_utils(corner_operation)

    constraint corners {
      a inside {0, 1, 16'h7fff, 16'h8000, 16'hffff};
      op == ADD -> 17'(a) + 17'(b) inside {[17'hffff : 17'h10001]};
    }

    function new(string name = "corner_operation");
      super.new(name);
    endfunction
  endclass

  class operations extends uvm_sequence #(operation);
    `uvm_object_utils(operations)

    int count;

    function new(string name = "operations");
      super.new(name);
    endfunction

    virtual task body();
      repeat (count) begin
        req = operation::type_id::create("req");
        start_item(req);
        if (!req.randomize()) `uvm_fatal("RANDOM", "no operation meets the constraints")
        finish_item(req);
      end
    endtask
  endclass

  class driver extends uvm_driver #(operation);
    `uvm_component_utils(driver)

    virtual alu_if pins;

    function new(string name, uvm_component parent);
      super.new(name, parent);
    endfunction

    virtual task run_phase(uvm_phase phase);
      forever begin
        seq_item_port.get_next_item(req);
        pins.valid = 1;
        pins.op = req.op;
        pins.a = req.a;
        pins.b = req.b;
        @(negedge pins.clk);
        pins.valid = 0;
        seq_item_port.item_done();
      end
    endtask
  endclass

  class monitor extends uvm_monitor;
    `uvm_component_utils(monitor)

    virtual alu_if pins;
    uvm_analysis_port #(operation) seen = new("seen", this);

    function new(string name, uvm_component parent);
      super.new(name, parent);
    endfunction

    virtual task run_phase(uvm_phase phase);
      operation pending;
      forever begin
        @(posedge pins.clk);
        if (pins.done) begin
          pending.result = pins.result;
          seen.write(pending);
        end
        if (pins.valid) begin
          pending = new();
          pending.op = pins.op;
          pending.a = pins.a;
          pending.b = pins.b;
        end
      end
    endtask
  endclass

  class scoreboard extends uvm_subscriber #(operation);
    `uvm_component_utils(scoreboard)

    int checked;

    function new(string name, uvm_component parent);
      super.new(name, parent);
    endfunction

    virtual function void write(operation t);
      checked++;
      if (t.result != t.expected())
        `uvm_error("WRONG", $sformatf("%s gave %h, not %h", t.convert2string(), t.result, t.expected()))
    endfunction
  endclass

  class environment extends uvm_env;
    `uvm_component_utils(environment)

    virtual alu_if pins;
    uvm_sequencer #(operation) sequencer;
    driver drv;
    monitor mon;
    scoreboard board;

    function new(string name, uvm_component parent);
      super.new(name, parent);
    endfunction

    virtual function void build_phase(uvm_phase phase);
      if (!uvm_config_db#(virtual alu_if)::get(this, "", "pins", pins)) `uvm_fatal("PINS", "no interface is set")
      sequencer = uvm_sequencer#(operation)::type_id::create("sequencer", this);
      drv = driver::type_id::create("drv", this);
      mon = monitor::type_id::create("mon", this);
      board = scoreboard::type_id::create("board", this);
    endfunction

    virtual function void connect_phase(uvm_phase phase);
      drv.pins = pins;
      mon.pins = pins;
      drv.seq_item_port.connect(sequencer.seq_item_export);
      mon.seen.connect(board.analysis_export);
    endfunction
  endclass

  // `+count=N` sets the number of operations.
  class random_test extends uvm_test;
    `uvm_component_utils(random_test)

    environment env;
    int count = 200;

    function new(string name, uvm_component parent);
      super.new(name, parent);
    endfunction

    virtual function void build_phase(uvm_phase phase);
      void'($value$plusargs("count=%d", count));
      env = environment::type_id::create("env", this);
    endfunction

    virtual task run_phase(uvm_phase phase);
      operations stimulus = operations::type_id::create("stimulus");
      stimulus.count = count;
      phase.raise_objection(this);
      stimulus.start(env.sequencer);
      wait (env.board.checked == count);
      `uvm_info("DONE", $sformatf("checked %0d operations", count), UVM_LOW)
      phase.drop_objection(this);
    endtask
  endclass

  class corner_test extends random_test;
    `uvm_component_utils(corner_test)

    function new(string name, uvm_component parent);
      super.new(name, parent);
    endfunction

    virtual function void build_phase(uvm_phase phase);
      operation::type_id::set_type_override(corner_operation::get_type());
      super.build_phase(phase);
    endfunction
  endclass
endpackage
