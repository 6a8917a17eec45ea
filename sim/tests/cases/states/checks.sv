// A bench's checks for X and Z.
module t;
  logic [3:0] v = 4'b1x0z;
  logic zero = 0;
  initial begin
    $display("%b %b %b %b %b", v, zero === 1'bx, ^v !== 1'bx, $isunknown(v), 1'bx === 1'bx);
    case (zero) 1'bx: $display("unknown"); 1'b0: $display("zero"); endcase
  end
endmodule

// > 1x0z 0 0 1 1
// > zero
