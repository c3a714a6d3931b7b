//! A material's shading program, in a form that belongs to no shading language.

use serde::{Deserialize, Serialize};

use crate::source_text::SourceText;

/// The index of a node in [`Graph::nodes`].
pub type NodeIndex = u16;

/// The maximum length of [`Graph::values`]. The whole uniform block then fits WebGL2's 16 KB.
pub const MAX_UNIFORM_VECTORS: usize = 896;

/// The number of scalars in an `Extra` record that a [`ValueSource::Record`] can name: `custom`,
/// `dissolve`, and the edge color.
pub const RECORD_SCALAR_COUNT: usize = 8;

/// A typed expression graph in which each node follows its operands. It holds none of the numbers that an
/// artist typed, so materials that differ only in those have the same shader.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Graph {
    /// The nodes. Those that no output depends on are not evaluated.
    pub nodes: Vec<Node>,
    /// The contents of the uniform array that [`Operation::Uniform`] and [`Operation::Lookup`] read.
    pub values: Vec<[f32; 4]>,
    /// The source of each [`Operation::ParticleValue`].
    pub particle_values: Vec<ValueSource>,
    /// The functions of [`Operation::Custom`].
    pub functions: Vec<CustomFunction>,
    /// The fragment's linear color. Alpha is straight, unless the blend mode is `premultiplied`.
    pub color: NodeIndex,
    /// A factor for both the color and the alpha.
    pub fade: NodeIndex,
    /// For `cutout`, the alpha at or below which a fragment is discarded.
    pub cutoff: NodeIndex,
    /// The world-space offset of each vertex.
    pub vertex_offset: Option<NodeIndex>,
}

/// One operation on scalars and vectors of `f32`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Node {
    /// What the node computes.
    pub operation: Operation,
    /// The number of components of the result, from 1 to 4.
    pub component_count: u8,
    /// Earlier nodes.
    pub operands: Vec<NodeIndex>,
}

/// What a [`Node`] computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operation {
    /// A value of the vertex or fragment.
    Input(Input),
    /// A finite constant of the algorithm, as the bits of an `f32`.
    Literal(u32),
    /// Consecutive scalars of [`Graph::values`] from this scalar index, all within one vector.
    Uniform(u16),
    /// The scalar at this index of [`Graph::particle_values`].
    ParticleValue(u16),
    /// Interpolates the [`RAMP_POINTS`](super::RAMP_POINTS) scalars or vectors that start at this vector of
    /// [`Graph::values`]. The operand runs from 0 to 1.
    Lookup(u16),
    /// Selects components of the operand. Each two bits are a component index, lowest first.
    Swizzle(u8),
    /// Concatenates the operands, or repeats a single scalar.
    Construct,
    /// Applies a function to the operands.
    Call(Function),
    /// Applies a function to a texture slot and the operands.
    Texture(TextureFunction, u8),
    /// Calls the function at this index of [`Graph::functions`].
    Custom(u16),
    /// Calls the `shade` function of the material's custom shader, with a color and a normal.
    Shade,
}

/// A value of the vertex or fragment that is being shaded. Vectors are in world space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Input {
    /// The position. For a decal, it lies on the scene.
    Position,
    /// The unit normal. In a fragment, it points to the camera's side.
    Normal,
    /// The unit vector towards the camera.
    ToCamera,
    /// The texture coordinates.
    Uv,
    /// The particle's color.
    Color,
    /// The particle's normalized age.
    Life,
    /// The particle's age in seconds, or a ribbon's.
    Time,
    /// A random value from 0 to 1, for each particle or ribbon.
    Random,
    /// The flipbook frame. Its fraction is the weight of the next frame.
    Frame,
    /// The fraction of a strip's length.
    Along,
    /// The particle's edge color, and its dissolved fraction.
    EdgeAndDissolve,
    /// The distance in front of the camera's plane.
    ViewDepth,
    /// The particle's size. Only vertices have it.
    Size,
    /// The part of the fragment that a decal's box covers, and otherwise 1. Only fragments have it.
    Coverage,
    /// The distance to the scene behind, along the view. Only fragments have it.
    SceneDistance,
    /// 1 if the target blends sRGB values, and 0 if it blends linear light.
    BlendsSrgb,
}

/// A function of numbers. Those from `Add` to `Cross` are built into every shading language, and take
/// operands with equal component counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the built-in functions have their usual meanings")]
pub enum Function {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    Mix,
    Step,
    Abs,
    Sign,
    Floor,
    Fract,
    Sqrt,
    Pow,
    Exp,
    Log,
    Sin,
    Cos,
    Asin,
    Atan2,
    Length,
    Dot,
    Cross,
    /// `(random, salt)`: another random value from 0 to 1.
    Rehash,
    /// `(position, period)`: gradient noise from -1 to 1. A `period` of 0 does not repeat.
    GradientNoise,
    /// `(position, period)`: the distance to the nearest of one random point in each cell.
    CellularNoise,
    /// `(offset)`: the clockwise angle from the top, in turns, without a seam in its derivatives.
    PolarAngle,
    /// `(frame)`: the next frame of the flipbook.
    NextFrame,
    /// `(normal, tangent_vector, position, uv)`: `tangent_vector` in world space.
    TangentToWorld,
    /// `(position, normal, wrap, step_count)`: the diffuse light.
    DiffuseLight,
    /// `(position, normal, exponent, step_count)`: the specular light.
    SpecularLight,
    /// `(position, right, up, normal, positive, negative)`: the light that two six-way lightmaps reflect.
    SixWayLight,
    /// `(position, offset)`: the scene's color behind `position`, moved right and up by `offset` view heights.
    SceneColor,
}

/// A function of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TextureFunction {
    /// `(uv)`: the filtered texel.
    Sample,
    /// `(uv)`: the level of detail of a flipbook.
    SheetLod,
    /// `(uv, frame, lod)`: the filtered texel of one flipbook frame.
    SampleFrame,
}

/// Where a shader reads a scalar that an expression gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ValueSource {
    /// The value is the same for all particles, at this scalar index of [`Graph::values`].
    Uniform(u16),
    /// The value is in each particle's `Extra` record, at this index below [`RECORD_SCALAR_COUNT`].
    Record(u8),
}

/// A function that a user wrote in WGSL.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CustomFunction {
    /// The body, not yet validated. Its name says which node it belongs to.
    pub body: SourceText,
    /// The name and the component count of each parameter.
    pub parameters: Vec<(String, u8)>,
    /// The component count of the result.
    pub component_count: u8,
}

impl Graph {
    /// Returns, for each node, whether any of `outputs` depends on it.
    pub fn find_used_nodes(&self, outputs: &[NodeIndex]) -> Vec<bool> {
        let mut is_used = vec![false; self.nodes.len()];
        for &output in outputs {
            is_used[usize::from(output)] = true;
        }
        for (index, node) in self.nodes.iter().enumerate().rev() {
            for &operand in &node.operands {
                is_used[usize::from(operand)] |= is_used[index];
            }
        }
        is_used
    }
}
