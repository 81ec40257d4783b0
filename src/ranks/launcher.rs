//! Telling from the environment whether a launcher has started several copies of the program.

use crate::base::error::Error;

/// The variables for the number of copies and for which one this is: of Open MPI, of MPICH and its
/// relatives, and of Slurm's `srun`.
const VARIABLES: [(&str, &str); 3] = [
    ("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
    ("PMI_SIZE", "PMI_RANK"),
    ("SLURM_STEP_NUM_TASKS", "SLURM_PROCID"),
];

pub(super) struct Launch {
    variable: &'static str,
    pub count: usize,
    rank: usize,
}

pub(super) fn find() -> Option<Launch> {
    let number = |variable: &str| std::env::var(variable).ok()?.parse::<usize>().ok();
    let launch = |&(variable, rank): &(&'static str, &str)| {
        Some(Launch { variable, count: number(variable)?, rank: number(rank).unwrap_or(0) })
    };
    VARIABLES.iter().find_map(launch).filter(|launch| launch.count > 1)
}

impl Launch {
    /// The first copy has the error. The others end quietly, lest the launcher kill it before it speaks.
    pub fn refuse(&self, why: &str) -> Option<Error> {
        let Self { variable, count, rank } = self;
        (*rank == 0).then(|| {
            Error::input(format!(
                "started as one of {count} ranks, but {why}. To run separate copies on purpose, set {variable}=1 for each"
            ))
        })
    }
}
