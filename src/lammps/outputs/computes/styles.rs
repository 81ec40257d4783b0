//! The styles of `compute`, but for the temperatures.

use serde::{Deserialize, Serialize};

use super::chunks::Chunking;
use super::displacement::{Displacement, Measure};
use super::energy::{self, Between, Pressure, Stress, Terms};
use super::local::{Local, Subject};
use super::moments::Moment;
use super::order::Order;
use super::per_chunk::{self, PerChunk};
use super::rdf::Rdf;
use super::reduce::{self, Lookup, Reduction, Slice};
use super::structure::{self, Coordination, Linking};
use crate::base::error::Result;
use crate::lammps::outputs::inputs::{AtomValues, Input};
use crate::lammps::{Group, Look, Script, Shape, Style, Temperature, Values, Words};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Kind {
    Temperature(Temperature),
    Pressure(Pressure),
    Energy(Terms),
    /// Without the tail.
    PairEnergy {
        is_coulomb: bool,
    },
    AtomEnergy(Terms),
    AtomKinetic,
    Stress(Stress),
    CentroidStress(Stress),
    HeatFlux(Vec<Input>),
    Between(Between),
    Moment(Moment),
    GyrationShape(String),
    Displacement(Displacement),
    Properties(AtomValues),
    Reduction(Reduction),
    Slice(Slice),
    Lookup(Lookup),
    Rdf(Rdf),
    Coordination(Coordination),
    Centrosymmetry(usize),
    CommonNeighbours(f64),
    Clusters(Linking),
    Order(Order),
    Chunking(Chunking),
    PerChunk(PerChunk),
    Local(Local),
}

impl Kind {
    pub fn values(&self, script: &Script, look: &Look, group: Group) -> Result<Values> {
        match self {
            Self::Temperature(own) => own.values(script, look),
            Self::Pressure(own) => own.values(script, look),
            Self::Energy(terms) => terms.energy(script, look).map(Values::of_scalar),
            Self::PairEnergy { is_coulomb } => {
                Ok(Values::of_scalar(if *is_coulomb { 0.0 } else { look.forces()?.pair }))
            }
            Self::AtomEnergy(terms) => terms.atom_energies(script, look, group),
            Self::AtomKinetic => energy::kinetic_energies(look, group),
            Self::Stress(own) => own.values(script, look, group),
            Self::CentroidStress(own) => own.about_centroids(script, look, group),
            Self::HeatFlux(inputs) => energy::heat_flux(inputs, script, look, group),
            Self::Between(own) => own.values(script, look, group),
            Self::Moment(own) => own.values(look, group),
            Self::GyrationShape(id) => super::moments::shape_of_gyration(script, look, id),
            Self::Displacement(own) => own.values(look, group),
            Self::Properties(own) => {
                Ok(Values { each: own.array(script, look, group)?, ..Values::default() })
            }
            Self::Reduction(own) => own.values(script, look, group),
            Self::Slice(own) => own.values(script, look),
            Self::Lookup(own) => own.values(script, look, group),
            Self::Rdf(own) => own.values(script, look, group),
            Self::Coordination(own) => own.values(script, look, group),
            Self::Centrosymmetry(count) => structure::centrosymmetry(*count, script, look, group),
            Self::CommonNeighbours(cutoff) => structure::common_neighbours(*cutoff, script, look, group),
            Self::Clusters(own) => own.values(script, look, group),
            Self::Order(own) => own.values(script, look, group),
            Self::Chunking(own) => own.values(script, look, group),
            Self::PerChunk(own) => own.values(script, look, group),
            Self::Local(own) => own.values(script, look, group),
        }
    }
}

type Read = fn(&Script, &mut Words, Group) -> Result<(Kind, Shape)>;

const TERMS: &str = "pair, bond, angle, dihedral, improper, kspace, fix";

