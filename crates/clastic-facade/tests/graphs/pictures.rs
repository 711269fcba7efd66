//! DOT.

use clastic::prelude::*;

use crate::{Fixture, mentions};

#[test]
fn a_picture_has_names_labels_edges_and_a_cluster_for_each_loop() -> Result<()> {
    let f = Fixture::new()?;
    let (mut graph, mut x, mut y) = (
        f.graph(),
        f.buffer(&[0]).with_label("input"),
        f.buffer(&[0]).with_label("output"),
    );
    graph.fill(&mut x, 1)?;
    graph.repeat(7, |body| f.step(body, &mut y, &x, &0u32))?;
    mentions(
        &graph.to_dot(),
        &[
            r#"n1 [label="step\nreads input\nwrites output"]"#,
            "subgraph cluster_2 {",
            "at most 7 times",
            "n0 -> n2 [lhead=cluster_2]",
        ],
    );
    Ok(())
}

#[test]
fn a_users_text_stays_text() -> Result<()> {
    let f = Fixture::new()?;
    let graph = f.graph();
    let node = graph.fill(&mut f.buffer(&[0]).with_label("é\\N &lt; \0\\"), 1)?;
    graph.set_name(node, "a\"]; n9 [label=\"b\nc")?;
    mentions(
        &graph.to_dot(),
        &[r#"n0 [label="a\"]; n9 [label=\"b\nc\nfill\nwrites é\\N &amp;lt; �\\"];"#],
    );
    Ok(())
}
