//! The formatter's layout. Its properties are tested in `random.rs`.

use expect_test::expect;
use fud3_lang::format;

#[test]
fn declarations() {
    let text = r#"

import   ./a.fud as a ;## Text.
state t{extensions=["t"];tags={sorted=false;};};
state s=t{sorted=true;};


option a.b:[Int]=[1,2,];tool cc{}
let f:Number n=>{a:n,b?:n,...}->n={a,b?1,...}:a+b;
op sort(src:t)->(out:t{sorted=true;}){
run=`
          sort ${src} \
            > ${out}
`;}
op with-a-long-name (first-input : some-state, second-input : some-state) -> (out : some-state { sorted = true; }) { run = native.x { inherit first-input second-input out; flags = config.a.b; threads = 16; }; }
"#;
    expect![[r#"
        import ./a.fud as a; ## Text.
        state t { extensions = ["t"]; tags = { sorted = false; }; }
        state s = t { sorted = true; };

        option a.b : [Int] = [1, 2];
        tool cc { }
        let f : Number n => { a : n; b? : n; ... } -> n = { a, b ? 1, ... }: a + b;
        op sort (src : t) -> (out : t { sorted = true; }) {
          run = `
            sort ${src} \
              > ${out}
          `;
        }
        op with-a-long-name (first-input : some-state, second-input : some-state)
          -> (out : some-state { sorted = true; }) {
          run = native.x { inherit first-input second-input out; flags = config.a.b; threads = 16; };
        }
    "#]]
    .assert_eq(&format(text).unwrap());
}

#[test]
fn long_expressions_break() {
    let text = r#"
let a = range 0 1000000 |> filter (number: number % 2 == 0 && number > 100) |> map (number: number * number) |> length;
let b = n: if n == 0 then "nothing at all" else if n == 1 then "exactly one thing" else "rather a lot of things, really";
let c = let first = "a string that takes up room"; second = "another string that takes up room"; in first + second;
target d = map (level: derive { from = source ./some/where/file.src; to = listing; set = { inherit level; }; }) (range 0 3);
target e = range 0 3 |> map (level: derive { from = source ./some/where/else/file.src; to = listing; set = { inherit level; }; });
"#;
    expect![[r#"
        let a =
          range 0 1000000
          |> filter (number: number % 2 == 0 && number > 100)
          |> map (number: number * number)
          |> length;
        let b = n:
          if n == 0 then
            "nothing at all"
          else if n == 1 then
            "exactly one thing"
          else
            "rather a lot of things, really";
        let c =
          let
            first = "a string that takes up room";
            second = "another string that takes up room";
          in
          first + second;
        target d =
          map
            (level: derive { from = source ./some/where/file.src; to = listing; set = { inherit level; }; })
            (range 0 3);
        target e =
          range 0 3
          |> map (level: derive {
            from = source ./some/where/else/file.src;
            to = listing;
            set = { inherit level; };
          });
    "#]]
    .assert_eq(&format(text).unwrap());
}

#[test]
fn comments_stay_in_place() {
    let text =
        "# Top.\n\nlet x={a=1;# why one\n\n\n# two\nb=[1,# first\n2];c= # three\n3;\n# last\n}; # end\n# Bottom.";
    expect![[r#"
        # Top.

        let x = {
          a = 1; # why one

          # two
          b = [
            1, # first
            2,
          ];
          c =
            # three
            3;
          # last
        }; # end
        # Bottom.
    "#]]
    .assert_eq(&format(text).unwrap());
}

#[test]
fn a_windows_file_stays_one() {
    let formatted = format("\u{feff}let a=''\r\n x\r\n'';# c\r\n").unwrap();
    assert_eq!(formatted, "\u{feff}let a = ''\r\n  x\r\n''; # c\r\n");
}

#[test]
fn a_syntax_error_is_refused() {
    assert_eq!(format("let a = 1").unwrap_err()[0].message, "missing `;`");
    assert_eq!(format(" \n").unwrap(), "");
}
