//! What variables, computes and outputs read of one step.

use std::cell::{Cell as Flag, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};

use crate::base::cell::Cell;
use crate::base::error::{Error, Result};
use crate::base::vector::Vector;
use crate::laws::dynamics::sums::{Symmetric, outer, plus};
use crate::system::System;

/// What a step tells without its atoms. Energies are totals, in the script's units.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Totals {
    /// The script's box.
    #[serde(skip)]
    pub cell: Cell,
    pub count: usize,
    /// Without the tail.
    pub pair: f64,
    /// Of bonds, angles, dihedrals and impropers.
    pub bonded: [f64; 4],
    /// The energy of the pairs beyond their cutoffs, and what they add to each diagonal term of the virial.
    pub tail_energy: f64,
    pub tail_virial: f64,
    /// Σ r ⊗ f over pairs and bonded terms.
    pub virial: Symmetric<f64>,
    pub constraint_virial: Symmetric<f64>,
    /// Σ m v ⊗ v, as an energy.
    pub flux: Symmetric<f64>,
    /// The largest component of a force, and Σ f².
    pub max_force: f64,
    pub force_squared: f64,
    /// What the fixes have reported, by name.
    pub readings: BTreeMap<String, f64>,
    /// The seconds that the run has taken so far.
    pub seconds: f64,
}

/// All by index, which is in order of id.
pub(crate) struct Atoms {
    /// In the script's box, with unwrapped positions and whole velocities.
    pub system: Arc<System>,
    /// With those of the fixes.
    pub forces: Arc<[DVec3]>,
    pub periodic: [bool; 3],
    wrapped: OnceCell<(Vec<DVec3>, Vec<IVec3>)>,
}

impl Atoms {
    /// Forces that are not one for each atom are taken for zeros.
    pub fn new(system: Arc<System>, forces: Arc<[DVec3]>, periodic: [bool; 3]) -> Self {
        let count = system.particles.len();
        let forces = if forces.len() == count { forces } else { vec![DVec3::ZERO; count].into() };
        Self { system, forces, periodic, wrapped: OnceCell::new() }
    }

    pub fn count(&self) -> usize {
        self.system.particles.len()
    }

    /// The user's, not the inertia.
    pub fn mass(&self, index: usize) -> f64 {
        self.system.mass(&self.system.particles[index])
    }

    /// Wrapped into the box.
    pub fn positions(&self) -> &[DVec3] {
        &self.wrapped().0
    }

    pub fn images(&self) -> &[IVec3] {
        &self.wrapped().1
    }

    fn wrapped(&self) -> &(Vec<DVec3>, Vec<IVec3>) {
        let cell = self.system.cell();
        let wrap = |position: DVec3| {
            let (place, image) = cell.wrapped(self.periodic, position);
            (place, image.as_ivec3())
        };
        self.wrapped.get_or_init(|| self.system.particles.iter().map(|one| wrap(one.position)).unzip())
    }

    /// Σ m v ⊗ v with the user's masses.
    pub fn flux(&self) -> Symmetric<f64> {
        self.system.particles.iter().fold([0.0; 6], |sum, one| {
            let momentum = one.velocity * self.system.mass(one);
            plus::<f64, _>(sum, outer(Vector::of(momentum), Vector::of(one.velocity)))
        })
    }
}

/// Numbers in rows. A per-atom or local vector has one column.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Array {
    pub columns: usize,
    pub numbers: Arc<[f64]>,
}

impl Array {
    pub fn new(columns: usize, numbers: impl IntoIterator<Item = f64>) -> Self {
        Self { columns, numbers: numbers.into_iter().collect() }
    }

    /// Of columns that have one length.
    pub fn of_columns(columns: &[Vec<f64>]) -> Self {
        let rows = 0..columns.first().map_or(0, Vec::len);
        Self::new(columns.len(), rows.flat_map(|row| columns.iter().map(move |column| column[row])))
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.numbers.chunks_exact(self.columns.max(1))
    }

    /// Counted from 0, here and below.
    pub fn column(&self, column: usize) -> Option<Vec<f64>> {
        self.rows().map(|row| row.get(column).copied()).collect()
    }

    pub fn get(&self, row: usize, column: usize) -> Option<f64> {
        self.rows().nth(row)?.get(column).copied()
    }
}

/// What a compute or a fix gives. Its [`Shape`] says which of these count.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Values {
    pub scalar: f64,
    pub vector: Arc<[f64]>,
    pub array: Array,
    /// A row for each atom, or for each bond or pair of a local compute.
    pub each: Array,
}

impl Values {
    pub fn of_scalar(scalar: f64) -> Self {
        Self { scalar, ..Self::default() }
    }

    pub fn of_vector(vector: impl IntoIterator<Item = f64>) -> Self {
        Self { vector: vector.into_iter().collect(), ..Self::default() }
    }

