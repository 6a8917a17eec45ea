module t;
  int q[$] = '{1, 2, 3, 4, 5}, d[] = '{6, 7, 8};
  initial begin
    q[1:2] = '{20, 30};
    q[$-1:$] = d[0+:2];
    d[0:1] = d[1:2];
    $display("%p %p", q, d);
    // > '{1, 20, 30, 6, 7} '{7, 8, 8}
    q[0:1] = d;
    // > ERROR: assigned_slices.sv:9: a slice is assigned another number of elements than it has
    // >        Time: 0  Scope: t
    $display("%p", q);
    // > '{1, 20, 30, 6, 7}
  end
endmodule

// error: assigned_slices.sv:9
