//! The signatures of the builtins.

use super::Check;
use crate::{Argument, Backdoor, Builtin, Call, ObjectOp, RandomOp, STRENGTH_BITS, StrengthOp, ThreadOp, Type, UvmOp};

/// What an argument or a result may be.
#[derive(Clone, Copy)]
enum Shape {
    Unit,
    Bit,
    Byte,
    Int,
    Long,
    Vector,
    /// A vector of two states or of four.
    AnyVector,
    /// One bit of either.
    AnyBit,
    Real,
    Text,
    TextOrInt,
    Handle,
    /// What a system task can read into.
    Scalar,
    /// An array or a list.
    Sequence,
    List,
    Map,
    /// Text, an array, a list or a map.
    Container,
    /// An element of the first argument.
    Element,
    /// An index or a key of the first argument.
    Key,
    /// The type of the first argument.
    Same,
    Any,
}

#[derive(Clone, Copy)]
enum Parameter {
    In(Shape),
    Ref(Shape),
    /// The arguments may end here.
    Optional,
    /// Any number of the next.
    Many,
}

pub(super) fn check(call: &Call<Builtin>, result: &Type) -> Check {
    let (parameters, returns) = signature(&call.callee);
    let given: Vec<_> = call.arguments.iter().map(passed).collect();
    let first = first_type(call, result);
    let has_values = match &call.callee {
        Builtin::Print { format, to_file, .. } => given.len() == format.value_count() + usize::from(*to_file),
        Builtin::Format(format) | Builtin::Report(_, format) => given.len() == format.value_count(),
        Builtin::ReadMemory { radix, .. } | Builtin::WriteMemory { radix, .. } => matches!(radix, 2 | 16),
        Builtin::Foreign(callee) if super::foreign::accepts(callee, &call.arguments, result) => return Ok(()),
        Builtin::Foreign(_) => false,
        Builtin::Verification(callee) if callee.accepts(&call.arguments, result) => return Ok(()),
        Builtin::Verification(_) => false,
        Builtin::ParseInteger { radix } => (2..=36).contains(radix),
        Builtin::Strength(op) => fits_strengths(op, first, result),
        _ => true,
    };
    if has_values && accepts(parameters, &given, first) && returns.admits(result, first) {
        return Ok(());
    }
    let types: Vec<_> =
        given.iter().map(|(is_place, ty)| format!("{}{ty}", if *is_place { "&" } else { "" })).collect();
    Err(format!("{:?} is called as ({}) -> {result}", call.callee, types.join(", ")))
}

fn fits_strengths(op: &StrengthOp, first: &Type, result: &Type) -> bool {
    let given = first.width().unwrap_or(0);
    match op {
        StrengthOp::Drive { .. } | StrengthOp::Of => result.width() == Some(given * STRENGTH_BITS),
        StrengthOp::Level => result.width().map(|width| width * STRENGTH_BITS) == Some(given),
        _ => given.is_multiple_of(STRENGTH_BITS),
    }
}

/// Whether it is a place, and its type.
fn passed(argument: &Argument) -> (bool, &Type) {
    match argument {
        Argument::In(value) => (false, &value.ty),
        Argument::Out(place) | Argument::InOut(place) | Argument::Ref(place) => (true, &place.ty),
    }
}

fn first_type<'t>(call: &'t Call<Builtin>, result: &'t Type) -> &'t Type {
    call.arguments.first().map_or(result, |argument| passed(argument).1)
}

pub(crate) fn admits_argument(call: &Call<Builtin>, position: usize, result: &Type) -> bool {
    let shapes = signature(&call.callee).0.iter().filter_map(|parameter| match parameter {
        Parameter::In(shape) | Parameter::Ref(shape) => Some(shape),
        Parameter::Optional | Parameter::Many => None,
    });
    let ty = passed(&call.arguments[position]).1;
    shapes.take(position + 1).last().is_none_or(|shape| shape.admits(ty, first_type(call, result)))
}

pub(crate) fn admits_result(call: &Call<Builtin>, result: &Type) -> bool {
    signature(&call.callee).1.admits(result, first_type(call, result))
}

fn accepts(parameters: &[Parameter], given: &[(bool, &Type)], first: &Type) -> bool {
    let matches = |parameter: &Parameter, &(is_place, ty): &(bool, &Type)| match parameter {
        Parameter::In(shape) => !is_place && shape.admits(ty, first),
        Parameter::Ref(shape) => is_place && shape.admits(ty, first),
        Parameter::Optional | Parameter::Many => false,
    };
    match (parameters, given) {
        ([] | [Parameter::Optional, ..], []) => true,
        ([Parameter::Optional, rest @ ..], _) => accepts(rest, given, first),
        ([Parameter::Many, parameter], _) => given.iter().all(|argument| matches(parameter, argument)),
        ([parameter, rest @ ..], [argument, others @ ..]) => {
            matches(parameter, argument) && accepts(rest, others, first)
        }
        _ => false,
    }
}

