//! Mutates the values of a TOML file. Byte mutations mostly break the syntax, and so test only the
//! parser.

use embra::effect::Document;
use embra::effect::kernel::hash;
use embra::effect::settings::{Data, Settings, write_keys};

const EXTREME_VALUES: [&str; 20] = [
    "0",
    "1",
    "-1",
    "2",
    "0.5",
    "1e-45",
    "1e-30",
    "1e-6",
    "0.001",
    "180",
    "1024",
    "1e6",
    "1e9",
    "-1e9",
    "{ min = 0, max = 1e9 }",
    "{ min = -1e9, max = 1e9 }",
    "{ curve = [[0, 0, 1e9], [1e-30, 1e9], [1, 0]], smooth = true }",
    "'exp(rand() * 1000) * 0'",
    "'1 / (time - 0.1)'",
    "'1e38 * 1e38 * (rand() - 0.5)'",
];

/// Returns the file with every default written out and up to four values replaced, or `None` if `bytes`
/// does not parse.
pub(crate) fn mutate_values<T: Settings + Default>(bytes: &[u8], mut seed: u32) -> Option<String> {
    let settings: T = Document::new(None, str::from_utf8(bytes).ok()?).read().ok()?;
    let mut file = Data::Table(write_keys(&settings));
    let mut next_random_index = |end: usize| {
        seed = seed.wrapping_add(0x9e37_79b9);
        hash(seed) as usize % end
    };
    let mut values = Vec::new();
    collect_values(&mut file, &mut values);
    for _ in 0..values.len().min(1 + next_random_index(4)) {
        let value = values.swap_remove(next_random_index(values.len()));
        *value = match value.as_bool() {
            Some(flag) => (!flag).into(),
            None => EXTREME_VALUES[next_random_index(EXTREME_VALUES.len())].parse().unwrap(),
        };
    }
    Some(format!("version = 1\n{}", file.as_table()?))
}

/// Appends the numbers and booleans in `data` to `values`.
fn collect_values<'a>(data: &'a mut Data, values: &mut Vec<&'a mut Data>) {
    match data {
        Data::Table(table) => table.iter_mut().for_each(|(_, data)| collect_values(data, values)),
        Data::Array(items) => items.iter_mut().for_each(|data| collect_values(data, values)),
        Data::String(_) => {}
        _ => values.push(data),
    }
}
