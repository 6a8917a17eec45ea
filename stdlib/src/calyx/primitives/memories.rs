//! The twelve memories: three kinds, of one to four dimensions, written from one pattern.
//!
//! Each keeps its words in one flat array called `mem`, in row-major order.

use itertools::Itertools;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Reads within the cycle.
    Comb,
    /// Reads in one cycle.
    Seq,
    /// Reads in one cycle too, but does not promise it to the scheduler.
    Dyn,
}

/// The names that belong to one dimension.
struct Axis {
    port: String,
    size: String,
    bits: String,
}

fn axes(dimensions: usize) -> Vec<Axis> {
    let axis = |index| {
        let prefix = if dimensions == 1 { String::new() } else { format!("D{index}_") };
        Axis { port: format!("addr{index}"), size: format!("{prefix}SIZE"), bits: format!("{prefix}IDX_SIZE") }
    };
    (0..dimensions).map(axis).collect()
}

fn parameters(axes: &[Axis]) -> impl Iterator<Item = &str> {
    let sizes = axes.iter().map(|axis| &*axis.size);
    ["WIDTH"].into_iter().chain(sizes).chain(axes.iter().map(|axis| &*axis.bits))
}

impl Kind {
    pub fn named(name: &str) -> Option<Kind> {
        [Kind::Comb, Kind::Seq, Kind::Dyn].into_iter().find(|kind| kind.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Kind::Comb => "comb",
            Kind::Seq => "seq",
            Kind::Dyn => "dyn",
        }
    }

    pub fn declarations(self) -> String {
        let primitives = (1..=4).map(|dimensions| self.declaration(&axes(dimensions))).join("\n");
        format!("extern \"{}.sv\" {{\n{primitives}\n}}\n", self.name())
    }

    fn declaration(self, axes: &[Axis]) -> String {
        let addresses = |attributes: &str| {
            axes.iter().map(|Axis { port, bits, .. }| format!("{attributes} {port}: {bits}")).join(", ")
        };
        let ports = if self == Kind::Comb {
            let together = if axes.len() > 1 { " @write_together(2)" } else { "" };
            format!(
                "({}, @write_together(1) @data write_data: WIDTH, \
                 @write_together(1) @interval(1) @go write_en: 1, @clk clk: 1, @reset reset: 1) \
                 -> (@read_together(1) read_data: WIDTH, @done done: 1)",
                addresses(&format!("@read_together(1){together}")),
            )
        } else {
            format!(
                "(@clk clk: 1, @reset reset: 1, {}, @write_together(1) {} @go content_en: 1, \
                 @write_together(2) write_en: 1, @write_together(2) @data write_data: WIDTH) \
                 -> (@stable read_data: WIDTH, @done done: 1)",
                addresses("@write_together(1) @data"),
                if self == Kind::Seq { "@interval(1)" } else { "" },
            )
        };
        let parameters = parameters(axes).join(", ");
        format!("primitive {}_mem_d{}[{parameters}]{ports};", self.name(), axes.len())
    }
}

const COMB_ACCESS: &str = "  assign read_data = mem[index];
  always_ff @(posedge clk) begin
    done <= write_en && !reset;
    if (write_en && !reset) mem[index] <= write_data;
  end";

const CLOCKED_ACCESS: &str = "  always_ff @(posedge clk) begin
    done <= content_en && !reset;
    if (reset) read_data <= '0;
    else if (content_en && write_en) begin
      mem[index] <= write_data;
      read_data <= '0;
    end else if (content_en) read_data <= mem[index];
  end";

/// The Verilog of a memory such as `seq_mem_d2`.
pub(super) fn module(name: &str) -> Option<String> {
    let (kind, dimensions) = name.split_once("_mem_d")?;
    let axes = axes(dimensions.parse().ok().filter(|count| (1..=4).contains(count))?);
    let (enable, accessed, access) = match Kind::named(kind)? {
        Kind::Comb => ("", "!reset", COMB_ACCESS),
        Kind::Seq | Kind::Dyn => (", content_en", "content_en && !reset", CLOCKED_ACCESS),
    };
    let parameters = parameters(&axes).map(|name| format!("{name} = 1")).join(", ");
    let addresses = axes.iter().map(|Axis { port, bits, .. }| format!("  input logic [{bits}-1:0] {port},")).join("\n");
    let words = axes.iter().map(|axis| &axis.size).join(" * ");
    let index =
        axes[1..].iter().fold("addr0".to_owned(), |row, Axis { port, size, .. }| format!("({row} * {size} + {port})"));
    let checks = axes.iter().map(|Axis { port, size, .. }| {
        format!(
            "    if ({port} >= {size})\n      \
             $fatal(1, \"%m: {port} is %0d, out of bounds for a size of %0d\", {port}, {size});"
        )
    });
    let checks = checks.format("\n");
    Some(format!(
        "module {name} #(parameter {parameters}) (
  input logic clk, reset, write_en{enable},
{addresses}
  input logic [WIDTH-1:0] write_data,
  output logic [WIDTH-1:0] read_data,
  output logic done
);
  localparam WORDS = {words};
  logic [WIDTH-1:0] mem [0:WORDS-1];
  wire [(WORDS > 1 ? $clog2(WORDS) : 1)-1:0] index = {index};
{access}
`ifndef SYNTHESIS
  always @(posedge clk) if ({accessed}) begin
{checks}
  end
`endif
endmodule
"
    ))
}
