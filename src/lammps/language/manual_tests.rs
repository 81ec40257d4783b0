//! The manual's table of what is supported.

use std::fmt::Write;

use crate::lammps::PARTS;

const PAGE: &str = "docs/scripts.md";
const HEAD: &str = "| Part | Command | Keywords and notes |\n|---|---|---|\n";

/// Commands of a part that have the same keywords share a row, and so do the styles of a command.
fn table() -> String {
    let mut table = HEAD.to_owned();
    for part in PARTS {
        let commands = part.commands.iter().map(|command| ("", command.name, command.keywords));
        let styles = part.styles.iter().flat_map(|styles| {
            (styles.rows)().into_iter().map(|(name, keywords)| (styles.command, name, keywords))
        });
        let (mut rows, mut title) = (commands.chain(styles).collect::<Vec<_>>(), part.title);
        while let Some(&(command, _, keywords)) = rows.first() {
            let alike = rows.extract_if(.., |row| (row.0, row.2) == (command, keywords));
            let names = format!("{command} {}", alike.map(|row| row.1).collect::<Vec<_>>().join("`, `"));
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
