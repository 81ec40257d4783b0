//! The computes that have a row for each chunk.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::moments::Body;
use super::reduce::reduced;
use crate::base::error::{Error, Result};
use crate::lammps::outputs::inputs::{Form, Input, take_names};
use crate::lammps::{Array, Group, Look, Script, Shape, Values, Words};
use crate::laws::dynamics::sums::{plus, trace};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Quantity {
    Centre,
    Velocity,
    Gyration {
        is_tensor: bool,
    },
    Inertia,
    AngularMomentum,
    AngularVelocity,
    Torque,
    /// From the centres at the start of the first run.
    Displacement(Option<Vec<DVec3>>),
    Temperature(Heat),
    /// The count, or else the number of a label.
    Properties(Vec<Option<usize>>),
    Reduction(String, Vec<Input>),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Heat {
    columns: Vec<String>,
    /// Whether velocities are taken from the chunk's own.
    is_relative: bool,
    /// Of each atom, and of each chunk.
    freedoms: [f64; 2],
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PerChunk {
    chunks: String,
    quantity: Quantity,
}

/// It takes the labels of the chunks.
pub(super) type Read = fn(&Script, &mut Words, &[&str]) -> Result<(Quantity, Shape)>;

fn with_columns(quantity: Quantity, columns: usize) -> Result<(Quantity, Shape)> {
    Ok((quantity, Shape::of_columns(vec![false; columns])))
}

pub(super) const CENTRES: Read = |_, _, _| with_columns(Quantity::Centre, 3);
pub(super) const VELOCITIES: Read = |_, _, _| with_columns(Quantity::Velocity, 3);
pub(super) const INERTIA: Read = |_, _, _| with_columns(Quantity::Inertia, 6);
pub(super) const ANGULAR_MOMENTA: Read = |_, _, _| with_columns(Quantity::AngularMomentum, 3);
pub(super) const ANGULAR_VELOCITIES: Read = |_, _, _| with_columns(Quantity::AngularVelocity, 3);
pub(super) const TORQUES: Read = |_, _, _| with_columns(Quantity::Torque, 3);
pub(super) const DISPLACEMENTS: Read = |_, _, _| with_columns(Quantity::Displacement(None), 4);

pub(super) fn gyration(_: &Script, words: &mut Words, _: &[&str]) -> Result<(Quantity, Shape)> {
    let is_tensor = words.take("tensor");
    with_columns(Quantity::Gyration { is_tensor }, if is_tensor { 6 } else { 1 })
}

pub(super) fn temperatures(script: &Script, words: &mut Words, _: &[&str]) -> Result<(Quantity, Shape)> {
    let mut heat =
        Heat { columns: Vec::new(), is_relative: false, freedoms: [script.world.dimension as f64, 0.0] };
    while let Some(word) = words.optional() {
        match word {
            "temp" | "kecom" | "internal" => heat.columns.push(word.into()),
            "com" => heat.is_relative = words.flag(word)?,
            "adof" | "cdof" => heat.freedoms[usize::from(word == "cdof")] = words.real(word)?,
            _ => return Err(words.unsupported(word)),
        }
    }
    let array = Some(heat.columns.len()).filter(|&columns| columns > 0);
    let shape = Shape { scalar: true, vector: Some(6), array, extensive: vec![true], ..Shape::default() };
    Ok((Quantity::Temperature(heat), shape))
}

pub(super) fn properties(_: &Script, words: &mut Words, labels: &[&str]) -> Result<(Quantity, Shape)> {
    let mut columns = Vec::new();
    while columns.is_empty() || words.peek().is_some() {
        let name = words.choice("the property", &["count", "id", "coord1", "coord2", "coord3"])?;
        let label = labels.iter().position(|label| label.to_lowercase().ends_with(name));
        words.require(label.is_some() || name == "count", format_args!("these chunks have no `{name}`"))?;
        columns.push(label);
    }
    with_columns(Quantity::Properties(columns.clone()), columns.len())
}

pub(super) fn reduction(script: &Script, words: &mut Words, _: &[&str]) -> Result<(Quantity, Shape)> {
    let (mode, names) = (words.choice("the mode", &["sum", "min", "max"])?, take_names(words)?);
    let inputs = Input::read_all(script, words, &names, Form::PerAtom)?;
    with_columns(Quantity::Reduction(mode.into(), inputs.clone()), inputs.len())
}

impl PerChunk {
    pub(super) fn read(read: Read, script: &Script, words: &mut Words) -> Result<(Self, Shape)> {
        let chunks = words.word("the compute chunk/atom")?;
        let labels = script.chunk_labels(chunks).map_err(|error| words.error(error))?;
        read(script, words, &labels)
            .map(|(quantity, shape)| (Self { chunks: chunks.into(), quantity }, shape))
    }

    pub(super) fn latched(&self, script: &Script, look: &Look, group: Group) -> Result<Option<Self>> {
        let Quantity::Displacement(None) = self.quantity else { return Ok(None) };
        let centres = Self { quantity: Quantity::Centre, ..self.clone() }.values(script, look, group)?.array;
        let quantity = Quantity::Displacement(Some(centres.rows().map(DVec3::from_slice).collect()));
        Ok(Some(Self { quantity, ..self.clone() }))
    }

    pub(super) fn values(&self, script: &Script, look: &Look, group: Group) -> Result<Values> {
        let (atoms, chunks) = (look.atoms()?, script.chunks(look, &self.chunks, None)?);
        let (system, members) = (&*atoms.system, group.members(&atoms.system));
        let bodies: Vec<_> = chunks.lists(&members).into_iter().map(|list| Body::new(system, list)).collect();
        let rows = |columns, row: &dyn Fn(usize, &Body) -> Vec<f64>| {
            Values::of_array(Array::new(
                columns,
                bodies.iter().enumerate().flat_map(|(at, body)| row(at, body)),
            ))
        };
        let vectors = |vector: &dyn Fn(&Body) -> DVec3| rows(3, &|_, body| vector(body).to_array().into());
        Ok(match &self.quantity {
            Quantity::Centre => vectors(&|body| body.centre()),
            Quantity::Velocity => vectors(&|body| body.velocity()),
            Quantity::AngularMomentum => vectors(&|body| body.angular_momentum()),
            Quantity::AngularVelocity => vectors(&|body| body.angular_velocity()),
            Quantity::Torque => vectors(&|body| {
                let centre = body.centre();
                body.members
                    .iter()
                    .map(|&at| (system.particles[at].position - centre).cross(atoms.forces[at]))
                    .sum()
            }),
            Quantity::Gyration { is_tensor: true } => rows(6, &|_, body| body.gyration().into()),
            Quantity::Gyration { .. } => rows(1, &|_, body| vec![trace(body.gyration()).sqrt()]),
            Quantity::Inertia => rows(6, &|_, body| {
                let (mass, [xx, yy, zz, xy, xz, yz]) = (body.mass(), body.gyration());
                [yy + zz, xx + zz, xx + yy, -xy, -yz, -xz].map(|term| term * mass).into()
            }),
            Quantity::Displacement(Some(origins)) if origins.len() != bodies.len() => {
                return Err(Error::input("the number of chunks has changed"));
            }
            Quantity::Displacement(origins) => rows(4, &|at, body| {
                let way = origins.as_ref().map_or(DVec3::ZERO, |origins| body.centre() - origins[at]);
                (way * way).extend(way.length_squared()).to_array().into()
            }),
            Quantity::Temperature(heat) => {
                let flux =
                    |body: &Body| body.flux(if heat.is_relative { body.velocity() } else { DVec3::ZERO });
                let temperature = |flux, atoms: usize, chunks: usize| {
                    let freedoms = heat.freedoms[0] * atoms as f64 + heat.freedoms[1] * chunks as f64;
                    if freedoms > 0.0 { trace::<f64>(flux) / (freedoms * system.units.boltz()) } else { 0.0 }
                };
                let column = |name: &str, body: &Body| match name {
                    "temp" => temperature(flux(body), body.members.len(), 1),
                    "kecom" => 0.5 * system.units.mvv2e() * body.mass() * body.velocity().length_squared(),
                    _ => 0.5 * trace(body.flux(body.velocity())),
                };
                let each = rows(heat.columns.len(), &|_, body| {
                    heat.columns.iter().map(|own| column(own, body)).collect()
                });
                let whole = bodies.iter().map(flux).fold([0.0; 6], plus::<f64, _>);
                let scalar =
                    temperature(whole, bodies.iter().map(|body| body.members.len()).sum(), bodies.len());
                Values { scalar, vector: whole.into(), ..each }
            }
            Quantity::Properties(columns) => rows(columns.len(), &|at, body| {
                let label = |own: usize| chunks.labels(at).get(own).copied().unwrap_or(0.0);
                columns.iter().map(|own| own.map_or(body.members.len() as f64, label)).collect()
            }),
            Quantity::Reduction(mode, inputs) => {
                let columns = Input::columns(inputs, script, look, Form::PerAtom)?;
                let reduce = |column: &[f64], body: &Body| {
                    reduced(mode, body.members.iter().map(|&at| (at, column[at]))).0
                };
                rows(columns.len(), &|_, body| columns.iter().map(|column| reduce(column, body)).collect())
            }
        })
    }
}
