//! Describes the effect whose one particle shows the value of one node.

use embra_effect::settings::{Data, is_same_name};
use toml::{Table, toml};

use crate::graph::expression::list_names;
use crate::graph::model::{Graph, Node};
use crate::graph::renderer_path::{get_material, get_table, modify_table};
use crate::graph::schema::{BASE_COLOR_KEYS, MATERIAL_KEYS, StringKind, list_read_names};
use crate::model::tree;

/// The keys that decide the frames and the filtering of every texture.
const SAMPLING_KEYS: [&str; 4] = ["texture", "flipbook", "motion_map", "pixelated"];
/// The material keys that depend on the particle's size or surroundings.
const SCENE_KEYS: [&str; 4] = ["scale", "near_fade", "camera_offset", "bias"];
/// A gray checkerboard, which shows through a transparent color.
const CHECKERBOARD: &str = "0.03 + 0.03 * ((floor(uv.x * 8) + floor(uv.y * 8)) % 2)";

/// The effect and the renderer whose nodes are previewed.
pub(super) struct PreviewSource<'a> {
    pub(super) effect: &'a Table,
    pub(super) emitter: &'a Table,
    /// A renderer that names no material file.
    pub(super) renderer: &'a Table,
    pub(super) graph: &'a Graph,
    /// The particle's lifetime, in seconds.
    pub(super) lifetime: f32,
}

fn copy_keys<'a>(source: &Table, keys: impl IntoIterator<Item = &'a str>, destination: &mut Table) {
    destination.extend(
        keys.into_iter().filter_map(|key| Some((key.into(), tree::get(source, key)?.clone()))),
    );
}

fn contains_name(names: &[String], name: &str) -> bool {
    names.iter().any(|other| is_same_name(other, name))
}

/// Returns the color that shows the value of `node`, or `None` if its type is unknown.
fn format_color(node: &Node) -> Option<String> {
    let name = &node.name;
    Some(match node.component_count? {
        2 => format!("vec3(fract({name}), 0)"),
        4 => format!("mix({CHECKERBOARD}, {name}.rgb, saturate({name}.a))"),
        _ => name.clone(),
    })
}

impl PreviewSource<'_> {
    /// Returns the material without the nodes that `node` does not depend on, and without positions.
    fn prune_material(&self, node: &Node) -> Table {
        let dependencies = self.graph.list_dependencies(&node.name);
        let mut material = Table::new();
        copy_keys(
            &get_material(self.renderer),
            ["params", "textures", "node", "output"],
            &mut material,
        );
        modify_table(&mut material, "node", |nodes| {
            nodes.retain(|name, _| dependencies.contains(&name))
        });
        material
    }

    /// Returns the renderer's keys that the value of `node` depends on, with that value as the output.
    fn create_node_renderer(&self, node: &Node) -> Option<Table> {
        let mut material = self.prune_material(node);
        let color = format_color(node)?;
        // Emission, unlike the color, is not multiplied by the particle's color.
        let mut output = toml! { color = [0, 0, 0, 1] emission = color };
        // Whether `alpha` is set decides the default texture.
        if tree::get(get_table(&material, "output"), "alpha").is_some() {
            output.insert("alpha".into(), 1.into());
        }
        tree::set(&mut material, "output", output);
        let mut renderer = toml! { material = material };
        copy_keys(self.renderer, SAMPLING_KEYS, &mut renderer);
        if contains_name(&list_read_names(&renderer, StringKind::GraphExpression), "base") {
            let base_keys = BASE_COLOR_KEYS.into_iter().chain(["flow", "six_way"]);
            copy_keys(self.renderer, base_keys, &mut renderer);
            // The blend mode decides whether alpha comes from luminance.
            if ["additive", "opaque"]
                .iter()
                .any(|blend| is_same_name(blend, tree::get_str(self.renderer, "blend")))
            {
                renderer.insert("blend".into(), "additive".into());
            }
        }
        Some(renderer)
    }

    fn create_output_renderer(&self, node: &Node) -> Table {
        let keys = MATERIAL_KEYS.fields.iter().map(|field| field.key.name);
        let mut renderer = Table::new();
        copy_keys(self.renderer, keys.filter(|key| !SCENE_KEYS.contains(key)), &mut renderer);
        tree::set(&mut renderer, "material", self.prune_material(node));
        renderer
    }

    /// Whether the value of `node` is better seen on a sphere than on a quad.
    fn needs_sphere(&self, node: &Node) -> bool {
        let dependencies = self.graph.list_dependencies(&node.name).into_iter();
        let inputs = dependencies
            .filter_map(|name| self.graph.find_node(name))
            .flat_map(|node| &node.inputs);
        let mut names = inputs.flat_map(|input| &input.value).flat_map(list_names);
        is_same_name(tree::get_str(self.renderer, "type"), "mesh")
            && (node.is_output() || names.any(|name| is_same_name(name, "normal")))
    }

    /// Returns the effect that shows `node`. It has only what affects the image, and so is a cache key.
    pub(super) fn create_effect(&self, node: &Node) -> Option<Table> {
        let mut renderer = match node.is_output() {
            true => self.create_output_renderer(node),
            false => self.create_node_renderer(node)?,
        };
        let mut read_names = list_read_names(&renderer, StringKind::ParticleExpression);
        read_names.extend(self.graph.list_dependencies(&node.name).into_iter().map(String::from));
        let mut material = get_material(&renderer);
        modify_table(&mut material, "params", |params| {
            params.retain(|name, _| contains_name(&read_names, name))
        });
        let has_alpha_output = tree::get(get_table(&material, "output"), "alpha").is_some();
        tree::set(&mut renderer, "material", material);
        let default_texture = match tree::get_str(self.renderer, "type").to_lowercase().as_str() {
            _ if has_alpha_output => "",
            "mesh" => "builtin:square",
            "ribbon" | "beam" => "builtin:line",
            _ => "",
        };
        renderer.entry("texture").or_insert(default_texture.into());
        if self.needs_sphere(node) {
            renderer.insert("type".into(), "mesh".into());
        }
        let lifetime = self.lifetime;
        let mut emitter = toml! { bursts = [{ count = 1 }] speed = 0 size = 1 lifetime = lifetime draw = renderer };
        copy_keys(self.emitter, ["color", "attributes"], &mut emitter);
        let mut effect = toml! { version = 1 };
        copy_keys(self.effect, ["params", "tracks"], &mut effect);
        effect.insert("emitter".into(), Data::Array(vec![emitter.into()]));
        Some(effect)
    }
}
