`timescale 1ns / 10ps
interface link;
  int id;
endinterface

module pair (link ends[2]);
  initial #1 $display("%0d %0d", ends[0].id, ends[1].id);
endmodule

module t #(type T = byte);
  link links[4] ();
  pair p (links[3-:2]);
  int row[2] = '{1, 2};
  case (type (T))
    type (int): initial $display("wide");
    type (byte): initial $display("narrow");
  endcase
  // > narrow
  initial begin
    {links[2].id, links[3].id} = {32'd2, 32'd3};
    case (type (row[0]))
      type (T), type (real): $display("other");
      default: $display("%0d %0d %0d %0d", '{1, 2} == row, $timeunit, $timeprecision, $is_signed(row[0]));
    endcase
    // > 1 -9 -11 1
  end
  // > 2 3
endmodule
