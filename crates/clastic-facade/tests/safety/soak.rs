//! Many threads, many operations, and nothing that grows.
//!
//! `CLASTIC_TEST_SCALE` multiplies the number of operations: 100 gives a million.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::{Duration, Instant};
use std::{array, env, fs, thread};

use clastic::StagingMode;
use clastic::prelude::*;
use clastic_testkit::{Isolation, Kind, Kit};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::simulator::skipped_on_oclgrind;
use crate::{HEAP, SOURCE, assert_all_released, eventually, gpu, refused};

const OPERATIONS: usize = 10_000;
const THREADS: usize = 8;
const ROUNDS: usize = 5;
const LEN: usize = 64;

/// A buffer whose elements all count the same additions, so that a race leaves them unequal or short.
struct Counter {
    buffer: Buffer<u32>,
    /// The sum of the additions whose calls have returned.
    issued: AtomicU32,
}

impl Counter {
    /// Checks that `read` gives `factor` times a value that includes every addition issued before it.
    fn check(&self, factor: u32, read: impl FnOnce() -> Result<Vec<u32>>) -> Result<()> {
        let (least, values) = (self.issued.load(SeqCst), read()?);
        assert_eq!(values, [values[0]; LEN]);
        assert!(values[0] >= factor * least && values[0].is_multiple_of(factor));
        Ok(())
    }
}

struct Shared {
    queues: [Queue; 3],
    counters: [Counter; 4],
    add: Kernel,
}

struct Worker<'a> {
    shared: &'a Shared,
    random: TestRng,
    /// A fault goes to whoever waits next on its queue, so faults get one that is not shared.
    own_queue: Queue,
    /// Adds 1 to each of the first two counters.
    plan: Plan,
}

