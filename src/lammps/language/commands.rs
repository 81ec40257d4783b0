//! The commands that steer a script.

use std::mem::take;
use std::path::Path;

use super::condition::holds;
use super::control::DEEPEST;
use super::source::{Source, without_comment};
use crate::base::error::{Error, Result};
use crate::formats::text::shortened;
use crate::lammps::{Command, Script, Words};

/// Of commands that `if` has chosen and that wait for their turn.
const MOST_QUEUED: usize = 1000;
const IGNORED: &str = "ignored, since it changes no result";

pub(super) const COMMANDS: [Command; 19] = [
    Command::long("include", "", |script, words| Box::pin(include(script, words))),
    Command::new("if", "`then`, `elif`, `else`", choose),
    Command::new("label", "", |_, words| words.word("the name").map(drop)),
    Command::long("jump", "a file or `SELF`, and a label", |script, words| Box::pin(jump(script, words))),
    Command::new("next", "", next),
    Command::new("clear", "", |script, _| {
        script.clear();
        Ok(())
    }),
    Command::new("quit", "an exit status", quit),
    Command::new("print", "`file`, `append`, `screen`, `universe`", print),
    Command::new("echo", "`none`, `screen`, `log`, `both`", |script, words| {
        let style = words.choice("the style", &["none", "screen", "log", "both"])?;
        script.control.set_echo(["screen", "both"].contains(&style), ["log", "both"].contains(&style));
        Ok(())
    }),
    Command::new("partition", "there is one", partition),
    Command::new("info", "prints nothing", |script, words| {
        words.require(!words.remaining().windows(2).any(is_to_file), "a file is not supported")?;
        words.skip();
        script.control.notice("`info` prints nothing here");
        Ok(())
    }),
    Command::new("timer", "ignored; `timeout` ends no run", |script, words| {
        if words
            .rest()
            .windows(2)
            .any(|pair| pair[0] == "timeout" && !["off", "unlimited"].contains(&pair[1]))
        {
            script.control.notice("`timer timeout` ends no run here");
        }
        Ok(())
    }),
    Command::new("balance", IGNORED, ignore),
    Command::new("comm_modify", IGNORED, ignore),
    Command::new("comm_style", IGNORED, ignore),
    Command::new("communicate", IGNORED, ignore),
    Command::new("newton", IGNORED, ignore),
    Command::new("package", IGNORED, ignore),
    Command::new("processors", IGNORED, ignore),
];

fn is_to_file(pair: &[&str]) -> bool {
    matches!(pair, ["out", "append" | "overwrite"])
}

fn ignore(_: &mut Script, words: &mut Words) -> Result<()> {
    words.skip();
    Ok(())
}

async fn source(script: &Script, name: &str) -> Result<Source> {
    let path = script.find_file(name)?;
    if let Some(open) = script.control.sources.iter().find(|source| Path::new(&*source.name) == path) {
        return Ok(open.rewound());
    }
    let file = script.read_file(name).await?;
    Ok(Source::new(&file.path().to_string_lossy(), file.text()))
}

async fn include(script: &mut Script, words: &mut Words<'_>) -> Result<()> {
    let name = script.substituted_now(words.word("the file")?, &mut |_| {})?;
    let depth = script.control.sources.len();
    words.require(depth <= DEEPEST, format_args!("files include each other more than {DEEPEST} deep"))?;
    let source = source(script, &name).await?;
    script.control.sources.push(source);
    Ok(())
}

async fn jump(script: &mut Script, words: &mut Words<'_>) -> Result<()> {
    let (name, label) = (words.word("the file")?, words.optional());
    if take(&mut script.control.skips_jump) {
        return Ok(());
    }
    let mut target = match script.control.sources.last() {
        Some(own) if name == "SELF" => own.rewound(),
        _ => source(script, name).await?,
    };
    if let Some(label) = label {
        let is_label = |text: &str| {
            let line = Words::new(Path::new(""), 0, without_comment(text));
            line.command == "label" && line.peek() == Some(label)
        };
        let is_found = target.any(|(_, text)| text.contains("label") && is_label(&text));
        words.require(is_found, format_args!("{} has no `label {}`", target.name, shortened(label)))?;
    }
    // The rest of an `if` is passed over only in the search for a label.
    let old = script.control.sources.pop();
    target.queue = old.filter(|_| label.is_none()).map_or(Vec::new(), |old| old.queue);
    script.control.sources.push(target);
    Ok(())
}

