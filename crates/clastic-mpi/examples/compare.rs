//! Times messages between two ranks, beside the same transfers and MPI calls written by hand.
//!
//! `cargo build --release --example compare && mpirun -np 2 target/release/examples/compare`
#![forbid(unsafe_code)]

use std::collections::VecDeque;
use std::mem;
use std::time::{Duration, Instant};

use anyhow::{Context as _, ensure};
use clastic::Transfer;
use clastic::prelude::*;
use clastic_mpi::Ranks;
use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};

const ROUNDS: usize = 31;
/// It is odd, so that a halo which is passed on ends at the other rank.
const HALOS: u32 = 101;
/// The writes that may be under way by hand. More gain nothing.
const LANDINGS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Traffic {
    /// Both ranks send, and nothing waits for what arrives.
    Halos,
    /// Both ranks send what they last received.
    PassedOn,
    /// Rank 0 sends once.
    OneWay,
}

struct ByHand {
    reads: Queue,
    writes: Queue,
    pinned: Pinned<u32>,
    landing: VecDeque<Transfer<Pinned<u32>>>,
}

impl ByHand {
    fn new(context: &Context, len: usize, landings: usize) -> anyhow::Result<Self> {
        let (reads, writes) = (Queue::new(context)?, Queue::new(context)?);
        let mut scratch = Buffer::zeros(&writes, len)?;
        let mut land =
            || anyhow::Ok(writes.write_async(&mut scratch, Pinned::zeros(&writes, len)?)?);
        Ok(Self {
            landing: (0..landings).map(|_| land()).collect::<Result<_, _>>()?,
            pinned: Pinned::zeros(&reads, len)?,
            reads,
            writes,
        })
    }

    /// A halo is written on a queue of its own, while later ones are read.
    fn exchange(
        &mut self,
        data: &Buffer<u32>,
        room: &mut Buffer<u32>,
        peer: &(impl Source + Destination),
    ) -> anyhow::Result<()> {
        self.reads.read(data, &mut self.pinned)?;
        let mut halo = self.landing.pop_front().context("no landing")?.wait()?;
        send_receive_into(&self.pinned[..], peer, &mut halo[..], peer);
        self.landing.push_back(self.writes.write_async(room, halo)?);
        Ok(())
    }

    fn send(&mut self, data: &Buffer<u32>, peer: &impl Destination) -> Result<()> {
        self.reads.read(data, &mut self.pinned)?;
        peer.send(&self.pinned[..]);
        Ok(())
    }

    fn receive(&mut self, room: &mut Buffer<u32>, peer: &impl Source) -> Result<()> {
        peer.receive_into(&mut self.pinned[..]);
        self.writes.write(room, &self.pinned)
    }
}

/// The medians of Clastic and of the code by hand, which take turns.
fn compare(ranks: &Ranks, len: usize, traffic: Traffic) -> anyhow::Result<[Duration; 2]> {
    let (queue, world, other) = (ranks.queue(), SimpleCommunicator::world(), 1 - ranks.rank());
    let peer = &world.process_at_rank(other as i32);
    let (repeats, landings, sends, receives) = match traffic {
        Traffic::OneWay => (1, 0, other == 1, other == 0),
        _ => (HALOS, LANDINGS, true, true),
    };
    let mut by_hand = ByHand::new(queue.context(), len, landings)?;
    let (mut data, mut room) = (Buffer::zeros(queue, len)?, Buffer::zeros(queue, len)?);
    let mut times = [Vec::new(), Vec::new()];
    for turn in 0..2 * ROUNDS {
        let value_of = |rank: usize| (2 * turn + rank + 1) as u32;
        queue.fill(&mut data, value_of(ranks.rank()))?;
        queue.fill(&mut room, 0)?;
        queue.finish()?;
        world.barrier();
        let start = Instant::now();
        for repeat in 0..repeats {
            if traffic == Traffic::PassedOn && repeat > 0 {
                mem::swap(&mut data, &mut room);
            }
            match (turn % 2 == 1, sends, receives) {
                (false, true, true) => ranks.send_receive((&data, other), (&mut room, other), 0)?,
                (false, true, false) => ranks.send(&data, other, 0)?,
                (false, false, _) => ranks.receive(&mut room, other, 0)?,
                (true, true, true) => by_hand.exchange(&data, &mut room, peer)?,
                (true, true, false) => by_hand.send(&data, peer)?,
                (true, false, _) => by_hand.receive(&mut room, peer)?,
            }
        }
        queue.read_one(&room.slice(len - 1..)?)?;
        world.barrier();
        times[turn % 2].push(start.elapsed() / repeats);
        ensure!(
            !receives
                || queue
                    .read_vec(&room)?
                    .iter()
                    .all(|&it| it == value_of(other)),
            "a message is wrong"
        );
    }
    Ok(times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1))
}

fn main() {
    clastic_mpi::run(|ranks| {
        ensure!(ranks.size() == 2, "this needs 2 ranks");
        let cases = [
            ("a halo of 16 KiB, both ways", 4 << 10, Traffic::Halos),
            (
                "the same, passing on what arrived",
                4 << 10,
                Traffic::PassedOn,
            ),
            ("64 MiB, one way", 16 << 20, Traffic::OneWay),
        ];
        for (name, len, traffic) in cases {
            let [ours, by_hand] = compare(ranks, len, traffic)?;
            if ranks.rank() == 0 {
                let (ratio, device) = (by_hand.div_duration_f64(ours), ranks.queue().device());
                println!("{name}: {ours:.1?}, and {ratio:.2}x that by hand, on {device}");
            }
        }
        Ok(())
    });
}