    /// A single column is a vector too.
    pub fn of_array(array: Array) -> Self {
        let vector = if array.columns == 1 { array.numbers.clone() } else { Arc::default() };
        Self { vector, array, ..Self::default() }
    }

    pub fn of_each(columns: usize, numbers: impl IntoIterator<Item = f64>) -> Self {
        Self { each: Array::new(columns, numbers), ..Self::default() }
    }
}

/// Which [`Values`] a compute or a fix has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub scalar: bool,
    /// Its length, or 0 where that varies.
    pub vector: Option<usize>,
    /// Its columns.
    pub array: Option<usize>,
    /// Their columns, or 0 for a vector.
    pub per_atom: Option<usize>,
    pub local: Option<usize>,
    /// Whether `thermo_modify norm` divides the scalar by the number of atoms.
    pub is_scalar_extensive: bool,
    /// The same for each element of the vector or column of the array. The last holds for all that follow.
    pub extensive: Vec<bool>,
}

impl Shape {
    /// A scalar for one number, else a vector. For each, whether it is extensive.
    pub fn of_numbers(extensive: Vec<bool>) -> Self {
        match extensive[..] {
            [is_scalar_extensive] => Self { scalar: true, is_scalar_extensive, ..Self::default() },
            _ => Self { vector: Some(extensive.len()), extensive, ..Self::default() },
        }
    }

    /// A vector for one column, else an array.
    pub fn of_columns(extensive: Vec<bool>) -> Self {
        match extensive.len() {
            1 => Self { vector: Some(0), extensive, ..Self::default() },
            columns => Self { array: Some(columns), extensive, ..Self::default() },
        }
    }

    /// A per-atom vector for one column, else an array.
    pub fn of_atoms(columns: usize) -> Self {
        Self { per_atom: Some(if columns == 1 { 0 } else { columns }), ..Self::default() }
    }

    pub fn is_extensive(&self, index: usize) -> bool {
        self.extensive.get(index).or(self.extensive.last()).is_some_and(|&is| is)
    }
}

/// Whose values are meant, by its ID.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Provider<'a> {
    Compute(&'a str),
    Fix(&'a str),
}

impl std::fmt::Display for Provider<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Compute(id) => write!(f, "compute `{id}`"),
            Self::Fix(id) => write!(f, "fix `{id}`"),
        }
    }
}

/// Where in its run a look is taken. A run of no steps has only a first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Moment {
    First,
    Step,
    Last,
}

pub(crate) struct Look {
    pub totals: Totals,
    /// Whether the energies and virials are known: not before the first run.
    pub has_forces: bool,
    pub is_in_run: bool,
    atoms: Option<Atoms>,
    wants_atoms: Flag<bool>,
    /// The computes that have been evaluated, or `None` while one is.
    computed: RefCell<BTreeMap<String, Option<Values>>>,
}

impl Look {
    /// At a step of a run.
    pub fn new(totals: Totals) -> Self {
        let (wants_atoms, computed) = Default::default();
        Self { totals, has_forces: true, is_in_run: true, atoms: None, wants_atoms, computed }
    }

    pub fn supply(&mut self, atoms: Atoms) {
        self.atoms = Some(atoms);
        self.wants_atoms.set(false);
    }

    /// Fails if they have not been fetched. Whoever made the look then supplies them, and asks again.
    pub fn atoms(&self) -> Result<&Atoms> {
        self.wants_atoms.set(self.atoms.is_none());
        self.atoms.as_ref().ok_or_else(|| Error::run("the atoms have not been fetched"))
    }

    /// The totals, for those of them that come from forces.
    pub fn forces(&self) -> Result<&Totals> {
        let why = "energies and pressures are not known before the first run; `run 0` computes them";
        if self.has_forces { Ok(&self.totals) } else { Err(Error::input(why)) }
    }

    pub fn wants_atoms(&self) -> bool {
        self.wants_atoms.get()
    }

    pub fn reading(&self, name: &str) -> Option<f64> {
        self.totals.readings.get(name).copied()
    }

    /// Evaluates a compute once.
    pub fn computed(&self, id: &str, evaluate: impl FnOnce() -> Result<Values>) -> Result<Values> {
        const DEEPEST: usize = 32;
        if let Some(known) = self.computed.borrow().get(id) {
            return known.clone().ok_or_else(|| Error::input(format!("compute `{id}` depends on itself")));
        }
        if self.computed.borrow().values().filter(|values| values.is_none()).count() >= DEEPEST {
            return Err(Error::input(format!("computes depend on each other more than {DEEPEST} deep")));
        }
        self.computed.borrow_mut().insert(id.into(), None);
        let values = evaluate();
        let mut computed = self.computed.borrow_mut();
        match &values {
            Ok(values) => computed.insert(id.into(), Some(values.clone())),
            Err(_) => computed.remove(id),
        };
        values
    }

    /// After a change to anything that computes read.
    pub fn forget(&self) {
        self.computed.borrow_mut().clear();
    }
}
