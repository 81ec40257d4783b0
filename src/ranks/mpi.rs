//! The ranks on MPI.
//!
//! No call blocks. A rank that fails tells all others how many operations it had completed, and one
//! that waits in a later operation, which can never end, gives it up. They all meet on a second
//! communicator, where the first rank learns what to report.

use std::cell::{Cell, OnceCell, RefCell};
use std::time::Duration;

use bytemuck::Pod;
use mpi::datatype::PartitionMut;
use mpi::request::{Request, Scope, scope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator as _, CommunicatorCollectives as _, Destination as _, Source as _};

use super::launcher::Launch;
use super::{PLACE, Place, Route, count, decoded, encoded, first_of, rank, report};
use crate::base::error::{Error, Result};
use crate::base::platform::{Instant, machine, thread};

/// A wait that lasts longer than this sleeps between its tests, so that ranks can share a core.
const EAGER: Duration = Duration::from_millis(2);
const NAP: Duration = Duration::from_micros(50);
/// Time for the launcher to pass a message on, which it no longer does after an abort.
const LAST_WORD: Duration = Duration::from_millis(300);
/// MPI counts in 32 bits, so a longer message goes in pieces.
const LONGEST: usize = 1 << 30;

struct World {
    all: SimpleCommunicator,
    /// For failures.
    aside: SimpleCommunicator,
    /// The operations completed on `all`.
    done: Cell<u64>,
    /// That number for each rank that is known to have failed.
    heard: RefCell<Vec<u64>>,
}

/// Why a rank comes to a meeting.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    Finished,
    /// It would go on if all had the same error.
    Failed,
    /// It was waiting for one that has failed.
    Deserted,
}

thread_local!(static WORLD: OnceCell<&'static World> = const { OnceCell::new() });

fn world() -> &'static World {
    WORLD.with(|world| *world.get().expect("only the main thread talks to other ranks"))
}

pub(super) fn host(
    launch: &Launch,
    program: impl FnOnce() -> Result<()>,
) -> std::result::Result<(), Option<Error>> {
    let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).expect("it starts once");
    let all = universe.world();
    if all.size() as usize != launch.count {
        return Err(
            launch.refuse("its MPI library does not know the others: use the launcher of that library")
        );
    }
    let machine = all.split_shared(0);
    let [rank, count, local_rank, local_count] =
        [all.rank(), all.size(), machine.rank(), machine.size()].map(|number| number as usize);
    drop(machine);
    PLACE.get_or_init(|| Place { rank, count, local_rank, local_count });
    let world = World { aside: all.duplicate(), all, done: Cell::new(0), heard: RefCell::default() };
    WORLD.with(|cell| *cell.get_or_init(|| Box::leak(Box::new(world))));
    share_cores(local_count);

    // Unwinding would wait for the others in `MPI_Finalize`.
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        usual(panic);
        std::process::abort()
    }));
    let errors = self::world().meet(program().as_ref().err(), Occasion::Finished);
    first_of(&errors).map_or(Ok(()), |error| Err(Some(error)))
}

/// Gives this rank its share of the machine's threads, unless the user has chosen a number.
fn share_cores(local_count: usize) {
    if std::env::var_os("RAYON_NUM_THREADS").is_none() {
        let threads = machine::cores(local_count);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().expect("nothing has run yet");
    }
}

pub(super) fn each<T: Pod>(own: T) -> Vec<T> {
    world().operate(|| world().each(false, own))
}

pub(super) fn lists<T: Pod>(own: &[T]) -> Vec<Vec<T>> {
    world().operate(|| world().lists(false, own))
}

pub(super) fn trade(routes: &[Route], item_bytes: usize, out: &[u8], mut into: &mut [u8]) {
    let world = world();
    let with = |rank: usize| world.all.process_at_rank(rank as i32);
    world.operate(|| {
        scope(|scope| {
            let mut requests = Vec::new();
            for (tag, route) in (0..).zip(routes) {
                let room = into.split_off_mut(..route.items.len() * item_bytes).expect("it has room for all");
                let receive = |piece| with(route.from).immediate_receive_into_with_tag(scope, piece, tag);
                requests.extend(room.chunks_mut(LONGEST).map(receive));
            }
            for (tag, route) in (0..).zip(routes) {
                let message = &out[route.items.start * item_bytes..route.items.end * item_bytes];
                let send = |piece| with(route.to).immediate_send_with_tag(scope, piece, tag);
                requests.extend(message.chunks(LONGEST).map(send));
            }
            requests.into_iter().for_each(|request| world.wait(false, request));
        });
    });
}

