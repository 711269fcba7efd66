//! Fusion: [`grouping`] decides which commands of a run become one launch, and [`merging`] makes that launch.

mod grouping;
mod merging;

use clastic_core::Result;

use super::lower::Lowered;
use super::outline::{Block, Item};
use super::temps::Temps;
use crate::graph::structure::Structure;
use merging::Merger;

/// Fuses every run of commands in `outline`, and tells `report` what it removed and what it left apart.
pub(super) fn fuse(
    structure: &Structure,
    outline: &mut Block,
    parameter_bytes: usize,
    report: &mut Lowered,
) -> Result<()> {
    let temps = Temps::of(structure, outline);
    Merger {
        structure,
        temps: &temps,
        parameter_bytes,
        report,
    }
    .block(outline, &mut false)
}

impl Merger<'_> {
    /// `started` says whether any command or control node comes before.
    fn block(&mut self, block: &mut Block, started: &mut bool) -> Result<()> {
        for item in &mut block.items {
            match item {
                Item::Tasks(tasks) if tasks.is_empty() => {}
                Item::Tasks(tasks) => {
                    for group in grouping::groups(self.structure, std::mem::take(tasks))? {
                        let first = || {
                            started.then(|| {
                                "a control node, the start or end of its body, or an explicit edge comes before it".to_owned()
                            })
                        };
                        self.merge(group.tasks, group.apart.or_else(first), tasks);
                    }
                    *started = true;
                }
                Item::Control(_, body) => {
                    *started = true;
                    self.block(body, started)?;
                }
            }
        }
        Ok(())
    }
}
