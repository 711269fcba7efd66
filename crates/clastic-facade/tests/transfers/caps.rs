//! Pinned and pooled memory over a long run.

use clastic::prelude::*;
use clastic_testkit::{Kind, isolated};

use crate::fixture::*;

const POOL_CAP: usize = MIB;
const LARGEST: usize = 256 * KIB;
const HELD: usize = 8;

#[test]
fn memory_stays_within_its_caps_over_100_000_operations() -> Result<()> {
    isolated(|kit| {
        if simulated() {
            return Ok(());
        }
        let first = staging_queue()?;
        let context = first.context().clone();
        let queues = [Queue::new(&context)?, first];
        context.pool().set_cap(POOL_CAP);
        let values = pattern(4 * MIB, 0);
        let mut held: [Option<Buffer<u8>>; HELD] = Default::default();
        let mut state = 1u64;
        let mut below = |limit: usize| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            (state >> 33) as usize % limit
        };

        for turn in 0..100_000 {
            let (queue, slot) = (&queues[below(2)], &mut held[below(HELD)]);
            match (below(16), slot.as_mut()) {
                _ if turn % 5000 == 0 => assert_same(
                    &queue.read_vec(&Buffer::from_slice(queue, &values)?)?,
                    &values,
                ),
                (0, Some(buffer)) => {
                    let from = &values[turn..][..buffer.len()];
                    queue.write(buffer, from)?;
                    assert_same(&queue.read_vec(buffer)?, from);
                }
                (1, Some(buffer)) => drop(queue.read_async(buffer, vec![0; buffer.len()])?),
                (2 | 3, Some(buffer)) => queue.fill(buffer, 1)?,
                _ => {
                    let longest = LARGEST >> below(12);
                    *slot = Some(Buffer::zeros(queue, 1 + below(longest))?);
                }
            }
            let (pool, staging, memory) = (
                context.pool().stats(),
                context.staging().stats(),
                kit.memory(),
            );
            assert!(
                pool.bytes <= POOL_CAP
                    && memory.total - memory.pinned <= pool.bytes + HELD * LARGEST,
                "{pool:?}, {memory:?}"
            );
            assert!(
                memory.pinned == staging.bytes && staging.bytes <= staging.cap,
                "{staging:?}, {memory:?}"
            );
        }
        assert!(
            context.pool().stats().hits > 10_000 && context.staging().stats().transfers > 10_000
        );
        queues.iter().try_for_each(Queue::finish)?;
        let most_events = 3 * (context.pool().stats().buffers + HELD);
        eventually("events are bounded by buffers", || {
            kit.live(Kind::Event) <= most_events
        });
        drop((held, queues, context));
        assert_no_leaks(kit);
        Ok(())
    })
}
