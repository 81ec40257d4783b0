//! Damaged scripts. `fuzz/run` searches further.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::base::{random, turns};
use crate::lammps::Script;

const ODD_WORDS: &str = "0 1 2 3 -1 0.5 1e-320 1e-40 1e19 1e308 -1e308 2147483647 4294967295 9223372036854775807 \
    * 0* 3*2 NULL INF EDGE all none v_ c_ f_1 f_1[0] c_thermo_temp[9] c_thermo_press[*] v_a[ $ ${ $( \"\" é [] %";

/// With one word changed or gone, or one line gone or moved.
fn damaged(text: &str, round: u64) -> String {
    let mut draws = (0..).flat_map(|index| random::words(1, 0, round, index));
    let mut below = |count: usize| draws.next().unwrap() as usize % count;
    let commands = text.lines().filter(|line| !line.starts_with('#') && !line.trim().is_empty());
    let mut lines: Vec<Vec<&str>> = commands.map(|line| line.split_whitespace().collect()).collect();
    let (own, odd) = (lines.concat(), ODD_WORDS.split(' ').collect::<Vec<_>>());
    let (line, other) = (below(lines.len()), below(lines.len()));
    let word = below(lines[line].len());
    match below(10) {
        0 => _ = lines.remove(line),
        1 => lines.swap(line, other),
        2 => lines.insert(other, lines[line].clone()),
        3 => lines[line].truncate(word),
        4 => lines[line][word] = own[below(own.len())],
        _ => lines[line][word] = odd[below(odd.len())],
    }
    lines.iter().map(|words| words.join(" ") + "\n").collect()
}

/// `ROUNDS` says how often each reference script is damaged.
#[test]
fn a_damaged_script_is_taken_or_refused_with_its_line() {
    let rounds = std::env::var("ROUNDS").map_or(4, |rounds| rounds.parse().unwrap());
    let paths =
        ["in.*", "*.lmp"].map(|names| glob::glob(&format!("tests/reference/scripts/**/{names}")).unwrap());
    let (mut faults, mut refusals) = (Vec::new(), 0);
    for (path, number) in paths.into_iter().flatten().flatten().zip(0..) {
        let text = std::fs::read_to_string(&path).unwrap();
        for round in 0..rounds {
            let changed = damaged(&text, number << 32 | round);
            let rehearse = || turns::at_once(Script::open(&path, &changed, &[]).blockers());
            match catch_unwind(AssertUnwindSafe(rehearse)) {
                Ok(Ok(())) => {}
                Ok(Err(error)) if error.to_string().lines().all(|line| line.starts_with("tests")) => {
                    refusals += 1
                }
                outcome => faults.push(format!("{}: {outcome:?} for\n{changed}", path.display())),
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(refusals > 10);
}