impl Shape {
    fn admits(self, ty: &Type, first: &Type) -> bool {
        match (self, ty) {
            (Self::Unit, _) => *ty == Type::unit(),
            (Self::Element, _) => first.element() == Some(ty),
            (Self::Key, _) if let Type::Map(key, _) = first => **key == *ty,
            (Self::Same, _) => ty == first,
            (Self::Any, _)
            | (Self::Bit, Type::Bits(1))
            | (Self::Byte, Type::Bits(8))
            | (Self::Int | Self::TextOrInt | Self::Key, Type::Bits(32))
            | (Self::Long, Type::Bits(64))
            | (Self::Handle, Type::Handle)
            | (Self::Vector, Type::Bits(_))
            | (Self::AnyVector | Self::Scalar, Type::Bits(_) | Type::Logic(_))
            | (Self::AnyBit, Type::Bits(1) | Type::Logic(1))
            | (Self::Real | Self::Scalar, Type::Real)
            | (Self::Text | Self::TextOrInt | Self::Scalar | Self::Container, Type::Text)
            | (Self::Sequence | Self::Container, Type::Array(..))
            | (Self::Sequence | Self::List | Self::Container, Type::List(_))
            | (Self::Map | Self::Container, Type::Map(..)) => true,
            _ => false,
        }
    }
}

