//! Each limit, and a function that writes an input of a given size for it.

use embra::effect::limits::*;

use crate::files::{EFFECT_PATH, EMITTER, InputDirectory, concat_items};
use Overflow::{Capped, Rejected};

pub(crate) struct Case {
    pub(crate) name: &'static str,
    pub(crate) limit: usize,
    pub(crate) overflow: Overflow,
    pub(crate) write_input: fn(&InputDirectory, usize),
}

/// The expected result of exceeding a limit, with a substring of the expected outcome.
pub(crate) enum Overflow {
    /// Loading fails with an error.
    Rejected(&'static str),
    /// The effect plays, and the excess is dropped.
    Capped(&'static str),
}

const fn create_case(
    name: &'static str,
    limit: usize,
    overflow: Overflow,
    write_input: fn(&InputDirectory, usize),
) -> Case {
    Case { name, limit, overflow, write_input }
}

const CUE: &str = "[[cue]]\nname = 'a'\neffect = 'a.fx.toml'\n";
const FIELD: &str = "module = [{ type = 'vector_field', file = 'a.fga' }]\n";
const MESH: &str = "shape = { type = 'mesh', file = 'a.gltf' }\n";
const TEXTURE: &str = "draw.texture = 'a.png'\n";
const HEIGHTS: &str =
    "module = [{ type = 'collision', solids = [{ type = 'height_field', file = 'a.png' }] }]\n";
const DISTANCES: &str =
    "module = [{ type = 'collision', solids = [{ type = 'distance_field', file = 'a.gltf' }] }]\n";

/// Returns `count` keys of a curve or a gradient, which alternate between `values`.
fn format_keys(count: usize, values: [&str; 2]) -> String {
    concat_items(count, |index| format!("[{}, {}],", index as f32 / 2048.0, values[index % 2]))
}

/// Returns `count` definitions of names as `value`, and an expression that sums all of the names.
fn format_definitions(count: usize, value: &str) -> [String; 2] {
    [
        concat_items(count, |index| format!("p{index} = {value},")),
        concat_items(count, |index| format!("+p{index}")),
    ]
}

pub(crate) const CASES: &[Case] = &[
    create_case(
        "Bytes of a file, as a comment",
        FILE_BYTES as usize,
        Rejected("16 MiB"),
        |directory, size| {
            directory.write_emitter("#");
            directory.pad_file(EFFECT_PATH, b'-', size);
        },
    ),
    create_case(
        "Tokens of a file, as curves",
        FILE_TOKENS,
        Rejected("4194304"),
        |directory, size| {
            directory.write_repeated(
                &format!("{EMITTER}size.curve = [{}]\n", format_keys(KEYS, ["0.25", "1.75"])),
                size,
            );
        },
    ),
    create_case(
        "Tokens of a file, as tables",
        FILE_TOKENS,
        Rejected("4194304"),
        |directory, size| {
            let bursts = "{time.min=0,time.max=1,count.min=1,count.max=2},".repeat(LIST);
            directory.write_repeated(
                &format!("[[emitter]]\nenabled = false\nbursts = [{bursts}]\n"),
                size,
            );
        },
    ),
    create_case("Emitters", EMITTERS, Rejected("1024"), |directory, size| {
        directory.write_effect(&EMITTER.repeat(size))
    }),
    create_case(
        "Emitters, each the child of the last",
        EMITTERS,
        Rejected("1024"),
        |directory, size| {
            let child = |index: usize| {
                let keys = "bursts = [{ count = 1 }]\nparent.on = 'birth'";
                format!(
                    "[[emitter]]\nname = 'e{}'\nparent.emitter = 'e{index}'\n{keys}\n",
                    index + 1
                )
            };
            directory.write_emitter(&format!("name = 'e0'\n{}", concat_items(size - 1, child)));
        },
    ),
    create_case(
        "Emitters that share a vector field",
        EMITTERS,
        Rejected("1024"),
        |directory, size| {
            directory.write_vector_field(64 * 64 * 64);
            directory.write_effect(&format!("{EMITTER}{FIELD}").repeat(size));
        },
    ),
    create_case(
        "Emitters that share a height field",
        EMITTERS,
        Rejected("1024"),
        |directory, size| {
            directory.write_image(1024, 1024);
            directory.write_effect(&format!("{EMITTER}{HEIGHTS}").repeat(size));
        },
    ),
    create_case(
        "Emitters that share a mesh shape",
        EMITTERS,
        Rejected("1024"),
        |directory, size| {
            directory.write_model(50_000);
            directory.write_effect(&format!("{EMITTER}{MESH}").repeat(size));
        },
    ),
    create_case(
        "Emitters that share a distance field",
        EMITTERS,
        Rejected("1024"),
        |directory, size| {
            directory.write_model(200_000);
            directory.write_effect(&format!("{EMITTER}{DISTANCES}").repeat(size));
        },
    ),
    create_case(
        "Emitters that share baked paths",
        EMITTERS,
        Rejected("1024"),
        |directory, size| {
            directory.write_paths(1 << 20);
            directory.write_effect(&format!("{EMITTER}baked = 'a.paths'\n").repeat(size));
        },
    ),
    create_case(
        "Emitters that share a 1 MiB module file",
        EMITTERS,
        Rejected("1024"),
        |directory, size| {
            directory.write_toml("a.module.toml", "forces.drag = 1\n#");
            directory.pad_file("a.module.toml", b'-', 1 << 20);
            let script = "module = [{ type = 'script', file = 'a.module.toml' }]\n";
            directory.write_effect(&format!("{EMITTER}{script}").repeat(size));
        },
    ),
    create_case("Includes of a 16 MiB file", INCLUDES, Rejected("256"), |directory, size| {
        directory.write_toml("b.fx.toml", &format!("{EMITTER}#"));
        directory.pad_file("b.fx.toml", b'-', FILE_BYTES as usize);
        directory.write_effect(&"[[include]]\nfile = 'b.fx.toml'\n".repeat(size));
    }),
    create_case("Depth of includes", INCLUDE_DEPTH, Rejected("8 levels"), |directory, size| {
        let include = |level: usize| {
            let sum = "+p".repeat(1000);
            format!("params.p = 1\n[[include]]\nfile = '{level}.fx.toml'\nparams.p = 'sin({sum})'")
        };
        directory.write_effect(&include(1));
        (1..size).for_each(|level| {
            directory.write_toml(&format!("{level}.fx.toml"), &include(level + 1))
        });
        directory
            .write_toml(&format!("{size}.fx.toml"), &format!("params.p = 1\n{EMITTER}speed = 'p'"));
    }),
    create_case(
        "Particles of an emitter",
        PARTICLES as usize,
        Rejected("16000000"),
        |directory, size| {
            directory.write_effect(&format!("[[emitter]]\nbursts = [{{ count = {size} }}]"));
        },
    ),
    create_case("Parameters", LIST, Rejected("256"), |directory, size| {
        let [params, sum] = format_definitions(size, "1");
        directory.write_effect(&format!("params = {{ {params} }}\n{EMITTER}speed = '{sum}'"));
    }),
    create_case("Attributes", LIST, Rejected("256"), |directory, size| {
        let [attributes, sum] = format_definitions(size, "'rand() + position.x'");
        let module = format!("module = [{{ type = 'size_over_life', scale = '{sum}' }}]");
        directory
            .write_emitter(&format!("shape = 'box'\nattributes = {{ {attributes} }}\n{module}"));
    }),
    create_case("Tracks", LIST, Rejected("256"), |directory, size| {
        let [tracks, sum] = format_definitions(size, "{ curve = [[0, 0], [1, 1]] }");
        directory.write_emitter(&format!("tracks = {{ {tracks} }}\nspeed = '{sum}'"));
    }),
    create_case("Modules, all noise", LIST, Rejected("256"), |directory, size| {
        directory.write_emitter(&format!("module = [{}]", "'noise',".repeat(size)));
    }),
    create_case("Modules, each with a collider", LIST, Rejected("256"), |directory, size| {
        directory.write_emitter(&format!(
            "module = [{}]",
            "{ type = 'collision', solids = ['box'] },".repeat(size)
        ));
    }),
    create_case("Modules, in each of 64 emitters", LIST, Rejected("256"), |directory, size| {
        directory.write_effect(
            &format!("{EMITTER}module = [{}]\n", "'vortex',".repeat(size)).repeat(64),
        );
    }),
    create_case("Bursts", LIST, Rejected("256"), |directory, size| {
        directory.write_effect(&format!("[[emitter]]\nbursts = [{}]", "{},".repeat(size)));
    }),
    create_case("Burst cycles", BURSTS, Rejected("1024"), |directory, size| {
        directory
            .write_effect(&format!("[[emitter]]\nbursts = [{{}}, {{ cycles = {} }}]", size - 1));
    }),
    create_case("Entries under `events`", LIST, Rejected("256"), |directory, size| {
        directory.write_emitter(&format!("events = [{}]", "{ on = 'birth' },".repeat(size)));
    }),
    create_case("Events in a step", EVENTS, Capped(" 65536 events"), |directory, size| {
        directory.write_effect(&format!(
            "[[emitter]]\nbursts = [{{ count = {size} }}]\nevents = [{{ on = 'birth' }}]"
        ));
    }),
    create_case(
        "Parent events in a step",
        SUB_EMITTER_EVENTS,
        Capped(" 1048576 particles"),
        |directory, size| {
            let parent = format!("name = 'a'\nbursts = [{{ count = {size} }}]\nlifetime = 0.01");
            let child = "parent = { emitter = 'a', on = 'birth' }\nbursts = [{ count = 1 }]";
            directory.write_effect(&format!("[[emitter]]\n{parent}\n[[emitter]]\n{child}"));
        },
    ),
    create_case("Colliders", SOLIDS, Rejected("32"), |directory, size| {
        directory.write_emitter(&format!(
            "module = [{{ type = 'collision', solids = [{}] }}]",
            "'box',".repeat(size)
        ));
    }),
    create_case("Levels of detail", LODS, Rejected("limit is 8"), |directory, size| {
        let levels = concat_items(size, |index| format!("{{ distance = {} }},", index + 1));
        directory.write_effect(&format!("scalability.lod = [{levels}]\n{EMITTER}"));
    }),
    create_case("Keys of a curve", KEYS, Rejected("1024"), |directory, size| {
        directory.write_emitter(&format!(
            "size = {{ smooth = true, curve = [{}] }}",
            format_keys(size, ["0", "1"])
        ));
    }),
    create_case("Keys of a gradient", KEYS, Rejected("1024"), |directory, size| {
        let gradient = format_keys(size, ["'#f00'", "'#00f'"]);
        directory.write_emitter(&format!(
            "module = [{{ type = 'color_over_life', color.gradient = [{gradient}] }}]"
        ));
    }),
    create_case("Points of a path", KEYS, Rejected("1024"), |directory, size| {
        let points = concat_items(size, |index| format!("[{index}, {}, 0],", index % 2));
        directory.write_emitter(&format!("shape = {{ type = 'spline', points = [{points}] }}"));
    }),
    create_case("Bytes of an expression", EXPRESSION_BYTES, Rejected("4096"), |directory, size| {
        directory.write_emitter(&format!("speed = '{:size$}'", "+rand()".repeat(size / 7)));
    }),
    create_case("Depth of an expression", EXPRESSION_DEPTH, Rejected("128"), |directory, size| {
        directory.write_emitter(&format!(
            "speed = '{}time{}'",
            "sin(".repeat(size),
            ")".repeat(size)
        ));
    }),
    create_case(
        "Pixels of a texture",
        (TEXTURE_SIDE as usize).pow(2),
        Rejected("16384"),
        |directory, size| {
            directory.write_image(size.div_ceil(size.isqrt()), size.isqrt());
            directory.write_emitter(TEXTURE);
        },
    ),
    create_case(
        "Bytes of a texture",
        TEXTURE_BYTES as usize,
        Rejected("2048 MiB"),
        |directory, size| {
            directory.write_image(1, 1);
            directory.pad_file("a.png", 0, size);
            directory.write_emitter(TEXTURE);
        },
    ),
    create_case("Triangles", TRIANGLES, Rejected("500000"), |directory, size| {
        directory.write_model(size);
        directory.write_emitter(&format!("{MESH}{DISTANCES}"));
    }),
    create_case("Bytes of a model", DATA_BYTES as usize, Rejected("256 MiB"), |directory, size| {
        directory.write_model(1);
        directory.pad_file("a.bin", 0, size);
        directory.write_emitter(MESH);
    }),
    create_case("Points of a vector field", GRID_POINTS, Rejected("4194304"), |directory, size| {
        directory.write_vector_field(size);
        directory.write_emitter(FIELD);
    }),
    create_case("Points of a height field", GRID_POINTS, Rejected("4194304"), |directory, size| {
        directory.write_image(size.div_ceil(size.isqrt()), size.isqrt());
        directory.write_emitter(HEIGHTS);
    }),
    create_case("Points of baked paths", GRID_POINTS, Rejected("4194304"), |directory, size| {
        directory.write_paths(size);
        directory.write_emitter("baked = 'a.paths'");
    }),
    create_case(
        "A number, in thousands",
        NUMBER as usize / 1000,
        Rejected("1000000000"),
        |directory, size| {
            let keys = ["speed", "lifetime", "size", "spin", "duration", "prewarm"];
            directory.write_emitter(&keys.map(|key| format!("{key} = {size}e3\n")).concat());
        },
    ),
    create_case(
        "Cycles in a second",
        (1.0 / MIN_LOOP_SECONDS).round() as usize,
        Rejected("0.001"),
        |directory, size| {
            directory.write_emitter(&format!(
                "looping = true\nprewarm = 1e6\nduration = {}",
                1.0 / size as f64
            ));
        },
    ),
    create_case("Cues, each with a warning", 65_536, Rejected("65536"), |directory, size| {
        let keys = "effect = 'a.fx.toml'\nkind = 'scene'\nends_with_scope = false";
        directory.write_cues(&concat_items(size, |index| {
            format!("[[cue]]\nname = 'cue {index}'\n{keys}\n")
        }));
    }),
    create_case("Skills", 65_536, Rejected("65536"), |directory, size| {
        let skills = concat_items(size, |index| {
            format!("[[skill]]\nname = 'skill {index}'\nstart = ['a']\n")
        });
        directory.write_cues(&format!("{CUE}{skills}"));
    }),
    create_case("Cues in a phase", 256, Rejected("256"), |directory, size| {
        directory
            .write_cues(&format!("{CUE}[[skill]]\nname = 's'\nstart = [{}]", "'a',".repeat(size)));
    }),
    create_case("Tags of a cue", TAGS, Rejected("128"), |directory, size| {
        directory.write_cues(&format!(
            "{CUE}tags = [{}]",
            concat_items(size, |index| format!("'t{index}',"))
        ));
    }),
    create_case("Tags of an effect", TAGS, Rejected("128"), |directory, size| {
        directory.write_effect(&format!(
            "tags = [{}]\n{EMITTER}",
            concat_items(size, |index| format!("'t{index}',"))
        ));
    }),
];
