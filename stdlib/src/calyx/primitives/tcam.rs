//! `TCAM_IPv4`: a table of 32 address prefixes that finds the longest match.
//!
//! A write stores `in` and `prefix_len` at `write_index`. A search matches every entry in
//! parallel, then plays the matches off in a tournament. The entry of length 0 is the fallback.

use itertools::Itertools;

const ENTRIES: usize = 32;

/// `match_element` compares the first `length + 1` bits. `comparator_element` keeps the longer match.
const ELEMENTS: &str = "
import \"core.futil\";

component match_element(in: 32, prefix: 32, length: 5) -> (out: 1) {
  cells {
    ignored = std_not(5); wide = std_pad(5, 32); differing = std_xor(32); kept = std_rsh(32);
    none = std_eq(32); found = std_reg(1);
  }
  wires {
    out = found.out;
    group test {
      ignored.in = length; wide.in = ignored.out;
      differing.left = in; differing.right = prefix;
      kept.left = differing.out; kept.right = wide.out;
      none.left = kept.out; none.right = 32'd0;
      found.in = none.out; found.write_en = 1'd1; test[done] = found.done;
    }
  }
  control { test; }
}

component comparator_element(lenA: 5, lenB: 5, addrA: 5, addrB: 5, mlA: 1, mlB: 1)
    -> (lenX: 5, addrX: 5, mlX: 1) {
  cells {
    a_wins = std_wire(1); either = std_or(1);
    length = std_reg(5); address = std_reg(5); matched = std_reg(1);
  }
  wires {
    lenX = length.out; addrX = address.out; mlX = matched.out;
    comb group judge { a_wins.in = mlA & (!mlB | lenA > lenB) ? 1'd1; }
    group take_a {
      length.in = lenA; length.write_en = 1'd1; address.in = addrA; address.write_en = 1'd1;
      take_a[done] = length.done & address.done ? 1'd1;
    }
    group take_b {
      length.in = lenB; length.write_en = 1'd1; address.in = addrB; address.write_en = 1'd1;
      take_b[done] = length.done & address.done ? 1'd1;
    }
    group merge {
      either.left = mlA; either.right = mlB;
      matched.in = either.out; matched.write_en = 1'd1; merge[done] = matched.done;
    }
  }
  control { par { if a_wins.out with judge { take_a; } else { take_b; } merge; } }
}
";

fn each_entry(text: impl Fn(usize) -> String) -> String {
    (0..ENTRIES).map(text).join("\n")
}

fn store(group: &str, register: &str, value: &str) -> String {
    format!(
        "group {group} {{ {register}.in = {value}; {register}.write_en = 1'd1; \
         {group}[done] = {register}.done; }}"
    )
}

/// The tournament is a heap: node 1 is the final, and nodes 32 to 63 are the entries.
fn round(nodes: std::ops::Range<usize>) -> String {
    let side = |node: usize, side: char| match node.checked_sub(ENTRIES) {
        Some(n) => format!("len{side}=length{n}.out, addr{side}=5'd{n}, ml{side}=match{n}.out"),
        None => format!("len{side}=node{node}.lenX, addr{side}=node{node}.addrX, ml{side}=node{node}.mlX"),
    };
    let invoke = |n| format!("invoke node{n}({}, {})();", side(2 * n, 'A'), side(2 * n + 1, 'B'));
    nodes.map(invoke).join("\n")
}

pub(super) fn components() -> String {
    let entries = each_entry(|n| {
        format!(
            "prefix{n} = std_reg(32); length{n} = std_reg(5); match{n} = match_element(); \
             is{n} = std_eq(5); chosen{n} = std_reg(1);"
        )
    });
    let nodes = (1..ENTRIES).map(|n| format!("node{n} = comparator_element();")).join("\n");
    let decode = each_entry(|n| {
        format!(
            "is{n}.left = write_index; is{n}.right = 5'd{n}; \
             chosen{n}.in = is{n}.out; chosen{n}.write_en = 1'd1;"
        )
    });
    let fills = each_entry(|n| {
        format!(
            "group fill{n} {{ last.left = prefix_len; last.right = 6'd1; narrow.in = last.out; \
             length{n}.in = narrow.out; length{n}.write_en = write_en; \
             prefix{n}.in = in; prefix{n}.write_en = write_en; \
             fill{n}[done] = prefix{n}.done & length{n}.done ? 1'd1; }}"
        )
    });
    let stores = [
        store("note_write", "writing", "write_en"),
        store("note_search", "searching", "search_en"),
        store("note_hit", "hit", "node1.mlX"),
        store("set_fallback", "fallback", "write_index"),
        store("answer_fallback", "answer", "fallback.out"),
        store("answer_winner", "answer", "node1.addrX"),
    ]
    .join("\n");
    let fill = each_entry(|n| format!("if chosen{n}.out {{ fill{n}; }}"));
    let matches = each_entry(|n| format!("invoke match{n}(in=in, prefix=prefix{n}.out, length=length{n}.out)();"));
    let rounds = [16, 8, 4, 2].map(|first| format!("par {{ {} }}", round(first..2 * first))).join("\n");
    let last_round = round(1..2);
    format!(
        "{ELEMENTS}
component TCAM_IPv4(write_en: 1, search_en: 1, in: 32, prefix_len: 6, write_index: 5) -> (index: 5) {{
  cells {{
    writing = std_reg(1); searching = std_reg(1); hit = std_reg(1);
    fallback = std_reg(5); answer = std_reg(5);
    empty = std_eq(6); last = std_sub(6); narrow = std_slice(6, 5);
    {entries}
    {nodes}
  }}
  wires {{
    index = answer.out;
    comb group measure {{ empty.left = prefix_len; empty.right = 6'd0; }}
    group decode {{ {decode} decode[done] = chosen0.done; }}
    {fills}
    {stores}
  }}
  control {{
    seq {{
      note_write;
      note_search;
      par {{
        if writing.out {{
          if empty.out with measure {{ set_fallback; }} else {{ seq {{ decode; par {{ {fill} }} }} }}
        }}
        if searching.out {{
          seq {{
            par {{ {matches} }}
            {rounds}
            {last_round}
            note_hit;
            if hit.out {{ answer_winner; }} else {{ answer_fallback; }}
          }}
        }}
      }}
    }}
  }}
}}
"
    )
}
