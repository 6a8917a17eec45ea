//! System tasks, and operations on reals, text, lists and maps.

mod apply;

use serde::{Deserialize, Serialize};

use crate::{Format, ObjectOp, RandomOp, ScopeId, StrengthOp, ThreadOp, UvmOp, VarId};

/// Each is documented as `(arguments) -> result`.
///
/// An argument is [`In`](crate::Argument::In), unless it is marked `&`: that is a [`Ref`](crate::Argument::Ref),
/// which the builtin may read, write or leave alone. `int` is 32 signed bits, `bits` any width (of four
/// states too, if it is a `&`), `vector` any width of either kind, and `[x]` is
/// optional. Without a result, the type of the call is [`Type::unit`](crate::Type::unit).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Builtin {
    /// `() -> 64 bits`: the time, in ticks.
    Time,
    /// `(int unit, int decimals, text suffix, int width)`, or `()` for the default: how `%t` prints.
    TimeFormat,

    /// `([int file], values…)`. The file is there if `to_file` is. A line's end is part of the format.
    Print {
        format: Box<Format>,
        to_file: bool,
        when: When,
    },
    /// `(values…) -> text`.
    Format(Box<Format>),
    /// `()`: `$monitoron` and `$monitoroff`.
    SetMonitor(bool),
    /// `(values…)`: prints a message with its place and time. The format has no line's end.
    Report(Severity, Box<Format>),
    /// `()`: warns of a check that X or Z have left open. A run shows only its first, and machine code looks for none.
    Doubt(String),
    /// `(ref array of 64 bits, text name)`: changes the times in a table as an SDF file says.
    Annotate(Box<crate::timing::Annotatable>),
    /// `([int verbosity, [int status]])`: ends the calling process at once, and the run with this time step. A status
    /// other than 0 is a failure.
    Finish,
    /// `([int verbosity])`: as `Finish`, and the run fails unless its caller allows this.
    Stop,

    /// `(text name, [text mode]) -> int`: a file descriptor, or a channel bit without a mode; 0 on failure.
    Open,
    /// `(int file)`.
    Close,
    /// `([int file])`.
    Flush,
    /// `(int file) -> int`: the next byte, or -1.
    GetChar,
    /// `(int byte, int file) -> int`.
    UngetChar,
    /// `(int byte, int file) -> int`.
    PutChar,
    /// `(&bits or &text, int file) -> int`: the number of bytes read.
    GetLine,
    /// `(&bits or &array, int file, [int start, [int count]]) -> int`: `$fread`. Element 0 has index `first`.
    ReadBytes {
        first: i32,
    },
    /// `(int file, int offset, int origin) -> int`.
    Seek,
    /// `(int file) -> int`.
    Tell,
    /// `(int file) -> int`.
    AtEnd,
    /// `(int file, &bits or &text) -> int`: `$ferror`.
    FileError,
    /// `(text or int file, text format, &bits or &real or &text…) -> int`: `$sscanf` and `$fscanf`.
    Scan {
        scope: String,
        time_unit: i8,
    },
    /// `(text name, &array or &list or &map, [int start, [int finish]])`, in radix 2 or 16. Element 0 has index
    /// `first`. Addresses count the outermost dimension. With `signed_keys`, a map's key is the address with its top
    /// bit flipped, which is how signed numbers keep their order there.
    ReadMemory {
        radix: u32,
        first: i32,
        #[serde(default)]
        signed_keys: bool,
    },
    /// `(text name, array or list or map, [int start, [int finish]])`, as `ReadMemory`.
    WriteMemory {
        radix: u32,
        first: i32,
        #[serde(default)]
        signed_keys: bool,
    },

    /// `(text prefix) -> int`.
    TestPlusArg,
    /// `(text format, &bits or &real or &text) -> int`.
    ValuePlusArg,

    /// `([&int seed]) -> int`: `$random`.
    Random,
    /// `([&int seed]) -> 32 bits`: `$urandom`.
    UnsignedRandom,
    /// `(32 bits, 32 bits) -> 32 bits`: `$urandom_range`, with the bounds in either order.
    RandomRange,
    /// `(&int seed, int, [int]) -> int`: `$dist_uniform` and its family.
    Distribution(Distribution),

    /// A call into C, or a part of one.
    Foreign(Box<crate::foreign::Foreign>),

    /// `(text name)`.
    DumpFile,
    /// `([int depth])`: shows these scopes, and the signals that have these variables in these scopes. With
    /// neither, shows everything.
    DumpVars {
        scopes: Vec<ScopeId>,
        signals: Vec<(ScopeId, VarId)>,
    },
    /// `()`: `$dumpon` and `$dumpoff`.
    SetDump(bool),
    /// `()`.
    DumpAll,
    /// `()`.
    DumpFlush,
    /// `(int bytes)`.
    DumpLimit,

    Verification(Box<crate::Verification>),

    /// `(any, the same) -> 1 bit`. A result of two states takes X and Z as values like any other.
    Equal,
    /// `(vector) -> 32 bits`: `$clog2`.
    CeilLog2,

    /// `(real) -> real`.
    RealUnary(RealUnary),
    /// `(real, real) -> real`.
    RealBinary(RealBinary),
    /// `(real, real) -> 1 bit`.
    RealLess,
    /// `(real, real) -> 1 bit`.
    RealLessOrEqual,
    /// `(bits) -> real`.
    RealFromInteger {
        signed: bool,
    },
    /// `(real) -> vector`: the nearest integer, halves away from zero, or X if there is none.
    RealToInteger,
    /// `(64 or 32 bits) -> real`: from IEEE 754.
    RealFromBits,
    /// `(real) -> 64 or 32 bits`: to IEEE 754.
    RealToBits,

    Strength(StrengthOp),
    /// `() -> any`: what storage without a first value starts as in two states, which the run chooses.
    Arbitrary,

    /// `(bits) -> text`, without the zero bytes.
    TextFromBits,
    /// `(text) -> bits`: the last byte is the least significant.
    TextToBits,
    /// `(text, text) -> int`: negative, zero or positive.
    Compare {
        ignore_case: bool,
    },
    /// `(text, int index) -> 8 bits`: 0 out of range.
    Byte,
    /// `(text, int index, 8 bits) -> text`: unchanged out of range, or for a zero byte.
    WithByte,
    /// `(text, int first, int last) -> text`: empty unless both are in range.
    Substring,
    /// `(text) -> text`.
    ToUpper,
    /// `(text) -> text`.
    ToLower,
    /// `(text) -> bits`: the leading digits, as `atoi` and its family read them.
    ParseInteger {
        radix: u32,
    },
    /// `(text) -> real`.
    ParseReal,

    /// `(text or list or map) -> int`.
    Length,
    /// `(text…) -> text`, or `(list or array…) -> list or array`. An array result is cut, or padded with zeros.
    Join,
    /// `(text, int count) -> text`, or the same of a list.
    Repeat,
    /// `(list, int length) -> list`: cut, or padded with zeros.
    Resize,
    /// `(list or array, int first, int last) -> list or array`: the elements that exist between these, inclusive.
    Range,
    /// `(&list, element)`.
    Push(End),
    /// `(&list) -> element`: zero if there is none.
    Pop(End),
    /// `(&list, int index, element)`: does nothing out of range.
    Insert,
    /// `(&list, int index)` or `(&map, [key])`: does nothing if it is not there. With no key, empties the map.
    Remove,
    /// `(list or array) -> the same`.
    Reverse,
    /// `(list or array) -> the same`, ascending. Tuples compare field by field.
    Sort {
        signed: bool,
    },
    /// `(list or array) -> the same`.
    Shuffle,
    /// `(map, key) -> int`.
    Contains,
    /// `(map) -> list`.
    Keys,
    /// `(map) -> list`.
    Values,
    /// `(map, &key) -> int`: `first` and `last`. 0 if there is no such key.
    EndKey(End),
    /// `(map, &key) -> int`: `prev` and `next`, the neighbour towards this end. 0 if there is no such key.
    NextKey(End),
    /// `(element) -> map`: an empty one, in which each missing key reads as this.
    EmptyMap,
    /// `(text command) -> int`: `$system`, with the command's exit code.
    Shell,
    /// `(text name) -> int`: the descriptor of a file that all who name it write together. The first call makes the
    /// file, and fails the run if it cannot.
    OpenShared,
    Object(ObjectOp),
    Thread(ThreadOp),
    Randomize(RandomOp),
    Uvm(UvmOp),
}

