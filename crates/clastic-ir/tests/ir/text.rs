//! The parser says where and why it stopped, and never panics.

use clastic_ir::{BlockUse, Kernel};

use crate::generate::{self, Random, seeds};
use crate::{kernel, source};

#[track_caller]
fn check(text: &str, message: &str) {
    let error = Kernel::parse(text).unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

#[test]
fn blocks_show_their_uses() {
    let kernel = kernel(
        "b0: loop b1 continue b2 merge b3  b1: jump b2  b2 continue: jump b1  b3 merge: return",
    );
    let uses: Vec<_> = kernel.blocks().map(|block| block.block_use).collect();
    assert_eq!(
        uses,
        [
            None,
            None,
            Some(BlockUse::ContinueTarget),
            Some(BlockUse::Merge)
        ]
    );
}

#[test]
fn an_error_names_its_line() {
    let error = Kernel::parse("kernel \"k\"\n// a comment\nparam p0 \"x\" in f16").unwrap_err();
    assert_eq!(
        (error.line(), &*error.to_string()),
        (Some(3), "line 3: expected a type, found `f16`")
    );
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let text = kernel("b0: write p0(1u32) return").to_string();
    assert_eq!(
        Kernel::parse(&format!("\u{feff}{}", text.replace('\n', "\r\n")))
            .unwrap()
            .to_string(),
        text
    );
}

#[test]
fn names_and_constants_survive_printing() {
    let text = "kernel \"é \\u{22}} \\u{5c} // \\u{a}\"\narray a0 f32 constant (-0.0f32, 1e-45f32, 0xffc00001f32)\n\n\
                fn f0 \"b0\" {\nb0:\n    return\n}\n";
    let kernel = Kernel::parse(text).unwrap();
    assert_eq!(
        (kernel.name(), &*kernel.to_string()),
        ("é \"} \\ // \n", text)
    );
}

#[test]
fn what_is_not_defined_is_refused() {
    for (body, message) in [
        (
            "b0: write p0(v9) return",
            "a value defined above, found `v9`",
        ),
        ("b0: jump b7", "a block of this function, found `b7`"),
        ("b0: v0: u32 = load a0(0u64) return", "a declared array"),
        ("b0: call f0 then b1  b1: return", "an earlier function"),
        ("b0: jump b1  b1: return  b1: return", "defined twice"),
        (
            "b0: v0: u64 = index  v0: u64 = index  return",
            "`v0` is defined twice",
        ),
        (
            "b0: write p0(4294967296u32) return",
            "found `4294967296u32`",
        ),
        ("", "a block of this function"),
    ] {
        check(&source("", "", body), message);
    }
}

#[test]
fn a_text_that_is_cut_short_is_refused() {
    let text = source(
        "group 4 1 1",
        "array a0 u8 constant (1u8)",
        "b0: v0: u32 = read p2  write p0(v0)  return",
    );
    assert!((0..text.len()).all(|len| Kernel::parse(&text[..len]).is_err()));
}

#[test]
fn deep_nesting_is_refused() {
    let opens =
        (0..5000).map(|depth| format!("b{depth}: loop b{} merge b{}\n", depth + 1, 10_000 + depth));
    let closes = (1..5000)
        .rev()
        .map(|depth| format!("b{} merge: jump b{}\n", 10_000 + depth, 9999 + depth));
    let body: String = opens
        .chain(["b5000: jump b14999\n".to_owned()])
        .chain(closes)
        .collect();
    check(
        &source("", "", &(body + "b10000 merge: return")),
        "nest more than 200 deep",
    );
}

#[test]
fn calls_that_double_in_size_are_refused() {
    let calls = (1..60).map(|f| {
        format!(
            "fn f{f} \"f\" {{ b0: call f{0} then b1 b1: call f{0} then b2 b2: return }}",
            f - 1
        )
    });
    check(
        &(source("", "", "b0: return") + &calls.collect::<String>()),
        "once helpers are inlined",
    );
}

#[test]
fn a_mutated_text_is_refused_or_compiles() {
    const WORDS: [&str; 16] = [
        "merge",
        "continue",
        "return",
        "true",
        "false",
        "0",
        "4294967295",
        "b0",
        "v0",
        "p9",
        "f64",
        "bool",
        "\"",
        "(",
        "}",
        "é",
    ];
    for seed in seeds(10) {
        let random = &mut Random(seed);
        let (own, group) = (
            [(); 3].map(|()| random.layout()),
            random.one_in(2).then_some([2, 2, 1]),
        );
        let kernel = if random.one_in(2) {
            generate::kernel(random, "k", own, group)
        } else {
            generate::one_access(random)
        };
        let text = kernel.to_string();
        let words: Vec<&str> = text
            .split_inclusive([' ', '(', ')', ',', ':', '\n'])
            .collect();
        for _ in 0..30 {
            let mut mutated: Vec<String> = words.iter().map(|&word| word.to_owned()).collect();
            let (at, other) = (random.below(words.len()), random.pick(&words));
            let end = &words[at][words[at].len() - 1..];
            let is_alike = |word: &&str| {
                word.bytes().next() == words[at].bytes().next() && word.ends_with(end)
            };
            mutated[at] = match random.below(6) {
                0 => String::new(),
                1 => other.to_owned(),
                2 => random.pick(&WORDS).to_owned() + end,
                _ => random
                    .pick(&words.iter().copied().filter(is_alike).collect::<Vec<_>>())
                    .to_owned(),
            };
            if let Ok(kernel) = Kernel::parse(&mutated.concat()) {
                let optimised = Kernel::parse(&kernel.optimise().to_string());
                assert!(
                    optimised
                        .unwrap_or_else(|error| panic!("seed {seed}: {error}"))
                        .emit()
                        .contains("kernel void")
                );
            }
        }
    }
}
