//! Which pairs a setup counts: how many periodic images of a particle are within the cutoff, and who is excluded.

use glam::DVec3;

use super::setup::Setup;
use crate::base::error::{Error, Result, require};
use crate::laws::print::Listing;
use crate::scene::particles::{Algorithm, Pair};

/// Of one particle, that a kernel goes through.
const MOST_IMAGES: f64 = 2200.0;

impl Setup {
    /// The cutoff in periods of each axis, less what rounding may have added.
    fn cutoff_in_periods(&self) -> DVec3 {
        let cutoff = if self.algorithm == Algorithm::NoCutoff { 0.0 } else { self.cutoff };
        cutoff * (1.0 - 1e-12) / self.space.widths() * self.space.periodic()
    }

    /// [`Self::images`] for its own box, with some room to shrink if that changes.
    pub(super) fn images_for(&self, pair: &Pair) -> Result<[u32; 3]> {
        let give = if self.reshapes() || self.integration.barostat.is_on() { 0.98 } else { 1.0 };
        let images = (self.cutoff_in_periods() / give).round();
        if !pair.images || images == DVec3::ZERO {
            return Ok([0; 3]);
        }
        let has_images = matches!(self.algorithm, Algorithm::Tuned | Algorithm::AllPairs);
        let why =
            "in a box below two cutoffs, only the tuned kernel and those of all pairs count every image";
        require(has_images, "pair.kernel", why)?;
        let why =
            format_args!("the box is so short that the cutoff spans more than {MOST_IMAGES} images of it");
        require((2.0 * images + 1.0).element_product() <= MOST_IMAGES, "pair.cutoff", why)?;
        Ok(images.as_uvec3().into())
    }

    /// By how much the box may be scaled before a particle meets more images of another than this counts.
    pub fn smallest_scale(&self) -> f64 {
        (self.cutoff_in_periods() / (DVec3::from(self.images.map(f64::from)) + 0.5)).max_element()
    }

    /// Refuses a periodic side below two cutoffs, where a particle would meet two images of another.
    pub fn require_room(&self, scale: f64, common_cutoff: Option<f64>) -> Result<()> {
        if scale >= self.smallest_scale() {
            return Ok(());
        }
        let common_cutoff = common_cutoff.unwrap_or(self.cutoff);
        let side = scale * self.space.shortest_periodic_side();
        // Rounded down, so that the value named does fit.
        let fitting = (common_cutoff * 0.5 * side / self.cutoff * 1e4 * (1.0 + 1e-13)).floor() / 1e4;
        let cutoff = (self.cutoff * 1e6).round() / 1e6;
        let across = if self.space.slopes == Default::default() { "" } else { ", measured across the tilt," };
        Err(Error::key(
            "pair.cutoff",
            format!(
                "a periodic side of {}{across} is shorter than two cutoffs of {cutoff}, which needs pair.images; the largest cutoff that fits is {fitting}",
                (side * 1e6).round() / 1e6
            ),
        ))
    }

    /// By their indices.
    #[inline(always)]
    pub fn excludes(&self, own: usize, other: usize) -> bool {
        self.exclusions.as_ref().is_some_and(|all| all.has(own, other))
    }

    /// All that the kernels of pairs and of bonded terms need beside their structs.
    pub fn print_forces(&self, listing: &mut Listing) {
        self.potential.print(listing);
        self.term_laws.print(listing);
        listing.define("EXCLUSIONS", self.exclusions.is_some());
        listing.define("IMAGES", self.images != [0; 3]);
        listing.define("LAYERED", self.images != [0; 3] || self.potential.laws::<f64>().layers > 1);
        for (name, count) in ["IMAGES_X", "IMAGES_Y", "IMAGES_Z"].into_iter().zip(self.images) {
            listing.define(name, count);
        }
    }
}
