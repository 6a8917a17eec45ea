module t;
  int numbers[] = new;
endmodule

// error: new_array.sv:2
// error: an array is made with `new[SIZE]`
