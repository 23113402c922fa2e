//! Columns of text.

/// Pads all cells but each row's last. A cell wider than `widest` juts out and widens nothing.
pub fn aligned(mut rows: Vec<Vec<String>>, widest: usize) -> Vec<Vec<String>> {
    for column in 0..rows.first().map_or(0, |row| row.len() - 1) {
        let width = rows
            .iter()
            .map(|row| row[column].chars().count())
            .filter(|&width| width <= widest)
            .max()
            .unwrap_or(0);
        rows.iter_mut().for_each(|row| row[column] = format!("{:width$}  ", row[column]));
    }
    rows
}
