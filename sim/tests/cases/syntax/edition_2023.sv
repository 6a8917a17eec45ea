// A soft union is packed, with each member at its low end. A type parameter may say what kind it takes.
typedef union soft { bit [11:0] address; bit [3:0] tag; } slot_t;

module holder #(parameter type union Slot = slot_t);
  Slot slot = 12'h9a4;
endmodule

module t;
  holder h ();
  initial begin
    h.slot.tag = 4'h7;
    $display("%h %0d", h.slot, $bits(slot_t));
  end
endmodule

// > 9a7 12
