//! The effects, materials, skills and flipbooks that are built into Embra. Any path can name one, as in `builtin:fire`.

macro_rules! effects {
    ($($name:ident)+) => {
        /// The name and the text of each effect.
        pub const EFFECTS: &[(&str, &str)] =
            &[$((stringify!($name), include_str!(concat!(stringify!($name), ".fx.toml")))),+];
    };
}

effects! {
    showcase fire smoke explosion fireball fireball_impact meteor
    toon_fire toon_smoke toon_explosion tornado ground_slam
    sparks muzzle_flash hit impact_metal impact_wood impact_stone impact_flesh sword_slash crescent_slash dash
    lightning chain_lightning laser charge frost poison_cloud
    heal shield aura level_up teleport portal magic_circle telegraph_circle telegraph_cone telegraph_line
    rain snow fireflies fireworks dust water_splash waterfall confetti
    pickup hit_2d button_burst reward_glow
}

macro_rules! files {
    ($($material:ident)+) => {
        /// The name, with its extension, and the text of each cue file and material file.
        pub const FILES: &[(&str, &str)] = &[
            ("skills.cues.toml", include_str!("skills.cues.toml")),
            $((
                concat!(stringify!($material), ".material.toml"),
                include_str!(concat!("materials/", stringify!($material), ".material.toml")),
            )),+
        ];
    };
}

files! {
    beam blast comic crater drop energy flame foam pillar plasma rays ring smoke sparkle splat telegraph toon vapor water
}

/// A sheet that `embra bake` has made from a file in `fluids/`.
pub struct BakedSheet {
    /// The name after `builtin:`.
    pub name: &'static str,
    /// What the sheet shows.
    pub help: &'static str,
    /// The PNG file.
    pub png: &'static [u8],
}

/// The number of columns and of rows in each of [`SHEETS`].
pub const SHEET_FRAMES_PER_SIDE: u32 = 6;

macro_rules! sheets {
    ($($name:ident: $help:literal,)+) => {
        /// The baked sheets. This is not a constant, so that a program has one copy of them.
        pub static SHEETS: [BakedSheet; [$($help),+].len()] = [$(BakedSheet {
            name: stringify!($name),
            help: $help,
            png: include_bytes!(concat!("fluids/", stringify!($name), ".png")),
        }),+];
    };
}

sheets! {
    blaze: "6 × 6 frames of simulated flames, as a loop. Their gray is the heat.",
    blaze_motion: "The motion map of `builtin:blaze`.",
    wisp: "6 × 6 frames of simulated vapor.",
    wisp_motion: "The motion map of `builtin:wisp`.",
    billow_positive: "6 × 6 frames of a simulated puff of smoke, for `six_way.positive`.",
    billow_negative: "The same for `six_way.negative`.",
    billow_motion: "The motion map of that puff.",
    blast_positive: "6 × 6 frames of a simulated fireball, for `six_way.positive`.",
    blast_negative: "The same for `six_way.negative`, with the heat as alpha.",
    blast_motion: "The motion map of that fireball.",
}
