//! Generates random effects from the reflection data of the modules, shapes and colliders.

use std::sync::Arc;

use embra::Effect;
use embra::effect::kernel::hash;
use embra::effect::modules::Module;
use embra::effect::settings::{Data, Family, FieldInfo, FieldType, Settings, StructInfo};
use embra::effect::shapes::Shape;
use embra::effect::solids::Solid;

use crate::runs::SKIPPED_SECONDS;

/// These types require a file or host data, or have no effect without expressions.
const SKIPPED_TYPES: [&str; 8] =
    ["physics", "depth", "skin", "image", "mesh", "distance_field", "vector_field", "script"];
/// With only these modules, a trajectory has a closed form between two bounces.
const EXACT_MODULES: [&str; 5] =
    ["gravity", "color_over_life", "size_over_life", "spin", "by_speed"];

/// A seeded source of random numbers.
pub(crate) struct Random(u32);

impl Random {
    pub(crate) fn new(seed: u32) -> Self {
        Self(hash(seed))
    }

    pub(crate) fn next_in(&mut self, min: f32, max: f32) -> f32 {
        self.0 = hash(self.0.wrapping_add(0x9e37_79b9));
        min + (max - min) * (self.0 >> 8) as f32 / (1 << 24) as f32
    }

    pub(crate) fn next_bool(&mut self, probability: f32) -> bool {
        self.next_in(0.0, 1.0) < probability
    }

    fn next_index(&mut self, count: usize) -> usize {
        self.next_in(0.0, count as f32) as usize
    }

    fn choose<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.next_index(items.len())].clone()
    }

    fn next_vector(&mut self, max: f32) -> String {
        format!("{:.3?}", [(); 3].map(|()| self.next_in(-max, max)))
    }
}

/// The properties of a generated emitter that determine the comparison's tolerance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EmitterTraits {
    /// Whether the emitter and its ancestors have only constant forces and non-rotating plane
    /// colliders.
    pub(crate) is_exact: bool,
    /// Whether the emitter or an ancestor can reach its `max_particles`.
    pub(crate) is_capped: bool,
    pub(crate) is_root: bool,
}

/// A generated effect.
pub(crate) struct RandomEffect {
    pub(crate) text: String,
    pub(crate) compiled: Arc<Effect>,
    /// The effect with a prewarm of [`SKIPPED_SECONDS`].
    pub(crate) prewarmed: Arc<Effect>,
    pub(crate) emitters: Vec<EmitterTraits>,
}

fn as_number(data: &Data) -> Option<f32> {
    data.as_float().or(data.as_integer().map(|number| number as f64)).map(|number| number as f32)
}

fn list_struct_infos<'a>(all: impl Iterator<Item = &'a dyn Settings>) -> Vec<StructInfo> {
    all.map(StructInfo::from_defaults)
        .filter(|struct_info| !SKIPPED_TYPES.contains(&struct_info.name))
        .collect()
}

struct Generator {
    random: Random,
    modules: Vec<StructInfo>,
    shapes: Vec<StructInfo>,
    solids: Vec<StructInfo>,
    /// Whether every emitter must satisfy [`EmitterTraits::is_exact`].
    is_exact: bool,
}

impl Generator {
    /// Returns a number with the magnitude of `default`, within the limits of `field`.
    fn generate_number(&mut self, field: &FieldInfo, default: f32) -> f32 {
        let number = match field.key.unit {
            _ if default != 0.0 => default * self.random.next_in(0.5, 1.5),
            "degrees" | "degrees/s" => self.random.next_in(-90.0, 90.0),
            _ => self.random.next_in(-1.0, 1.0),
        };
        number.clamp(field.key.limits.min, field.key.limits.max)
    }

