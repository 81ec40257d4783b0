//! The running lattice: a solver, the objects that move through it, and what is seen of both.

mod changes;
mod saving;
mod stepping;
mod stored;

use std::path::{Path, PathBuf};

use glam::DVec3;

use super::goal::Goal;
use super::grid::Grid;
use super::initial::{self, Initial};
use super::layout::Layout;
use super::material::{Kind, Material};
use super::objects::{Objects, Setting, Whereabouts};
use super::physics::{Imposed, Physics};
use super::readings::Readings;
use super::scan::Scanning;
use super::seeing::{Seeing, Subject};
use super::solver::{self, Solver};
use crate::base::error::{Error, Result, require, require_positive};
use crate::compute::{Compute, Precision};
use crate::formats::checkpoint::Draft;
use crate::frame::{self, Curve, Inspection, Picture, Sample};
use crate::model::{Model, Progress};
use crate::ranks;
use crate::scene::nematic::{Method, Nematic, Relax};
use crate::scene::{Action, Settings};
use crate::state::Sites;
use stepping::Clock;

pub(super) struct Lattice {
    grid: Grid,
    folder: PathBuf,
    relax: Relax,
    solver: Solver,
    objects: Objects,
    scan: Option<Scanning>,
    seeing: Seeing,
    /// Of the present state, once something has asked.
    readings: Option<Readings>,
    /// The time that model A has covered.
    time: Clock,
    told_of_clamping: bool,
    /// Of the last stall, if that was far from the goal.
    shortfall: Option<String>,
}

fn require_liquid(objects: &Objects, layout: Layout) -> Result<()> {
    let has_liquid = ranks::any(layout.own().share().each_site().any(|site| !objects.cover(site)));
    let [nx, ny, nz] = layout.lattice.size.to_array();
    let cause = format_args!("the objects cover all {nx} × {ny} × {nz} sites, which leaves no liquid");
    require(has_liquid, "object", cause)
}

fn lattice_keys(settings: &Settings) -> &Nematic {
    settings.nematic.as_ref().expect("a lattice scene has [nematic]")
}

impl Lattice {
    pub fn new(
        settings: &Settings,
        folder: &Path,
        compute: &Compute,
        precision: Option<Precision>,
        cut: fn(Grid) -> Result<Layout>,
    ) -> Result<Self> {
        let keys = lattice_keys(settings);
        let material = Material::starting(keys)?;
        let (grid, saved) = initial::grid_and_file(keys, folder)?;
        let precisions = (precision.unwrap_or(Precision::Single), precision);
        let mut lattice = Self::empty(settings, folder, compute, precisions, cut(grid)?, material, &[])?;
        let stride = saved.as_ref().map_or(1, |state| state.stride);
        let initial = Initial::new(keys, lattice.solver.domain.block(), saved, &material, &lattice.objects)?;
        lattice.solver.domain.fill(&|site| initial.value(site))?;
        lattice.paint_objects()?;
        lattice.solver.notices = material.warnings(!settings.object.is_empty());
        let fields = lattice.solver.physics().fields.clone().map(|field| field.remark);
        lattice.solver.notices.extend(lattice.objects.remarks().chain(fields.into_iter().flatten()));
        if stride > 1 {
            lattice.solver.notices.push(format!(
                "the saved state holds one site in {stride} along each axis, so this lattice is that much coarser"
            ));
        }
        if ranks::any(initial.lost_objects(&lattice.objects)) {
            lattice.solver.notices.push(
                "the saved state marks sites of objects that this scene lacks, so they start as liquid; \
                 give the objects with [[object]], whose `file` may be that state"
                    .into(),
            );
        }
        Ok(lattice)
    }

