//! The warnings, by name. A name is Verilator's where it has one.

use fud3_source::{Diagnostic, Span};

macro_rules! lints {
    ($($(#[$about:meta])* $lint:ident $name:literal $shown:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Lint {
            $($(#[$about])* $lint,)*
        }

        impl Lint {
            pub const ALL: &[Lint] = &[$(Lint::$lint,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Lint::$lint => $name,)*
                }
            }

            /// Whether it is shown without `-Wall`.
            pub fn is_default(self) -> bool {
                match self {
                    $(Lint::$lint => $shown,)*
                }
            }
        }
    };
}

const DEFAULT: bool = true;
const WALL: bool = false;

lints! {
    /// A name that nothing declares became a net of one bit.
    Implicit "IMPLICIT" DEFAULT,
    /// An instance leaves out an input.
    PinMissing "PINMISSING" DEFAULT,
    /// A signal is cut or padded on its way through a port.
    PortWidth "PORTWIDTH" DEFAULT,
    /// A value of another type is assigned to an enum without a cast.
    EnumValue "ENUMVALUE" DEFAULT,
    /// A variable with a first value is static without saying so.
    ImplicitStatic "IMPLICITSTATIC" DEFAULT,
    /// A concatenation holds a number that has no size.
    WidthConcat "WIDTHCONCAT" DEFAULT,
    /// The part of a net that an assignment drives is not constant.
    NetSelect "NETSELECT" DEFAULT,
    /// A parameter depends on one inside another module.
    HierParam "HIERPARAM" DEFAULT,
    /// The standard forbids something that has an evident meaning.
    NonStd "NONSTD" DEFAULT,
    /// Some bits have several drivers.
    MultiDriven "MULTIDRIVEN" DEFAULT,
    /// `$info` at elaboration.
    UserInfo "USERINFO" DEFAULT,
    /// `$warning` at elaboration.
    UserWarn "USERWARN" DEFAULT,
    /// Combinational logic keeps a value on some path.
    Latch "LATCH" WALL,
    /// An assignment drops bits.
    WidthTrunc "WIDTHTRUNC" WALL,
    /// An assignment or a test for equality adds bits.
    WidthExpand "WIDTHEXPAND" WALL,
    /// A constant index is outside its range.
    SelRange "SELRANGE" WALL,
    /// A signal is read, and nothing drives it.
    Undriven "UNDRIVEN" WALL,
    /// Nothing reads a signal.
    UnusedSignal "UNUSEDSIGNAL" WALL,
    /// A `case` lacks a value and a `default`.
    CaseIncomplete "CASEINCOMPLETE" WALL,
    /// A sensitivity list lacks a signal that its block reads.
    SensIncomplete "SENSINCOMPLETE" WALL,
    /// Clocked logic assigns with `=`.
    BlkSeq "BLKSEQ" WALL,
    /// Combinational logic assigns with `<=`.
    CombDly "COMBDLY" WALL,
}

impl Lint {
    /// The warning of this name, in either case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|lint| lint.name().eq_ignore_ascii_case(name))
    }

    /// The warning. Whether it is shown is decided later, in one place.
    pub fn at(self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::warning(span, message).named(self.name())
    }

    /// An error that a flag or a waiver can excuse.
    pub fn error(self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(span, message).named(self.name())
    }
}

/// Verilator's names for several warnings at once.
const GROUPS: &[(&str, &[Lint])] = {
    use Lint::*;
    &[
        ("WIDTH", &[WidthTrunc, WidthExpand, PortWidth]),
        ("MULTIDRIVENPROC", &[MultiDriven]),
        ("UNUSED", &[UnusedSignal]),
        ("STYLE", &[BlkSeq, Undriven, UnusedSignal]),
        ("LINT", &[CaseIncomplete, CombDly, Implicit, ImplicitStatic, Latch, PinMissing, PortWidth, SelRange]),
        ("LINT", &[SensIncomplete, WidthConcat, WidthExpand, WidthTrunc]),
    ]
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LintSet(u64);

impl LintSet {
    fn of(lints: &[Lint]) -> Self {
        Self(lints.iter().fold(0, |set, &lint| set | 1 << lint as u32))
    }

    pub fn every() -> Self {
        Self::of(Lint::ALL)
    }

    /// The warning or the group of this name. It is empty for the many that only other tools have.
    pub fn named_exactly(name: &str) -> Self {
        let groups = GROUPS.iter().filter(|(group, _)| group.eq_ignore_ascii_case(name));
        groups.fold(Self::of(Lint::named(name).as_slice()), |set, (_, lints)| set.with(Self::of(lints)))
    }

    /// What switching off this name hides: all that Verilator would report under it.
    pub fn named(name: &str) -> Self {
        let also = match Lint::named(name) {
            Some(Lint::WidthTrunc | Lint::WidthExpand) => Self::of(&[Lint::PortWidth]),
            _ if name.eq_ignore_ascii_case("LINT") => Self::named_exactly("STYLE"),
            _ => Self::default(),
        };
        Self::named_exactly(name).with(also)
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn contains(self, lint: Lint) -> bool {
        self.0 >> lint as u32 & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = Lint> {
        Lint::ALL.iter().copied().filter(move |&lint| self.contains(lint))
    }
}