fn signature(builtin: &Builtin) -> (&'static [Parameter], Shape) {
    use Builtin as B;
    use Parameter::*;
    use Shape::*;
    match builtin {
        B::Time => (&[], Long),
        B::Object(ObjectOp::New(_)) | B::Thread(ThreadOp::Object) => (&[], Handle),
        B::Randomize(RandomOp::Solve) => (&[In(Handle), In(Unit), In(Unit), In(Unit), In(Unit)], Int),
        B::Randomize(RandomOp::Visit) => (&[In(Handle)], Bit),
        B::Randomize(RandomOp::Variable { .. }) => (&[Ref(AnyVector), Optional, In(Sequence)], Unit),
        B::Randomize(RandomOp::Length { .. }) => (&[Ref(List)], Unit),
        B::Randomize(RandomOp::Require { .. }) => (&[In(Vector)], Unit),
        B::Randomize(RandomOp::Dist { .. }) => (&[In(Vector), Many, In(Scalar)], Unit),
        B::Randomize(RandomOp::Unique | RandomOp::Order(_) | RandomOp::DisableSoft) => (&[Many, In(Any)], Unit),
        B::Randomize(RandomOp::Mode) => (&[Ref(Any), Optional, In(Bit)], Int),
        B::Randomize(RandomOp::State) => (&[In(Handle), Optional, In(Long)], Long),
        B::Randomize(RandomOp::Pick) => (&[Many, In(Real)], Int),
        B::Uvm(UvmOp::NextArgument) => (&[In(Int)], Text),
        B::Uvm(UvmOp::ToolName | UvmOp::ToolVersion | UvmOp::Problem) => (&[], Text),
        B::Uvm(UvmOp::Deglob) => (&[In(Text), Optional, In(Bit)], Text),
        B::Uvm(UvmOp::Compile) => (&[In(Text), Optional, In(Bit)], Long),
        B::Uvm(UvmOp::Execute) => (&[In(Long), In(Text)], Int),
        B::Uvm(UvmOp::Match) => (&[In(Text), In(Text)], Int),
        B::Uvm(UvmOp::CompileAndExecute) => (&[In(Text), In(Text), In(Bit), Ref(Int)], Vector),
        B::Uvm(UvmOp::Free) => (&[Many, In(Any)], Unit),
        B::Uvm(UvmOp::Backdoor(Backdoor::Check | Backdoor::Release)) => (&[In(Text)], Int),
        B::Uvm(UvmOp::Backdoor(Backdoor::Deposit | Backdoor::Force)) => (&[In(Text), In(AnyVector)], Int),
        B::Uvm(UvmOp::Backdoor(Backdoor::Read | Backdoor::ReleaseAndRead)) => (&[In(Text), Ref(AnyVector)], Int),
        B::Object(ObjectOp::Copy) => (&[In(Handle)], Handle),
        B::Object(ObjectOp::IsA(_)) => (&[In(Handle)], Bit),
        B::Object(ObjectOp::Serial) => (&[In(Handle)], Long),
        B::Object(ObjectOp::Describe) => (&[In(Handle)], Text),
        B::Object(ObjectOp::Fail) => (&[In(Text)], Unit),
        B::Thread(ThreadOp::Adopt) => (&[In(Handle), Ref(Int)], Unit),
        B::Thread(ThreadOp::Current) => (&[], Long),
        B::Thread(ThreadOp::State) => (&[In(Long)], Int),
        B::Thread(ThreadOp::Kill | ThreadOp::Suspend | ThreadOp::Resume) => (&[In(Long)], Unit),
        B::Thread(ThreadOp::RandomState) => (&[In(Long)], Long),
        B::Thread(ThreadOp::SetRandomState) => (&[In(Long), In(Long)], Unit),
        B::TimeFormat => (&[Optional, In(Int), In(Int), In(Text), In(Int)], Unit),
        B::Print { to_file: true, .. } => (&[In(Int), Many, In(Any)], Unit),
        B::Print { .. } | B::Report(..) => (&[Many, In(Any)], Unit),
        B::Format(_) => (&[Many, In(Any)], Text),
        B::Doubt(_) | B::SetMonitor(_) | B::SetDump(_) | B::DumpAll | B::DumpFlush => (&[], Unit),
        B::Annotate(_) => (&[Ref(Container), In(Text)], Unit),
        B::Finish => (&[Optional, In(Int), Optional, In(Int)], Unit),
        B::Stop | B::Flush | B::DumpVars { .. } => (&[Optional, In(Int)], Unit),
        B::Open => (&[In(Text), Optional, In(Text)], Int),
        B::Close | B::DumpLimit => (&[In(Int)], Unit),
        B::GetChar | B::Tell | B::AtEnd => (&[In(Int)], Int),
        B::UngetChar | B::PutChar | B::RandomRange => (&[In(Int), In(Int)], Int),
        B::GetLine => (&[Ref(Scalar), In(Int)], Int),
        B::ReadBytes { .. } => (&[Ref(Any), In(Int), Optional, In(Int), Optional, In(Int)], Int),
        B::Seek => (&[In(Int), In(Int), In(Int)], Int),
        B::FileError => (&[In(Int), Ref(Scalar)], Int),
        B::Scan { .. } => (&[In(TextOrInt), In(Text), Many, Ref(Scalar)], Int),
        B::ReadMemory { .. } => (&[In(Text), Ref(Container), Optional, In(Int), Optional, In(Int)], Unit),
        B::WriteMemory { .. } => (&[In(Text), In(Container), Optional, In(Int), Optional, In(Int)], Unit),
        B::TestPlusArg | B::Shell | B::OpenShared => (&[In(Text)], Int),
        B::ValuePlusArg => (&[In(Text), Ref(Scalar)], Int),
        B::Random | B::UnsignedRandom => (&[Optional, Ref(AnyVector)], Int),
        B::Distribution(_) => (&[Ref(AnyVector), In(Int), Optional, In(Int)], Int),
        B::Foreign(_) => (&[], Any),
        B::Verification(_) => (&[], Any),
        B::DumpFile => (&[In(Text)], Unit),
        B::Equal => (&[In(Any), In(Same)], AnyBit),
        B::CeilLog2 => (&[In(AnyVector)], AnyVector),
        B::Strength(StrengthOp::Drive { .. } | StrengthOp::Of) => (&[In(AnyVector)], Vector),
        B::Strength(StrengthOp::Pass(_)) => (&[In(Vector), In(AnyBit)], Same),
        B::Strength(StrengthOp::Combine(_)) => (&[In(Vector), In(Same)], Same),
        B::Strength(StrengthOp::Network(_)) => (&[In(Vector), In(AnyVector)], Same),
        B::Strength(StrengthOp::Level) => (&[In(Vector)], AnyVector),
        B::Strength(StrengthOp::Spell) => (&[In(Vector)], Text),
        B::Arbitrary => (&[], Any),
        B::RealUnary(_) => (&[In(Real)], Real),
        B::RealBinary(_) => (&[In(Real), In(Real)], Real),
        B::RealLess | B::RealLessOrEqual => (&[In(Real), In(Real)], Bit),
        B::RealFromInteger { .. } | B::RealFromBits => (&[In(Vector)], Real),
        B::RealToInteger => (&[In(Real)], AnyVector),
        B::RealToBits => (&[In(Real)], Vector),
        B::TextFromBits => (&[In(Vector)], Text),
        B::TextToBits | B::ParseInteger { .. } => (&[In(Text)], Vector),
        B::Compare { .. } => (&[In(Text), In(Text)], Int),
        B::Byte => (&[In(Text), In(Int)], Byte),
        B::WithByte => (&[In(Text), In(Int), In(Byte)], Text),
        B::Substring => (&[In(Text), In(Int), In(Int)], Text),
        B::ToUpper | B::ToLower => (&[In(Text)], Text),
        B::ParseReal => (&[In(Text)], Real),
        B::Length => (&[In(Container)], Int),
        B::Join => (&[Many, In(Container)], Container),
        B::Repeat => (&[In(Container), In(Int)], Same),
        B::Resize => (&[In(Sequence), In(Int)], List),
        B::Range => (&[In(Sequence), In(Int), In(Int)], Sequence),
        B::Push(_) => (&[Ref(List), In(Element)], Unit),
        B::Pop(_) => (&[Ref(List)], Element),
        B::Insert => (&[Ref(List), In(Int), In(Element)], Unit),
        B::Remove => (&[Ref(Container), Optional, In(Key)], Unit),
        B::EmptyMap => (&[In(Any)], Map),
        B::Reverse | B::Sort { .. } | B::Shuffle => (&[In(Sequence)], Same),
        B::Contains => (&[In(Map), In(Key)], Int),
        B::Keys | B::Values => (&[In(Map)], List),
        B::EndKey(_) | B::NextKey(_) => (&[In(Map), Ref(Key)], Int),
    }
}
