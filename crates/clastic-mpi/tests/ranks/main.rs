//! Each test starts itself again under `mpirun`, on this machine alone.

mod collectives;

use std::process::{Command, Output};
use std::time::{Duration, Instant};
use std::{env, mem, thread};

use clastic::UserEvent;
use clastic::prelude::*;
use clastic_mpi::Ranks;
use mpi::collective::SystemOperation;

#[clastic::kernels]
mod gpu {
    #[kernel]
    pub fn look_up(x: &mut u32, table: &[u32]) {
        *x = table[*x as usize];
    }
}

/// The elements in a piece.
const PIECE: usize = 1 << 18;

/// In the test itself, gives what the job printed and how it ended. In a rank, does the `work`.
fn job(
    ranks: usize,
    devices: &str,
    work: impl FnOnce(&Ranks) -> Result<()>,
) -> Option<(Output, String)> {
    if env::var_os("OMPI_COMM_WORLD_RANK").is_some() {
        clastic_mpi::run(work);
        return None;
    }
    let mut command = Command::new("mpirun");
    command
        .args([
            "--allow-run-as-root",
            "--timeout",
            "120",
            "-np",
            &ranks.to_string(),
        ])
        .arg(env::current_exe().unwrap())
        .args(["--exact", "--nocapture", thread::current().name().unwrap()])
        .env(
            "OMPI_MCA_mca_base_param_files",
            concat!(env!("CARGO_MANIFEST_DIR"), "/one-machine.conf"),
        )
        .env("POCL_DEVICES", devices);
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    Some((output, text))
}

#[track_caller]
fn passes(ranks: usize, work: impl FnOnce(&Ranks) -> Result<()>) {
    if let Some((output, text)) = job(ranks, "pthread pthread", work) {
        assert!(
            output.status.success() && text.matches("1 passed").count() == ranks,
            "{text}"
        );
    }
}

fn values(rank: usize, len: usize) -> Vec<u32> {
    (0..len).map(|at| (1000 * rank + at % 997) as u32).collect()
}

fn own(ranks: &Ranks, len: usize) -> Result<Buffer<u32>> {
    Buffer::from_slice(ranks.queue(), &values(ranks.rank(), len))
}

#[track_caller]
fn assert_says(outcome: Result<()>, part: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(part), "{message}");
}

#[test]
fn views_go_round_a_ring_at_every_length_around_a_piece() {
    passes(3, |ranks| {
        let (next, previous) = ((ranks.rank() + 1) % 3, (ranks.rank() + 2) % 3);
        for len in [0, 1, PIECE - 1, PIECE, PIECE + 1, 10 * PIECE + 3] {
            let (mut data, mut room) = (own(ranks, len + 1)?, own(ranks, len + 3)?);
            ranks.send_receive(
                (&data.slice(1..)?, next),
                (&mut room.slice_mut(2..2 + len)?, previous),
                7,
            )?;
            ranks.queue().fill(&mut data, 0)?;
            let mut expected = values(ranks.rank(), len + 3);
            expected[2..2 + len].copy_from_slice(&values(previous, len + 1)[1..]);
            assert!(ranks.queue().read_vec(&room)? == expected, "of {len}");
        }
        Ok(())
    });
}

#[test]
fn a_message_follows_the_kernel_that_writes_it() {
    passes(2, |ranks| {
        let (mut x, other) = (own(ranks, 500)?, Queue::new(ranks.queue().context())?);
        if ranks.rank() == 0 {
            gpu::look_up::launch(
                &other,
                500,
                (&mut x, &Buffer::from_slice(&other, &[5; 500])?),
            )?;
            return ranks.send(&x, 1, 0);
        }
        ranks.receive(&mut x, 0, 0)?;
        assert_eq!(other.read_vec(&x)?, [5; 500]);
        Ok(())
    });
}

#[test]
fn pending_messages_keep_their_order_and_move_even_if_forgotten() {
    passes(2, |ranks| {
        let (other, len) = (1 - ranks.rank(), 6 * PIECE);
        mem::forget(ranks.start_send(own(ranks, len)?, other, 1));
        let second = ranks.start_send(own(ranks, 3)?, other, 1);
        let tagged = ranks.start_send(own(ranks, 2)?, other, 2);
        let receive = |len, tag| {
            Ok::<_, Error>(ranks.start_receive(ranks.queue().scratch::<u32>(len)?, other, tag))
        };
        for (len, pending) in [
            (2, receive(2, 2)?),
            (len, receive(len, 1)?),
            (3, receive(3, 1)?),
        ]
        .into_iter()
        .rev()
        {
            while !pending.is_complete() {}
            assert!(ranks.queue().read_vec(&pending.wait()?)? == values(other, len));
        }
        assert_eq!([second.wait()?.len(), tagged.wait()?.len()], [3, 2]);
        Ok(())
    });
}

