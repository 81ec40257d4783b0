//! The lattice on all cores of the processor.

mod field;
mod halo;
mod pass;
mod push;
mod repaint;
mod sites;

use std::ops::Range;

use glam::IVec3;
use rayon::prelude::*;

use super::backend::{Array, Backend, MOST_TERMS, Totals, Vector};
use super::block::Block;
use super::control::{Control, Sums};
use super::grid::{Cell, Region, links};
use super::halo::Halo;
use super::objects::{Carry, Placed};
use super::physics::Physics;
use super::seeding::Seeding;
use super::source::Source;
use super::tensor::Q;
use crate::base::error::Result;
use crate::base::real::Real;
use crate::compute::Precision;
use field::{Field, row_start, rows_per_task};
use sites::{Sites, ordered_sum};

#[derive(Clone)]
pub(super) struct Cpu<T> {
    sites: Sites<T>,
    previous: Field<T>,
    vectors: Vec<Field<T>>,
}

impl<T: Real> Cpu<T> {
    pub fn new(block: Block, physics: &Physics) -> Self {
        let grid = block.grid;
        let sites = Sites {
            block,
            physics: physics.clone(),
            constants: physics.constants(),
            exact: physics.constants(),
            q: Field::zeros(grid),
            links: vec![0; grid.sites()],
            cells: bytemuck::zeroed_vec::<Cell>(grid.sites()),
        };
        Self { sites, previous: Field::zeros(grid), vectors: Vec::new() }
    }

    fn cast<U: Real>(&self) -> Cpu<U> {
        let Sites { block, physics, exact, q, links, cells, .. } = &self.sites;
        let sites = Sites {
            block: *block,
            physics: physics.clone(),
            constants: physics.constants(),
            exact: *exact,
            q: q.cast(),
            links: links.clone(),
            cells: cells.clone(),
        };
        Cpu { sites, previous: self.previous.cast(), vectors: Vec::new() }
    }

    fn row_sites(&self) -> usize {
        self.sites.block.grid.size.x as usize
    }
}

impl<T: Real> Backend for Cpu<T> {
    fn precision(&self) -> Precision {
        T::PRECISION
    }

    fn converted(&self) -> Result<Box<dyn Backend>> {
        Ok(match T::PRECISION {
            Precision::Single => Box::new(self.cast::<f64>()),
            Precision::Double => Box::new(self.cast::<f32>()),
        })
    }

    fn fork(&self) -> Result<Box<dyn Backend>> {
        Ok(Box::new(self.clone()))
    }

    fn physics(&self) -> &Physics {
        &self.sites.physics
    }

    fn set_physics(&mut self, physics: &Physics) -> Result<()> {
        self.sites.physics = physics.clone();
        self.sites.constants = physics.constants();
        self.sites.exact = physics.constants();
        Ok(())
    }

    fn fill(&mut self, value: &(dyn Fn(IVec3) -> Q<f64> + Sync)) -> Result<()> {
        let grid = self.sites.block.grid;
        self.sites.q.par_rows_mut().enumerate().for_each(|(number, mut row)| {
            let start = row_start(grid, number);
            (0..grid.size.x).for_each(|x| row.set(x as usize, value(start.with_x(x)).cast()));
        });
        self.come_to_rest()
    }

    fn come_to_rest(&mut self) -> Result<()> {
        self.previous.values.copy_from_slice(&self.sites.q.values);
        Ok(())
    }

    fn nucleate(&mut self, seeding: &Seeding) -> Result<()> {
        let (nx, kind, Sites { block, q, links, .. }) =
            (self.row_sites(), self.sites.kind(), &mut self.sites);
        q.par_rows_mut().zip(self.previous.par_rows_mut()).enumerate().for_each(
            |(row, (mut q, mut previous))| {
                for x in (0..nx).filter(|x| links[row * nx + x] != links::SOLID) {
                    let site = block.lattice.wrap(row_start(block.grid, row).with_x(x as i32) + block.origin);
                    if let Some(value) = seeding.value(block.lattice, kind, site, q.get(x).cast()) {
                        q.set(x, value.cast());
                        previous.set(x, value.cast());
                    }
                }
            },
        );
        Ok(())
    }

    fn kinds(&self, rows: Range<usize>) -> Result<Vec<i32>> {
        let (Sites { cells, links, .. }, nx) = (&self.sites, self.row_sites());
        Ok((rows.start * nx..rows.end * nx).map(|index| cells[index].saved_kind(links[index])).collect())
    }

    fn array(&self, array: Array, rows: Range<usize>) -> Result<Vec<Q<f64>>> {
        let field = match array {
            Array::Q => &self.sites.q,
            Array::Previous => &self.previous,
            Array::Extra(vector) => &self.vectors[vector],
        };
        Ok(rows.flat_map(|row| (0..self.row_sites()).map(move |x| field.row(row).get(x).cast())).collect())
    }

