//! Going downhill: the sites, the minimiser's state, and the choice of precision.

mod stability;

use bytemuck::Zeroable as _;
use glam::DVec3;

use super::control::{Control, halt};
use super::domain::Domain;
use super::goal::Goal;
use super::grid::Grid;
use super::layout::Layout;
use super::lbfgs::{self, Lbfgs};
use super::objects::Hop;
use super::physics::Physics;
use super::readings::divergence;
use super::seeding::Seeding;
use crate::base::error::Result;
use crate::compute::{Compute, Precision};
use crate::model::Progress;
use crate::ranks;
use crate::scene::nematic::Method;
use stability::{Test, Trial};

/// Single precision serves down to this many times the force of one rounding error.
const SINGLE_MARGIN: f64 = 3.0;

pub(super) struct Solver {
    compute: Compute,
    pub domain: Domain,
    control: Control,
    lbfgs: Lbfgs,
    /// Whether the precision is ours to choose.
    automatic: bool,
    /// Set once there has proved to be no room for double precision.
    stays_single: bool,
    /// `Relaxing`, `Stalled` or `Converged`.
    pub progress: Progress,
    /// While the state is at rest, but not yet known to be stable.
    test: Option<Test>,
    /// From when a nudged copy takes the state's place until that comes to rest or is disturbed.
    left_saddle: bool,
    /// It follows from the state and `test`, so it is neither forked nor stored.
    trial: Option<Box<Trial>>,
    pub notices: Vec<String>,
}

/// How far a solver has come, apart from its arrays.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Course {
    control: Control,
    lbfgs: Lbfgs,
    stays_single: bool,
    progress: Progress,
    #[serde(default)]
    test: Option<Test>,
    #[serde(default)]
    left_saddle: bool,
}

impl Course {
    pub fn is_sound(&self) -> bool {
        self.lbfgs.is_sound() && self.progress != Progress::Evolving
    }
}

fn vectors_of(method: Method) -> usize {
    match method {
        Method::Fire | Method::ModelA => 0,
        Method::Nesterov => 1,
        Method::Lbfgs => lbfgs::VECTORS,
    }
}

/// Of `arrays` tensors per site. On the CPU each row is two sites longer.
fn bytes(grid: Grid, precision: Precision, arrays: usize) -> f64 {
    let per_site = arrays * if precision == Precision::Single { 20 } else { 40 };
    per_site as f64 * grid.size.with_x(grid.size.x + 2).as_dvec3().element_product()
}

/// With the map of the sites.
fn all_bytes(grid: Grid, precision: Precision, method: Method) -> f64 {
    bytes(grid, precision, 2 + vectors_of(method)) + 5.0 * grid.sites() as f64
}

/// Refuses a lattice that cannot fit, before anything is built for it.
pub(super) fn require_room(
    compute: &Compute,
    layout: Layout,
    precision: Precision,
    method: Method,
) -> Result<()> {
    let mut what = format!("a lattice of {:?} in {precision} precision", layout.lattice.size.to_array());
    if ranks::count() > 1 {
        what = format!("one of {} blocks of {what}", ranks::count());
    }
    ranks::agree(compute.require_memory(all_bytes(layout.own().grid, precision, method), &what))
}

impl Solver {
    pub fn new(
        compute: &Compute,
        layout: Layout,
        physics: &Physics,
        precision: Precision,
        automatic: bool,
    ) -> Result<Self> {
        let mut domain = Domain::new(compute, layout, physics, precision, automatic)?;
        domain.keep_vectors(vectors_of(physics.method))?;
        let mut control = Control::zeroed();
        control.tune(physics, precision);
        control.restart();
        Ok(Self {
            compute: compute.clone(),
            domain,
            control,
            lbfgs: Lbfgs::default(),
            automatic,
            stays_single: false,
            progress: Progress::Relaxing,
            test: None,
            left_saddle: false,
            trial: None,
            notices: Vec::new(),
        })
    }

