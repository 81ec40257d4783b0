//! What the `table` styles of pairs, bonds and angles share.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::platform::files;
use crate::formats::lammps_table::{self, Section};
use crate::formats::text::{TextFile, shortened};
use crate::lammps::{Script, Words};

/// Of one table.
pub(super) const MOST_POINTS: usize = 1 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct TableName {
    /// As the script gives it.
    pub file: String,
    pub keyword: String,
}

/// The words after `table`, as the parameters `order` and `points`.
pub(super) fn sampling(words: &mut Words) -> Result<Vec<f64>> {
    let order = match words.choice("the interpolation", &["lookup", "linear", "spline"])? {
        "lookup" => 0.0,
        "linear" => 1.0,
        _ => 3.0,
    };
    Ok(vec![order, points(words)? as f64])
}

pub(super) fn points(words: &mut Words) -> Result<usize> {
    let points = words.whole("the number of points")?;
    let why = format_args!("a table has 2 to {MOST_POINTS} points");
    words.require((2..=MOST_POINTS).contains(&points), why).map(|()| points)
}

impl Script {
    pub(super) fn table_path(&self, table: &TableName) -> Result<PathBuf> {
        self.find_file(&table.file).map(|path| files::absolute(&path).unwrap_or(path))
    }

    /// The table that the next two words name.
    pub(super) fn table(&self, words: &mut Words) -> Result<(TableName, Section)> {
        let name = TableName {
            file: words.word("the file")?.into(),
            keyword: words.word("the table's keyword")?.into(),
        };
        let text = self
            .table_path(&name)
            .and_then(|path| TextFile::read(&path))
            .map_err(|error| words.error(error))?;
        let mut title = text.text().lines().next().unwrap_or_default().split_whitespace();
        let (stated, own) =
            (title.find(|word| *word == "UNITS:").and(title.next()), self.world.system.units.name());
        if let Some(stated) = stated.filter(|stated| *stated != own) {
            return Err(words
                .error(format!("the table is in the units {}, and the script in {own}", shortened(stated))));
        }
        let section =
            lammps_table::section(&text, Some(&name.keyword)).map_err(|error| words.error(error))?;
        Ok((name, section))
    }
}
