//! Moves every message that is under way, whichever of them a call is waiting for.
//!
//! A message is one or more MPI messages, a piece each. Those of one direction, rank and tag go in turn, so their pieces
//! do not mix. A message of the wrong length is received to its end and dropped, so that its sender is not left waiting.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt::Display;
use std::thread;
use std::time::{Duration, Instant};

use clastic_core::internal::invalid;
use clastic_core::{DeviceType, Queue, Result, Transfer};
use mpi::ffi;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{AsRaw, Communicator};

use crate::pieces::{self, Bytes, DEPTH, HEADER, Piece, Pieces, Request};

/// A small message is over sooner than this, and yielding the core meanwhile would delay it.
const BRIEF: Duration = Duration::from_micros(100);

pub(crate) struct Engine {
    pub world: SimpleCommunicator,
    pub pieces: Pieces,
    /// In the order of their calls.
    active: Vec<Message>,
    /// The messages that someone may still ask about, each with its outcome once it has ended.
    outcomes: HashMap<u64, Option<Result<()>>>,
    started: u64,
    /// How long a wait keeps its core. A CPU's driver needs that at once.
    spins_for: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Channel {
    pub is_outgoing: bool,
    pub peer: i32,
    pub tag: i32,
}

struct Message {
    id: u64,
    channel: Channel,
    bytes: Bytes,
    /// The size of an element, for an error.
    element: usize,
    /// The bytes that it has, which a receiver learns from the first piece.
    total: Option<usize>,
    /// How many pieces have been begun, and how many are through.
    begun: usize,
    done: usize,
    reading: VecDeque<Transfer<Piece>>,
    requests: VecDeque<Request>,
}

/// Ends the whole job.
pub(crate) fn abort(world: &impl Communicator, why: impl Display) -> ! {
    eprintln!("error on rank {} of {}: {why}", world.rank(), world.size());
    world.abort(1)
}

impl Engine {
    pub fn new(world: SimpleCommunicator, queue: &Queue) -> Result<Self> {
        // No call's status is looked at, and a duplicate inherits a handler that may return.
        // SAFETY: the communicator is live.
        unsafe { ffi::MPI_Comm_set_errhandler(world.as_raw(), ffi::RSMPI_ERRORS_ARE_FATAL) };
        Ok(Self {
            world,
            pieces: Pieces::new(queue)?,
            active: Vec::new(),
            outcomes: HashMap::new(),
            started: 0,
            spins_for: match queue.device().device_type()?.contains(DeviceType::CPU) {
                true => Duration::ZERO,
                false => BRIEF,
            },
        })
    }

    /// Gives the id to wait for.
    pub fn start(&mut self, channel: Channel, bytes: Bytes, element: usize) -> u64 {
        self.started += 1;
        self.outcomes.insert(self.started, None);
        self.active.push(Message {
            id: self.started,
            channel,
            total: channel.is_outgoing.then_some(bytes.len()),
            bytes,
            element,
            begun: 0,
            done: 0,
            reading: VecDeque::new(),
            requests: VecDeque::new(),
        });
        self.advance();
        self.started
    }

    pub fn has_ended(&self, id: u64) -> bool {
        self.outcomes[&id].is_some()
    }

    /// Keeps no outcome for the message, which moves on.
    pub fn abandon(&mut self, id: u64) {
        self.outcomes.remove(&id);
    }

    pub fn wait(&mut self, id: u64) -> Result<()> {
        self.until(|engine| Ok(engine.outcomes.get_mut(&id).and_then(Option::take)))
    }

    /// Moves the messages until `poll` gives something.
    pub fn until<R>(&mut self, mut poll: impl FnMut(&mut Self) -> Result<Option<R>>) -> R {
        let start = Instant::now();
        loop {
            self.advance();
            match poll(self) {
                Ok(Some(result)) => return result,
                Ok(None) if start.elapsed() < self.spins_for => {}
                Ok(None) => thread::yield_now(),
                Err(error) => abort(&self.world, error),
            }
        }
    }

    pub fn advance(&mut self) {
        let mut busy = HashSet::new();
        self.active.retain_mut(|message| {
            if busy.contains(&message.channel) {
                return true;
            }
            let advanced = match message.channel.is_outgoing {
                true => message.send(&self.world, &mut self.pieces),
                false => message.receive(&self.world, &mut self.pieces),
            };
            advanced.unwrap_or_else(|error| abort(&self.world, error));
            if message.done < message.count() {
                return busy.insert(message.channel);
            }
            if let Some(outcome) = self.outcomes.get_mut(&message.id) {
                *outcome = Some(message.outcome());
            }
            false
        });
    }
}

impl Message {
    fn count(&self) -> usize {
        self.total.map_or(1, pieces::count)
    }

    fn may_begin(&self) -> bool {
        self.begun < self.count().min(self.done + DEPTH)
    }

    fn next_through(&mut self) -> Option<Piece> {
        self.requests.front_mut()?.is_over().then_some(())?;
        self.requests.pop_front().map(Request::into_piece)
    }

    fn send(&mut self, world: &SimpleCommunicator, pieces: &mut Pieces) -> Result<()> {
        while self.may_begin() {
            self.reading
                .push_back(pieces.read(&self.bytes, self.begun)?);
            self.begun += 1;
        }
        while let Some(mut piece) = pieces::first_if_complete(&mut self.reading)? {
            let total = self.bytes.len();
            piece[..8].copy_from_slice(&(total as u64).to_le_bytes());
            let len = HEADER + pieces::piece_len(total, self.done + self.requests.len());
            let Channel { peer, tag, .. } = self.channel;
            // SAFETY: the piece has so many bytes.
            self.requests.push_back(unsafe {
                Request::start(piece, |from, request| {
                    ffi::MPI_Isend(
                        from,
                        len as i32,
                        ffi::RSMPI_UINT8_T,
                        peer,
                        tag,
                        world.as_raw(),
                        request,
                    );
                })
            });
        }
        while let Some(piece) = self.next_through() {
            pieces.put(piece);
            self.done += 1;
        }
        Ok(())
    }

    fn receive(&mut self, world: &SimpleCommunicator, pieces: &mut Pieces) -> Result<()> {
        while self.may_begin() && !pieces.is_backed_up()? {
            let (piece, Channel { peer, tag, .. }) = (pieces.take()?, self.channel);
            let room = piece.len() as i32;
            // SAFETY: the piece has so many bytes.
            self.requests.push_back(unsafe {
                Request::start(piece, |to, request| {
                    ffi::MPI_Irecv(
                        to,
                        room,
                        ffi::RSMPI_UINT8_T,
                        peer,
                        tag,
                        world.as_raw(),
                        request,
                    );
                })
            });
            self.begun += 1;
        }
        while let Some(piece) = self.next_through() {
            self.total = piece
                .first_chunk()
                .map(|&it| u64::from_le_bytes(it) as usize);
            if self.total == Some(self.bytes.len()) {
                pieces.write(&mut self.bytes, self.done, piece)?;
            } else {
                pieces.put(piece);
            }
            self.done += 1;
        }
        Ok(())
    }

    fn outcome(&self) -> Result<()> {
        let (own, peer) = (self.bytes.len(), self.channel.peer);
        let Some(sent) = self.total.filter(|&total| total != own) else {
            return Ok(());
        };
        let len = own / self.element.max(1);
        let reason = format!(
            "rank {peer} sent {sent} bytes, and the {len} elements to receive them have {own}"
        );
        Err(invalid("length", reason))
    }
}
