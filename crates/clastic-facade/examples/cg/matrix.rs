//! Sparse matrices on the host.

/// A square matrix in compressed sparse rows.
#[derive(Debug, PartialEq)]
pub struct Matrix {
    /// Where each row begins in `columns` and `values`, and where the last one ends.
    pub starts: Vec<u32>,
    pub columns: Vec<u32>,
    pub values: Vec<f64>,
}

impl Matrix {
    /// Poisson's equation on a `side` by `side` grid, by the five-point stencil.
    pub fn poisson(side: u32) -> Self {
        let mut matrix = Self {
            starts: vec![0],
            columns: Vec::new(),
            values: Vec::new(),
        };
        for row in 0..side * side {
            let (x, y) = (row % side, row / side);
            let entries = [
                (y > 0).then(|| (row - side, -1.0)),
                (x > 0).then(|| (row - 1, -1.0)),
                Some((row, 4.0)),
                (x + 1 < side).then(|| (row + 1, -1.0)),
                (y + 1 < side).then(|| (row + side, -1.0)),
            ];
            for (column, value) in entries.into_iter().flatten() {
                matrix.columns.push(column);
                matrix.values.push(value);
            }
            matrix.starts.push(matrix.values.len() as u32);
        }
        matrix
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn multiply(&self, x: &[f64]) -> Vec<f64> {
        let term =
            |entry: u32| self.values[entry as usize] * x[self.columns[entry as usize] as usize];
        self.starts
            .windows(2)
            .map(|row| (row[0]..row[1]).map(term).sum())
            .collect()
    }

    /// A right-hand side whose solution is noise between 0 and 1.
    pub fn right_hand_side(&self) -> Vec<f64> {
        let noise = |row: u64| {
            let mixed = row.wrapping_mul(0x9E37_79B9_7F4A_7C15);
            f64::from(((mixed ^ (mixed >> 32)).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 48) as u16)
                / 65536.0
        };
        self.multiply(&(1..=self.rows() as u64).map(noise).collect::<Vec<_>>())
    }

    /// The length of `b - Ax`, relative to that of `b`.
    pub fn residual(&self, x: &[f64], b: &[f64]) -> f64 {
        let missing: Vec<_> = self
            .multiply(x)
            .iter()
            .zip(b)
            .map(|(ax, b)| b - ax)
            .collect();
        (squared_length(&missing) / squared_length(b)).sqrt()
    }
}

pub fn squared_length(vector: &[f64]) -> f64 {
    vector.iter().map(|v| v * v).sum()
}
