// A one-word mailbox between parallel threads.

// A write waits until it is empty, and a read until it is full. Two writers that ask
// together take turns, as do two readers. A word that is read shows for one cycle.
module std_sync_reg #(parameter WIDTH = 32) (
  input logic clk, reset, read_en_0, read_en_1, write_en_0, write_en_1,
  input logic [WIDTH-1:0] in_0, in_1,
  output logic [WIDTH-1:0] out_0, out_1, peek,
  output logic write_done_0, write_done_1, read_done_0, read_done_1
);
  logic full, writer_turn, reader_turn;
  wire may_write = !full && !reset;
  wire may_read = full && !reset;
  wire write_0 = may_write && write_en_0 && !(write_en_1 && writer_turn);
  wire write_1 = may_write && write_en_1 && !write_0;
  wire read_0 = may_read && read_en_0 && !(read_en_1 && reader_turn);
  wire read_1 = may_read && read_en_1 && !read_0;
  always_ff @(posedge clk) begin
    write_done_0 <= write_0;
    write_done_1 <= write_1;
    read_done_0 <= read_0;
    read_done_1 <= read_1;
    out_0 <= read_0 ? peek : '0;
    out_1 <= read_1 ? peek : '0;
    if (reset) begin
      full <= 1'b0;
      writer_turn <= 1'b0;
      reader_turn <= 1'b0;
      peek <= '0;
    end else if (write_0 || write_1) begin
      full <= 1'b1;
      peek <= write_0 ? in_0 : in_1;
      if (write_en_0 && write_en_1) writer_turn <= !writer_turn;
    end else if (read_0 || read_1) begin
      full <= 1'b0;
      if (read_en_0 && read_en_1) reader_turn <= !reader_turn;
    end
  end
endmodule
