// The C part of UVM is found by the names that it is imported under.
module leaf;
  logic [7:0] status = 8'b1010_xx01;
  bit [3:0] words[2:5];
  wire [3:0] copy = words[3];
endmodule

module t;
  import "DPI-C" function int uvm_re_match(string pattern, string text);
  import "DPI-C" function string uvm_glob_to_re(string glob);
  import "DPI-C" context function int uvm_hdl_check_path(string path);
  import "DPI-C" context function int uvm_hdl_read(string path, output logic [1023:0] value);
  import "DPI-C" context function int uvm_hdl_deposit(string path, logic [1023:0] value);
  import "DPI-C" context function int uvm_hdl_force(string path, logic [1023:0] value);
  import "DPI-C" context function int uvm_hdl_release(string path);

  leaf dut ();
  logic [1023:0] value;

  function bit is_match(string glob, string text);
    return uvm_re_match(uvm_glob_to_re(glob), text) == 0;
  endfunction

  initial begin
    // > 1 0 1 0
    $write("%b %b ", is_match("env.*[?]", "env.agent[3]"), is_match("env.?", "env_a"));
    $display("%b %b", is_match("/^a[[:digit:]]+$/", "a12"), is_match("/^a[[:digit:]]+$/", "a1b"));
    // > 1 0
    $display("%0d %0d", uvm_hdl_check_path("t.dut.words[5]"), uvm_hdl_check_path("t.dut.words[6]"));
    // > 0010xx
    void'(uvm_hdl_read("t.dut.status[5:2]", value));
    $display("%b", value[5:0]);

    // > 9 3 9
    void'(uvm_hdl_deposit("t.dut.words[3]", 9));
    #1 $write("%0d ", dut.copy);
    void'(uvm_hdl_force("t.dut.copy", 3));
    #1 $write("%0d ", dut.copy);
    void'(uvm_hdl_release("t.dut.copy"));
    #1 $display("%0d", dut.copy);
  end
endmodule
