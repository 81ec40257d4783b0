//! The computes that have a row for each pair, bond, angle, dihedral or improper.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::pairs::Pairs;
use crate::base::error::Result;
use crate::base::vector::Vector;
use crate::lammps::{Group, Look, Script, Shape, Values, Words};
use crate::laws::bonded::dihedral::dihedral_of;
use crate::system::System;

/// The bonded ones are numbered as their kinds are.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Subject {
    Bond,
    Angle,
    Dihedral,
    Improper,
    Pair,
}

impl Subject {
    const ALL: [Self; 5] = [Self::Bond, Self::Angle, Self::Dihedral, Self::Improper, Self::Pair];

    fn measures(self) -> &'static [&'static str] {
        match self {
            Self::Bond => &["dist", "dx", "dy", "dz", "engpot", "eng", "force", "fx", "fy", "fz"],
            Self::Angle => &["theta", "eng"],
            Self::Dihedral => &["phi"],
            Self::Improper => &[],
            Self::Pair => &["dist", "dx", "dy", "dz", "eng", "force", "fx", "fy", "fz"],
        }
    }

    fn properties(self) -> &'static [&'static str] {
        match self {
            Self::Bond => &["batom1", "batom2", "btype"],
            Self::Angle => &["aatom1", "aatom2", "aatom3", "atype"],
            Self::Dihedral => &["datom1", "datom2", "datom3", "datom4", "dtype"],
            Self::Improper => &["iatom1", "iatom2", "iatom3", "iatom4", "itype"],
            Self::Pair => &["patom1", "patom2", "ptype1", "ptype2"],
        }
    }
}

struct Entry<'a> {
    /// The type of a bonded term, from 0.
    kind: u32,
    members: &'a [u32],
    /// In one piece.
    places: &'a [DVec3],
    energy: f64,
    /// On the first member.
    force: DVec3,
}

impl Entry<'_> {
    fn value(&self, name: &str, system: &System) -> f64 {
        let link = |from: usize| self.places[from + 1] - self.places[from];
        let last = name.as_bytes()[name.len() - 1];
        let member = || &system.particles[self.members[usize::from(last - b'1')] as usize];
        match name {
            "dist" => link(0).length(),
            "dx" | "dy" | "dz" => -link(0)[usize::from(last - b'x')],
            "eng" | "engpot" => self.energy,
            "force" => -self.force.dot(link(0).normalize_or_zero()),
            "fx" | "fy" | "fz" => self.force[usize::from(last - b'x')],
            "theta" => (-link(0)).normalize().dot(link(1).normalize()).clamp(-1.0, 1.0).acos().to_degrees(),
            "phi" => {
                let [a, b, c] = [0, 1, 2].map(|from| Vector::of(link(from)));
                dihedral_of::<f64>(a, b, c, 0.0).radians.to_degrees()
            }
            "ptype1" | "ptype2" => f64::from(member().kind + 1),
            _ if name.ends_with("type") => f64::from(self.kind + 1),
            _ => member().id as f64,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Local {
    subject: Subject,
    columns: Vec<String>,
}

impl Local {
    /// Without a `subject` it is `property/local`, whose first word tells.
    pub(super) fn read(subject: Option<Subject>, words: &mut Words) -> Result<(Self, Shape)> {
        let named = Subject::ALL
            .into_iter()
            .find(|own| words.peek().is_some_and(|word| own.properties().contains(&word)));
        let choices = subject.map_or(named.unwrap_or(Subject::Pair).properties(), Subject::measures);
        let mut columns = vec![words.choice("the value", choices)?.to_owned()];
        while words.peek().is_some() {
            match words.take("cutoff") {
                true => _ = words.choice("cutoff", &["type"])?,
                false => columns.push(words.choice("the value", choices)?.into()),
            }
        }
        let shape = Shape { local: Shape::of_atoms(columns.len()).per_atom, ..Shape::default() };
        Ok((Self { subject: subject.or(named).unwrap_or(Subject::Pair), columns }, shape))
    }

    pub(super) fn values(&self, script: &Script, look: &Look, group: Group) -> Result<Values> {
        let system = &*look.atoms()?.system;
        let (inside, mut rows) = (group.members(system), Vec::new());
        let mut add = |entry: Entry| {
            if entry.members.iter().all(|&member| inside[member as usize]) {
                // LAMMPS lists terms by the atom that holds them.
                let holder = entry.members[usize::from(entry.members.len() > 2)];
                rows.push((
                    holder,
                    self.columns.iter().map(|name| entry.value(name, system)).collect::<Vec<_>>(),
                ));
            }
        };
        if self.subject == Subject::Pair {
            let pairs = Pairs::new(script, look, None)?;
            for own in 0..system.particles.len() {
                pairs.around(own, |other| {
                    let (way, pair) = (other.separation, pairs.interaction(own, other));
                    let is_first = (own, [0.0; 3])
                        < (other.index, if own == other.index { way.to_array() } else { [0.0; 3] });
                    let [a, b] = [own, other.index].map(|index| system.particles[index].kind as usize);
                    if is_first && way.length() < pairs.interactions.cutoff_between(a, b) {
                        let (members, places) = (&[own as u32, other.index as u32], &[DVec3::ZERO, way]);
                        add(Entry {
                            kind: 0,
                            members,
                            places,
                            energy: pair.energy,
                            force: -pair.force_over_r * way,
                        });
                    }
                });
            }
        } else {
            script.interactions(system)?.bonded(system, |subject, kind, members, energy, forces, places| {
                if subject == self.subject as usize {
                    add(Entry { kind, members, places, energy, force: forces[0] });
                }
            });
        }
        rows.sort_by_key(|(holder, _)| *holder);
        Ok(Values::of_each(self.columns.len(), rows.into_iter().flat_map(|(_, row)| row)))
    }
}
