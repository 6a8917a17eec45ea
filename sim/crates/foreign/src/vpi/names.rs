//! The standard's constants, spelt as it spells them.

#![allow(non_upper_case_globals)]

macro_rules! constants {
    ($($name:ident = $value:literal,)*) => { $(pub(super) const $name: i32 = $value;)* };
}

macro_rules! types {
    ($($name:ident = $value:literal,)*) => {
        constants! { $($name = $value,)* }

        pub(super) fn type_name(code: i32) -> &'static str {
            match code {
                $($name => stringify!($name),)*
                _ => "vpiUndefined",
            }
        }
    };
}

types! {
    vpiConstant = 7, vpiFunction = 20, vpiIntegerVar = 25, vpiIterator = 27, vpiMemory = 29, vpiMemoryWord = 30,
    vpiModule = 32, vpiNamedBegin = 33, vpiNamedEvent = 34, vpiNet = 36, vpiNetBit = 37, vpiOperation = 39,
    vpiParameter = 41, vpiPartSelect = 42, vpiPort = 44, vpiRealVar = 47, vpiReg = 48, vpiRegBit = 49,
    vpiSysFuncCall = 56, vpiSysTaskCall = 57, vpiTask = 59, vpiUserSystf = 67, vpiCallback = 107, vpiNetArray = 114,
    vpiRange = 115, vpiRegArray = 116, vpiGenScope = 134, vpiPackage = 600, vpiLongIntVar = 610, vpiShortIntVar = 611,
    vpiIntVar = 612, vpiByteVar = 614, vpiStringVar = 616, vpiStructVar = 618,
}

// Relations.
constants! {
    vpiIndex = 78, vpiLeftRange = 79, vpiParent = 81, vpiRightRange = 83, vpiScope = 84, vpiSysTfCall = 85,
    vpiArgument = 89, vpiBit = 90, vpiInternalScope = 92, vpiVariables = 100, vpiLowConn = 80, vpiMember = 742,
    vpiInstance = 745,
}

// Properties, and their values.
constants! {
    vpiUndefined = -1, vpiType = 1, vpiName = 2, vpiFullName = 3, vpiSize = 4, vpiFile = 5, vpiLineNo = 6,
    vpiTopModule = 7, vpiDefName = 9, vpiTimeUnit = 11, vpiTimePrecision = 12, vpiScalar = 17, vpiVector = 18,
    vpiDirection = 20, vpiNetType = 22, vpiArray = 28, vpiPortIndex = 29, vpiConstType = 40, vpiFuncType = 44,
    vpiUserDefn = 45, vpiAutomatic = 50, vpiSigned = 65, vpiPacked = 630, vpiInput = 1, vpiOutput = 2, vpiWire = 1,
    vpiDecConst = 1, vpiRealConst = 2, vpiBinaryConst = 3, vpiStringConst = 6,
}

// Formats of values.
constants! {
    vpiBinStrVal = 1, vpiOctStrVal = 2, vpiDecStrVal = 3, vpiHexStrVal = 4, vpiScalarVal = 5, vpiIntVal = 6,
    vpiRealVal = 7, vpiStringVal = 8, vpiVectorVal = 9, vpiTimeVal = 11, vpiObjTypeVal = 12, vpiSuppressVal = 13,
}

// How a value is put.
constants! {
    vpiNoDelay = 1, vpiInertialDelay = 2, vpiTransportDelay = 3, vpiPureTransportDelay = 4, vpiForceFlag = 5,
    vpiReleaseFlag = 6,
}

// System tasks and functions.
constants! {
    vpiSysTask = 1, vpiRealFunc = 2, vpiTimeFunc = 3, vpiSizedFunc = 4, vpiSizedSignedFunc = 5,
    vpiStop = 66, vpiFinish = 67,
}

// Reasons for a callback.
constants! {
    cbValueChange = 1, cbAtStartOfSimTime = 5, cbReadWriteSynch = 6, cbReadOnlySynch = 7, cbNextSimTime = 8,
    cbAfterDelay = 9, cbEndOfCompile = 10, cbStartOfSimulation = 11, cbEndOfSimulation = 12, cbNBASynch = 30,
    cbAtEndOfSimTime = 31,
}
