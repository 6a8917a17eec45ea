//! jq, by way of the crate `jaq`.

use anyhow::{Result, anyhow, bail};
use clap::Parser;
use fud3_executor::{Cancel, Context, NativeResult, Value};
use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Vars, data::JustLut};
use jaq_json::write::Pp;
use jaq_json::{Val, read};

use crate::builtin::{Builtin, words};
use crate::text::{check_nesting, line_and_column, shorten};

pub(crate) const NATIVES: &[Builtin] = &[Builtin {
    name: "jq",
    doc: "Filters JSON by the jq program in `filter` or in `file`.",
    signature: "{ src : Readable; out : File; filter? : String; file? : Readable; flags? : [String]; }",
    run,
}];

const MAX_NESTING: usize = 1000;

/// The flags of jq that make sense for one input and one output.
#[derive(Parser)]
#[command(name = "jq", no_binary_name = true, args_override_self = true, disable_help_flag = true)]
struct Flags {
    #[arg(short, long)]
    compact_output: bool,
    #[arg(short, long)]
    raw_output: bool,
    #[arg(short, long)]
    join_output: bool,
    #[arg(short, long)]
    null_input: bool,
    #[arg(short, long)]
    slurp: bool,
    #[arg(short, long)]
    exit_status: bool,
    #[arg(short = 'S', long)]
    sort_keys: bool,
    #[arg(short = 'M', long)]
    monochrome_output: bool,
    #[arg(long)]
    tab: bool,
    #[arg(long, default_value = "2")]
    indent: u8,
    #[arg(long, num_args = 2, allow_hyphen_values = true)]
    arg: Vec<String>,
    #[arg(long, num_args = 2, allow_hyphen_values = true)]
    argjson: Vec<String>,
}

/// A text, and what messages call it.
#[derive(Clone, Copy)]
struct Named<'a>(&'a str, &'a str);

fn run(argument: &Value, context: &Context<'_>) -> NativeResult {
    let flags = argument.get("flags").map(words).transpose()?.unwrap_or_default();
    let (filter_name, filter) = match argument.get("file") {
        Some(file) => (context.name(file.file()?), context.read_text(file.file()?)?),
        None => ("jq.expr".to_owned(), argument.field("filter")?.string()?.to_owned()),
    };
    let source = argument.field("src")?.file()?;
    let input_name = context.name(source);
    let input = context.read_text(source)?;
    let output = apply(Named(&filter_name, &filter), Named(&input_name, &input), &flags, context.cancel())?;
    Ok(context.write(argument.field("out")?.file()?, output)?)
}

fn apply(filter: Named<'_>, input: Named<'_>, flags: &[String], cancel: &Cancel) -> Result<Vec<u8>> {
    let flags = Flags::try_parse_from(flags)
        .map_err(|error| anyhow!("jq.flags: {}\nSet jq.exe to use jq itself.", crate::text::clap_reason(&error)))?;
    let (names, values): (Vec<_>, Vec<_>) = variables(&flags)?.into_iter().unzip();
    let program = compile(filter, &names)?;
    let mut output = Vec::new();
    let mut last = Val::Null;
    for value in inputs(input, &flags)? {
        let context = Ctx::<JustLut<Val>>::new(&program.lut, Vars::new(values.clone()));
        for result in program.id.run((context, value)) {
            if cancel.is_cancelled() {
                bail!("cancelled");
            }
            last = match result.map_err(|exception| exception.get_err().map_err(|other| other.get_halt().ok())) {
                Ok(value) => value,
                Err(Err(Some(0))) => return Ok(output),
                Err(Err(_)) => bail!("{}: the filter halted with an error", filter.0),
                Err(Ok(error)) => bail!("{}: {}", filter.0, error.to_string().chars().take(400).collect::<String>()),
            };
            print(&last, &flags, &mut output)?;
        }
    }
    if flags.exit_status && matches!(last, Val::Null | Val::Bool(false)) {
        bail!("{}: the last result is {last}", filter.0);
    }
    Ok(output)
}

fn variables(flags: &Flags) -> Result<Vec<(String, Val)>> {
    let texts = flags.arg.chunks(2).map(|pair| Ok((format!("${}", pair[0]), Val::from(pair[1].clone()))));
    let values = flags.argjson.chunks(2).map(|pair| match read::parse_single(pair[1].as_bytes()) {
        Ok(value) => Ok((format!("${}", pair[0]), value)),
        Err(error) => bail!("jq.flags: --argjson {}: {error}", pair[0]),
    });
    texts.chain(values).collect()
}

