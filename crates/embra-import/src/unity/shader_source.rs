//! Finds facts in the text of a custom shader, which is a ShaderLab or Shader Graph file.

/// The ShaderLab names of the blend factors, indexed by the value of Unity's `BlendMode`.
pub(super) const BLEND_FACTORS: [&str; 11] = [
    "Zero",
    "One",
    "DstColor",
    "SrcColor",
    "OneMinusDstColor",
    "SrcAlpha",
    "OneMinusSrcColor",
    "DstAlpha",
    "OneMinusDstAlpha",
    "SrcAlphaSaturate",
    "OneMinusSrcAlpha",
];

/// Returns Embra's closest blend mode for two of the [`BLEND_FACTORS`].
pub(super) fn convert_blend_factors(source: &str, destination: &str) -> &'static str {
    match (source, destination) {
        ("DstColor", _) | ("Zero", "SrcColor") => "multiply",
        (_, "One" | "OneMinusSrcColor") => "additive",
        ("One", "OneMinusSrcAlpha") => "premultiplied",
        ("One", "Zero") => "opaque",
        _ => "alpha",
    }
}

/// Splits `text` into identifiers and numbers.
fn split_tokens(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && !"_.".contains(character))
        .filter(|token| !token.is_empty())
}

/// The text of a custom shader. It is empty if the project lacks the file.
#[derive(Default)]
pub(super) struct ShaderSource {
    pub(super) text: String,
}

impl ShaderSource {
    /// Iterates over the lines, without their comments.
    fn iter_code_lines(&self) -> impl Iterator<Item = &str> {
        self.text.lines().map(|line| line.split("//").next().unwrap_or_default().trim())
    }

    /// Whether the shader can read the property `name`. A material also keeps the properties of the
    /// shaders that it used before.
    pub(super) fn may_use_property(&self, name: &str) -> bool {
        !self.text.contains("Properties") || self.text.contains(name)
    }

    /// Returns the blend mode, unless the material selects it.
    pub(super) fn find_blend_mode(&self) -> Option<&'static str> {
        self.find_blend_command().or_else(|| self.find_graph_blend_mode())
    }

    /// Returns the blend mode of the first `Blend` command with literal factors.
    fn find_blend_command(&self) -> Option<&'static str> {
        self.iter_code_lines().find_map(|line| {
            let mut factors = split_tokens(line.strip_prefix("Blend ")?)
                .map(|word| BLEND_FACTORS.into_iter().find(|name| name.eq_ignore_ascii_case(word)));
            Some(convert_blend_factors(factors.next()??, factors.next()??))
        })
    }

    /// Returns the blend mode of a Shader Graph's target.
    fn find_graph_blend_mode(&self) -> Option<&'static str> {
        let find_value = |key: &str| split_tokens(self.text.split_once(key)?.1).next();
        if find_value("\"m_AllowMaterialOverride\"") == Some("true") {
            return None;
        }
        Some(match [find_value("\"m_SurfaceType\"")?, find_value("\"m_AlphaMode\"")?] {
            ["0", _] => "opaque",
            [_, "2"] => "additive",
            [_, "3"] => "multiply",
            _ => "alpha",
        })
    }

    /// Returns whether the color property `name` is declared as HDR, if its declaration is found.
    pub(super) fn is_hdr_property(&self, name: &str) -> Option<bool> {
        let quoted_name = format!("\"{name}\"");
        let mut graph_objects = self.text.split("\n}");
        if let Some(object) = graph_objects
            .find(|object| object.contains(&quoted_name) && object.contains("\"m_ColorMode\""))
        {
            return Some(object.contains("\"m_ColorMode\": 1"));
        }
        // The attributes of a ShaderLab property are between the previous default value and its name.
        let declarations = self.text.split_once("Properties")?.1;
        declarations.split('=').find_map(|declaration| {
            let (attributes, rest) = declaration.split_once(name)?;
            rest.trim_start().starts_with('(').then(|| attributes.contains("[HDR]"))
        })
    }

    /// Whether a statement multiplies the property `name` by 2, as Unity's legacy particle shaders do.
    pub(super) fn doubles_property(&self, name: &str) -> bool {
        let is_two = |token: &str| token.trim_end_matches(['f', 'h']).parse() == Ok(2.0_f32);
        let mut statements = self.iter_code_lines().flat_map(|line| line.split(';'));
        statements.any(|statement| {
            let factors: Vec<_> = statement.split('*').collect();
            statement.contains(name)
                && factors.array_windows().any(|[left, right]| {
                    let operands = [split_tokens(left).next_back(), split_tokens(right).next()];
                    operands.into_iter().flatten().any(is_two)
                })
        })
    }
}
