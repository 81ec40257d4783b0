//! The manual's table of what is supported.

use std::fmt::Write;

use crate::lammps::PARTS;

const PAGE: &str = "docs/scripts.md";
const HEAD: &str = "| Part | Command | Keywords and notes |\n|---|---|---|\n";

/// Commands and styles that follow each other and have the same keywords share a row.
fn table() -> String {
    let mut table = HEAD.to_owned();
    for part in PARTS {
        let commands = part.commands.iter().map(|command| ("", command.name, command.keywords));
        let styles = part.styles.iter().flat_map(|styles| {
            (styles.rows)().into_iter().map(|(name, keywords)| (styles.command, name, keywords))
        });
        let (rows, mut title) = (commands.chain(styles).collect::<Vec<_>>(), part.title);
        for alike in rows.chunk_by(|a, b| (a.0, a.2) == (b.0, b.2)) {
            let names: Vec<&str> = alike.iter().map(|(_, name, _)| *name).collect();
            let (command, _, keywords) = alike[0];
            let names = format!("{command} {}", names.join("`, `"));
            writeln!(table, "| {} | `{}` | {keywords} |", std::mem::take(&mut title), names.trim()).unwrap();
        }
    }
    table
}

/// With `UPDATE_MANUAL=1` it writes the table.
#[test]
fn the_manual_has_the_table_of_the_code() {
    let page = std::fs::read_to_string(PAGE).unwrap().replace('\r', "");
    let (before, rest) = page.split_once(HEAD).unwrap();
    let after: String = rest.split_inclusive('\n').skip_while(|line| line.starts_with('|')).collect();
    let made = format!("{before}{}{after}", table());
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        return std::fs::write(PAGE, made).unwrap();
    }
    assert!(page == made, "{PAGE} is out of date: run this test with UPDATE_MANUAL=1");
}

#[test]
fn no_command_is_listed_twice() {
    let mut names: Vec<_> = PARTS.iter().flat_map(|part| part.commands).map(|command| command.name).collect();
    names.sort_unstable();
    assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
}