pub(crate) const COMPUTES: &[Style<Read>] = &[
    Style::new("pe", TERMS, |_, words, group| {
        words.require(group == Group::ALL, "the group must be `all`")?;
        Ok((Kind::Energy(Terms::read(words, false)?), Shape::of_numbers(vec![true])))
    }),
    Style::new("pe/atom", TERMS, |_, words, _| {
        Ok((Kind::AtomEnergy(Terms::read(words, false)?), Shape::of_atoms(1)))
    }),
    Style::new("pair", "epair, evdwl, ecoul; not of hybrid styles", |script, words, _| {
        let style = words.word("the pair style")?;
        let why = "a part of a hybrid style is not supported, and any other style must be the present one";
        words.require(script.forces.has_only_pair_style(style), why)?;
        let part =
            words.peek().map(|_| words.choice("the energy", &["epair", "evdwl", "ecoul"])).transpose()?;
        Ok((Kind::PairEnergy { is_coulomb: part == Some("ecoul") }, Shape::of_numbers(vec![true])))
    }),
    Style::new("ke", "", |_, _, _| moment(Moment::Kinetic)),
    Style::new("ke/atom", "", |_, _, _| Ok((Kind::AtomKinetic, Shape::of_atoms(1)))),
    Style::new("pressure", "ke, virial, and those of `pe`", |script, words, group| {
        words.require(group == Group::ALL, "the group must be `all`")?;
        Ok((Kind::Pressure(Pressure::read(script, words)?), Pressure::shape()))
    }),
    Style::new("stress/atom", "as `pressure`", |script, words, _| {
        Ok((Kind::Stress(Stress::read(script, words)?), Shape::of_atoms(6)))
    }),
    Style::new("centroid/stress/atom", "as `pressure`", |script, words, _| {
        Ok((Kind::CentroidStress(Stress::read(script, words)?), Shape::of_atoms(9)))
    }),
    Style::new("heat/flux", "", |script, words, _| {
        Ok((Kind::HeatFlux(energy::read_heat_flux(script, words)?), Shape::of_numbers(vec![true; 6])))
    }),
    Style::new("group/group", "pair, molecule", |script, words, _| {
        let shape = Shape { scalar: true, is_scalar_extensive: true, ..Shape::of_numbers(vec![true; 3]) };
        Ok((Kind::Between(Between::read(script, words)?), shape))
    }),
    Style::new("com", "", |_, _, _| moment(Moment::Centre)),
    Style::new("momentum", "", |_, _, _| moment(Moment::Momentum)),
    Style::new("gyration", "", |_, _, _| moment(Moment::Gyration)),
    Style::new("gyration/shape", "", |script, words, _| {
        let id = words.word("the compute")?;
        let compute = script.computes.get(id).map_err(|error| words.error(error))?;
        words
            .require(matches!(compute.kind, Kind::Moment(Moment::Gyration)), "that is no compute gyration")?;
        Ok((Kind::GyrationShape(id.into()), Shape::of_numbers(vec![false; 6])))
    }),
    Style::new("msd", "com", |script, words, group| displacement(Measure::Msd, script, words, group)),
    Style::new("msd/nongauss", "com", |script, words, group| {
        displacement(Measure::NonGaussian, script, words, group)
    }),
    Style::new("vacf", "", |script, words, group| displacement(Measure::Vacf, script, words, group)),
    Style::new("displace/atom", "", |script, words, group| displacement(Measure::Each, script, words, group)),
    Style::new("property/atom", "the columns of `dump custom`", |script, words, _| {
        let values = AtomValues::read(script, words)?;
        let shape = Shape::of_atoms(values.columns());
        Ok((Kind::Properties(values), shape))
    }),
    Style::new("global/atom", "", |script, words, _| lookup(script, words, "")),
    Style::new("reduce", reduce::KEYWORDS, |script, words, _| reduction(script, words, None)),
    Style::new("reduce/region", "as `reduce`", |script, words, _| {
        let region = script.world.region(words)?.0;
        reduction(script, words, Some(region))
    }),
    Style::new("slice", "", |script, words, _| {
        Slice::read(script, words).map(|(own, shape)| (Kind::Slice(own), shape))
    }),
    Style::new("rdf", "cutoff", |script, words, _| {
        Rdf::read(script, words).map(|(own, shape)| (Kind::Rdf(own), shape))
    }),
    Style::new("coord/atom", "cutoff, orientorder; group", |script, words, _| {
        Coordination::read(script, words).map(|(own, shape)| (Kind::Coordination(own), shape))
    }),
    Style::new("centro/atom", "", |_, words, _| {
        Ok((Kind::Centrosymmetry(structure::read_centrosymmetry(words)?), Shape::of_atoms(1)))
    }),
    Style::new("cna/atom", "", |_, words, _| {
        Ok((Kind::CommonNeighbours(words.positive("the cutoff")?), Shape::of_atoms(1)))
    }),
    Style::new("cluster/atom", "", |_, words, _| clusters(Linking::Near(words.positive("the cutoff")?))),
    Style::new("aggregate/atom", "", |_, words, _| clusters(Linking::Either(words.positive("the cutoff")?))),
    Style::new("fragment/atom", "single", |_, words, _| {
        clusters(Linking::Bonded { counts_single: words.take("single") && words.flag("single")? })
    }),
    Style::new("orientorder/atom", "nnn, degrees, cutoff, wl, wl/hat, components", |_, words, _| {
        order(words, false)
    }),
    Style::new("hexorder/atom", "nnn, degree, cutoff", |_, words, _| order(words, true)),
    Style::new("chunk/atom", super::chunks::KEYWORDS, |script, words, _| {
        Ok((Kind::Chunking(Chunking::read(script, words)?), Shape { scalar: true, ..Shape::of_atoms(1) }))
    }),
    Style::new("com/chunk", "", |script, words, _| of_chunks(per_chunk::CENTRES, script, words)),
    Style::new("vcm/chunk", "", |script, words, _| of_chunks(per_chunk::VELOCITIES, script, words)),
    Style::new("gyration/chunk", "tensor", |script, words, _| of_chunks(per_chunk::gyration, script, words)),
    Style::new("inertia/chunk", "", |script, words, _| of_chunks(per_chunk::INERTIA, script, words)),
    Style::new("angmom/chunk", "", |script, words, _| of_chunks(per_chunk::ANGULAR_MOMENTA, script, words)),
    Style::new("omega/chunk", "", |script, words, _| of_chunks(per_chunk::ANGULAR_VELOCITIES, script, words)),
    Style::new("torque/chunk", "", |script, words, _| of_chunks(per_chunk::TORQUES, script, words)),
    Style::new("msd/chunk", "", |script, words, _| of_chunks(per_chunk::DISPLACEMENTS, script, words)),
    Style::new("temp/chunk", "temp, kecom, internal; com, adof, cdof", |script, words, _| {
        of_chunks(per_chunk::temperatures, script, words)
    }),
    Style::new("property/chunk", "count, id, coord1, coord2, coord3", |script, words, _| {
        of_chunks(per_chunk::properties, script, words)
    }),
    Style::new("reduce/chunk", "sum, min, max", |script, words, _| {
        of_chunks(per_chunk::reduction, script, words)
    }),
    Style::new("chunk/spread/atom", "", |script, words, _| lookup(script, words, "c_")),
    Style::new("pair/local", "dist, dx, dy, dz, eng, force, fx, fy, fz", |_, words, _| {
        local(Some(Subject::Pair), words)
    }),
    Style::new("bond/local", "dist, dx, dy, dz, engpot, force, fx, fy, fz", |_, words, _| {
        local(Some(Subject::Bond), words)
    }),
    Style::new("angle/local", "theta, eng", |_, words, _| local(Some(Subject::Angle), words)),
    Style::new("dihedral/local", "phi", |_, words, _| local(Some(Subject::Dihedral), words)),
    Style::new("property/local", "the atoms and types of pairs and bonded terms", |_, words, _| {
        local(None, words)
    }),
];

