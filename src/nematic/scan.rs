//! The relaxed energy at a row of positions of one object.

use glam::DVec3;

use crate::frame::Curve;
use crate::scene::nematic::Scan;

pub(super) struct Scanning {
    pub keys: Scan,
    stops: Vec<Stop>,
    /// Also set when the object has met another.
    pub finished: bool,
}

struct Stop {
    center: DVec3,
    energy: f64,
    force: DVec3,
}

impl Scanning {
    pub fn new(keys: &Scan) -> Self {
        Self { keys: keys.clone(), stops: Vec::new(), finished: false }
    }

    pub fn index(&self) -> usize {
        self.keys.object - 1
    }

    pub fn stride(&self) -> DVec3 {
        self.keys.stride.map(f64::from).into()
    }

    pub fn record(&mut self, center: DVec3, energy: f64, force: DVec3) {
        self.stops.push(Stop { center, energy, force });
        self.finished = self.stops.len() >= self.keys.stops;
    }

    pub fn stops_done(&self) -> usize {
        self.stops.len()
    }

    /// Against the distance from the first stop; `force` is the part along the way.
    pub fn curve(&self) -> Curve {
        let column = |value: &dyn Fn(&Stop) -> f64| self.stops.iter().map(value).collect::<Vec<f64>>();
        let along = self.stride().normalize();
        Curve {
            name: "scan",
            x_name: "distance",
            x: column(&|stop| (stop.center - self.stops[0].center).dot(along)),
            series: vec![
                ("energy", column(&|stop| stop.energy)),
                ("force", column(&|stop| stop.force.dot(along))),
            ],
        }
    }
}
