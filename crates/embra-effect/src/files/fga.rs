//! Parses FGA vector fields: three point counts, the minimum corner, the maximum corner, then the
//! vectors.

use glam::Vec3;

use super::{Files, Grid};
use crate::error::quote_text;
use crate::{Diagnostic, limits};

pub(crate) fn load_vector_field(files: Files, path: &str) -> Result<Grid, Diagnostic> {
    files.get_or_build(path, "vectors", || parse(&files.read(path)?, path))
}

fn parse(bytes: &[u8], path: &str) -> Result<Grid, Diagnostic> {
    let create_read_error = |cause: String| {
        Diagnostic::new(format!("cannot read {}: {cause}", quote_text(path)))
            .help("export it as an FGA vector field")
    };
    let text = str::from_utf8(bytes)
        .map_err(|_| create_read_error("the file is not UTF-8 text".into()))?;
    let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
    let mut numbers = lines.flat_map(|(line, number)| {
        let tokens = line.split([',', ' ', '\t', '\r']).filter(|token| !token.is_empty());
        tokens.map(move |token| {
            let value = token.parse().ok().filter(|value: &f32| value.abs() <= limits::NUMBER);
            value.ok_or_else(|| {
                create_read_error(format!("{} in line {number} is not a number", quote_text(token)))
            })
        })
    });
    let mut read_triple = || {
        let mut next = || {
            numbers.next().unwrap_or_else(|| Err(create_read_error("the file ends early".into())))
        };
        Ok::<_, Diagnostic>([next()?, next()?, next()?])
    };
    let counts = read_triple()?.map(|count| count as usize);
    Grid::check_counts(counts)?;
    let corners = [read_triple()?, read_triple()?].map(Vec3::from);
    let vectors = (0..counts.iter().product::<usize>()).map(|_| read_triple());
    let vectors = vectors.collect::<Result<Vec<_>, _>>()?;
    match numbers.next() {
        Some(_) => {
            Err(create_read_error("the file has more vectors than its header declares".into()))
        }
        None => Ok(Grid::new(&vectors, counts, corners)),
    }
}