    fn set_array(&mut self, array: Array, first_row: usize, values: &[Q<f64>]) -> Result<()> {
        let nx = self.row_sites();
        let field = match array {
            Array::Q => &mut self.sites.q,
            Array::Previous => &mut self.previous,
            Array::Extra(vector) => &mut self.vectors[vector],
        };
        field.par_rows_mut().skip(first_row).zip(values.par_chunks(nx)).for_each(|(mut row, values)| {
            values.iter().enumerate().for_each(|(x, value)| row.set(x, value.cast()));
        });
        Ok(())
    }

    fn repaint(&mut self, objects: &[Placed], region: Region, carry: Option<Carry>) -> Result<()> {
        repaint::repaint(&mut self.sites, &mut self.previous, objects, region, carry);
        Ok(())
    }

    fn iterate(&mut self, control: &mut Control, until: u64) -> Result<()> {
        // Inside the pool, a pass starts without waking a thread.
        rayon::scope(|_| {
            control.take_steps(self.sites.physics.method, until, |control| {
                let sums = pass::step(&self.sites, &mut self.previous, self.vectors.first_mut(), control);
                if control.accepts(&sums) {
                    self.accept();
                }
                Ok(sums)
            })
        })
    }

    fn exchange(&mut self, halo: &Halo) -> Result<()> {
        halo::trade(&mut self.sites.q, halo);
        Ok(())
    }

    fn attempt(&mut self, control: &Control, halo: &Halo) -> Result<Sums> {
        self.exchange(halo)?;
        Ok(pass::step(&self.sites, &mut self.previous, self.vectors.first_mut(), control))
    }

    fn accept(&mut self) {
        std::mem::swap(&mut self.sites.q, &mut self.previous);
    }

    fn totals(&mut self) -> Result<Totals> {
        Ok(Totals {
            max_force: pass::survey(&self.sites, &self.previous, None).max_force,
            ..self.sites.totals()
        })
    }

    fn push(&mut self, objects: &[Placed], index: usize) -> Result<[f64; 3]> {
        Ok(push::push(&self.sites, objects, index))
    }

    fn keep_vectors(&mut self, count: usize) -> Result<()> {
        self.vectors.resize_with(count, || Field::zeros(self.sites.block.grid));
        Ok(())
    }

    fn store_force(&mut self, target: Vector) -> Result<Sums> {
        Ok(pass::survey(&self.sites, &self.previous, Some(&mut self.vectors[target])))
    }

    fn combine(&mut self, target: Vector, terms: &[(f64, Vector)]) -> Result<()> {
        const CHUNK: usize = 4096;
        let mut values = std::mem::take(&mut self.vectors[target].values);
        values.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, values)| {
            values.fill(T::zero());
            for &(factor, vector) in terms {
                let others = &self.vectors[vector].values[chunk * CHUNK..];
                values.iter_mut().zip(others).for_each(|(value, &other)| *value += T::of(factor) * other);
            }
        });
        self.vectors[target].values = values;
        Ok(())
    }

    fn dots(&mut self, vector: Vector, others: &[Vector]) -> Result<Vec<f64>> {
        let (grid, nx) = (self.sites.block.grid, self.row_sites());
        let of_row = |row: usize| {
            let mut dots = [0.0; MOST_TERMS];
            for (dot, &other) in dots.iter_mut().zip(others) {
                *dot = self.vectors[vector].row(row).dot(&self.vectors[other].row(row));
            }
            dots
        };
        let rows = (0..grid.sites() / nx).into_par_iter().with_min_len(rows_per_task(grid));
        Ok(ordered_sum(rows.map(of_row))[..others.len()].to_vec())
    }

    fn displace(&mut self, by: Vector, limit: f64) -> Result<f64> {
        let (sites, nx) = (&self.sites, self.row_sites());
        let rows = self.previous.par_rows_mut().zip(self.vectors[by].par_rows_mut()).enumerate();
        let [clamped] = ordered_sum(rows.map(|(row, (mut target, mut moves))| {
            let mut clamped = 0.0;
            for x in sites.own_in(row).filter(|x| sites.links[row * nx + x] != links::SOLID) {
                let (q, wanted) = (sites.q.row(row).get(x), moves.get(x));
                let share = (T::of(limit) / wanted.norm2().sqrt()).min(T::one());
                let (next, was_clamped) = (q + wanted * share).confined(sites.kind().is_spins());
                target.set(x, next);
                moves.set(x, next - q);
                clamped += f64::from(was_clamped);
            }
            [clamped]
        }));
        self.accept();
        Ok(clamped)
    }

    fn source(&mut self) -> Result<Source<'_>> {
        Ok(Source::Host(&self.sites))
    }
}
