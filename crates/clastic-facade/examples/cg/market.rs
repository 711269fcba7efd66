//! Reads Matrix Market files.

use anyhow::{Context, Result, bail, ensure};
use sprs::io::{IoError, read_matrix_market_from_bufread};
use sprs::{CsMatI, TriMatI};

use crate::matrix::Matrix;

/// Reads a matrix in coordinate form that conjugate gradients can solve: real, symmetric and with a positive diagonal.
pub fn parse(file: &[u8]) -> Result<Matrix> {
    let text = tidy(&String::from_utf8_lossy(file))?;
    let entries: TriMatI<f64, u32> = match read_matrix_market_from_bufread(&mut text.as_bytes()) {
        Err(IoError::MismatchedMatrixMarketRead(_, kind)) => {
            bail!("its entries are {kind}, and must be real numbers")
        }
        read => read.context("each entry must be a row, a column and a number")?,
    };
    let rows: CsMatI<f64, u32> = entries.to_csr();
    for row in 0..rows.rows() {
        let positive = rows.get(row, row).is_some_and(|&value| value > 0.0);
        ensure!(
            positive,
            "it is not positive definite: row {} has no positive diagonal entry",
            row + 1
        );
    }
    for (&value, (row, column)) in &rows {
        let mirror = rows
            .get(column as usize, row as usize)
            .copied()
            .unwrap_or(0.0);
        let (row, column) = (row + 1, column + 1);
        ensure!(value.is_finite(), "entry ({row}, {column}) is {value}");
        ensure!(
            (value - mirror).abs() <= 1e-9 * value.abs(),
            "it is not symmetric: entry ({row}, {column}) is {value}, and ({column}, {row}) is {mirror}"
        );
    }
    let (starts, columns, values) = rows.into_raw_storage();
    Ok(Matrix {
        starts,
        columns,
        values,
    })
}

/// Rewrites a file in the strict form that `sprs` reads, and refuses those on which it would hang or panic.
fn tidy(text: &str) -> Result<String> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let mut lines = (1..).zip(lines).filter(|(_, line)| !line.is_empty());
    let banner = lines.next().map_or("", |(_, line)| line).to_lowercase();
    let banner = banner.split_whitespace().collect::<Vec<_>>().join(" ");
    ensure!(
        banner.starts_with("%%matrixmarket matrix coordinate"),
        "it does not begin with `%%MatrixMarket matrix coordinate`; unpack it if it is an archive"
    );
    let mut lines = lines.filter(|(_, line)| !line.starts_with('%'));
    let integers = |line: &str| -> Vec<u32> {
        line.split_whitespace()
            .map_while(|word| word.parse().ok())
            .collect()
    };
    let (number, sizes) = lines.next().context("it ends before its size")?;
    let [rows, columns, count] = integers(sizes)[..] else {
        bail!("line {number} must give the numbers of rows, columns and entries");
    };
    ensure!(
        rows == columns && rows > 0,
        "it is {rows} by {columns}, and must be square and not empty"
    );
    ensure!(
        count >= rows,
        "it is not positive definite: {count} entries cannot fill a diagonal of {rows}"
    );

    let mut tidied = format!("{}\n{sizes}\n", banner.replace("integer", "real"));
    let mut found = 0;
    for (number, line) in lines {
        let place = integers(line);
        let inside = place
            .get(..2)
            .is_some_and(|place| place.iter().all(|at| (1..=rows).contains(at)));
        ensure!(
            inside,
            "line {number} must begin with a row and a column from 1 to {rows}"
        );
        tidied.extend([line, "\n"]);
        found += 1;
    }
    ensure!(
        found == count,
        "it announces {count} entries and has {found}"
    );
    Ok(tidied)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BANNER: &str = "%%MatrixMarket matrix coordinate real general\n";

    #[test]
    fn files_as_people_save_them_give_the_same_matrix() {
        let files: [&[u8]; 3] = [
            b"%%MatrixMarket matrix coordinate real general\n2 2 4\n1 1 4\n1 2 -1\n2 1 -1\n2 2 3\n",
            b"\xef\xbb\xbf%%MatrixMarket  MATRIX Coordinate Real Symmetric\r\n% caf\xe9\r\n\r\n 2\t2 3\r\n\
              2 2 .3E+01\r\n% more\r\n2 1 -1.\r\n1 1 4",
            b"%%MatrixMarket matrix coordinate integer symmetric\n2 2 4\n1 1 1\n1 1 3\n2 1 -1\n2 2 3\n\n",
        ];
        let expected = Matrix {
            starts: vec![0, 2, 4],
            columns: vec![0, 1, 0, 1],
            values: vec![4.0, -1.0, -1.0, 3.0],
        };
        for file in files {
            assert_eq!(parse(file).unwrap(), expected);
        }
    }

    #[test]
    fn unusable_files_are_explained() {
        let refusal = |text: &str| parse(text.as_bytes()).unwrap_err().to_string();
        assert!(refusal("").contains("%%MatrixMarket"));
        assert!(
            refusal("%%MatrixMarket matrix coordinate pattern general\n1 1 1\n1 1")
                .contains("real numbers")
        );
        for (body, part) in [
            ("% nothing\n", "ends before"),
            ("2 3 2\n", "square"),
            ("2 2 4000000000\n1 1 1\n", "has 1"),
            ("2 2 2\n1 1 1\n3 2 1\n", "line 4"),
            ("1 1 1\n1 1 one\n", "a number"),
            ("1 1 1\n1 1 inf\n", "inf"),
            ("2 2 2\n1 1 1\n2 2 -1\n", "row 2"),
            ("2 2 3\n1 1 1\n2 2 1\n1 2 5\n", "not symmetric"),
        ] {
            let message = refusal(&format!("{BANNER}{body}"));
            assert!(message.contains(part), "{part} is missing from: {message}");
        }
    }
}
