//! What a user asks for.

use mantic::ensures;

use crate::spec;

/// The content of a script. Each line is blank, a `#` comment, or `KEY: VALUE`.
#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    /// `COMMAND`, which must be there. It runs once for each input, or once if there is none.
    pub command: String,
    /// `INPUT`, once for each file.
    pub inputs: Vec<String>,
    /// `OUTPUT`, the folder that gets the result of each run.
    pub output: Option<String>,
    /// `MAIL`, who is told when all is done.
    pub mail: Option<String>,
}

/// Why a script was refused.
#[derive(Debug, PartialEq)]
pub enum ScriptError {
    /// The line with this number, from 1, has no known key or no value.
    BadLine(usize),
    /// There is no `COMMAND`.
    NoCommand,
}

impl Script {
    /// Reads a script. Where a key other than `INPUT` repeats, its last value counts.
    #[ensures(ret.as_ref().err() == spec::objection(text).as_ref())]
    #[ensures(ret.iter().all(|script| spec::states(text, script)))]
    pub fn parse(text: &str) -> Result<Script, ScriptError> {
        let (mut command, mut output, mut mail) = (None, None, None);
        let mut inputs = Vec::new();
        for (index, line) in text.lines().map(str::trim).enumerate() {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let number = index + 1;
            let (key, value) = line.split_once(':').ok_or(ScriptError::BadLine(number))?;
            let value = value.trim().to_owned();
            if value.is_empty() {
                return Err(ScriptError::BadLine(number));
            }
            match key {
                "COMMAND" => command = Some(value),
                "INPUT" => inputs.push(value),
                "OUTPUT" => output = Some(value),
                "MAIL" => mail = Some(value),
                _ => return Err(ScriptError::BadLine(number)),
            }
        }
        Ok(Script {
            command: command.ok_or(ScriptError::NoCommand)?,
            inputs,
            output,
            mail,
        })
    }
}