fn compile(Named(name, code): Named<'_>, variables: &[String]) -> Result<jaq_core::Filter<JustLut<Val>>> {
    check_nesting(name, code, MAX_NESTING)?;
    let at = |part: &str, message: String| {
        let offset = part.as_ptr().addr().wrapping_sub(code.as_ptr().addr());
        let (line, column) = line_and_column(code, offset);
        anyhow!("{name}:{line}:{column}: {message}")
    };
    let arena = Arena::default();
    let loader = Loader::new(jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()));
    let code = if code.trim().is_empty() { "." } else { code };
    let modules = loader.load(&arena, File { code, path: () }).map_err(|errors| match &errors[0].1 {
        load::Error::Io(failures) => at(failures[0].0, "modules cannot be imported".into()),
        load::Error::Lex(failures) => at(failures[0].1, format!("expected {}", failures[0].0.as_str())),
        load::Error::Parse(failures) => at(failures[0].1, format!("expected {}", failures[0].0.as_str())),
    })?;
    // A result is cached, so it must not depend on the clock or the environment.
    let functions = jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs());
    let functions = functions.filter(|function| !["now", "env"].contains(&function.0));
    let compiler = Compiler::default().with_funs(functions).with_global_vars(variables.iter().map(String::as_str));
    compiler.compile(modules).map_err(|errors| {
        let (word, kind) = &errors[0].1[0];
        at(word, format!("the {} `{}` is not defined", kind.as_str(), shorten(word)))
    })
}

fn inputs(Named(name, text): Named<'_>, flags: &Flags) -> Result<Vec<Val>> {
    if flags.null_input {
        return Ok(vec![Val::Null]);
    }
    check_nesting(name, text, MAX_NESTING)?;
    let values = read::parse_many(text.as_bytes()).collect::<Result<Vec<_>, _>>().map_err(|error| {
        let mut documents = serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
        match documents.find_map(Result::err) {
            Some(placed) => anyhow!("{name}:{}:{}: invalid JSON", placed.line(), placed.column()),
            None => anyhow!("{name}: {error}"),
        }
    })?;
    Ok(if flags.slurp { vec![values.into_iter().collect()] } else { values })
}

fn print(value: &Val, flags: &Flags, output: &mut Vec<u8>) -> Result<()> {
    let indent = if flags.tab { "\t".into() } else { " ".repeat(flags.indent.into()) };
    let indent = Some(indent).filter(|indent| !flags.compact_output && !indent.is_empty());
    match value {
        Val::TStr(text) if flags.raw_output || flags.join_output => output.extend_from_slice(text),
        _ => {
            let layout = Pp { sep_space: indent.is_some(), indent, sort_keys: flags.sort_keys, ..Pp::default() };
            jaq_json::write::write(output, &layout, 0, value)?;
        }
    }
    output.extend((!flags.join_output).then_some(b'\n'));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn jq(flags: &str, filter: &str) -> String {
        let input = r#"{"z": "a b", "m": [340282366920938463463374607431768211455, 0.1]}"#;
        let flags: Vec<_> = flags.split_whitespace().map(String::from).collect();
        let output = apply(Named("f.jq", filter), Named("in.json", input), &flags, &Cancel::default());
        output.map_or_else(|error| error.to_string(), |bytes| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn flags_shape_the_output() {
        assert_eq!(jq("", "{z}"), "{\n  \"z\": \"a b\"\n}\n");
        assert_eq!(jq("-cS", "."), "{\"m\":[340282366920938463463374607431768211455,0.1],\"z\":\"a b\"}\n");
        assert_eq!(jq("-r --arg x -1 --argjson y 2", ".z, $x, $y + 1"), "a b\n-1\n3\n");
        assert_eq!(jq("-js", "length, halt, 2"), "1");
    }

    #[test]
    fn mistakes_have_a_place() {
        assert_eq!(jq("", ".m |\n  lenght"), "f.jq:2:3: the filter `lenght` is not defined");
        assert_eq!(jq("", ".m | ["), "f.jq:1:7: expected closing bracket");
        assert_eq!(jq("-e", ".absent"), "f.jq: the last result is null");
        assert!(jq("", ".z[0]").starts_with("f.jq: cannot index"));
        assert!(jq("--seq", ".").contains("jq.exe"));
    }
}
