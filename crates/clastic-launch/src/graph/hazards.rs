//! Inferring edges from reads and writes, in time that grows with the edges found.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use clastic_core::__private::make;
use clastic_core::Result;

use super::work::Access;

const MOST_EDGES: usize = 16_000_000;

/// Refuses a graph that has too many edges.
pub(crate) fn check_edges(edges: usize) -> Result<()> {
    if edges > MOST_EDGES {
        return Err(make::limit(
            "edges in a graph",
            MOST_EDGES,
            "use fewer overlapping views, or several graphs",
        ));
    }
    Ok(())
}

/// Who last wrote, and who has since read, each byte of each memory.
#[derive(Debug, Default)]
pub(crate) struct Hazards(HashMap<usize, History>);

#[derive(Debug, Default)]
struct History {
    /// Disjoint ranges by their start: the end, and the node.
    writers: BTreeMap<usize, (usize, usize)>,
    /// By the logarithm of the range's length, and then its start and end. Ranges of one magnitude that overlap a
    /// given one start close to it, so a search skips the rest.
    readers: BTreeMap<u32, BTreeMap<(usize, usize), Vec<usize>>>,
}

impl Hazards {
    /// Notes the accesses of `node`, and returns the earlier nodes that it has to follow, in order.
    pub(crate) fn add(&mut self, node: usize, accesses: &[Access]) -> Vec<usize> {
        let mut before = Vec::new();
        for access in accesses.iter().filter(|access| access.span.bytes > 0) {
            let (history, range) = (
                self.0.entry(access.span.memory).or_default(),
                access.span.range(),
            );
            if access.mode.writes() {
                history.write(node, range, &mut before);
            } else {
                before.extend(history.writers_of(&range).map(|(_, _, writer)| writer));
                history.read(range, [node]);
            }
        }
        before.retain(|other| *other != node);
        before.sort_unstable();
        before.dedup();
        before
    }
}

impl History {
    fn writers_of(
        &self,
        range: &Range<usize>,
    ) -> impl Iterator<Item = (usize, usize, usize)> + use<'_> {
        let from = range.start;
        let earlier = self
            .writers
            .range(..range.end)
            .rev()
            .map(|(start, (end, node))| (*start, *end, *node));
        earlier.take_while(move |(_, end, _)| *end > from)
    }

    fn read(&mut self, range: Range<usize>, nodes: impl IntoIterator<Item = usize>) {
        self.readers
            .entry(range.len().ilog2())
            .or_default()
            .entry((range.start, range.end))
            .or_default()
            .extend(nodes);
    }

    fn write(&mut self, node: usize, range: Range<usize>, before: &mut Vec<usize>) {
        let outside = |start: usize, end: usize| {
            [start..range.start, range.end..end]
                .into_iter()
                .filter(|part| !part.is_empty())
        };

        let mut overlapping = Vec::new();
        for (magnitude, readers) in &mut self.readers {
            let nearest = range
                .start
                .saturating_sub(2usize.saturating_pow(magnitude + 1));
            overlapping.extend(
                readers.extract_if((nearest, 0)..(range.end, 0), |(_, end), _| {
                    *end > range.start
                }),
            );
        }
        // A reader of all the bytes has followed their writers already.
        let followed = overlapping
            .iter()
            .any(|((start, end), _)| *start <= range.start && *end >= range.end);
        for ((start, end), readers) in overlapping {
            before.extend(&readers);
            outside(start, end).for_each(|part| self.read(part, readers.iter().copied()));
        }

        for (start, end, writer) in self.writers_of(&range).collect::<Vec<_>>() {
            before.extend((!followed).then_some(writer));
            self.writers.remove(&start);
            self.writers
                .extend(outside(start, end).map(|part| (part.start, (part.end, writer))));
        }
        self.writers.insert(range.start, (range.end, node));
    }
}

#[cfg(test)]
mod tests {
    use clastic_core::__private::Mode;

    use super::super::work::Span;
    use super::*;

    fn edges(nodes: &[(Mode, Range<usize>)]) -> Vec<Vec<usize>> {
        let mut hazards = Hazards::default();
        let access = |(mode, range): &(Mode, Range<usize>)| {
            Span {
                memory: 0,
                offset: range.start,
                bytes: range.len(),
            }
            .access(*mode)
        };
        nodes
            .iter()
            .enumerate()
            .map(|(node, used)| hazards.add(node, &[access(used)]))
            .collect()
    }

    #[test]
    fn a_write_follows_the_readers_and_not_the_writer_behind_them() {
        let found = edges(&[
            (Mode::Write, 0..8),
            (Mode::Read, 0..8),
            (Mode::Read, 0..8),
            (Mode::Write, 0..8),
            (Mode::Write, 0..8),
        ]);
        assert_eq!(found, [vec![], vec![0], vec![0], vec![1, 2], vec![3]]);
    }

    #[test]
    fn what_a_partial_write_leaves_is_still_tracked() {
        let found = edges(&[
            (Mode::Write, 0..100),
            (Mode::Read, 0..100),
            (Mode::Write, 40..60),
            (Mode::Read, 0..40),
            (Mode::Write, 99..100),
            (Mode::Read, 30..100),
            (Mode::Write, 0..0),
        ]);
        assert_eq!(
            found,
            [
                vec![],
                vec![0],
                vec![1],
                vec![0],
                vec![1],
                vec![0, 2, 4],
                vec![]
            ]
        );
    }
}
