virtual class base;
  local int secret;
  protected int shared;
  const int fixed = 1;
endclass

class derived extends base;
  function int leak();
    return secret;
  endfunction
endclass

module t;
  base b = new;
  derived d;
  initial d.shared = 1;
  initial d.fixed = 2;
  initial d = b;
endmodule

// error: protection.sv:9
// error: protection.sv:14
// error: protection.sv:16
// error: protection.sv:17
// error: protection.sv:18
