//! Builds the `material` table of a renderer.

use toml::Table;

use crate::min_max_curve::MinMaxCurve;
use crate::to_toml::{ToToml, round_significant, set_keys, table};

const BASE_COLOR: &str = "base.rgb";
const BASE_ALPHA: &str = "base.a";

/// A material graph. Each public field is an expression of the graph's nodes and parameters.
pub(crate) struct MaterialGraph {
    params: Table,
    nodes: Table,
    /// The color that the particle's color multiplies.
    pub(crate) color: String,
    /// The alpha that the particle's alpha multiplies.
    pub(crate) alpha: String,
    /// The color that is added after lighting.
    pub(crate) emission: Option<String>,
    /// The offset of a vertex, in units of the particle's size.
    pub(crate) offset: Option<String>,
}

/// Formats `components` as a number or a vector in an expression.
pub(crate) fn format_constant(components: &[f32]) -> String {
    let numbers = components.iter().map(|&component| round_significant(component).to_string());
    let list = Vec::from_iter(numbers).join(", ");
    match components {
        [number] if *number < 0.0 => format!("({list})"),
        [_] => list,
        _ => format!("vec{}({list})", components.len()),
    }
}

impl MaterialGraph {
    /// Creates a graph that changes nothing.
    pub(crate) fn new() -> Self {
        Self {
            params: Table::new(),
            nodes: Table::new(),
            color: BASE_COLOR.into(),
            alpha: BASE_ALPHA.into(),
            emission: None,
            offset: None,
        }
    }

    /// Adds `node`, and returns its name: `name`, with a numeric suffix if another node has that name.
    pub(crate) fn add_node(&mut self, name: &str, node: Table) -> String {
        let node = node.into_toml();
        let unique_name = std::iter::once(name.to_owned())
            .chain((2..).map(|number| format!("{name}_{number}")))
            .find(|candidate| self.nodes.get(candidate).is_none_or(|other| *other == node))
            .unwrap_or_default();
        self.nodes.insert(unique_name.clone(), node);
        unique_name
    }

    /// Adds a node with the value of `expression`, and returns the node's name.
    pub(crate) fn add_expression(&mut self, name: &str, expression: String) -> String {
        self.add_node(name, table!("type" = "math", "value" = expression))
    }

    /// Sets the parameter `name` to `value`, and returns `name`.
    pub(crate) fn add_param(&mut self, name: &str, value: impl ToToml) -> String {
        self.params.insert(name.into(), value.into_toml());
        name.into()
    }

    /// Returns an expression for `curve`, which becomes the parameter `name` unless it is constant.
    pub(crate) fn add_curve(&mut self, name: &str, curve: MinMaxCurve) -> String {
        match curve {
            MinMaxCurve::Constant(value) => format_constant(&[value]),
            _ => self.add_param(name, curve),
        }
    }

    /// Multiplies [`color`](Self::color) by the expression `factor`.
    pub(crate) fn multiply_color(&mut self, factor: &str) {
        self.color = format!("{} * {factor}", self.color);
    }

    /// Multiplies [`color`](Self::color) and [`emission`](Self::emission) by the expression `factor`.
    pub(crate) fn multiply_final_color(&mut self, factor: &str) {
        self.multiply_color(factor);
        self.emission = self.emission.take().map(|emission| format!("({emission}) * {factor}"));
    }

    /// Multiplies [`alpha`](Self::alpha) by the expression `factor`.
    pub(crate) fn multiply_alpha(&mut self, factor: &str) {
        self.alpha = format!("{} * {factor}", self.alpha);
    }

    /// Adds the expression `color` to [`emission`](Self::emission).
    pub(crate) fn add_emission(&mut self, color: String) {
        self.emission = Some(match self.emission.take() {
            Some(emission) => format!("{emission} + {color}"),
            None => color,
        });
    }

    /// Adds a node with the pixel's color before lighting and blending, and returns the node's name.
    pub(crate) fn add_final_color(&mut self) -> String {
        let emission = self.emission.iter().map(|emission| format!(" + {emission}"));
        let expression = format!("{} * color.rgb{}", self.color, String::from_iter(emission));
        self.add_expression("final_color", expression)
    }

    /// Makes `expression` the pixel's color, which neither the particle's color nor lighting changes.
    pub(crate) fn replace_final_color(&mut self, expression: String) {
        self.color = "vec3(0)".into();
        self.emission = Some(expression);
    }

    /// Sets the `material` key of `draw`, unless the graph changes nothing.
    pub(crate) fn write_to(self, draw: &mut Table) {
        let outputs = [
            ("color", Some(self.color).filter(|color| color != BASE_COLOR)),
            ("alpha", Some(self.alpha).filter(|alpha| alpha != BASE_ALPHA)),
            ("emission", self.emission),
            ("offset", self.offset),
        ];
        let output: Table = outputs
            .into_iter()
            .filter_map(|(key, expression)| Some((key.into(), expression?.into())))
            .collect();
        if !output.is_empty() {
            let mut material =
                table!("params" = self.params, "node" = self.nodes, "output" = output);
            material.retain(|_, entries| entries.as_table().is_some_and(|table| !table.is_empty()));
            set_keys!(draw, "material" = material);
        }
    }
}