/// When the values of a [`Builtin::Print`] are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum When {
    Now,
    /// At the end of this time step.
    Strobe,
    /// At the end of this time step, and of each in which a value other than the time has changed.
    Monitor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Severity {
    Info,
    Warning,
    /// The run goes on, and fails in the end.
    Error,
    /// The run fails, and ends as by [`Builtin::Finish`].
    Fatal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    Front,
    Back,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Distribution {
    Uniform,
    Normal,
    Exponential,
    Poisson,
    ChiSquare,
    StudentT,
    Erlang,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RealUnary {
    Negate,
    Abs,
    Floor,
    Ceil,
    Truncate,
    Sqrt,
    Exp,
    Ln,
    Log10,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RealBinary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    Min,
    Max,
    Atan2,
    Hypot,
}

impl Builtin {
    /// Whether it makes the run fail. A combinational process goes on past it, and it is reported only if the
    /// process reached it the last time that it ran in the time step.
    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Report(Severity::Error | Severity::Fatal, _))
    }

    /// Whether nothing after it runs in the calling process.
    pub fn ends_process(&self) -> bool {
        matches!(self, Self::Finish | Self::Stop | Self::Report(Severity::Fatal, _))
    }

    /// Whether it only prints or ends the run, with no result, from values that are taken at once. Such a call
    /// can be made later in the time step, given those values.
    pub fn is_output(&self) -> bool {
        use Builtin::*;
        matches!(self, Print { when: When::Now, .. } | Report(..) | Finish | Stop | Flush | Close)
    }

    /// Whether it evaluates its arguments later, by itself.
    pub fn watches_arguments(&self) -> bool {
        matches!(self, Self::Print { when: When::Strobe | When::Monitor, .. })
    }

    /// Whether it depends on nothing but its arguments, and changes nothing else.
    pub fn is_pure(&self) -> bool {
        use Builtin::*;
        match self {
            Format(format) => !format.may_print_time(),
            Foreign(_) => false,
            Time | TimeFormat | Print { .. } | SetMonitor(_) | Report(..) | Finish | Stop => false,
            Verification(_) => false,
            Open | Close | Flush | GetChar | UngetChar | PutChar | GetLine | ReadBytes { .. } | Seek | Tell => false,
            AtEnd | FileError | Scan { .. } | ReadMemory { .. } | WriteMemory { .. } | Annotate(_) => false,
            TestPlusArg | ValuePlusArg | Random | UnsignedRandom | RandomRange | Shuffle | Shell | OpenShared => false,
            DumpFile | DumpVars { .. } | SetDump(_) | DumpAll | DumpFlush | DumpLimit | Arbitrary => false,
            Object(op) => matches!(op, ObjectOp::IsA(_) | ObjectOp::Serial),
            Thread(_) | Randomize(_) | Uvm(_) => false,
            _ => true,
        }
    }
}
