//! LAMMPS's flags, so that the program can stand in for `lmp`.

use std::ffi::OsString;

use crate::base::error::{Error, Result};

/// The flag that says that the file is a script, whatever it looks like.
const INPUT: &str = "--script";

/// The `arguments` of a program, with `-in in.melt -var T 1.5` and the like in our own words.
pub(super) fn translated(arguments: impl IntoIterator<Item = OsString>) -> Result<Vec<OsString>> {
    let (mut rest, mut ours) = (arguments.into_iter().peekable(), Vec::new());
    // A negative number is a value.
    let is_value = |word: &OsString| {
        word.to_str().is_none_or(|word| !word.starts_with('-') || word.parse::<f64>().is_ok())
    };
    while let Some(word) = rest.next() {
        let flag = word.to_str().unwrap_or_default();
        let mut value = || rest.next().ok_or_else(|| Error::input(format!("{flag} needs a value")));
        let mut set = |key: &str| {
            let text = toml::Value::from(value()?.to_string_lossy().into_owned());
            Ok::<_, Error>(OsString::from(format!("--set=script.{key}={text}")))
        };
        match flag {
            "--" => ours.extend([word.clone()].into_iter().chain(&mut rest)),
            "-in" | "-i" => ours.extend([INPUT.into(), value()?]),
            "-log" | "-l" => ours.push(set("log")?),
            "-screen" | "-sc" => ours.push(set("screen")?),
            "-echo" | "-e" => ours.push(set("echo")?),
            "-var" | "-v" => {
                let (name, first) = (value()?, value()?);
                for value in [first].into_iter().chain(std::iter::from_fn(|| rest.next_if(is_value))) {
                    ours.push(format!("--var={}={}", name.display(), value.display()).into());
                }
            }
            // These say how LAMMPS is to do the work.
            "-suffix" | "-sf" | "-package" | "-pk" | "-kokkos" | "-k" | "-cite" | "-nocite" | "-nc"
            | "-nonbuf" | "-nb" => while rest.next_if(is_value).is_some() {},
            "-partition" | "-p" | "-plog" | "-pl" | "-pscreen" | "-ps" | "-reorder" | "-ro"
            | "-restart2data" | "-r2data" | "-restart2dump" | "-r2dump" | "-skiprun" | "-sr"
            | "-mpicolor" | "-m" => {
                return Err(Error::input(format!("LAMMPS's flag {flag} is not supported")));
            }
            _ => ours.push(word),
        }
    }
    let begins_with_flag = ours.get(1).is_some_and(|word| word.to_string_lossy().starts_with('-'));
    if begins_with_flag && ours.iter().any(|word| word == INPUT) {
        ours.insert(1, "run".into());
    }
    Ok(ours)
}
