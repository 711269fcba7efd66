//! Every length of argument list.

use clastic::prelude::*;

use crate::queue;

/// `take_N` has N parameters, and stores the sum of each scalar times its position.
fn source(arities: impl Iterator<Item = usize>) -> String {
    let kernel = |arity: usize| {
        let parameters: String = (1..arity).map(|i| format!(", uint a{i}")).collect();
        let terms: String = (1..arity).map(|i| format!(" + {i} * a{i}")).collect();
        format!("kernel void take_{arity}(global uint *sum{parameters}) {{ *sum = 1{terms}; }}\n")
    };
    arities.map(kernel).collect()
}

/// What `take_N` stores when each scalar is its own position.
fn expected(arity: u32) -> u32 {
    1 + (1..arity).map(|i| i * i).sum::<u32>()
}

#[test]
fn tuples_of_one_to_sixteen_arrive_in_order() -> Result<()> {
    let queue = queue()?;
    let program = Program::build(queue.context(), &source(1..=16))?;
    let mut sum = Buffer::<u32>::zeros(&queue, 1)?;
    let mut sums = Vec::new();
    macro_rules! launch {
        ([$($given:literal)*] $($next:literal $($rest:literal)*)?) => {
            let kernel = program.kernel(&format!("take_{}", sums.len() + 1))?;
            // SAFETY: one item, one element.
            unsafe { queue.launch(&kernel, 1, (&mut sum, $(&$given,)*)) }?;
            sums.extend(queue.read_vec(&sum)?);
            launch!(@more [$($given)*] $($next $($rest)*)?);
        };
        (@more [$($given:literal)*]) => {};
        (@more [$($given:literal)*] $next:literal $($rest:literal)*) => { launch!([$($given)* $next] $($rest)*); };
    }
    launch!([] 1u32 2u32 3u32 4u32 5u32 6u32 7u32 8u32 9u32 10u32 11u32 12u32 13u32 14u32 15u32);
    assert_eq!(sums, (1..=16).map(expected).collect::<Vec<_>>());
    Ok(())
}

#[test]
fn kernel_parameters_take_any_number() -> Result<()> {
    let queue = queue()?;
    let kernel = Program::build(queue.context(), &source(100..=100))?.kernel("take_100")?;
    let mut sum = Buffer::<u32>::zeros(&queue, 1)?;
    let mut args = KernelParameters::new();
    args.owned_arg(sum.as_view_mut());
    for value in 1..100u32 {
        args.owned_arg(value);
    }
    assert_eq!(args.len(), 100);
    // SAFETY: one item, one element.
    unsafe { queue.launch(&kernel, 1, args) }?;
    assert_eq!(queue.read_vec(&sum)?, [expected(100)]);
    Ok(())
}
