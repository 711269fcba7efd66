//! The kernels' declarations in NVIDIA's PTX.
//!
//! They are numbered lists at the end of the text. One list for each kernel has its name and the numbers of five
//! others, each of which has a key and then one string for each parameter.

use std::collections::HashMap;

use crate::kernel::Declaration;
use crate::{ArgAccessQualifier, ArgAddressQualifier, ArgTypeQualifier};

/// The parameters of each kernel, by its name.
pub(super) type Declarations = HashMap<String, Vec<Declaration>>;

/// The declarations in `ptx`, without any kernel whose lists are not as expected.
pub(super) fn declarations(ptx: &str) -> Declarations {
    let lists: HashMap<_, _> = ptx.split("\n.metadata ").filter_map(list).collect();
    let kernels = lists.values().filter_map(|items| match &items[..] {
        ["cl_kernel_arg_info", name, _count, numbers @ ..] => {
            let columns = numbers.iter().filter_map(|number| {
                let items = lists.get(number.strip_prefix(".metadata_index ")?)?;
                items.split_first().map(|(key, values)| (*key, values))
            });
            Some(((*name).to_owned(), parameters(&columns.collect())?))
        }
        _ => None,
    });
    kernels.collect()
}

/// The number and the items of the list that `text` starts with.
fn list(text: &str) -> Option<(&str, Vec<&str>)> {
    let (number, rest) = text.split_once(" {\n")?;
    let lines = rest.split_once("\n}")?.0.lines();
    let items = lines.map(|line| line.trim().trim_end_matches(',').trim_matches('"'));
    Some((number, items.collect()))
}

fn parameters(columns: &HashMap<&str, &[&str]>) -> Option<Vec<Declaration>> {
    let parameter = |index: usize| {
        let column = |key| columns.get(key)?.get(index).copied();
        Some(Declaration {
            name: column("cl_kernel_arg_name")?.to_owned(),
            type_name: column("cl_kernel_arg_type")?.to_owned(),
            address: match column("cl_kernel_arg_addr_space")? {
                "global" => ArgAddressQualifier::GLOBAL,
                "constant" => ArgAddressQualifier::CONSTANT,
                "local" => ArgAddressQualifier::LOCAL,
                _ => ArgAddressQualifier::PRIVATE,
            },
            access: match column("cl_kernel_arg_access_qual")? {
                "read_only" => ArgAccessQualifier::READ_ONLY,
                "write_only" => ArgAccessQualifier::WRITE_ONLY,
                "read_write" => ArgAccessQualifier::READ_WRITE,
                _ => ArgAccessQualifier::NONE,
            },
            qualifiers: column("cl_kernel_arg_type_qual")?.split_whitespace().fold(
                ArgTypeQualifier::empty(),
                |all, word| match word {
                    "const" => all | ArgTypeQualifier::CONST,
                    "restrict" => all | ArgTypeQualifier::RESTRICT,
                    "volatile" => all | ArgTypeQualifier::VOLATILE,
                    _ => all,
                },
            ),
        })
    };
    (0..columns.get("cl_kernel_arg_name")?.len())
        .map(parameter)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Parameter;
    use crate::kernel::Resolution;

    /// The six lists of one kernel, numbered from `first`.
    fn lists(first: usize, kernel: &str, parameters: &[[&str; 5]]) -> String {
        let keys = ["addr_space", "access_qual", "type", "type_qual", "name"];
        let (mut text, mut numbers) = (String::new(), String::new());
        for (column, key) in keys.iter().enumerate() {
            let number = first + column;
            text += &format!("\n.metadata {number} {{\n\t\"cl_kernel_arg_{key}\"");
            for parameter in parameters {
                text += &format!(",\n\t\"{}\"", parameter[column]);
            }
            text += "\n}\n";
            numbers += &format!(",\n\t.metadata_index {number}");
        }
        let (number, count) = (first + 5, parameters.len());
        format!(
            "{text}\n.metadata {number} {{\n\t\"cl_kernel_arg_info\",\n\t\"{kernel}\",\n\t.b32 {count}{numbers}\n}}\n"
        )
    }

    #[test]
    fn each_kernel_gets_its_own_parameters() {
        let put = [
            ["global", "none", "word*", "restrict const", "x"],
            ["private", "none", "float", "", "gain"],
        ];
        let (nothing, put) = (lists(0, "nothing", &[]), lists(6, "put", &put));
        let damaged = lists(12, "damaged", &[]).replace("index 16", "index 99");
        let mut found = declarations(&format!(
            ".entry nothing()\n{{\n}}\n.metadata_section {{\n{nothing}{put}{damaged}\n}}\n\0"
        ));

        assert!(found.remove("nothing").unwrap().is_empty());
        let put = found.remove("put").unwrap().into_iter();
        let put = put.map(|one| Parameter::new(one, Resolution::AsWritten).to_string());
        assert_eq!(
            Vec::from_iter(put),
            ["global const word *restrict x", "float gain"]
        );
        assert!(found.is_empty());
    }
}
