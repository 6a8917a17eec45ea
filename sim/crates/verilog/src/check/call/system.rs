//! System tasks and functions. Each family passes on the names that are not its own.

mod built_in;
mod covergroup;
mod direct;
mod math;
mod sampled;
mod scopes;
mod user;

use fud3_sim_verilog_syntax::ast;
use fud3_source::Span;

use super::{Plain, print, query};
use crate::check::Context;
use crate::error::{Result, Rule, unsupported};
use crate::typed::Expr;

/// The standard's, and those of Icarus Verilog and Verilator, that are not built.
const UNBUILT: &str = "\
    $coverage_control $coverage_get $coverage_get_max $coverage_merge $coverage_save \
    $load_coverage_db $set_coverage_db_name $q_add $q_exam $q_full $q_initialize $q_remove $dumpports \
    $dumpportsall $dumpportsflush $dumpportslimit $dumpportsoff $dumpportson $countdrivers $getpattern $incsave $input \
    $key $list $log $nokey $nolog $reset $reset_count $reset_value $restart $save $scale $scope $showscopes $showvars \
    $sreadmemb $sreadmemh $readmempath $table_model $stacktrace $get_initial_random_seed $c";

/// The names that a misspelt one is compared with.
const COMMON: &str = "$display $write $strobe $monitor $fdisplay $fwrite $fstrobe $fmonitor $monitoron $monitoroff \
    $sformat $sformatf $swrite $info $warning $error $fatal $finish $stop $exit $time $stime $realtime $timeformat \
    $printtimescale $fopen $fclose $fflush $fgetc $ungetc $fputc $fgets $fscanf $sscanf $fread $fseek $ftell $rewind \
    $feof $ferror $readmemb $readmemh $writememb $writememh $test$plusargs $value$plusargs $random $urandom \
    $urandom_range $bits $size $left $right $low $high $increment $dimensions $typename $signed $unsigned $cast $rtoi \
    $itor $realtobits $bitstoreal $clog2 $countones $countbits $onehot $onehot0 $isunknown $sqrt $floor $ceil \
    $dumpfile $dumpvars $dumpon $dumpoff $dumpall $dumpflush $dumplimit $asserton $assertoff $assertkill $system";

pub fn call<'a>(cx: Context<'a>, name: &'a str, args: &'a [ast::Arg], span: Span) -> Result<Expr> {
    let call = Plain { name, args, span };
    for family in [
        math::call,
        query::call,
        print::call,
        direct::call,
        sampled::call,
        scopes::call,
        built_in::call,
        covergroup::call,
    ] {
        if let Some(value) = family(cx, call)? {
            return Ok(value);
        }
    }
    let is_logic_array = name.starts_with("$async$") || name.starts_with("$sync$");
    if is_logic_array || UNBUILT.split_whitespace().any(|unbuilt| unbuilt == name) {
        return unsupported(span, &format!("the system task or function `{name}`"));
    }
    if cx.compilation.options.has_vpi {
        return user::call(cx, call);
    }
    let unknown = Rule::UnknownTask.at(span, format!("`{name}` is an unknown system task or function"));
    Err(unknown.suggest(name, COMMON.split_whitespace()).into())
}