    fn generate_value(&mut self, field: &FieldInfo) -> Option<String> {
        let default = field.default.as_ref();
        match &field.field_type {
            FieldType::Bool => Some(self.random.next_bool(0.5).to_string()),
            FieldType::StringEnum(choices) => Some(format!("'{}'", self.random.choose(choices).0)),
            FieldType::Value => {
                let default = as_number(default?)?;
                let [min, max] = [(); 2].map(|()| self.generate_number(field, default));
                Some(match self.random.next_bool(0.3) {
                    true => format!("{{ min = {:.3}, max = {:.3} }}", min.min(max), min.max(max)),
                    false => format!("{min:.3}"),
                })
            }
            FieldType::Vector => {
                let defaults = default?.as_array()?.iter().map(as_number);
                let components =
                    defaults.map(|default| Some(self.generate_number(field, default?)));
                Some(format!("{:.3?}", components.collect::<Option<Vec<_>>>()?))
            }
            FieldType::List(..) if field.key.name == "solids" => {
                let solids: Vec<_> =
                    (0..=self.random.next_index(3)).map(|_| self.generate_solid()).collect();
                Some(format!("[{}]", solids.join(", ")))
            }
            _ => None,
        }
    }

    /// Returns the keys of an inline table of the type `struct_info`. About half of the keys keep their
    /// defaults.
    fn generate_keys(&mut self, struct_info: &StructInfo) -> String {
        let mut keys = format!("type = '{}'", struct_info.name);
        for field in &struct_info.fields {
            if self.is_exact && field.key.name == "friction" {
                // A trajectory with friction has no closed form.
                keys += ", friction = 0";
                continue;
            }
            let is_set = field.key.name == "solids" || self.random.next_bool(0.5);
            if let Some(value) = is_set.then(|| self.generate_value(field)).flatten() {
                keys += &format!(", {} = {value}", field.key.name);
            }
        }
        keys
    }

    /// Returns a collider below or beside the emitters. The collider may move with time or with the
    /// parameter `push`.
    fn generate_solid(&mut self) -> String {
        let is_plane = self.is_exact || self.random.next_bool(0.3);
        let struct_info =
            if is_plane { self.solids[0].clone() } else { self.random.choose(&self.solids) };
        let is_ground = ["plane", "height_field"].contains(&struct_info.name);
        let [x, z] = [(); 2].map(|()| self.random.next_in(-0.5, 0.5));
        let y = if is_ground {
            self.random.next_in(-3.5, -2.5)
        } else {
            self.random.next_in(-2.0, -1.2)
        };
        let motion = self.random.choose(&["0", "0", "push", "time * 0.25"]);
        let orientation = self.random.next_vector(if is_ground { 20.0 } else { 90.0 });
        let keys = self.generate_keys(&struct_info);
        format!(
            "{{ {keys}, offset = 'vec3({x:.3}, {y:.3} + {motion}, {z:.3})', orientation = {orientation} }}"
        )
    }

    fn generate_modules(&mut self, required_type: Option<&str>) -> String {
        let mut candidates = self.modules.clone();
        let find =
            |name: &str| self.modules.iter().find(|struct_info| struct_info.name == name).cloned();
        let has_solids = |struct_info: &StructInfo| struct_info.field("solids").is_some();
        candidates.retain(|struct_info| {
            !has_solids(struct_info)
                && (!self.is_exact || EXACT_MODULES.contains(&struct_info.name))
        });
        let mut chosen: Vec<_> =
            (0..self.random.next_index(3)).map(|_| self.random.choose(&candidates)).collect();
        let solid_type =
            required_type.or(self.random.choose(&[None, Some("collision"), Some("kill_volume")]));
        chosen.extend(
            solid_type.into_iter().flat_map(|name| [find("gravity"), find(name)]).flatten(),
        );
        let modules =
            chosen.iter().map(|struct_info| format!("{{ {} }}, ", self.generate_keys(struct_info)));
        // The last module writes a particle id to the draw record.
        format!(
            "[{}{{ type = 'script', draw = {{ rotation = 'id' }} }}]",
            modules.collect::<String>()
        )
    }

    /// Returns the timing keys of an emitter with no parent.
    fn generate_root_keys(&mut self) -> String {
        let rate = self.random.next_in(20.0, 60.0);
        let burst_time = self.random.next_in(0.0, 0.4);
        format!(
            "looping = {}\nduration = 10\nprewarm = 0\nrate = {rate:.2}\noffset = {}\n\
            bursts = [{{ time = {burst_time:.3}, count = 12, cycles = 3, interval = 0.613 }}]\n",
            self.random.next_bool(0.5),
            self.random.next_vector(0.3),
        )
    }

