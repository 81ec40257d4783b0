//! The whole lattice, of which this rank's backend holds one block. A lone process holds all of it.
//!
//! Sums are joined over the ranks here, so that everything above takes the same decisions on each.

use std::ops::Range;

use glam::IVec3;

use super::backend::{Array, Backend, MOST_TERMS, Totals, Vector};
use super::block::Block;
use super::control::{Control, Sums};
use super::cpu::Cpu;
use super::gpu::Cuda;
use super::grid::Region;
use super::halo::{Depth, Halo};
use super::layout::Layout;
use super::material::Kind;
use super::objects::{Carry, Placed};
use super::physics::Physics;
use super::source::Source;
use super::tensor::Q;
use crate::base::error::Result;
use crate::compute::{Compute, Precision};
use crate::formats::qmin_state::Site;
use crate::ranks::{self, Chore};

/// Its methods do what those of [`Backend`] with the same names do for a block.
pub(crate) struct Domain {
    pub layout: Layout,
    backend: Box<dyn Backend>,
    /// How much of the halo is up to date.
    fresh: Option<Depth>,
}

fn joined(own: Sums) -> Sums {
    ranks::timed(Chore::Reduction, || ranks::each(own)).into_iter().fold(Sums::default(), Sums::joined)
}

fn summed<const N: usize>(own: [f64; N]) -> [f64; N] {
    let parts = ranks::timed(Chore::Reduction, || ranks::each(own));
    std::array::from_fn(|which| parts.iter().map(|part| part[which]).sum())
}

impl Domain {
    /// It `may_widen` to double precision later.
    pub fn new(
        compute: &Compute,
        layout: Layout,
        physics: &Physics,
        precision: Precision,
        may_widen: bool,
    ) -> Result<Self> {
        let block = layout.own();
        let backend: Box<dyn Backend> = match (compute, precision) {
            (Compute::Cuda(gpu), Precision::Single) => {
                Box::new(Cuda::<f32>::new(gpu, block, physics, may_widen)?)
            }
            (Compute::Cuda(gpu), Precision::Double) => {
                Box::new(Cuda::<f64>::new(gpu, block, physics, false)?)
            }
            (_, Precision::Single) => Box::new(Cpu::<f32>::new(block, physics)),
            (_, Precision::Double) => Box::new(Cpu::<f64>::new(block, physics)),
        };
        Ok(Self { layout, backend, fresh: None })
    }

    pub fn block(&self) -> Block {
        self.layout.own()
    }

    pub fn precision(&self) -> Precision {
        self.backend.precision()
    }

    pub fn physics(&self) -> &Physics {
        self.backend.physics()
    }

    /// What the force on a site reads.
    fn stencil(&self) -> Depth {
        if self.physics().material.kind == Kind::General { Depth::Edges } else { Depth::Faces }
    }

    pub fn convert(&mut self) -> Result<()> {
        self.backend = self.backend.converted()?;
        Ok(())
    }

    pub fn fork(&self) -> Result<Self> {
        Ok(Self { backend: self.backend.fork()?, ..*self })
    }

    pub fn set_physics(&mut self, physics: &Physics) -> Result<()> {
        self.backend.set_physics(physics)
    }

    /// The backend, for a change to its own sites that needs no neighbours.
    pub fn changing(&mut self) -> &mut dyn Backend {
        self.fresh = None;
        self.backend.as_mut()
    }

    /// The backend, once it has this much of its neighbours' sites.
    fn with_halo(&mut self, depth: Depth) -> Result<&mut dyn Backend> {
        if self.layout.split.any() && self.fresh < Some(depth) {
            self.backend.exchange(&Halo::new(&self.layout, depth))?;
            self.fresh = Some(depth);
        }
        Ok(self.backend.as_mut())
    }

    /// Of rows of this rank's block.
    pub fn array(&self, array: Array, rows: Range<usize>) -> Result<Vec<Q<f64>>> {
        self.backend.array(array, rows)
    }

