// RV32I, at one instruction in each cycle that is not stalled. It halts at `ebreak` or `ecall`.
module cpu (
    input  logic        clk, reset, stall,
    output logic [31:0] pc,
    input  logic [31:0] instruction,
    output logic        read, write, halted,
    output logic [ 1:0] size,  // The access is of 2**size bytes.
    output logic [31:0] address, write_data,
    input  logic [31:0] read_data
);
  localparam logic [6:0] LOAD = 'h03, IMMEDIATE = 'h13, AUIPC = 'h17, STORE = 'h23, REGISTER = 'h33;
  localparam logic [6:0] LUI = 'h37, BRANCH = 'h63, JALR = 'h67, JAL = 'h6f, SYSTEM = 'h73;

  logic [31:0] x[32];
  wire [31:0] i = instruction;
  wire [6:0] opcode = i[6:0];
  wire [2:0] kind = i[14:12];
  wire [31:0] offset = 32'($signed(opcode == STORE ? {i[31:25], i[11:7]} : i[31:20]));
  wire [31:0] a = i[19:15] == 0 ? 0 : x[i[19:15]];
  wire [31:0] b = opcode == IMMEDIATE ? offset : i[24:20] == 0 ? 0 : x[i[24:20]];
  wire [31:0] shifted = $signed(a) >>> b[4:0];
  wire less = $signed(a) < $signed(b);
  wire taken = kind[0] ^ (!kind[2] ? a == b : kind[1] ? a < b : less);

  assign read = opcode == LOAD;
  assign write = opcode == STORE;
  assign halted = opcode == SYSTEM;
  assign size = kind[1:0];
  assign address = a + offset;
  assign write_data = b;

  logic [31:0] result, next_pc;
  always_comb
    case (opcode)
      LUI: result = {i[31:12], 12'b0};
      AUIPC: result = {i[31:12], 12'b0} + pc;
      JAL, JALR: result = pc + 4;
      LOAD:
        case (size)
          0: result = {{24{read_data[7] && !kind[2]}}, read_data[7:0]};
          1: result = {{16{read_data[15] && !kind[2]}}, read_data[15:0]};
          default: result = read_data;
        endcase
      default:
        case (kind)
          0: result = opcode == REGISTER && i[30] ? a - b : a + b;
          1: result = a << b[4:0];
          2: result = 32'(less);
          3: result = 32'(a < b);
          4: result = a ^ b;
          5: result = i[30] ? shifted : a >> b[4:0];
          6: result = a | b;
          7: result = a & b;
        endcase
    endcase

  always_comb
    case (opcode)
      JAL: next_pc = pc + 32'($signed({i[31], i[19:12], i[20], i[30:21], 1'b0}));
      JALR: next_pc = address & ~32'b1;
      BRANCH: next_pc = pc + (taken ? 32'($signed({i[31], i[7], i[30:25], i[11:8], 1'b0})) : 4);
      default: next_pc = pc + 4;
    endcase

  always_ff @(posedge clk)
    if (reset) pc <= 0;
    else if (!stall && !halted) begin
      pc <= next_pc;
      if (opcode != STORE && opcode != BRANCH) x[i[11:7]] <= result;
    end
endmodule