    /// With nothing on its sites yet. Of the precisions, it starts in the first, and the second was asked for.
    fn empty(
        settings: &Settings,
        folder: &Path,
        compute: &Compute,
        (precision, asked): (Precision, Option<Precision>),
        layout: Layout,
        material: Material,
        past: &[Whereabouts],
    ) -> Result<Self> {
        let (keys, relax) = (lattice_keys(settings), settings.relax.clone());
        let grid = layout.lattice;
        solver::require_room(compute, layout, precision, relax.method)?;
        let objects = Objects::new(&settings.object, Setting { grid, material: &material, folder }, past)?;
        require_liquid(&objects, layout)?;
        let scan = relax.scan.as_ref().map(|keys| Scanning::new(keys, grid)).transpose()?;
        let fields = Imposed::both(keys, layout.own(), folder, None)?;
        let physics = Physics::new(grid, material, fields, objects.surfaces(), &relax, keys.seed)?;
        let solver = Solver::new(compute, layout, &physics, precision, asked.is_none())?;
        Ok(Self {
            grid,
            folder: folder.to_owned(),
            scan,
            relax,
            solver,
            objects,
            seeing: Seeing::new(&settings.view),
            readings: None,
            time: Clock::default(),
            told_of_clamping: false,
            shortfall: None,
        })
    }

    fn paint_objects(&mut self) -> Result<()> {
        let (placed, domain) = (self.objects.placed(), &mut self.solver.domain);
        placed
            .iter()
            .try_for_each(|object| domain.repaint(&placed, self.grid.widened(object.core(), 1), None))
    }

    fn material(&self) -> &Material {
        &self.solver.physics().material
    }

    /// Whether something keeps the lattice from coming to rest.
    fn is_driven(&self) -> bool {
        !self.relax.can_rest() || self.objects.are_under_way()
    }

    fn goal(&self) -> Goal {
        let max_force = if self.is_driven() { Some(0.0) } else { self.relax.max_force };
        Goal::new(max_force, self.solver.physics(), self.grid, self.objects.have_axis())
    }

    fn readings(&mut self) -> Result<&Readings> {
        if self.readings.is_none() {
            self.seeing.forget();
            self.readings = Some(Readings::take(&mut self.solver.domain, &self.objects)?);
        }
        Ok(self.readings.as_ref().expect("taken above"))
    }

    fn look<T>(&mut self, with: impl FnOnce(&mut Seeing, &Subject) -> Result<T>) -> Result<T> {
        self.readings()?;
        let (layout, material) = (self.solver.domain.layout, *self.material());
        let (noise, source) = (self.solver.physics().noise, self.solver.domain.source()?);
        with(&mut self.seeing, &Subject { layout, material: &material, noise, source })
    }
}

impl Model for Lattice {
    fn kernel(&self) -> String {
        let stencil = match self.material().kind {
            Kind::OneConstant => "one-constant",
            Kind::General => "five-constant",
            Kind::PlaneSpins | Kind::Spins => "spins",
        };
        let method = match self.relax.method {
            Method::Fire => "fire",
            Method::Nesterov => "nesterov",
            Method::Lbfgs => "lbfgs",
            Method::ModelA => "model-a",
        };
        format!("{method}-{stencil}")
    }

    fn precision(&self) -> Precision {
        self.solver.domain.precision()
    }

    fn progress(&self) -> Progress {
        if self.is_driven() { Progress::Evolving } else { self.solver.progress }
    }

    fn advance(&mut self, step: &mut u64, until: u64) -> Result<()> {
        self.take_steps(step, until)
    }

    fn shortfall(&self) -> Option<String> {
        self.shortfall.clone().filter(|_| self.progress() == Progress::Stalled)
    }

    fn keeps_time(&self) -> bool {
        self.relax.method == Method::ModelA
    }

    fn rest(&mut self, steps: u64) {
        self.count_time(steps);
    }

    fn describe(&self, settings: &mut Settings) {
        settings.object = self.objects.described();
        if let Some(keys) = &mut settings.nematic {
            keys.size = Some(self.grid.size.as_uvec3().into());
            if keys.spins.is_none() {
                keys.phase = self.material().phase_keys(&keys.phase);
            }
        }
    }

    fn configure(&mut self, old: &Settings, new: &Settings) -> Result<()> {
        self.change(old, new)
    }

