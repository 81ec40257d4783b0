//! What particles have beside their ids, types, positions and velocities.
//!
//! Columns are in order of id, and a position's tag leads there. So sorting leaves them alone, and
//! edits, forks, checkpoints and the backends carry them without knowing them.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::mem::offset_of;
use std::sync::Arc;

use bytemuck::Pod;
use serde::{Deserialize, Serialize};

use crate::base::scalar::record;
use crate::base::vector::Vector;

macro_rules! columns {
    ($($(#[$doc:meta])* $constant:ident = $name:ident: $type:ty,)*) => {
        record! {
            /// One particle's values, as formulas read them. In a column that is absent they are 0.
            pub(crate) struct Row<S> {
                $($(#[$doc])* pub $name: $type),*
            }
        }

        type S = f64;
        $(pub(crate) const $constant: Column<$type> = Column(offset_of!(Row<S>, $name), PhantomData);)*

        /// Checkpoints store a column under its name.
        pub(crate) const ALL: &[Heading] = &[$(Heading {
            name: stringify!($name),
            offset: $constant.0,
            width: size_of::<$type>() / size_of::<S>(),
        }),*];
    };
}

columns! {
    /// Where displacements are measured from, in sides of the box from its centre.
    ORIGINS = origins: Vector<S>,
    /// What waits for the end of a minimisation; see `dynamics.keep_velocities`.
    KEPT_VELOCITIES = kept_velocities: Vector<S>,
    /// 1 for a particle that stays where it is.
    PINNED = pinned: S,
    /// 1 for the particle that the spring pulls.
    PULLED = pulled: S,
    /// The number of the integration method that moves it.
    METHOD = method: S,
    /// The force of its group.
    PUSH = push: Vector<S>,
    /// For a pinned particle that its group moves, the number of that among the bodies.
    CARRIER = carrier: S,
    /// The number of the wall that it is part of, and its place as seen from that wall's centre.
    TIE = tie: S,
    SITE = site: Vector<S>,
    /// A whole number, with a bit for each group of a script that it is in.
    GROUPS = groups: S,
    /// What a script has given it. No force depends on it.
    CHARGE = charge: S,
}

/// A column of `V`s, known by its place in a [`Row`].
pub(crate) struct Column<V>(usize, PhantomData<V>);

pub(crate) struct Heading {
    pub name: &'static str,
    offset: usize,
    /// The numbers for each particle.
    pub width: usize,
}

/// In the order of [`ALL`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "ByName", into = "ByName")]
pub(crate) struct Columns(pub [Option<Arc<[f64]>>; ALL.len()]);

type ByName = BTreeMap<String, Arc<[f64]>>;

impl From<ByName> for Columns {
    fn from(mut columns: ByName) -> Self {
        Self(std::array::from_fn(|number| columns.remove(ALL[number].name)))
    }
}

impl From<Columns> for ByName {
    fn from(columns: Columns) -> Self {
        ALL.iter()
            .zip(columns.0)
            .filter_map(|(heading, values)| Some((heading.name.into(), values?)))
            .collect()
    }
}

impl<V> Column<V> {
    #[inline(always)]
    pub fn number(&self) -> usize {
        ALL.iter().position(|heading| heading.offset == self.0).expect("every column has a heading")
    }
}

impl Columns {
    #[inline(always)]
    pub fn get<V: Pod>(&self, column: Column<V>) -> Option<&[V]> {
        self.0[column.number()].as_deref().map(bytemuck::cast_slice)
    }

    /// A column of no values is absent.
    pub fn set<V: Pod>(&mut self, column: Column<V>, values: impl IntoIterator<Item = V>) {
        let values: Vec<V> = values.into_iter().collect();
        self.0[column.number()] = (!values.is_empty()).then(|| bytemuck::cast_slice(&values).into());
    }

    /// Sets a column to 1 at these of `count` particles, and else to 0.
    pub fn mark(&mut self, column: Column<f64>, count: usize, indices: impl IntoIterator<Item = usize>) {
        let mut marks = Vec::new();
        for index in indices {
            marks.resize(count, 0.0);
            marks[index] = 1.0;
        }
        self.set(column, marks);
    }

    /// Rising.
    pub fn marked(&self, column: Column<f64>) -> impl Iterator<Item = usize> {
        let marks = self.get(column).unwrap_or_default().iter().enumerate();
        marks.filter_map(|(index, &mark)| (mark != 0.0).then_some(index))
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> Row<f64> {
        let mut row = Row::default();
        let numbers: &mut [f64] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut row));
        for (&Heading { offset, width, .. }, values) in ALL.iter().zip(&self.0) {
            if let Some(values) = values {
                numbers[offset / size_of::<f64>()..][..width]
                    .copy_from_slice(&values[index * width..][..width]);
            }
        }
        row
    }

    /// For particles that had these indices. One that had none starts with zeros.
    pub fn rearrange(&mut self, sources: impl Iterator<Item = Option<usize>> + Clone) {
        for (&Heading { width, .. }, values) in ALL.iter().zip(&mut self.0) {
            let Some(old) = values else { continue };
            let rows =
                sources.clone().flat_map(|source| (0..width).map(move |k| source.map(|at| at * width + k)));
            *values = Some(rows.map(|at| at.map_or(0.0, |at| old[at])).collect());
        }
    }
}
