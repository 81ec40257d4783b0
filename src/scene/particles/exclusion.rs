//! `[[pair.exclude]]`: pairs of particles that do not feel the pair potential.

use serde::{Deserialize, Serialize};

use crate::base::error::{Result, require};

/// Of those that do not go by types. Each has a bit in a word.
pub(crate) const MOST_EXCLUSIONS: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Exclusion {
    /// All pairs of these two. It goes with no other key.
    pub types: Option<[u32; 2]>,
    /// Ranges of ids, ends included. Absent, all particles.
    pub members: Option<Vec<[u64; 2]>>,
    /// Those that the members do not feel. Absent, each other.
    pub others: Option<Vec<[u64; 2]>>,
    /// Narrows it to the pairs of this kind.
    pub molecules: Option<Kinship>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kinship {
    Same,
    Different,
}

impl Exclusion {
    pub(super) fn validate(all: &[Self]) -> Result<()> {
        for (number, own) in (1..).zip(all) {
            let key = |name: &str| format!("pair.exclude.{number}.{name}");
            if let Some(types) = own.types {
                require(!types.contains(&0), &key("types"), "types count from 1")?;
                let is_alone = *own == Self { types: own.types, ..Self::default() };
                require(is_alone, &key("types"), "goes without `members`, `others` and `molecules`")?;
            }
            for (name, ranges) in [("members", &own.members), ("others", &own.others)] {
                let rise = ranges.iter().flatten().all(|[first, last]| first <= last);
                require(rise, &key(name), "a range has its lower id first")?;
            }
        }
        let count = all.iter().filter(|own| own.types.is_none()).count();
        let why = format_args!("there can be {MOST_EXCLUSIONS} beside those of types");
        require(count <= MOST_EXCLUSIONS, "pair.exclude", why)
    }
}
