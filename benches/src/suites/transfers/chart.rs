//! The chart of bandwidth against size.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use plotters::prelude::*;

use super::bandwidth::{Direction, SIZES};
use super::library::{repeats, size_name};
use crate::rounds::Measurement;

const FONT: &str = "sans-serif";
const GRID: RGBColor = RGBColor(228, 228, 228);

fn colour(contender: &str) -> RGBColor {
    match contender {
        "Clastic" => RGBColor(0, 114, 178),
        "raw" => RGBColor(213, 94, 0),
        "ocl" => RGBColor(230, 159, 0),
        "opencl3" => RGBColor(204, 121, 167),
        _ => RGBColor(130, 130, 130),
    }
}

/// Writes an SVG chart of the `transfers` suite's bandwidths, as measured on `device`.
pub fn draw_bandwidth(measurements: &[Measurement], device: &str, path: &Path) -> Result<()> {
    let rows = Direction::BOTH.map(|direction| -> Vec<_> {
        let row = |bytes: usize| {
            Some((
                bytes,
                measurements
                    .iter()
                    .find(|row| row.name == direction.row(bytes))?,
            ))
        };
        SIZES.into_iter().filter_map(row).collect()
    });
    ensure!(
        rows.iter().all(|rows| !rows.is_empty()),
        "there are no transfers to draw"
    );
    let rate =
        |bytes: usize, time: Duration| (bytes * repeats(bytes)) as f64 / time.as_secs_f64() / 1e9;
    let rates = rows
        .iter()
        .flatten()
        .flat_map(|(bytes, row)| row.medians.iter().map(|(_, time)| rate(*bytes, *time)));
    let top = 1.05 * rates.fold(0.0, f64::max);

    let picture = SVGBackend::new(path, (1000, 420)).into_drawing_area();
    picture.fill(&WHITE)?;
    for ((panel, rows), title) in picture
        .split_evenly((1, 2))
        .iter()
        .zip(&rows)
        .zip(["Write to", "Read from"])
    {
        let mut chart = ChartBuilder::on(panel)
            .caption(format!("{title} {device}"), (FONT, 20))
            .margin(16)
            .margin_right(28)
            .x_label_area_size(44)
            .y_label_area_size(48)
            .build_cartesian_2d(
                (2..30u32).with_key_points((2..=30).step_by(4).collect()),
                0.0..top,
            )?;
        chart
            .configure_mesh()
            .bold_line_style(GRID)
            .light_line_style(TRANSPARENT)
            .label_style((FONT, 14))
            .x_label_formatter(&|power| size_name(1 << power))
            .y_label_formatter(&|rate| format!("{rate}"))
            .x_desc("size of one blocking transfer")
            .y_desc("GB/s")
            .draw()?;
        for (column, &(name, _)) in rows[0].1.medians.iter().enumerate() {
            let style = colour(name)
                .filled()
                .stroke_width(if column == 0 { 3 } else { 1 });
            let points = rows
                .iter()
                .map(|(bytes, row)| (bytes.ilog2(), rate(*bytes, row.medians[column].1)));
            chart
                .draw_series(LineSeries::new(points, style).point_size(2))?
                .label(name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperLeft)
            .background_style(WHITE)
            .label_font((FONT, 15))
            .draw()?;
    }
    Ok(picture.present()?)
}