    pub fn fork(&self) -> Result<Self> {
        Ok(Self {
            compute: self.compute.clone(),
            domain: self.domain.fork()?,
            lbfgs: self.lbfgs.clone(),
            trial: None,
            notices: Vec::new(),
            ..*self
        })
    }

    pub fn physics(&self) -> &Physics {
        self.domain.physics()
    }

    pub fn course(&self) -> Course {
        let Self { control, stays_single, progress, test, left_saddle, .. } = *self;
        Course { control, lbfgs: self.lbfgs.clone(), stays_single, progress, test, left_saddle }
    }

    /// Goes on from where a solver in `precision` had come.
    pub fn take_up(&mut self, course: Course, precision: Precision) {
        Course {
            control: self.control,
            lbfgs: self.lbfgs,
            stays_single: self.stays_single,
            progress: self.progress,
            test: self.test,
            left_saddle: self.left_saddle,
        } = course;
        if precision != self.domain.precision() {
            self.retune();
            self.resume();
        }
    }

    /// The number of extra arrays.
    pub fn vectors(&self) -> usize {
        vectors_of(self.physics().method)
    }

    pub fn bytes(&self) -> f64 {
        all_bytes(self.domain.block().grid, self.domain.precision(), self.physics().method)
    }

    pub fn clamped(&self) -> u64 {
        self.control.clamped
    }

    /// Whether Q has left its range for longer than the overshoot after a sudden change lasts.
    pub fn keeps_clamping(&self) -> bool {
        self.control.clamping_steps >= 25
    }

    /// Takes on other constants, or refuses and changes nothing.
    pub fn set_physics(&mut self, physics: &Physics) -> Result<()> {
        let (old_method, old_a) = (self.physics().method, self.physics().material.phase[0]);
        let (before, after) = (vectors_of(old_method), vectors_of(physics.method));
        if after > before {
            let extra = bytes(self.domain.block().grid, self.domain.precision(), after - before);
            ranks::agree(self.compute.require_memory(extra, "this minimiser"))?;
        }
        // Nothing may change the method before its arrays are there.
        self.domain.keep_vectors(before.max(after))?;
        self.domain.set_physics(physics)?;
        self.domain.keep_vectors(after)?;
        self.control.tune(physics, self.domain.precision());
        if physics.method != old_method {
            self.control.restart();
        }
        if physics.material.phase[0] < old_a.min(0.0) {
            // Q = 0 feels no force at any temperature, so a cooled liquid would stay isotropic.
            self.domain.changing().nucleate(&Seeding::quench(physics.seed, self.control.step))?;
            self.control.restart();
        }
        self.disturb()
    }

    /// Takes the order from a ball of sites.
    pub fn melt(&mut self, center: DVec3, radius: f64) -> Result<()> {
        self.control.restart();
        self.disturb()?;
        let Physics { material, seed, .. } = self.physics();
        let seeding = Seeding::melt(center, radius, material, *seed, self.control.step);
        self.domain.changing().nucleate(&seeding)
    }

    pub fn apply(&mut self, hops: Vec<Hop>) -> Result<()> {
        if hops.is_empty() {
            return Ok(());
        }
        // Sites that are put to rest have no momentum to balance FIRE's long steps.
        self.control.restart();
        self.disturb()?;
        hops.iter().try_for_each(|hop| self.domain.repaint(&hop.objects, hop.region, hop.carry))
    }

    /// Says that the minimum has moved. FIRE keeps its momentum; the others have too long a memory.
    fn disturb(&mut self) -> Result<()> {
        if self.physics().method != Method::Fire {
            self.control.restart();
        }
        self.lbfgs = Lbfgs::default();
        self.resume();
        self.leave_double()
    }

    /// Goes back to single precision, if double was only taken to finish.
    pub fn leave_double(&mut self) -> Result<()> {
        if self.automatic && self.domain.precision() == Precision::Double {
            self.change_precision(Precision::Single)?;
        }
        Ok(())
    }

