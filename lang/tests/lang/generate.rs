//! Random files that parse, with random layout and comments. Few of them have a type.

use fastrand::Rng;

/// `E` is any expression, `A` an atom, `N` a name, `B` bindings, `T` a type and `O` an operator.
/// Words are parted by spaces, which become the random layout.
const DECLARATIONS: &[&str] = &[
    "let N = E ;",
    "let N = E ;",
    "let N : T = E ;",
    "let N : Number a , Text b => T = E ;",
    "target N = E ;",
    "import ./other.fud as other ;",
    "option N . N : T = E ;",
    "tool N { B }",
    "state N { extensions = E ; tags = { B } ; }",
    "state N = obj { debug = E ; } ;",
    "op N = compile { debug = E ; } { cost = E ; } ;",
    "op N ( x : src , y : obj { debug = A ; } ) -> ( out : obj { debug = any ; } ) { run = E ; when = E ; env = E ; }",
    "op N ( ) -> ( out : src , ) { run = [ E , E ] ; needs = E ; }",
];

const EXPRESSIONS: &[&str] = &[
    "A",
    "A A",
    "A A A",
    "A O A",
    "A O A A O ! A O - A",
    "A == A",
    "A ? N . N",
    "A . N",
    "A . N or A",
    "N : E",
    "N : E",
    "{ x , y ? E , ... } : E",
    "f @ { x } : E",
    "{ } @ f : E",
    "let B in E",
    "let x : T = E ; in E",
    "if E then E else E",
    "assert E ; E",
    "derive { from = E ; to = E ; through = E ; set = E ; }",
];

const ATOMS: &[&str] = &[
    "( E )",
    "( E )",
    "[ E , E ]",
    "[ E , ]",
    "{ B }",
    "rec { B }",
    "\"a${ E }b${ E }\"",
    "`cat~${ E }~|~wc`",
    "./a/${ E }.c",
    "''\n~~~one~${ E }\n\n~~~~~two\n~~''",
    "`\n~~~~if~${ E };~then\n~~~~~~:\n~~~~fi\n`",
];

const LEAVES: &[&str] = &[
    "N",
    "N",
    "N",
    "N",
    "1",
    "2.5",
    "true",
    "\"é\\n\"",
    "\"two\nlines\"",
    "./a.c",
    "`true`",
    "[ ]",
    "{ }",
    "map",
    "obj",
    "ops . compile",
    "a-rather-long-name-that-fills-up-the-line",
];

const BINDINGS: &[&str] = &[
    "",
    "x = E ;",
    "x = E ; y = E ;",
    "f . x = E ; f . y = E ; \"a~b\" = A ;",
    "inherit x y ;",
    "inherit ( E ) x f ;",
];

const TYPES: &[&str] = &["[ T ]", "( T ) -> T", "{ x : T ; y ? : T , ... r }", "{ x : T }", "{ ... }"];

const OPERATORS: &[&str] = &["+", "-", "*", "/", "%", "++", "//", "&&", "||", "->", "|>"];

pub fn file(rng: &mut Rng) -> String {
    let mut writer = Writer { comments: rng.u32(0..3) * 4, rng, text: String::new() };
    for _ in 0..writer.rng.usize(1..4) {
        let depth = writer.rng.u32(1..7);
        writer.expand(DECLARATIONS, depth);
    }
    writer.text
}

struct Writer<'r> {
    rng: &'r mut Rng,
    text: String,
    /// How many gaps in a hundred hold a comment.
    comments: u32,
}

impl Writer<'_> {
    fn expand(&mut self, choices: &[&str], depth: u32) {
        let deeper = depth.saturating_sub(1);
        for word in choices[self.rng.usize(..choices.len())].split(' ') {
            match word {
                "E" | "A" if depth == 0 || self.rng.u8(..5) == 0 => self.expand(LEAVES, 0),
                "E" => self.expand(EXPRESSIONS, deeper),
                "A" => self.expand(ATOMS, deeper),
                "B" => self.expand(BINDINGS, deeper),
                "T" if depth == 0 || self.rng.bool() => self.expand(&["Int", "String", "a", "b", "obj", "Text"], 0),
                "T" => self.expand(TYPES, deeper),
                "N" => self.expand(&["x", "y", "f"], 0),
                "O" => self.expand(OPERATORS, 0),
                _ => {
                    self.text += &word.replace('~', " ");
                    self.gap();
                }
            }
        }
    }

    fn gap(&mut self) {
        let id = self.text.len();
        self.text += &match self.rng.u32(..100) {
            roll if roll < self.comments => match roll % 4 {
                0 => format!(" # after {id}\n"),
                1 => format!("\n\n# before {id}\n"),
                2 => format!(" /* inside {id} */ "),
                _ => format!("\n## doc {id}\n\n"),
            },
            96.. => "\n".into(),
            95 => "\n\n\t".into(),
            _ => " ".into(),
        };
    }
}