fn next(script: &mut Script, words: &mut Words) -> Result<()> {
    for name in [words.word("the variable")?].into_iter().chain(words.rest()) {
        script.control.skips_jump |= !script.variables.advance(name)?;
    }
    Ok(())
}

fn choose(script: &mut Script, words: &mut Words) -> Result<()> {
    let mut branches = vec![(Some(words.word("the condition")?), Vec::new())];
    let has_then = words.take("then");
    words.require(has_then, "`then` must follow the condition, which needs quotes if it has spaces")?;
    while let Some(word) = words.optional() {
        match (word, branches.last_mut()) {
            ("elif", Some((Some(_), _))) => branches.push((Some(words.word("the condition")?), Vec::new())),
            ("else", Some((Some(_), _))) => branches.push((None, Vec::new())),
            ("elif" | "else", _) | (_, None) => return Err(words.error(format!("`{word}` follows `else`"))),
            (_, Some((_, commands))) => commands.push(word.to_owned()),
        }
    }
    words.require(branches.iter().all(|(_, commands)| !commands.is_empty()), "a command is missing")?;
    let queued = script.control.sources.last().map_or(0, |source| source.queue.len());
    words.require(queued < MOST_QUEUED, "it is nested too deeply")?;
    branches.push((None, Vec::new()));
    for (condition, commands) in branches {
        let outcome = condition.map_or(Ok(true), |text| holds(&script.substituted_now(text, &mut |_| {})?));
        if script.variables.has_guessed() {
            script.control.choices.push(commands);
            if condition.is_none() {
                break;
            }
        } else if outcome? {
            script.control.queue(words.line.number, commands);
            break;
        }
    }
    Ok(())
}

fn partition(script: &mut Script, words: &mut Words) -> Result<()> {
    let applies = words.flag("the choice")?;
    words.range("the partition", 1)?;
    let quoted =
        |word: &str| if word.contains([' ', '#', '$']) { format!("\"\"\"{word}\"\"\"") } else { word.into() };
    let command: Vec<String> = words.rest().into_iter().map(quoted).collect();
    script.control.queue(words.line.number, applies.then(|| command.join(" ")).into_iter().collect());
    Ok(())
}

fn quit(script: &mut Script, words: &mut Words) -> Result<()> {
    let status: u8 = if words.peek().is_some() { words.whole("the status")? } else { 0 };
    script.control.sources.clear();
    script.control.has_quit = true;
    if status == 0 || script.control.is_rehearsal {
        return Ok(());
    }
    Err(Error::with_status(status, format!("the script ends with the status {status}")))
}

fn print(script: &mut Script, words: &mut Words) -> Result<()> {
    let text = script.substituted_now(words.word("the text")?, &mut |_| {})? + "\n";
    let (mut file, mut is_shown) = (None, true);
    while words.peek().is_some() {
        match words.choice("the keyword", &["file", "append", "screen", "universe"])? {
            "screen" => is_shown = words.flag("screen")?,
            "universe" => _ = words.flag("universe")?,
            keyword => file = Some((words.word("the file")?, keyword == "append")),
        }
    }
    if is_shown {
        script.say(&text);
    }
    if let Some((name, appends)) = file {
        script.outbox.open(name, appends)?;
        script.outbox.write(name, &text);
        script.outbox.close(name);
    }
    Ok(())
}

impl Script {
    /// Forgets all but the variables, the place in the script and the log.
    fn clear(&mut self) {
        let Self { control, mut variables, outbox, outputs, .. } = take(self);
        variables.remove_atom_files();
        *self = Self { control, variables, outbox, outputs: outputs.cleared(), ..Self::default() };
    }
}