fn moment(moment: Moment) -> Result<(Kind, Shape)> {
    Ok((Kind::Moment(moment), moment.shape()))
}

fn displacement(measure: Measure, script: &Script, words: &mut Words, group: Group) -> Result<(Kind, Shape)> {
    Ok((Kind::Displacement(Displacement::read(measure, script, words, group)?), measure.shape()))
}

fn reduction(script: &Script, words: &mut Words, region: Option<&str>) -> Result<(Kind, Shape)> {
    Reduction::read(script, words, region).map(|(own, shape)| (Kind::Reduction(own), shape))
}

fn lookup(script: &Script, words: &mut Words, prefix: &str) -> Result<(Kind, Shape)> {
    Lookup::read(script, words, prefix).map(|(own, shape)| (Kind::Lookup(own), shape))
}

fn clusters(linking: Linking) -> Result<(Kind, Shape)> {
    Ok((Kind::Clusters(linking), Shape::of_atoms(1)))
}

fn order(words: &mut Words, is_planar: bool) -> Result<(Kind, Shape)> {
    let order = Order::read(words, is_planar)?;
    let columns = order.columns();
    Ok((Kind::Order(order), Shape { per_atom: Some(columns), ..Shape::default() }))
}

fn of_chunks(read: per_chunk::Read, script: &Script, words: &mut Words) -> Result<(Kind, Shape)> {
    PerChunk::read(read, script, words).map(|(own, shape)| (Kind::PerChunk(own), shape))
}

fn local(subject: Option<Subject>, words: &mut Words) -> Result<(Kind, Shape)> {
    Local::read(subject, words).map(|(own, shape)| (Kind::Local(own), shape))
}
