class node;
  node next;
  int value;
  function int second();
    return next.value;
  endfunction
endclass

module t;
  task automatic walk(node first);
    #1 $display("%0d", first.second());
  endtask
  initial walk(node::new());
endmodule

// error: null_handle.sv:5
// error: null
// error: node.second
// error: t.walk