    fn act(&mut self, action: &Action) -> Result<()> {
        let Action::Melt(melt) = action else {
            return Err(Error::input("this action belongs to a scene with [particles]"));
        };
        require_positive(melt.radius, "melt.radius")?;
        self.readings = None;
        self.solver.melt(melt.center.0, melt.radius)
    }

    fn sample(&mut self, step: u64) -> Result<Sample> {
        self.readings()?;
        let readings = self.readings.as_ref().expect("taken above");
        let max_force = readings.totals.max_force;
        let scanning = self.scan.as_ref().is_some_and(|scan| !scan.notes.finished);
        let meets_target = self.relax.max_force.is_some_and(|target| max_force <= target);
        let converged = self.progress() == Progress::Converged || (meets_target && !scanning);
        let sample = Sample::at(step)
            .with("energy", readings.energy())
            .with("max_force", max_force)
            .with("converged", converged);
        let sample = readings.add_details(sample, self.material().kind, &self.objects);
        let sample = sample.with("clamped", self.solver.clamped() as f64).with("time", self.time.now());
        self.look(|seeing, subject| seeing.add_readings(subject, sample))
    }

    fn curves(&mut self) -> Result<Vec<Curve>> {
        Ok(self.scan.iter().map(Scanning::curve).collect())
    }

    fn picture(&mut self, settings: &Settings) -> Result<Picture> {
        let forces = self.readings()?.forces.clone();
        let objects = self.objects.drawn(&forces);
        self.look(|seeing, subject| seeing.picture(subject, &settings.view, objects)).map(Picture::Lattice)
    }

    fn formats(&self) -> &'static [&'static str] {
        match self.material().kind.is_spins() {
            true => &["txt", "vti", "npy", "csv", "vtk"],
            false => &["txt", "boundary", "vti", "npy", "csv", "vtk"],
        }
    }

    fn save(&mut self, _step: u64, stride: u32, path: &Path) -> Result<()> {
        self.write(stride, path)
    }

    fn store(&mut self, draft: &Draft) -> Result<()> {
        if draft.stride > 1 { self.write_coarse_checkpoint(draft) } else { self.write_checkpoint(draft) }
    }

    fn sites(&mut self) -> Result<Sites> {
        self.sampled(1).sites()
    }

    fn fork(&self, precision: Option<Precision>) -> Result<Box<dyn Model>> {
        if precision.is_some_and(|precision| precision != self.precision()) {
            return Err(Error::input("a lattice keeps the precision that it was started with"));
        }
        Ok(Box::new(Self {
            folder: self.folder.clone(),
            relax: self.relax.clone(),
            solver: self.solver.fork()?,
            objects: self.objects.clone(),
            scan: self.scan.clone(),
            seeing: self.seeing.clone(),
            readings: None,
            time: self.time.clone(),
            shortfall: self.shortfall.clone(),
            ..*self
        }))
    }

    fn bytes(&self) -> f64 {
        self.solver.bytes()
    }

    fn inspect(&mut self, subject: frame::Subject) -> Result<Option<Inspection>> {
        let frame::Subject::Near(point) = subject else { return Ok(None) };
        let facts =
            super::inspection::facts(&self.solver.domain, self.material().kind, point.round().as_ivec3())?;
        Ok(Some(Inspection::Site(facts)))
    }

    fn defect_places(&mut self) -> Result<Vec<DVec3>> {
        let size = self.grid.size.as_dvec3();
        let places = self.look(|seeing, subject| seeing.defect_places(subject))?;
        Ok(places.into_iter().map(|place| place.rem_euclid(size)).collect())
    }

    fn take_notices(&mut self) -> Vec<String> {
        if self.solver.keeps_clamping() && !std::mem::replace(&mut self.told_of_clamping, true) {
            self.solver.notices.push(
                "Q keeps leaving its physical range and is put back; `clamped` counts how often".into(),
            );
        }
        std::mem::take(&mut self.solver.notices)
    }
}