pub(super) fn confirm(error: &Error) {
    world().meet(Some(error), Occasion::Failed);
}

impl World {
    fn operate<T>(&self, operation: impl FnOnce() -> T) -> T {
        let outcome = operation();
        self.done.set(self.done.get() + 1);
        outcome
    }

    fn communicator(&self, aside: bool) -> &SimpleCommunicator {
        if aside { &self.aside } else { &self.all }
    }

    fn each<T: Pod>(&self, aside: bool, own: T) -> Vec<T> {
        let mut all = vec![T::zeroed(); count()];
        let (own, room) = (bytemuck::bytes_of(&own), bytemuck::cast_slice_mut::<T, u8>(&mut all));
        scope(|scope| self.wait(aside, self.communicator(aside).immediate_all_gather_into(scope, own, room)));
        all
    }

    fn lists<T: Pod>(&self, aside: bool, own: &[T]) -> Vec<Vec<T>> {
        let own: &[u8] = bytemuck::cast_slice(own);
        let lengths = self.each(aside, own.len());
        let narrow = |bytes: usize| i32::try_from(bytes).expect("callers gather a bounded amount at a time");
        let starts: Vec<usize> = (0..count()).map(|rank| lengths[..rank].iter().sum()).collect();
        let mut all = vec![0u8; lengths.iter().sum()];
        let [counts, offsets] =
            [&lengths, &starts].map(|list| list.iter().copied().map(narrow).collect::<Vec<_>>());
        let mut room = PartitionMut::new(&mut all[..], counts, offsets);
        let communicator = self.communicator(aside);
        scope(|scope| {
            self.wait(aside, communicator.immediate_all_gather_varcount_into(scope, own, &mut room))
        });
        starts
            .iter()
            .zip(lengths)
            .map(|(&start, length)| bytemuck::pod_collect_to_vec(&all[start..][..length]))
            .collect()
    }

    fn wait<'a, D: ?Sized, S: Scope<'a>>(&self, aside: bool, mut request: Request<'a, D, S>) {
        let clock = Instant::now();
        while let Err(unfinished) = request.test() {
            request = unfinished;
            if clock.elapsed() < EAGER {
                thread::yield_now();
            } else if !aside && self.is_deserted() {
                self.meet(None, Occasion::Deserted);
            } else {
                thread::sleep(NAP);
            }
        }
    }

    /// Whether some rank has failed before the operation that this one is in.
    fn is_deserted(&self) -> bool {
        while self.aside.any_process().immediate_probe().is_some() {
            self.hear();
        }
        self.heard.borrow().iter().any(|&done| done <= self.done.get())
    }

    fn hear(&self) {
        self.heard.borrow_mut().push(self.aside.any_process().receive::<u64>().0);
    }

    /// Returns the error of each rank if all have come to the same point. Otherwise it ends the program.
    fn meet(&self, error: Option<&Error>, occasion: Occasion) -> Vec<Option<Error>> {
        let done = self.done.get();
        scope(|scope| {
            let others = (0..count()).filter(|&other| other != rank() && error.is_some());
            let tell = |other: usize| self.aside.process_at_rank(other as i32).immediate_send(scope, &done);
            let notices: Vec<_> = others.map(tell).collect();
            let errors: Vec<_> =
                self.lists(true, &encoded(error)).iter().map(|bytes| decoded(bytes)).collect();
            let failed_others = errors.iter().flatten().count() - usize::from(error.is_some());
            while self.heard.borrow().len() < failed_others {
                self.hear();
            }
            self.heard.borrow_mut().clear();
            notices.into_iter().for_each(|notice| self.wait(true, notice));
            let point = [done, occasion as u64];
            let in_step = self.each(true, point).iter().all(|&other| other == point);
            let alike = errors.iter().all(|other| *other == errors[0]);
            if in_step && (alike || occasion == Occasion::Finished) { errors } else { self.end(&errors) }
        })
    }

    /// Operations are left open, so MPI cannot be finalised. The first rank aborts all.
    fn end(&self, errors: &[Option<Error>]) -> ! {
        let status = report(&first_of(errors).expect("one has failed"));
        thread::sleep(if rank() == 0 { LAST_WORD } else { 100 * LAST_WORD });
        self.all.abort(status.into())
    }
}
