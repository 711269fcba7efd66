//! Who runs a loop, whether that is faster than launches, and how many iterations one launch takes.

use clastic_core::Device;
use clastic_ir::internal::resident::Crew;
use clastic_ir::internal::{Target, Warps};

use super::body::{Action, Launch, launches, totals};
use super::stride::{LAUNCH_TIME, Stride};
use super::{Refusal, refuse};
use crate::graph::structure::{Residence, Structure};
use crate::graph::work::Access;

/// A loop of fewer launches than this saves too little.
const FEWEST_LAUNCHES: usize = 4;
/// A kernel whose items may take more instructions than this is *long*: it needs the whole device, not fewer launches.
const SHORT: u64 = 1000;
/// A GPU's item waits for memory once for each of its elements. So it takes few, unless its group is small.
const MOST_ELEMENTS: u64 = 4;
const ONE_GROUP_ITEMS: usize = 1024;
/// On a CPU, a launch of so few instructions gains nothing from more cores.
const ONE_CORE_INSTRUCTIONS: u64 = 1 << 17;

/// Estimates in nanoseconds.
const BARRIER_TIME: u64 = 2000;
const INSTRUCTION_TIME: [u64; 2] = [1, 20];
/// For a kernel whose loops depend on its arguments. So a launch holds at most 32 of those, or 256 once they have been quick.
const UNKNOWN_TIME: [u64; 2] = [990_000, 123_000];
/// llvmpipe stops an item after 65,535 rounds of its loops, and no instruction is more than one round.
const LANE_INSTRUCTIONS: u64 = 60_000;
/// The rounds that combining one total can take.
const TOTAL_ROUNDS: u64 = 32;

pub(super) fn choose(
    body: &[Action],
    count: usize,
    largest_group: u32,
    structure: &Structure,
    device: &Device,
) -> Result<(Crew, Stride), Refusal> {
    let Some(mut target) = launches(body).map(|it| it.unit.compiler.target()).next() else {
        return refuse("it has no kernel");
    };
    if let Residence::Forced(crew, at_once) = structure.residence {
        return Ok((crew, Stride::new(at_once, at_once)));
    }
    if count.saturating_mul(launches(body).count()) < FEWEST_LAUNCHES {
        return refuse(format!("it has fewer than {FEWEST_LAUNCHES} launches"));
    }
    let efforts = Vec::from_iter(launches(body).map(|it| it.unit.compiler.effort()));
    if let Some([first, second]) = side_by_side(body, &efforts) {
        let (first, second) = (&first.name, &second.name);
        return refuse(format!(
            "`{first}` and `{second}` may be long, and can run side by side"
        ));
    }
    let most = launches(body).map(|launch| launch.items).max().unwrap_or(0);
    target.max_group = target.max_group.min(largest_group);
    let crew = crew_for(target, most as u32, efforts.iter().copied().any(is_long));
    let (mut times, mut instructions) = ([0; 2], 0);
    for (launch, &effort) in launches(body).zip(&efforts) {
        let Launch { name, items, .. } = launch;
        let elements = (*items as u64).div_ceil(u64::from(crew.items * crew.groups));
        let each = effort.map(|effort| effort.saturating_mul(elements));
        let fits = match target.cpu {
            true => {
                *items <= on_one_core(launch) || each.is_some_and(|it| it <= ONE_CORE_INSTRUCTIONS)
            }
            false => {
                elements <= 1
                    || !is_long(each) && (elements <= MOST_ELEMENTS || *items <= ONE_GROUP_ITEMS)
            }
        };
        if !fits {
            return refuse(format!(
                "`{name}`, with {items} items, is faster as a launch of its own"
            ));
        }
        let per_instruction = INSTRUCTION_TIME[usize::from(!target.cpu)];
        for (time, unknown) in times.iter_mut().zip(UNKNOWN_TIME) {
            *time +=
                BARRIER_TIME + each.map_or(unknown, |each| each.min(LAUNCH_TIME) * per_instruction);
        }
        let totals = totals(&launch.unit.ir) as u64;
        instructions += each.unwrap_or(u64::MAX).min(LANE_INSTRUCTIONS) + 2 + totals * TOTAL_ROUNDS;
    }
    let mut at_once = times.map(|time| LAUNCH_TIME / time);
    if device.quirks()?.runs_items_as_lanes {
        at_once = at_once.map(|it| it.min(LANE_INSTRUCTIONS / instructions));
    }
    if at_once[0] == 0 {
        return refuse("one iteration may take longer than this device lets a kernel run");
    }
    Ok((crew, Stride::new(at_once[0] as usize, at_once[1] as usize)))
}

/// The most items that a CPU's driver would give to one core anyway.
fn on_one_core(launch: &Launch) -> usize {
    match launch.unit.ir.group() {
        Some(group) => group.iter().product::<u32>() as usize,
        None if totals(&launch.unit.ir) > 0 => 1,
        None => 256,
    }
}

fn is_long(effort: Option<u64>) -> bool {
    effort.is_none_or(|effort| effort > SHORT)
}

/// For launches of up to `items`. Only with PTX are there fences between groups that are known to work.
fn crew_for(target: Target, items: u32, has_long: bool) -> Crew {
    let lone = |items| Crew { items, groups: 1 };
    if target.cpu || target.max_group < 32 {
        return lone(1);
    }
    if target.warps != Warps::Ptx || items <= 256 && !has_long {
        return lone(
            items
                .next_power_of_two()
                .clamp(32, 1 << target.max_group.min(256).ilog2()),
        );
    }
    // A group for each compute unit at most, since a meeting takes longer with each. Long kernels need registers, and
    // a unit's four schedulers are busy with 128 items.
    let units = target.compute_units.max(1);
    let [least, most] = if has_long { [128, 256] } else { [256, 512] };
    let group = items.div_ceil(units).next_power_of_two().clamp(least, most);
    Crew {
        items: group,
        groups: items.div_ceil(group).clamp(1, units),
    }
}

/// Two long launches that a plan would put on different queues.
fn side_by_side<'a>(body: &'a [Action], efforts: &[Option<u64>]) -> Option<[&'a Launch; 2]> {
    let (mut efforts, mut latest) = (efforts.iter(), None);
    // What the latest long launch touches, and those that follow it.
    let mut chain: Vec<Access> = Vec::new();
    for action in body {
        let Action::Launch(launch) = action else {
            latest = None;
            continue;
        };
        let conflicts = |own: &Access| chain.iter().any(|earlier| own.conflicts_with(earlier));
        let follows = launch.accesses.iter().any(conflicts);
        if is_long(*efforts.next()?) {
            if let Some(earlier) = latest.replace(launch).filter(|_| !follows) {
                return Some([earlier, launch]);
            }
            chain = launch.accesses.to_vec();
        } else if follows {
            chain.extend(&launch.accesses);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_nvidia_gets_several_groups_and_no_more_than_it_has_units() {
        let gpu = |warps| Target {
            warps,
            compute_units: 132,
            max_group: 1024,
            ..Target::PLAIN
        };
        let shape = |warps, items, has_long| {
            let crew = crew_for(gpu(warps), items, has_long);
            [crew.groups, crew.items]
        };
        assert_eq!(shape(Warps::Emulated, 4096, false), [1, 256]);
        assert_eq!(shape(Warps::Ptx, 10, false), [1, 32]);
        assert_eq!(shape(Warps::Ptx, 4096, false), [16, 256]);
        assert_eq!(shape(Warps::Ptx, 10_000, true), [79, 128]);
        assert_eq!(shape(Warps::Ptx, 1 << 20, false), [132, 512]);
    }
}
