//! Work that goes on beside its caller. Here each task has a thread; in a browser all share one.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::task::{Poll, Wake, Waker};
use std::thread::JoinHandle;
use std::time::Duration;

/// Dropping it waits for its end, since no thread may be in a driver when the process ends.
pub(crate) struct Task<T>(Option<JoinHandle<T>>);

pub(crate) fn spawn<T: Send + 'static>(work: impl AsyncFnOnce() -> T + Send + 'static) -> Task<T> {
    // As much as the main thread has. Unoptimised, one of the CPU's kernels alone takes a megabyte.
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    Task(Some(thread.spawn(|| pollster::block_on(work())).expect("the system gives a thread")))
}

impl<T> Task<T> {
    /// Its result, once. There is none after a panic.
    pub fn outcome(&mut self) -> Poll<Option<T>> {
        self.0.take_if(|thread| thread.is_finished()).map_or(Poll::Pending, |it| Poll::Ready(it.join().ok()))
    }

    pub async fn join(mut self) -> Option<T> {
        self.0.take()?.join().ok()
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.0.take().map(JoinHandle::join);
    }
}

/// Whether a long computation should now [`give_way`].
pub(crate) fn is_overdue() -> bool {
    false
}

/// Lets those who share the thread have their turn, if that is overdue.
pub(crate) async fn give_way() {}

pub(crate) async fn sleep(time: Duration) {
    std::thread::sleep(time);
}

/// A sleep that a waker can end.
pub(crate) struct Alarm(Receiver<()>);

struct Bell(SyncSender<()>);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        let _ = self.0.try_send(());
    }
}

impl Alarm {
    pub fn new() -> (Self, Waker) {
        let (bell, rings) = sync_channel(1);
        (Self(rings), Arc::new(Bell(bell)).into())
    }

    /// Ends at once if it has been woken since the last.
    pub async fn sleep(&self, at_most: Duration) {
        let _ = self.0.recv_timeout(at_most);
    }
}
