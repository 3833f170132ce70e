//! Jobs that are prepared on all cores, and finished one at a time, in order.
//!
//! The thread that prepared a job also finishes it, so what it prepared may borrow from the job. The shared state is
//! handed from each job to the next, like a baton. A job that fails drops it, and that stops all later ones.

use std::num::NonZero;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread;

use super::problem::Halt;

/// Most files are no longer, and need no thread.
const JOBS_WITHOUT_THREADS: usize = 4;
/// More would only wait for their turns.
const MOST_THREADS: usize = 8;
const WAITING_JOBS: usize = 16;

pub(super) struct Turn<'s, S> {
    earlier: Receiver<&'s mut S>,
    state: Option<&'s mut S>,
    later: SyncSender<&'s mut S>,
}

impl<S> Turn<'_, S> {
    /// Until all earlier jobs are finished.
    pub fn wait(&mut self) -> Result<&mut S, Halt> {
        if self.state.is_none() {
            self.state = self.earlier.recv().ok();
        }
        self.state.as_deref_mut().ok_or(Halt::SeenEnough)
    }

    fn pass(mut self) -> Result<(), Halt> {
        self.wait()?;
        self.state.and_then(|state| self.later.send(state).ok()).ok_or(Halt::SeenEnough)
    }
}

/// Each thread gets a clone of `work`. Of several halts, the one that comes first in the jobs' order is returned.
pub(super) fn run<J: Send, S: Send>(
    state: &mut S,
    produce: impl FnOnce(&mut dyn FnMut(J) -> Result<(), Halt>) -> Result<(), Halt>,
    mut work: impl FnMut(J, &mut Turn<'_, S>) -> Result<(), Halt> + Clone + Send,
) -> Result<(), Halt> {
    let (start, mut latest) = sync_channel(1);
    start.send(state).map_err(|_| Halt::SeenEnough)?;
    thread::scope(|scope| {
        let mut count = 0;
        let mut queue = None;
        let mut threads = Vec::new();
        let produced = produce(&mut |job| {
            let (later, next) = sync_channel(1);
            let mut turn = Turn { earlier: std::mem::replace(&mut latest, next), state: None, later };
            count += 1;
            if count <= JOBS_WITHOUT_THREADS {
                return work(job, &mut turn).and_then(|()| turn.pass());
            }
            let queue = queue.get_or_insert_with(|| {
                let (queue, jobs) = sync_channel(WAITING_JOBS);
                let jobs = Arc::new(Mutex::new(jobs));
                for _ in 0..thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS) {
                    let jobs = jobs.clone();
                    let work = work.clone();
                    threads.push(scope.spawn(move || work_through(&jobs, work)));
                }
                queue
            });
            queue.send((job, turn)).map_err(|_| Halt::SeenEnough)
        });
        drop(queue);
        let ends = threads.into_iter().map(|end| end.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        // Only one thread can have halted for a cause of its own. The others have just lost their turn.
        let halts = ends.filter_map(Result::err);
        halts.min_by_key(|halt| matches!(halt, Halt::SeenEnough)).map_or(produced, Err)
    })
}

fn work_through<J, S>(
    jobs: &Mutex<Receiver<(J, Turn<'_, S>)>>,
    mut work: impl FnMut(J, &mut Turn<'_, S>) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let next = || jobs.lock().ok()?.recv().ok();
    while let Some((job, mut turn)) = next() {
        let worked = work(job, &mut turn);
        turn.wait()?;
        worked?;
        turn.pass()?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::problem::Problem;
    use super::*;

    /// The jobs that were finished, and the message of the halt.
    fn finished(jobs: u32, bad_from: u32) -> (Vec<u32>, String) {
        let mut finished = Vec::new();
        let halt = run(
            &mut finished,
            |take| (0..jobs).try_for_each(take).and(Err(Problem::unreadable("the end").into())),
            |job, turn| {
                if job >= bad_from {
                    return Err(Problem::unreadable(job.to_string()).into());
                }
                (0..job % 3).for_each(|_| thread::yield_now());
                turn.wait().map(|finished| finished.push(job))
            },
        );
        let Err(Halt::Problem(problem)) = halt else { panic!("{halt:?}") };
        (finished, problem.message)
    }

    #[test]
    fn jobs_finish_in_order_and_the_first_halt_stands() {
        assert_eq!(finished(500, 500), ((0..500).collect(), "the end".to_owned()));
        for bad_from in [0, 3, 4, 5, 250, 499] {
            assert_eq!(finished(500, bad_from), ((0..bad_from).collect(), bad_from.to_string()));
        }
    }

    #[test]
    #[should_panic = "a fault"]
    fn a_panic_leaves_no_thread_waiting() {
        let work = |job, _: &mut Turn<'_, ()>| if job == 20 { panic!("a fault") } else { Ok(()) };
        drop(run(&mut (), |take| (0..500).try_for_each(take), work));
    }
}