impl<'a> Worker<'a> {
    fn new(shared: &'a Shared, seed: u8) -> Result<Self> {
        let context = shared.queues[0].context();
        let graph = Graph::new(context);
        for counter in &shared.counters[..2] {
            // SAFETY: one item for each element.
            unsafe { graph.launch(&shared.add, LEN, (&counter.buffer, &1u32)) }?;
        }
        Ok(Self {
            shared,
            random: TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]),
            own_queue: Queue::new(context)?,
            plan: graph.instantiate()?,
        })
    }

    fn work(&mut self, operations: usize) -> Result<()> {
        (0..operations).try_for_each(|_| match self.operation() {
            // Another thread's guard is in the way, and nothing was done.
            Err(Error::Mapped { .. }) => Ok(()),
            outcome => outcome,
        })?;
        self.own_queue.finish()
    }

    fn operation(&mut self) -> Result<()> {
        let Shared {
            queues,
            counters,
            add,
        } = self.shared;
        let mut pick = |count| self.random.random_range(0..count);
        let (queue, other) = (&queues[pick(queues.len())], &queues[pick(queues.len())]);
        let (counter, len) = (&counters[pick(counters.len())], 1 + pick(2000));
        let (x, amount) = (&counter.buffer, pick(10) as u32);
        match pick(20) {
            0..7 => {
                // SAFETY: one item for each element.
                unsafe { queue.launch(add, LEN, (x, &amount)) }?;
                counter.issued.fetch_add(amount, SeqCst);
            }
            7..9 => {
                self.plan.run(queue)?;
                for counter in &counters[..2] {
                    counter.issued.fetch_add(1, SeqCst);
                }
            }
            9 => counter.check(1, || queue.read_vec(x))?,
            10 => counter.check(1, || Ok(queue.map(x)?.to_vec()))?,
            11 => counter.check(1, || pollster::block_on(queue.read_async(x, vec![0; LEN])?))?,
            12 => drop(queue.read_async(x, vec![0; LEN])?),
            13 => counter.check(3, || {
                let mut out = Buffer::zeros(queue, LEN)?;
                gpu::triple::launch(queue, LEN, (&mut out, x))?;
                other.read_vec(&out)
            })?,
            14 => queue.copy(x, &mut Buffer::zeros(queue, LEN)?)?,
            15 => queue.fill(&mut Buffer::zeros(other, len)?, u32::MAX)?,
            16 => {
                let (mut recycled, mut expected) = (Buffer::zeros(queue, len)?, vec![0; len]);
                expected[..len / 2].fill(amount);
                queue.write(&mut recycled.slice_mut(..len / 2)?, &expected[..len / 2])?;
                assert_eq!(other.read_vec(&recycled)?, expected);
            }
            17 => {
                let (at, mut out) = (
                    Buffer::from_slice(queue, &[amount * 10])?,
                    Buffer::zeros(queue, 1)?,
                );
                gpu::gather::launch(&self.own_queue, 1, (&mut out, &at, x))?;
                match other.read_vec(&out) {
                    outcome if amount as usize * 10 < LEN => drop(outcome?),
                    outcome => refused(outcome, &["`table`", &(amount * 10).to_string()]),
                }
            }
            18 => other.wait_for(&queue.marker()?)?,
            _ => queue.finish()?,
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
struct Footprint {
    handles: usize,
    device_bytes: usize,
    heap_bytes: usize,
    /// What Linux counts for the process, the driver included; elsewhere zero.
    resident_kib: usize,
}

impl Footprint {
    fn now(kit: &Kit) -> Self {
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mut words = status.split_whitespace();
        let resident = words.find(|word| *word == "VmRSS:").and(words.next());
        Self {
            handles: kit.live_handles().values().sum(),
            device_bytes: kit.memory().total,
            heap_bytes: HEAP.bytes(),
            resident_kib: resident.map_or(0, |kib| kib.parse().unwrap()),
        }
    }

    /// The margins are for what records and plans remember of their latest commands, and for the driver's allocator.
    fn is_level_with(self, first: Self) -> bool {
        self.handles <= first.handles + 100
            && self.device_bytes <= first.device_bytes + (4 << 10)
            && self.heap_bytes <= first.heap_bytes + (128 << 10)
            && self.resident_kib <= first.resident_kib + (256 << 10)
    }
}

fn soak(kit: &Kit, operations: usize) -> Result<()> {
    let context = Context::new(&Device::best()?)?;
    let queues: [_; 3] = array::from_fn(|_| Queue::new(&context).unwrap());
    let shared = Shared {
        counters: array::from_fn(|_| Counter {
            buffer: Buffer::zeros(&queues[0], LEN).unwrap(),
            issued: AtomicU32::new(0),
        }),
        add: Program::build(&context, SOURCE)?.kernel("add")?,
        queues,
    };
    let mut workers = (0..THREADS as u8)
        .map(|seed| Worker::new(&shared, seed))
        .collect::<Result<Vec<_>>>()?;
    let (start, mut first) = (Instant::now(), None);
    for round in 1..=ROUNDS {
        let modes = [StagingMode::Never, StagingMode::Always];
        context.staging().set_mode(modes[round % 2]);
        thread::scope(|scope| {
            for worker in &mut workers {
                scope.spawn(|| worker.work(operations / ROUNDS / THREADS).unwrap());
            }
        });
        shared.queues.iter().try_for_each(Queue::finish)?;
        for Counter { buffer, issued } in &shared.counters {
            assert_eq!(
                shared.queues[0].read_vec(buffer)?,
                [issued.load(SeqCst); LEN]
            );
        }
        let pooled = context.pool().stats();
        assert!(pooled.hits > 0 && kit.live(Kind::Memory) > pooled.buffers);
        context.pool().trim();
        context.staging().trim();
        let first = *first.get_or_insert_with(|| Footprint::now(kit));
        let is_level = eventually(|| Footprint::now(kit).is_level_with(first));
        let (done, time) = (operations / ROUNDS * round, start.elapsed());
        let (buffers, footprint) = (pooled.buffers, Footprint::now(kit));
        println!("{done} operations, {time:.1?}, {buffers} buffers pooled: {footprint:?}");
        assert!(is_level, "it has grown from {first:?}");
    }
    Ok(())
}

#[test]
fn eight_threads_lose_no_update_and_leak_nothing() -> Result<()> {
    let scale: u32 = env::var("CLASTIC_TEST_SCALE").map_or(1, |scale| {
        scale.parse().expect("CLASTIC_TEST_SCALE is a whole number")
    });
    let timeout = Duration::from_secs(300) * scale;
    Isolation::new().timeout(timeout).run(|kit| {
        if !skipped_on_oclgrind("is not thread-safe") {
            soak(kit, OPERATIONS * scale as usize)?;
            assert_all_released(kit, "after the soak");
        }
        Ok(())
    })
}