    fn own_sites(&self, rows: Range<usize>) -> Result<Vec<Site>> {
        let sites = self.array(Array::Q, rows.clone())?.into_iter().zip(self.backend.kinds(rows)?);
        Ok(sites.map(|(q, kind)| Site { values: q.0, kind }).collect())
    }

    /// Of rows of the lattice of every `stride`-th site, on every rank.
    pub fn read(&self, stride: u32, rows: Range<usize>) -> Result<Vec<Site>> {
        if stride == 1 && !self.layout.split.any() {
            return self.own_sites(rows);
        }
        let (Block { grid, own, origin, lattice }, mut found) = (self.block(), Vec::new());
        let coarse = lattice.coarse(stride).whole();
        let sites_of = |row: usize| {
            let first = coarse.local(row * coarse.size.x as usize);
            (0..coarse.size.x).map(move |x| first.with_x(x) * stride as i32)
        };
        for row in rows.clone() {
            let mut locals =
                sites_of(row).map(|site| site - origin).filter(|&local| own.holds(local)).peekable();
            let Some(row) = locals.peek().map(|&local| grid.index(local) / grid.size.x as usize) else {
                continue;
            };
            let sites = self.own_sites(row..row + 1)?;
            let numbers = |Site { values: [a, b, c, d, e], kind }| [a, b, c, d, e, f64::from(kind)];
            found.extend(locals.map(|local| numbers(sites[local.x as usize])));
        }
        let all = self.layout.collect(rows.flat_map(sites_of), 1, &found);
        Ok(all.into_iter().map(|[values @ .., kind]| Site { values, kind: kind as i32 }).collect())
    }

    pub fn repaint(&mut self, objects: &[Placed], region: Region, carry: Option<Carry>) -> Result<()> {
        self.with_halo(Depth::All)?;
        self.changing().repaint(objects, region, carry)
    }

    pub fn iterate(&mut self, control: &mut Control, until: u64) -> Result<()> {
        if !self.layout.split.any() {
            return self.backend.iterate(control, until);
        }
        let halo = Halo::new(&self.layout, self.stencil());
        control.take_steps(self.physics().method, until, |control| {
            let sums = joined(self.changing().attempt(control, &halo)?);
            if control.accepts(&sums) {
                self.backend.accept();
            }
            Ok(sums)
        })
    }

    pub fn totals(&mut self) -> Result<Totals> {
        let own = self.with_halo(self.stencil())?.totals()?;
        let max_force = joined(Sums { max_force: own.max_force, ..Sums::default() }).max_force;
        Ok(Totals { max_force, ..bytemuck::cast(summed::<12>(bytemuck::cast(own))) })
    }

    pub fn push(&mut self, objects: &[Placed], index: usize) -> Result<[f64; 3]> {
        self.with_halo(Depth::All)?.push(objects, index).map(summed)
    }

    pub fn keep_vectors(&mut self, count: usize) -> Result<()> {
        self.backend.keep_vectors(count)
    }

    pub fn store_force(&mut self, target: Vector) -> Result<Sums> {
        self.with_halo(self.stencil())?.store_force(target).map(joined)
    }

    pub fn combine(&mut self, target: Vector, terms: &[(f64, Vector)]) -> Result<()> {
        self.backend.combine(target, terms)
    }

    pub fn dots(&mut self, vector: Vector, others: &[Vector]) -> Result<Vec<f64>> {
        let mut own = [0.0; MOST_TERMS];
        own[..others.len()].copy_from_slice(&self.backend.dots(vector, others)?);
        Ok(summed(own)[..others.len()].to_vec())
    }

    pub fn displace(&mut self, by: Vector, limit: f64) -> Result<f64> {
        Ok(summed([self.changing().displace(by, limit)?])[0])
    }

    pub fn source(&mut self) -> Result<Source<'_>> {
        self.with_halo(Depth::All)?.source()
    }

    /// Sets the own sites, at rest. `value` takes sites of the lattice.
    pub fn fill(&mut self, value: &(dyn Fn(IVec3) -> Q<f64> + Sync)) -> Result<()> {
        let block = self.block();
        self.changing()
            .fill(&|local| if block.own.holds(local) { value(local + block.origin) } else { Q::zero() })
    }
}
