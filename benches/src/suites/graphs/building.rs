//! Recording and instantiating many nodes, as ten graphs and as one. A ratio near 1 means linear growth.

use std::time::{Duration, Instant};

use anyhow::Result;
use clastic::{Buffer, Context, Device, Graph, Kernel, Launch, Plan, Program, Queue};

use super::replay::{ITEMS, SOURCE, stirred};
use crate::case::{Case, Contender, Harness, Unit, require_equal};
use crate::suites::scaled;

const CHAINS: u32 = 8;

struct Building<'a> {
    queue: &'a Queue,
    stir: &'a Kernel,
    nodes: u32,
    nodes_in_a_graph: u32,
    buffers: Vec<Buffer<u32>>,
    built: Vec<(Graph, Plan)>,
}

impl Contender for Building<'_> {
    fn run(&mut self) -> Result<()> {
        for first in (0..self.nodes).step_by(self.nodes_in_a_graph as usize) {
            let graph = Graph::new(self.queue.context());
            for node in first..first + self.nodes_in_a_graph {
                // SAFETY: the buffer has one element for each item.
                unsafe {
                    graph.launch(
                        self.stir,
                        ITEMS,
                        (&mut self.buffers[(node % CHAINS) as usize], &node),
                    )
                }?;
            }
            let plan = graph.instantiate()?;
            self.built.push((graph, plan));
        }
        Ok(())
    }

    fn time(&mut self) -> Result<Duration> {
        self.built.clear();
        let start = Instant::now();
        self.run()?;
        Ok(start.elapsed())
    }

    fn verify(&mut self) -> Result<()> {
        for (_, plan) in &mut self.built {
            plan.run(self.queue)?;
        }
        (0..).zip(&self.buffers).try_for_each(|(first, buffer)| {
            require_equal(
                &self.queue.read_vec(buffer)?,
                &stirred((first..self.nodes).step_by(CHAINS as usize)),
            )
        })
    }
}

pub(super) fn measure(device: &Device, harness: &mut dyn Harness) -> Result<()> {
    let context = Context::new(device)?;
    let queue = &Queue::new(&context)?;
    let stir = &Program::build(&context, SOURCE)?.kernel("stir")?;
    // PoCL needs minutes for each round of 100,000 kernel objects.
    let (nodes, small, large) = scaled(
        device,
        (100_000, "10,000 nodes", "100,000 nodes"),
        (10_000, "1,000 nodes", "10,000 nodes"),
    );
    let mut case = Case::new(
        "record and instantiate, per node",
        Unit::Operations(nodes as usize),
    );
    for (name, nodes_in_a_graph) in [(small, nodes / 10), (large, nodes)] {
        let buffers = (0..CHAINS)
            .map(|_| Buffer::zeros(queue, ITEMS))
            .collect::<Result<_, _>>()?;
        case.push(
            name,
            Building {
                queue,
                stir,
                nodes,
                nodes_in_a_graph,
                buffers,
                built: Vec::new(),
            },
        );
    }
    harness.measure(case)
}