    fn generate_child_keys(&mut self, parent: usize, event_kind: &str) -> String {
        let mut link = format!("emitter = 'e{parent}', on = '{event_kind}'");
        if self.random.next_bool(0.5) {
            link += ", velocity = 0.25";
        }
        if event_kind == "collision" {
            link += self.random.choose(&["", ", align_to_normal = true", ", min_impact_speed = 1"]);
        }
        let spawns = match event_kind {
            "life" => format!("rate = {:.2}", self.random.next_in(2.0, 6.0)),
            _ => self.random.choose(&[
                "bursts = [{ count = { min = 1, max = 2 } }]",
                "delay = { min = 0, max = 0.3 }\nbursts = [{ count = 1, cycles = 2, interval = 0.17 }]",
            ]).into(),
        };
        format!("parent = {{ {link} }}\n{spawns}\noffset = [0, 0.05, 0]\n")
    }
}

/// Generates the effect for `seed`: a root emitter and up to three descendants.
pub(crate) fn generate_effect(seed: u32) -> RandomEffect {
    let mut random = Random::new(seed);
    let is_exact = random.next_bool(0.4);
    let mut generator = Generator {
        random,
        modules: list_struct_infos(<dyn Module>::built_in().iter().map(|member| member.settings())),
        shapes: list_struct_infos(<dyn Shape>::built_in().iter().map(|member| member.settings())),
        solids: list_struct_infos(<dyn Solid>::built_in().iter().map(|member| member.settings())),
        is_exact,
    };
    let count = 1 + generator.random.next_index(4);
    let event_kinds = ["birth", "life", "life", "death", "collision", "collision", "enter", "exit"];
    let links: Vec<_> = (1..count)
        .map(|index| (generator.random.next_index(index), generator.random.choose(&event_kinds)))
        .collect();

    let mut text = String::from("version = 1\nparams.push = 0\n");
    let mut emitters = Vec::<EmitterTraits>::new();
    for index in 0..count {
        let link = index.checked_sub(1).map(|child| links[child]);
        let mut child_links = links.iter().filter(|(parent, _)| *parent == index);
        let required_type = child_links.find_map(|(_, event_kind)| match *event_kind {
            "collision" => Some("collision"),
            "enter" | "exit" => Some("trigger"),
            _ => None,
        });
        let timing = match link {
            Some((parent, event_kind)) => generator.generate_child_keys(parent, event_kind),
            None => generator.generate_root_keys(),
        };
        let shape = generator.random.choose(&generator.shapes);
        let shape = generator.generate_keys(&shape);
        let modules = generator.generate_modules(required_type);
        let random = &mut generator.random;
        let lifetime = random.next_in(0.5, 1.2);
        let is_capped = random.next_bool(0.12);
        // A root has fewer than 130 live particles, and spawns more than 135 in a run.
        let cap = match is_capped {
            true => "max_particles = 25\n",
            false if link.is_none() && random.next_bool(0.4) => "max_particles = 135\n",
            false => "",
        };
        text += &format!(
            "[[emitter]]\nname = 'e{index}'\nspace = '{}'\n{timing}{cap}shape = {{ {shape}, scale = [0.5, 0.5, 0.5] }}\n\
            speed = {{ min = 0.5, max = 3 }}\nlifetime = {{ min = {lifetime:.3}, max = {:.3} }}\n\
            attributes.id = 'rand(0, 16777216)'\nmodule = {modules}\ndraw.sort = 'none'\ndraw.layer = {index}\n",
            random.choose(&["world", "local"]),
            lifetime + 0.3,
        );
        let is_capped = is_capped || link.is_some_and(|(parent, _)| emitters[parent].is_capped);
        emitters.push(EmitterTraits { is_exact, is_capped, is_root: link.is_none() });
    }
    let compile = |text: &str| {
        Arc::new(Effect::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}")))
    };
    RandomEffect {
        compiled: compile(&text),
        prewarmed: compile(&text.replace("prewarm = 0", &format!("prewarm = {SKIPPED_SECONDS}"))),
        text,
        emitters,
    }
}