    /// Goes on from rest, as when the target has changed.
    pub fn resume(&mut self) {
        self.control.wake();
        self.progress = Progress::Relaxing;
        self.test = None;
        self.trial = None;
        self.left_saddle = false;
    }

    /// False if there is no room for both copies.
    fn change_precision(&mut self, precision: Precision) -> Result<bool> {
        if require_room(&self.compute, self.domain.layout, precision, self.physics().method).is_err() {
            return Ok(false);
        }
        self.domain.convert()?;
        self.domain.keep_vectors(self.vectors())?;
        self.retune();
        Ok(true)
    }

    /// After a change of precision.
    fn retune(&mut self) {
        self.control.tune(self.domain.physics(), self.domain.precision());
        if self.physics().method != Method::Fire {
            self.control.restart();
        }
        self.lbfgs = Lbfgs::default();
    }

    /// Takes steps until `until`, or until it has converged or just stalled: then it returns true.
    pub fn run(&mut self, step: &mut u64, until: u64, goal: &Goal) -> Result<bool> {
        while *step < until {
            let beyond = goal.stability.filter(|_| self.left_saddle);
            let force = beyond.map_or(goal.force, |stability| stability.force_beyond);
            let end = match (self.test, &goal.stability) {
                (Some(test), Some(stability)) => self.go_on_testing(test, stability, step, until)?,
                _ => self.descend(step, until, force)?.and_then(|end| self.begin_test(end, goal)),
            };
            if let Some(end) = end {
                self.control.wake();
                self.progress = end;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Takes steps until `until`, or until the force is down to `target` or has just stalled above it.
    /// With a `target` of 0 neither happens.
    fn descend(&mut self, step: &mut u64, until: u64, target: f64) -> Result<Option<Progress>> {
        while *step < until {
            let can_widen =
                self.automatic && !self.stays_single && self.domain.precision() == Precision::Single;
            let floor = SINGLE_MARGIN * f64::from(f32::EPSILON) * self.physics().stiffness.bulk;
            let (method, control) = (self.physics().method, &mut self.control);
            (control.step, control.target) = (*step, target);
            control.hand_over = if can_widen && target < floor { floor } else { 0.0 };
            let outcome = match method {
                Method::Lbfgs => self.lbfgs.iterate(&mut self.domain, control),
                _ => self.domain.iterate(control, until),
            };
            *step = control.step;
            outcome?;
            match std::mem::replace(&mut self.control.halt, halt::NONE) {
                halt::NONE => {}
                halt::DIVERGED => {
                    // The pass has left values that are not finite in all but Q itself.
                    self.control.restart();
                    self.domain.changing().come_to_rest()?;
                    self.domain.keep_vectors(0)?;
                    self.domain.keep_vectors(self.vectors())?;
                    self.lbfgs = Lbfgs::default();
                    return Err(divergence(format_args!(" at step {step}"), "the force"));
                }
                halt::CONVERGED => {
                    self.control.restart();
                    return Ok(Some(Progress::Converged));
                }
                _ if can_widen => {
                    self.stays_single = !self.change_precision(Precision::Double)?;
                    if self.stays_single {
                        self.notices.push("there is no memory to finish in double precision".into());
                    }
                }
                _ if self.progress == Progress::Stalled => self.control.wake(),
                _ => return Ok(Some(Progress::Stalled)),
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use crate::model::Progress;
    use crate::{Backend, Options, Scene, Simulation};

    #[test]
    fn a_relaxation_that_is_held_at_the_edge_of_the_range_stalls_and_says_why() {
        let scene = "[nematic]\nsize = [6, 6, 6]\nmagnetic.field = [0, 0, 30]\n[[object]]\nshape = 'sphere'";
        let options = Options { backend: Backend::Cpu, ..Options::default() };
        let mut simulation = Simulation::new(&Scene::parse(scene).unwrap(), &options).unwrap();
        simulation.advance_towards(20_000).unwrap();
        assert_eq!(simulation.progress(), Progress::Stalled);
        assert!(simulation.take_notices().concat().contains("beyond its physical range"));
    }
}