#[test]
fn a_message_that_its_sender_never_waits_for_arrives() {
    passes(2, |ranks| {
        let mut x = own(ranks, 6 * PIECE)?;
        if ranks.rank() == 0 {
            drop(ranks.start_send(x, 1, 0));
        } else {
            ranks.receive(&mut x, 0, 0)?;
            assert!(ranks.queue().read_vec(&x)? == values(0, 6 * PIECE));
        }
        Ok(())
    });
}

#[test]
fn a_pending_message_does_not_wait_for_the_device() {
    passes(2, |ranks| {
        let (queue, len) = (ranks.queue(), 20 * PIECE);
        let mut x = own(ranks, len)?;
        if ranks.rank() == 0 {
            return ranks.send(&x, 1, 0);
        }
        let gate = UserEvent::new(queue.context())?;
        queue.wait_for(gate.event())?;
        queue.fill(&mut x, 0)?;
        let (pending, start) = (ranks.start_receive(x, 0, 0), Instant::now());
        while start.elapsed() < Duration::from_secs(1) {
            assert!(!pending.is_complete());
        }
        gate.complete()?;
        assert!(queue.read_vec(&pending.wait()?)? == values(0, len));
        Ok(())
    });
}

#[test]
fn a_mapped_buffer_is_an_error_and_not_the_end() {
    passes(2, |ranks| {
        let (rank, mut x) = (ranks.rank(), own(ranks, 8)?);
        let (first, mut second) = x.split_at_mut(4)?;
        let map = (rank == 0).then(|| ranks.queue().map(&first)).transpose()?;
        assert_says(
            ranks.all_reduce(&mut second, SystemOperation::sum()),
            ["is mapped", "another rank's arguments"][rank],
        );
        if rank == 0 {
            assert_says(ranks.receive(&mut second, 1, 0), "is mapped");
        }
        ranks.broadcast(&mut second, 0)?;
        drop(map);
        assert_eq!(ranks.queue().read_vec(&second)?, [4, 5, 6, 7]);
        Ok(())
    });
}

#[test]
fn a_wrong_length_is_an_error_that_changes_nothing_and_strands_nobody() {
    passes(2, |ranks| {
        let (rank, mut x) = (ranks.rank(), own(ranks, 4)?);
        for len in [3, 5, 6 * PIECE] {
            match rank {
                0 => ranks.send(&own(ranks, len)?, 1, 0)?,
                _ => assert_says(
                    ranks.receive(&mut x, 0, 0),
                    &format!("rank 0 sent {} bytes, and the 4 elements", 4 * len),
                ),
            }
        }
        assert_says(ranks.send(&x, 2, 0), "no rank 2 among 2");
        assert_says(
            ranks.broadcast(&mut x.slice_mut(rank..)?, 0),
            "from 12 to 16 bytes",
        );
        assert_says(ranks.broadcast(&mut x, rank), "roots from 0 to 1");
        assert_says(ranks.send(&x, 0, 32767), "32767 is not below");
        let operation = [SystemOperation::sum(), SystemOperation::max()][rank];
        assert_says(
            ranks.all_reduce(&mut x, operation),
            ["`sum` of `u32`", "`max` of `u32`"][rank],
        );
        let mixed = if rank == 0 {
            ranks.broadcast(&mut x, 0)
        } else {
            ranks.all_reduce(&mut x, operation)
        };
        assert_says(mixed, "another rank does not");
        assert_says(
            ranks.gather(&own(ranks, 3)?, &mut x, 0),
            ["for 2 ranks of 3", "another rank's"][rank],
        );
        assert_eq!(ranks.queue().read_vec(&x)?, values(rank, 4));
        ranks.send_receive((&own(ranks, 4)?, 1 - rank), (&mut x, 1 - rank), 0)?;
        assert_eq!(ranks.queue().read_vec(&x)?, values(1 - rank, 4));
        Ok(())
    });
}

#[test]
fn ranks_on_one_machine_take_its_devices_in_turn() {
    passes(3, |ranks| {
        let devices = Device::best()?.platform()?.devices()?;
        assert_eq!(
            *ranks.queue().device(),
            devices[ranks.rank() % devices.len()]
        );
        Ok(())
    });
}

/// Rank 1 faults and then does `next`, while rank 0 waits for it.
fn ends_the_job(next: impl FnOnce(&Ranks, &Buffer<u32>) -> Result<()>) {
    let ended = job(2, "pthread", |ranks| {
        let mut x = own(ranks, 1)?;
        if ranks.rank() == 0 {
            return ranks.receive(&mut x, 1, 0);
        }
        gpu::look_up::launch(ranks.queue(), 1, (&mut x, &own(ranks, 1)?))?;
        next(ranks, &x)
    });
    if let Some((output, text)) = ended {
        assert_eq!(output.status.code(), Some(1), "{text}");
        assert!(
            text.contains("error on rank 1 of 2") && text.contains("index 1000"),
            "{text}"
        );
    }
}

#[test]
fn a_fault_in_what_is_sent_ends_the_job() {
    ends_the_job(|ranks, x| ranks.send(x, 0, 0).or(Ok(())));
}

#[test]
fn a_fault_that_nothing_waits_for_ends_the_job() {
    ends_the_job(|_, _| Ok(()));
}
