//! A compile and a run of the built-in simulator as values, for `fud3 sim`, the natives and `:sim` alike.
//!
//! Only this file knows how they are spelt as the arguments of natives.

use std::sync::Arc;

use fud3_executor::{Action, Anchor, Artifact, Command, File, NativeResult, Output, Rule, Value};
use fud3_sim::{Settings, Sources};

use super::{optional_words, private_files};

/// All that is said about a run, besides its design and where its output goes.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Run {
    pub plusargs: Vec<String>,
    pub seed: u32,
    pub engine: Option<String>,
    /// The optimizations that are switched off.
    pub disable: Vec<String>,
    /// Whether `$stop` ends the run as `$finish` does.
    pub stop_ok: bool,
    pub explain: bool,
    /// A pass or `kernels`, to print instead of running; or `versions`, to print after the run.
    pub dump: Option<String>,
    /// Where a run on the console writes its waveform.
    pub wave_path: Option<String>,
    /// The absolute path of the file to which a run outside a build adds its coverage.
    #[serde(default)]
    pub coverage_path: Option<String>,
    /// The cycles that the harness gives a Calyx design.
    pub cycle_limit: Option<i64>,
}

/// A step of a build that would run the built-in simulator.
#[derive(Clone, Debug)]
pub struct PlannedRun {
    pub run: Run,
    pub design: Artifact,
    /// Whether the design is a Calyx program under the harness.
    pub has_harness: bool,
    pub data: Option<Artifact>,
    /// What `sim.files` gives the run, by name.
    pub files: Vec<(String, Artifact)>,
}

impl Run {
    /// The name of the op of [`Run::on_console`].
    pub const OP: &str = "run-bench";

    pub(super) fn read(argument: &Value) -> NativeResult<Self> {
        let text = |field| argument.get(field).map(|text| text.string().map(str::to_owned)).transpose();
        let flag = |field| argument.get(field).map_or(Ok(false), Value::bool);
        Ok(Self {
            plusargs: optional_words(argument, "plusargs")?,
            seed: argument.get("seed").map_or(Ok(0), Value::int)?.try_into().map_err(|_| WRONG_SEED)?,
            engine: text("engine")?,
            disable: optional_words(argument, "disable")?,
            stop_ok: flag("stop-ok")?,
            explain: flag("explain")?,
            dump: text("dump")?,
            wave_path: text("wave-path")?,
            coverage_path: text("coverage-path")?,
            cycle_limit: argument.get("limit").map(Value::int).transpose()?,
        })
    }

    /// The step that runs a compiled bench on the user's terminal.
    pub fn on_console(&self, bench: Artifact) -> Action {
        let mut fields = vec![
            ("bench", Value::File(File::input(0))),
            ("done", Value::File(File::output(0))),
            ("plusargs", strings(self.plusargs.clone())),
            ("seed", Value::Int(self.seed.into())),
            ("disable", strings(self.disable.clone())),
            ("stop-ok", Value::Bool(self.stop_ok)),
            ("explain", Value::Bool(self.explain)),
        ];
        fields.extend(self.engine.clone().map(|engine| ("engine", Value::String(engine))));
        fields.extend(self.dump.clone().map(|stage| ("dump", Value::String(stage))));
        fields.extend(self.wave_path.clone().map(|path| ("wave-path", Value::String(path))));
        fields.extend(self.coverage_path.clone().map(|path| ("coverage-path", Value::String(path))));
        let mut rule = native_rule(Self::OP, "sim-run", fields);
        rule.console = true;
        Action { rule: Arc::new(rule), inputs: vec![bench] }
    }

    /// Adds what it says to `settings`.
    pub fn apply(&self, mut settings: Settings) -> NativeResult<Settings> {
        settings = self.disable.iter().fold(settings.seed(self.seed).stop_ok(self.stop_ok), Settings::without);
        if let Some(engine) = &self.engine {
            settings = settings.engine(engine.parse()?);
        }
        settings = self.coverage_path.iter().fold(settings, Settings::coverage);
        if let Some(limit) = self.cycle_limit {
            settings = settings.plusarg(format!("CYCLE_LIMIT={limit}"));
        }
        for plusarg in &self.plusargs {
            match plusarg.trim_start_matches('+').strip_prefix("verilator+") {
                Some("noassert") => return Err("`+verilator+noassert` is refused; compile with `--no-assert`".into()),
                Some(own) if let Some(seed) = own.strip_prefix("seed+") => {
                    settings = settings.seed(seed.parse().map_err(|_| WRONG_SEED)?);
                }
                _ => {}
            }
            settings = settings.plusarg(plusarg);
        }
        Ok(settings)
    }
}

const WRONG_SEED: &str = "a seed is from 0 to 4294967295";

impl PlannedRun {
    /// The run that this step would make, if it would make one.
    pub fn of(action: &Action) -> NativeResult<Option<Self>> {
        let natives = [("sim-run", "bench"), ("run-if-native", "sim"), ("sim-profile", "sim")];
        let found = natives.into_iter().find_map(|(name, field)| Some((argument_of(action, name)?, field)));
        let Some((argument, field)) = found else { return Ok(None) };
        let input = |file: &File| match file.anchor() {
            Anchor::Input(index) => action.inputs.get(index).cloned(),
            _ => None,
        };
        let data = argument_of(action, "data-to-hex").and_then(|call| call.get("data")?.list().ok()?.first());
        let files = private_files::given_files(argument)?;
        Ok(Some(Self {
            run: Run::read(argument)?,
            design: input(argument.field(field)?.file()?)
                .ok_or("the design is not an input of the step that runs it")?,
            has_harness: field == "sim",
            data: data.and_then(|data| input(data.file().ok()?)),
            files: files.into_iter().filter_map(|(name, file)| Some((name.into(), input(file)?))).collect(),
        }))
    }
}

/// The step that compiles sources. It has no inputs: the files that the compiler opens, or looks for in vain, become
/// its dependencies.
pub fn compile_step(sources: &Sources, color: bool) -> Action {
    let fields = vec![
        ("flags", strings(sources.to_flags())),
        ("color", Value::Bool(color)),
        ("out", Value::File(File::output(0))),
    ];
    Action { rule: Arc::new(native_rule("compile-bench", "sim-compile", fields)), inputs: Vec::new() }
}

pub(super) fn native_rule(op: &str, native: &str, fields: Vec<(&str, Value)>) -> Rule {
    let argument = Value::Record(fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect());
    let mut rule = Rule::new(op);
    rule.commands.push(Command::Native { name: native.to_owned(), argument });
    rule.outputs.push(Output::file("out", "out"));
    rule
}

fn argument_of<'a>(action: &'a Action, native: &str) -> Option<&'a Value> {
    action.rule.commands.iter().find_map(|command| match command {
        Command::Native { name, argument } if name == native => Some(argument),
        _ => None,
    })
}

fn strings(strings: Vec<String>) -> Value {
    Value::List(strings.into_iter().map(Value::String).collect())
}
