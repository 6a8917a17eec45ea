//! The kinds of token, and the words that are reserved.

use fud3_source::Span;

use crate::lexer::Edition;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    /// The symbol of a word, or the index of what the lexer keeps for a literal, a table or a mistake.
    pub value: u32,
    pub span: Span,
}

macro_rules! kinds {
    (
        symbols { $($symbol:ident $spelling:literal)* }
        $($edition:ident { $($keyword:ident $word:literal)* })*
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Kind {
            Name,
            SystemName,
            Literal,
            /// A word of [`UNSUPPORTED`].
            Unsupported,
            Mistake,
            EndOfText,
            $($symbol,)*
            $($($keyword,)*)*
        }

        impl Kind {
            pub fn spelling(self) -> &'static str {
                match self {
                    $(Self::$symbol => $spelling,)*
                    $($(Self::$keyword => $word,)*)*
                    _ => "",
                }
            }
        }

        pub(crate) const KEYWORDS: &[(&str, Kind, Edition)] =
            &[$($(($word, Kind::$keyword, Edition::$edition),)*)*];
    };
}

kinds! {
    symbols {
        LParen "(" RParen ")" LBracket "[" RBracket "]" LBrace "{" RBrace "}" Comma "," Semicolon ";"
        Colon ":" ColonColon "::" Dot "." DotStar ".*" Hash "#" HashHash "##" At "@" Dollar "$" Question "?"
        Tick "'" TickBrace "'{" PlusColon "+:" MinusColon "-:" Arrow "->" LongArrow "->>" BothArrow "<->"
        Plus "+" Minus "-" Star "*" Slash "/" Percent "%" StarStar "**" PlusPlus "++" MinusMinus "--"
        Bang "!" Tilde "~" Amp "&" Bar "|" Caret "^" TildeAmp "~&" TildeBar "~|" TildeCaret "~^"
        AmpAmp "&&" AmpAmpAmp "&&&" BarBar "||" Shl "<<" Shr ">>" ArithShr ">>>" Lt "<" Le "<=" Gt ">" Ge ">="
        EqEq "==" Ne "!=" CaseEq "===" CaseNe "!==" WildEq "==?" WildNe "!=?" Eq "="
        PlusEq "+=" MinusEq "-=" StarEq "*=" SlashEq "/=" PercentEq "%=" AmpEq "&=" BarEq "|=" CaretEq "^="
        ShlEq "<<=" ShrEq ">>=" ArithShrEq ">>>=" BarArrow "|->" BarFatArrow "|=>"
    }
    Verilog1995 {
        Always "always" And "and" Assign "assign" Begin "begin" Buf "buf" Case "case"
        Casex "casex" Casez "casez" Deassign "deassign" Default "default" Defparam "defparam"
        Disable "disable" Edge "edge" Else "else" End "end" Endcase "endcase"
        Endfunction "endfunction" Endmodule "endmodule" Endprimitive "endprimitive"
        Endspecify "endspecify" Endtask "endtask" Event "event" For "for" Force "force"
        Forever "forever" Fork "fork" Function "function" If "if" Initial "initial" Inout "inout"
        Input "input" Integer "integer" Join "join" Macromodule "macromodule" Module "module"
        Nand "nand" Negedge "negedge" Nor "nor" Not "not" Or "or" Output "output"
        Parameter "parameter" Posedge "posedge" Primitive "primitive" Real "real"
        Realtime "realtime" Reg "reg" Release "release" Repeat "repeat" Scalared "scalared"
        Specify "specify" Specparam "specparam" Strong0 "strong0" Strong1 "strong1"
        Supply0 "supply0" Supply1 "supply1" Table "table" Task "task" Time "time" Tri "tri"
        Tri0 "tri0" Tri1 "tri1" Triand "triand" Trior "trior" Vectored "vectored" Wait "wait"
        Wand "wand" While "while" Wire "wire" Wor "wor" Xnor "xnor" Xor "xor"
        Bufif0 "bufif0" Bufif1 "bufif1" Notif0 "notif0" Notif1 "notif1" Cmos "cmos" Nmos "nmos" Pmos "pmos"
        Rcmos "rcmos" Rnmos "rnmos" Rpmos "rpmos" Tran "tran" Tranif0 "tranif0" Tranif1 "tranif1"
        Rtran "rtran" Rtranif0 "rtranif0" Rtranif1 "rtranif1" Pullup "pullup" Pulldown "pulldown" Trireg "trireg"
        Highz0 "highz0" Highz1 "highz1" Pull0 "pull0" Pull1 "pull1" Weak0 "weak0" Weak1 "weak1"
    }
    Verilog2001 {
        Automatic "automatic" Endgenerate "endgenerate" Generate "generate" Genvar "genvar"
        Localparam "localparam" Signed "signed" Unsigned "unsigned"
    }
    Verilog {
        Uwire "uwire"
    }
    SystemVerilog {
        Checker "checker" Clocking "clocking" Endchecker "endchecker" Endclocking "endclocking"
        Endproperty "endproperty" Endsequence "endsequence" Expect "expect" Property "property"
        Covergroup "covergroup" Endgroup "endgroup" Restrict "restrict" Sequence "sequence"
        AlwaysComb "always_comb" AlwaysFf "always_ff" AlwaysLatch "always_latch" Assert "assert"
        Assume "assume" Bind "bind" Bit "bit" Break "break" Byte "byte" Class "class" Constraint "constraint" Endclass "endclass" Extends "extends" Extern "extern"
        Randcase "randcase" Randsequence "randsequence" Super "super" This "this" Virtual "virtual" WaitOrder "wait_order"
        Chandle "chandle" Const "const"
        Continue "continue" Cover "cover" Do "do" Endinterface "endinterface"
        Endpackage "endpackage" Endprogram "endprogram" Enum "enum" Export "export" Final "final"
        Foreach "foreach" Iff "iff" Import "import" Inside "inside" Int "int"
        Interface "interface" JoinAny "join_any" JoinNone "join_none" Let "let" Logic "logic"
        Longint "longint" Modport "modport" New "new" Null "null" Package "package"
        Packed "packed" Priority "priority" Program "program" Rand "rand" Randc "randc" Ref "ref"
        Return "return" Shortint "shortint" Shortreal "shortreal" Static "static" String "string"
        Struct "struct" Timeprecision "timeprecision" Timeunit "timeunit" Type "type"
        Typedef "typedef" Union "union" Unique "unique" Unique0 "unique0" Var "var" Void "void"
        With "with"
        Alias "alias"
        Interconnect "interconnect" Matches "matches" Nettype "nettype" Tagged "tagged"
    }
}

/// The parts of the language that are refused, each with the words that give it away.
pub(crate) const UNSUPPORTED: &[(&str, Edition, &str)] = &[("configurations", Edition::SystemVerilog, "config")];

/// Every reserved word, in the order of their symbols.
pub(crate) fn reserved_words() -> impl Iterator<Item = (&'static str, Kind, Edition)> {
    let unsupported = UNSUPPORTED
        .iter()
        .flat_map(|&(_, edition, words)| words.split_whitespace().map(move |word| (word, Kind::Unsupported, edition)));
    KEYWORDS.iter().copied().chain(unsupported)
}
