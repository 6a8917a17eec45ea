//! What each kind of mistake is told. `UPDATE_EXPECT=1` refreshes the expected text.

use expect_test::expect;

use crate::harness::mistakes_by_line;

/// The lines of `expected` that are not indented are the cases.
fn check(expected: expect_test::Expect) {
    let lines = expected.data().lines().filter(|line| !line.trim().is_empty());
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let margin = lines.clone().map(indentation).min();
    let cases: Vec<_> = lines.filter(|line| Some(indentation(line)) == margin).collect();
    expected.assert_eq(&mistakes_by_line(&cases.join("\n")));
}

#[test]
fn operands() {
    check(expect![[r#"
        let bad = 1 + "a";
          these cannot be added
            «"a"» expected `Int`, found `String`
            «1» this is `Int`
            = `toInt` reads a number from a string
        let bad = [1] + [2];
          these cannot be added
            «[1]» expected a number or a `String`, found `[Int]`
            = lists are joined with `++`
        let bad = "a" ++ "b";
          `++` joins lists; strings are joined with `+`
            «"a"» expected `[a]`, found `String`
        let bad = if 1 then 1 else "a";
          a condition must be a `Bool`
            «1» expected `Bool`, found `Int`
          the branches of this `if` have different types
            «"a"» expected `Int`, found `String`
            «1» this is `Int`
            = `toInt` reads a number from a string
        let bad = map == map;
          these cannot be compared
            «map» expected a value with no function in it, found `(a -> b) -> [a] -> [b]`
        let bad = x: x * x + "${readFile x}" ;
          these cannot be added
            «"${readFile x}"» expected a number, found `String`
            «x * x» this is a number
          this argument has the wrong type
            «x» expected a `Path` or a file, found a number
            «readFile» this is `Readable -> String`
        let bad = "${./a} ${[1]}";
          this cannot be put in a string
            «./a» expected a `String`, a number or a `Bool`, found `Path`
            = a string would lose track of the file; interpolate it in a command, in backticks
          this cannot be put in a string
            «[1]» expected a `String`, a number or a `Bool`, found `[Int]`
            = `join` makes one string of a list
    "#]]);
}

#[test]
fn calls_and_lists() {
    check(expect![[r#"
        let bad = ["a" "b"];
          this is not a function, but is given an argument
            «"a"» this is `String`
            «"b"» the argument
            = the elements of a list are separated by commas
        let bad = [ops.compile ops.compile];
          this argument has the wrong type
            «ops.compile» expected `{ src : src; }`, found `{ src : src; } -> { out : obj; }`
            «ops.compile» this is `{ src : src; } -> { out : obj; }`
            = this list has one element, a call; several would need commas between them
            = this is a function; is an argument missing?
        let bad = length -1;
          these cannot be subtracted
            «length» this is a function
            = a negative argument needs parentheses: `f (-1)`
        let bad = [1, "b"];
          the elements of this list have different types
            «"b"» expected `Int`, found `String`
            «1» this is `Int`
            = `toInt` reads a number from a string
        let bad = length [] 2;
          this function takes 1 argument, but is given more
            «2» this is one too many
            «length» this is `[a] -> Int`
        let bad = toInt 1;
          this argument has the wrong type
            «1» expected `String`, found `Int`
            «toInt» this is `String -> Int`
            = make a string of it with `"${…}"`
        let bad = 1 + length;
          these cannot be added
            «length» expected `Int`, found `[a] -> Int`
            «1» this is `Int`
            = this is a function; is an argument missing?
        let bad = map (n: n + 1) ["a"];
          these cannot be added
            «1» expected `String`, found `Int`
            «n» this is `String`
            = make a string of it with `"${…}"`
        let bad = f: f f;
          this argument has the wrong type
            «f» expected `a`, found `a -> b`
            «f» this is `a -> b`
            = the one type would have to contain itself
        let bad = [{ a = 1; }, { b = 1; }];
          the record expected here has no field `b`
            «b» its only field is `a`
            «{ a = 1; }» it must be like this
            = the elements of this list have different types
    "#]]);
}

#[test]
fn names() {
    check(expect![[r#"
        let length-of = 1; let bad = lenght-of;
          unknown name `lenght-of`
            «lenght-of» no such name is in scope
            = did you mean `length-of`?
        let bad = width: widht;
          unknown name `widht`
            «widht» no such name is in scope
            = did you mean `width`?
        let bad = a: b: a-b;
          unknown name `a-b`
            «a-b» no such name is in scope
            = to subtract, write `a - b`
        let bad = compile;
          unknown name `compile`
            «compile» no such name is in scope
            = did you mean `ops.compile`?
        let bad = ops.compiel;
          unknown op `compiel`
            «ops.compiel» no such op is in scope
            = did you mean `compile`?
        let bad = tools.gcc;
          unknown tool `gcc`
            «tools.gcc» no such tool is in scope
            = did you mean `cc`?
        let bad = `echo ${HOME}`;
          unknown name `HOME`
            «HOME» no such name is in scope
            = for the shell's variable, write `$HOME` or `\${HOME}`
        let bad = rtl/map.sv;
          unknown name `rtl`
            «rtl» no such name is in scope
            = a path starts with `./`, as in `./rtl/…`
          `(a -> b) -> [a] -> [b]` has no fields
            «sv» only a record or a file has fields
            = to take a field of a result, write `(f x).name`
        let bad = null;
          unknown name `null`
            «null» no such name is in scope
            = there is no `null`; use a list, or a field that may be absent
        let bad = config.cc.level;
          `config` is not in scope here
            «config.cc.level» only an op's body and outputs, a tool and an option's default can read it
            = `derive` can give an option another value, so it has none outside of a plan
            = read it in the op, and pass the value here as an argument
        let bad = 1 + "a"; let user = bad ++ bad.x;
          these cannot be added
            «"a"» expected `Int`, found `String`
            «1» this is `Int`
            = `toInt` reads a number from a string
    "#]]);
}

#[test]
fn records() {
    check(expect![[r#"
        let bad = { width = 1; }.widht;
          this record has no field `widht`
            «widht» its only field is `width`
            = did you mean `width`?
        let bad = ({ a, b ? 1 }: a) { b = 2; };
          this record lacks `a`
            «{ b = 2; }» add `a = …;`
        let bad = ({ width }: width) { widht = 2; };
          the record expected here has no field `widht`
            «widht» its only field is `width`
            = did you mean `width`?
        let r = { a.widht = 1; }; let bad = (r: r.a.width) r;
          this argument has the wrong type
            «r» expected `{ a : { width : a; ... }; }`, found `{ a : { widht : Int; }; }`
            «r: r.a.width» this is `{ a : { width : a; ... }; } -> a`
            = in the field `a`, `width` is missing
            = are `width` and `widht` meant to be the same?
        let bad = r: { a = 1; } // r;
          the fields of the right side of `//` must be known where it stands
            «r» this could have any fields
            = write the record out, match it with a pattern, or give its function a type
        let bad = obj ./a // { debug = true; };
          this cannot be updated with `//`
            «obj ./a» expected a record that is not a file, found a file in the state `obj`
        let bad = (obj ./a).debgu;
          the state `obj` has no tag `debgu`
            «debgu» its only tag is `debug`
            = did you mean `debug`?
        let bad = length.x;
          `[a] -> Int` has no fields
            «x» only a record or a file has fields
            = to take a field of a result, write `(f x).name`
        let bad = { a = 1; }.a or "s";
          the fallback for the field `a` has the wrong type
            «"s"» expected `Int`, found `String`
            = `toInt` reads a number from a string
    "#]]);
}

#[test]
fn annotations() {
    check(expect![[r#"
        let bad : Int -> String = n: n;
          this does not have the type that it is declared with
            «n» expected `String`, found `Int`
            «Int -> String» declared here
            = make a string of it with `"${…}"`
        let bad : a -> a = n: 1;
          this does not have the type that it is declared with
            «1» expected `a`, found `Int`
            «a -> a» declared here
            = a variable in an annotation stands for any type, so the code must work for all
        let bad : a -> a = n: n + n;
          these cannot be added
            «n» expected a number or a `String`, found `a`
            = add the constraint to the annotation: `Addable a => …`
        let bad = x: let y : a = x; in y;
          this annotation is more general than its value
            «a» its variables stand for any type
            «x» but this depends on a type from outside the `let`
        let bad : { n? : Int; } -> Int = r: r.n;
          the field `n` may be absent
            «n» give it a fallback with `or`
        let bad : { ... } -> Int = r: r.n or 1;
          this record has no field `n`
            «n» it has no fields
            = its type ends in `...`, but only the fields that are listed can be read
        let bad : Strnig = "";
          unknown type `Strnig`
            «Strnig» expected a built-in type, a state, or one letter for a variable
            = did you mean `String`?
        let bad : { ...r } -> r = throw "";
          `r` stands for both a type and the rest of a record
            «r» use another letter here
    "#]]);
}

#[test]
fn declarations() {
    check(expect![[r#"
        op bad (src : nowhere) -> (out : obj) { run = `true`; }
          unknown state `nowhere`
            «nowhere» no state has this name
            = declare it: `state nowhere { extensions = […]; }`
        op bad (src : obj { colour = 1; }) -> (out : obj { debug = 1; }) { run = `true`; }
          the state `obj` has no tag `colour`
            «colour» its only tag is `debug`
          the tag `debug` has the wrong type
            «1» expected `Bool`, found `Int`
        op bad (src : src) -> (out : obj) { run = `echo ${config.cc.levle} ${config.cc}`; csot = 2; }
          unknown option `cc.levle`
            «config.cc.levle» no such option is in scope
            = did you mean `cc.level`?
          unknown option `cc`
            «config.cc» no such option is in scope
            = name one option: `cc.level`
          an op has no field `csot`
            «csot» its fields are `run`, `when`, `cost`, `needs`, `searches`, `depfile`, `env`, `network`, `cache`, `console`, `cpus`, `timeout` and 2 more
            = did you mean `cost`?
        op bad (src : src) -> (out : obj) { run = "true"; when = out.debug; }
          the field `run` has the wrong type
            «"true"» expected `Command`, found `String`
            = a command is written in backticks
          `when` cannot read an output
            «out» this is an output
            = the planner needs `when` before it has chosen the op
        op bad (src : src) -> (out : obj) { }
          the op `bad` has no `run`
            «bad» this op does nothing
            = give its body a command: run = `…`;
        op bad (src : src) -> (out : obj) { run = `echo $(( ${src} )) ${{ a = 1; }}`; }
          only an `Int` can be put in the shell's arithmetic
            «src» expected `Int`, found a file in the state `src`
          this cannot be an argument of a command
            «{ a = 1; }» expected text, a `Path`, a file, a tool, a `Command` or a list of them, found `{ a : Int; }`
            = select one of its fields: `a`
        op bad = compile { debgu = true; };
          the op `compile` has no open tag `debgu`
            «debgu» its only open tag is `debug`
            = an alias fixes a tag that an output leaves to `any`
            = did you mean `debug`?
        state bad { extensions = "x"; tags = { path = ./a; }; }
          the field `extensions` has the wrong type
            «"x"» expected `[String]`, found `String`
            = make a list of it: `[…]`
          the tag `path` has the wrong type
            «./a» expected a `String`, a number or a `Bool`, found `Path`
            = a string would lose track of the file; interpolate it in a command, in backticks
        state bad = bad;
          `bad` is defined in terms of itself
            «bad» it needs itself
        state bad { tags = { n = helper; }; } let helper = (bad ./a).n;
          `bad` is defined in terms of itself
            «bad» it needs itself, by way of `helper`
        option bad : Int = "1";
          the default of the option `bad` has the wrong type
            «"1"» expected `Int`, found `String`
            = `toInt` reads a number from a string
        option bad : Command;
          an option cannot have the type `Command`
            «Command» expected `Bool`, `Int`, `Float`, `String`, `Path` or a list of one of them
        target bad = { a = 1; };
          this cannot be a target
            «{ a = 1; }» expected a file, or a list, a record or a map of them, found `{ a : Int; }`
            = in the field `a`, `Int` is not a file, or a list, a record or a map of them
        target bad = ./a.c;
          this cannot be a target
            «./a.c» expected a file, or a list, a record or a map of them, found `Path`
            = give the path its state: `STATE ./…`
    "#]]);
}

#[test]
fn written_values() {
    check(expect![[r#"
        state s { } op cheap (src : s) -> (out : s) { cost = -1; run = `true`; }
          a cost cannot be negative
            «-1» the least is 0
        state s { } op open (src : s) -> (out : s) { run = [`true`, `echo it's > ${out}`]; }
          this command has a ' that is never closed
            «`echo it's > ${out}`» the shell would refuse this
            = for the character itself, write \'
        state s { } op open (src : s) -> (out : s) { run = `echo "${src} > ${out}`; }
          this command has a " that is never closed
            «`echo "${src} > ${out}`» the shell would refuse this
            = for the character itself, write \"
        state s { } op shut (src : s) -> (out : s) { run = [`echo "it's" # isn't it`, `echo "a${`"`}`]; }
    "#]]);
}

#[test]
fn files() {
    check(expect![[r#"
        let bad = ops.compile { src = obj ./a.o; };
          the field `src` has the wrong type
            «obj ./a.o» expected a file in the state `src`, found a file in the state `obj`
            = to find a route, write `derive { from = …; to = src; }`
        let bad = ops.compile { src = ./a.c; };
          the field `src` has the wrong type
            «./a.c» expected a file in the state `src`, found `Path`
            = give the path its state: `src ./…`
        let bad = derive { from = ./a.c; to = "obj"; through = ["compile"]; };
          `from` takes a file, or a list of files written out
            «./a.c» expected a file, found `Path`
            = give the path its state: `STATE ./…`
          `to` takes the name of a state
            «"obj"» expected `Path -> File`, found `String`
          `through` takes a list of ops
            «"compile"» this is `String`
            = write `through = [ops.NAME];`
        let bad = derive { from = src ./a.c; to = obj; set = { cc.level = "2"; cc.levl = 2; }; };
          the option `cc.level` has the wrong type
            «"2"» expected `Int`, found `String`
            = `toInt` reads a number from a string
          unknown option `cc.levl`
            «levl» no such option is in scope
            = did you mean `cc.level`?
        let bad = set: derive { from = src ./a.c; to = obj; inherit set; };
          the fields of `set` must be known where it stands
            «set» this could have any fields
            = write the record out, match it with a pattern, or give its function a type
        let bad = derive { form = src ./a.c; to = obj; };
          `derive` has no field `form`
            «form» expected `from`, `to`, `through` or `set`
            = did you mean `from`?
    "#]]);
}

#[test]
fn syntax() {
    check(expect![[r#"
        let bad = { a = 1 b = 2, c = 1 + ; d = [1; 2]; };
          missing `;`
            «1» expected `;` after this
          expected `;`, found `,`
            «,» each binding ends with `;`
          expected an expression, found `;`
            «;» expected an expression
          expected `,` or `]`, found `;`
            «;» expected `,` or `]`
            = the elements of a list are separated by commas
        let bad = "a;
          this string is never closed
            «"» the string starts here, and has no closing `"`
        let bad = (1;
          expected `)`, found `;`
            «;» expected `)`
            «(» this is never closed
        let bad = 1 + if true then 1 else 2;
          expected an expression, found the keyword `if`
            «if» expected an expression
            = put this `if` expression in parentheses
        let bad = if true then 1;
          expected `else`, found `;`
            «;» expected `else`
            = every `if` needs an `else`
        let bad = map x: x;
          expected `;`, found `:`
            «:» expected `;`
            = put the function in parentheses: `f (x: …)`
        let bad = f(1, 2);
          unknown name `f`
            «f» no such name is in scope
          expected `)`, found `,`
            «,» expected `)`
            = arguments follow a function without commas or parentheses: `f a b`
        let bad x = x;
          expected `=` or `:`, found `x`
            «x» expected `=` or `:`
            = a function's parameters come after the `=`: `f = x: y: body;`
        let bad = { "a": 1 };
          expected a type, found `1`
            «1» expected a type
            = a field is written `name = value;`
        let bad = /usr/bin;
          expected an expression, found `/`
            «/» expected an expression
            = a path starts with `./` or `../`; take any other from an option of type `Path`
        let bad = <lib>;
          expected an expression, found `<`
            «<» expected an expression
            = there are no search paths; a path starts with `./` or `../`
        let bad = [with r; a];
          expected `,` or `]`, found `;`
            «;» expected `,` or `]`
            = there is no `with`; write `let inherit (record) a b; in …`
        let bad = { a, b };
          expected `:`, found `;`
            «;» expected `:`
            = this is a function's pattern; a record is written `{ a = 1; }`, or `{ inherit a; }`
        let bad = r: r.${a};
          unexpected character '$'
            «$» this has no meaning here
            = the name of a field cannot be computed
        let bad = 'a';
          unexpected character '\''
            «'» this has no meaning here
            = a string is written in plain double quotes: "text"
        let bad = `echo ${HOME:-x}`;
          a function cannot be an argument of a command
            «HOME:-x» `${…}` holds a fud expression
            = for the shell's own, write `\${…}`
        let bad = 1 < 2 < 3;
          comparisons cannot be chained
            «<» this is a second comparison
            = join two comparisons with `&&`
        let bad = [9223372036854775808, 1st, "\d"];
          invalid number
            «9223372036854775808» this overflows an `Int`, which has 64 bits
          invalid number
            «1st» a number looks like `42`, `0xff`, `0b101`, `1.5` or `1e-3`
          unknown escape `\d`
            «\d» expected `\n`, `\r`, `\t`, `\\`, `\"`, `\$` or `\u{…}`
            = for a backslash itself, write `\\`
        let bad = { a = 1; a.b = 2; };
          `a` is defined twice
            «a» defined again here
            «a» first defined here
        let bad = { a, a }: a;
          `a` is defined twice
            «a» defined again here
            «a» first defined here
        let config = 1;
          `config` is a reserved name
            «config» choose another name
        bad = 1;
          expected a declaration, found `bad`
            «bad» expected `environment`, `import`, `let`, `op`, `option`, `package`, `state`, `target`, `test` or `tool`
            = write `let bad = …;`
        stat bad { }
          expected a declaration, found `stat`
            «stat» expected `environment`, `import`, `let`, `op`, `option`, `package`, `state`, `target`, `test` or `tool`
            = did you mean `state`?
        option bad = 1;
          expected `:`, found `=`
            «=» expected `:`
            = an option needs a type: `option sort.key : Int = 1;`
        op bad (in : src) -> (out : obj) { run = `true`; }
          expected a name or `)`, found the keyword `in`
            «in» expected a name or `)`
            = `in` is a keyword, so choose another name
        op bad (src : src) -> obj { run = `true`; }
          expected `(`, found `obj`
            «obj» expected `(`
            = an op is written `op name (src : state) -> (out : state) { run = …; }`
        import common;
          expected a path or `packages.NAME`, found `;`
            «;» expected a path or `packages.NAME`
            = write `import ./file.fud;` or `import packages.NAME;`
    "#]]);
}
