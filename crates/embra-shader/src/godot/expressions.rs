//! Expressions that read variables, uniform blocks and textures.

use naga::{
    AddressSpace, DerivativeAxis, Expression, Handle, ImageQuery, ResourceBinding, SampleLevel,
    TypeInner,
};

use super::blocks::{Block, BlockPointer};
use super::function_writer::{FixedArgument, FunctionWriter};
use super::types::{
    Translation, create_unsupported_error, format_constructor, format_global_expression,
    format_literal, format_type, format_zero_value, get_padded_size, resize_vector,
};
use crate::stateless::ROW_TEXTURE_WIDTH;

const SCENE_DEPTH: ResourceBinding = ResourceBinding { group: 0, binding: 1 };
const SCENE_COLOR: ResourceBinding = ResourceBinding { group: 0, binding: 2 };
const ROW_TEXTURE: ResourceBinding = ResourceBinding { group: 3, binding: 1 };
const MATERIAL_GROUP: u32 = 1;
/// The members of the view block that are read from the data texture. A stage derives the others from Godot's camera.
const LIGHTING_MEMBERS: [&str; 5] = ["to_sun", "light_count", "sun", "ambient", "lights"];

impl<'a> FunctionWriter<'a, '_> {
    /// Returns the value of `expression`, or for a pointer the variable that it points to.
    pub(super) fn format_expression(&mut self, expression: Handle<Expression>) -> Translation {
        if let Some(name) = self.temporaries.get(&expression) {
            return Ok(name.clone());
        }
        if let Some(value) = self.format_block_load(expression)? {
            return Ok(value);
        }
        let module = self.module;
        Ok(match self.function.expressions[expression] {
            Expression::Literal(literal) => format_literal(literal)?,
            Expression::Constant(constant) => {
                format_global_expression(module, module.constants[constant].init)?
            }
            Expression::ZeroValue(ty) => format_zero_value(module, ty)?,
            Expression::Compose { ty, ref components } => {
                let components =
                    components.iter().map(|&component| self.format_expression(component));
                format_constructor(module, ty, components.collect::<Translation<_>>()?)?
            }
            Expression::Splat { value, .. } => {
                format!(
                    "{}({})",
                    self.format_expression_type(expression)?,
                    self.format_expression(value)?
                )
            }
            Expression::Swizzle { size, vector, pattern } => {
                let letters = pattern.map(|component| b"xyzw"[component as usize] as char);
                let letters = String::from_iter(&letters[..size as usize]);
                format!("{}.{letters}", self.format_expression(vector)?)
            }
            Expression::Access { base, index } => {
                let index = format!("int({})", self.format_expression(index)?);
                self.format_element(base, &index)?
            }
            Expression::AccessIndex { base, index } => self.format_member(base, index)?,
            _ if let Some(FixedArgument::Selector(value)) =
                self.find_fixed_argument(expression) =>
            {
                format!("{value}u")
            }
            Expression::FunctionArgument(index) => format!("argument{index}"),
            Expression::LocalVariable(variable) => format!("local{}", variable.index()),
            Expression::GlobalVariable(variable)
                if module.global_variables[variable].space == AddressSpace::Private =>
            {
                let ty = format_type(module, module.global_variables[variable].ty)?;
                self.capture_variable(format!("private{}", variable.index()), format!("inout {ty}"))
            }
            Expression::Load { pointer } => self.format_expression(pointer)?,
            Expression::Derivative { axis, expr, .. } => {
                let name = match axis {
                    DerivativeAxis::X => "dFdx",
                    DerivativeAxis::Y => "dFdy",
                    DerivativeAxis::Width => "fwidth",
                };
                format!("{name}({})", self.format_expression(expr)?)
            }
            Expression::ImageSample {
                image,
                coordinate,
                level,
                gather: None,
                offset: None,
                ..
            } => self.format_sample(image, coordinate, level)?,
            Expression::ImageLoad { image, coordinate, level, .. } => {
                self.format_texel_load(image, coordinate, level)?
            }
            Expression::ImageQuery { image, query: ImageQuery::Size { level } } => {
                let slot = self.get_texture_slot(image)?;
                format!("uvec2(textureSize(texture_{slot}, {}))", self.format_level(level)?)
            }
            _ => self.format_operation(expression)?,
        })
    }

    /// Returns the type of `expression`, or for a pointer the type that it points to.
    fn get_value_type(&self, expression: Handle<Expression>) -> &'a TypeInner {
        match self.get_type(expression) {
            TypeInner::Pointer { base, .. } => &self.module.types[*base].inner,
            inner => inner,
        }
    }

    /// Returns the element at `index` of the array, vector or matrix `base`.
    fn format_element(&mut self, base: Handle<Expression>, index: &str) -> Translation {
        let mut value = self.format_expression(base)?;
        // Godot cannot index the result of a constructor, and cannot optimize an indexed swizzle.
        if value.ends_with(')')
            || matches!(self.function.expressions[base], Expression::Swizzle { .. })
        {
            value = self.declare_temporary(&self.format_expression_type(base)?, &value);
        }
        let element = format!("{value}[{index}]");
        Ok(match *self.get_value_type(base) {
            TypeInner::Matrix { columns, rows, .. } => {
                resize_vector(element, get_padded_size(columns, rows), rows)
            }
            _ => element,
        })
    }

    fn format_member(&mut self, base: Handle<Expression>, index: u32) -> Translation {
        match self.get_value_type(base) {
            TypeInner::Struct { members, .. } if self.find_block(base) == Some(Block::View) => {
                let member = &members[index as usize];
                let name = format!("view_{}", member.name.as_deref().unwrap_or_default());
                Ok(self.capture_variable(name, format_type(self.module, member.ty)?))
            }
            TypeInner::Struct { .. } => Ok(format!("{}.m{index}", self.format_expression(base)?)),
            TypeInner::Vector { .. } | TypeInner::ValuePointer { .. } => {
                Ok(format!("{}.{}", self.format_expression(base)?, b"xyzw"[index as usize] as char))
            }
            _ => self.format_element(base, &index.to_string()),
        }
    }

    /// Returns the block that `expression` names as a whole.
    fn find_block(&self, expression: Handle<Expression>) -> Option<Block> {
        self.find_resource(expression).and_then(Block::from_binding)
    }

    /// Returns the location that `expression` points to, if that is a block, or one of its members or array elements.
    fn find_block_pointer(
        &mut self,
        expression: Handle<Expression>,
    ) -> Translation<Option<BlockPointer>> {
        if let Some(block) = self.find_block(expression) {
            return Ok(Some(BlockPointer { block, dynamic_terms: String::new(), byte_offset: 0 }));
        }
        let access = &self.function.expressions[expression];
        let (Expression::Access { base, .. } | Expression::AccessIndex { base, .. }) = *access
        else {
            return Ok(None);
        };
        let Some(pointer) = self.find_block_pointer(base)? else { return Ok(None) };
        Ok(match (self.get_value_type(base), access) {
            (TypeInner::Struct { members, .. }, &Expression::AccessIndex { index, .. }) => {
                let member = &members[index as usize];
                let is_camera_member = self.find_block(base) == Some(Block::View)
                    && !LIGHTING_MEMBERS.contains(&member.name.as_deref().unwrap_or_default());
                (!is_camera_member).then(|| pointer.add_bytes(member.offset))
            }
            (&TypeInner::Array { stride, .. }, &Expression::AccessIndex { index, .. }) => {
                Some(pointer.add_bytes(index * stride))
            }
            (&TypeInner::Array { stride, .. }, &Expression::Access { index, .. }) => {
                Some(pointer.add_elements(&self.format_expression(index)?, stride))
            }
            _ => None,
        })
    }

    fn format_block_load(&mut self, expression: Handle<Expression>) -> Translation<Option<String>> {
        let TypeInner::Pointer { base, space: AddressSpace::Uniform } = *self.get_type(expression)
        else {
            return Ok(None);
        };
        let Some(pointer) = self.find_block_pointer(expression)? else { return Ok(None) };
        if let Some(name) = pointer.block.get_address_variable() {
            self.capture_variable(name.into(), "int".into());
        }
        pointer.format_load(self.module, base).map(Some)
    }

    fn get_texture_slot(&self, image: Handle<Expression>) -> Translation<usize> {
        match self.find_resource(image) {
            // A material's textures and samplers alternate from binding 1.
            Some(ResourceBinding { group: MATERIAL_GROUP, binding }) => Ok(binding as usize / 2),
            _ => create_unsupported_error(&"this use of the scene's textures"),
        }
    }

    fn format_level(&mut self, level: Option<Handle<Expression>>) -> Translation {
        level.map_or(Ok("0".into()), |level| Ok(format!("int({})", self.format_expression(level)?)))
    }

    fn format_texel_load(
        &mut self,
        image: Handle<Expression>,
        coordinate: Handle<Expression>,
        level: Option<Handle<Expression>>,
    ) -> Translation {
        let binding = self.find_resource(image);
        if binding == Some(SCENE_DEPTH) {
            // Only the current fragment's depth is ever loaded.
            return Ok(format!(
                "vec4({})",
                self.capture_variable("scene_depth".into(), "float".into())
            ));
        }
        let coordinate = format!("ivec2({})", self.format_expression(coordinate)?);
        if binding == Some(ROW_TEXTURE) {
            let texel = self.declare_temporary("ivec2", &coordinate);
            return Ok(format!("load_quad({texel}.y * {ROW_TEXTURE_WIDTH} + {texel}.x)"));
        }
        let slot = self.get_texture_slot(image)?;
        Ok(format!("texelFetch(texture_{slot}, {coordinate}, {})", self.format_level(level)?))
    }

    fn format_sample(
        &mut self,
        image: Handle<Expression>,
        coordinate: Handle<Expression>,
        level: SampleLevel,
    ) -> Translation {
        let mut uv = self.format_expression(coordinate)?;
        if self.find_resource(image) == Some(SCENE_COLOR) {
            self.parent.reads_scene_color = true;
            let y_scale = self.capture_variable("screen_y_scale".into(), "float".into());
            return Ok(format!(
                "textureLod(screen_texture, ({uv} - 0.5) * vec2(1.0, {y_scale}) + 0.5, 0.0)"
            ));
        }
        let slot = self.get_texture_slot(image)?;
        let texture = format!("texture_{slot}");
        let [repeats_u, repeats_v] = self.parent.material.sampling[slot].repeats;
        // Godot has one address mode for both axes, so the axis that does not repeat is clamped here.
        if repeats_u != repeats_v {
            uv = self.declare_temporary("vec2", &uv);
            let axis = if repeats_u { 'y' } else { 'x' };
            let mut footprint = format!("1.0 / float(textureSize({texture}, 0).{axis})");
            if level == SampleLevel::Auto {
                footprint = format!("clamp(fwidth({uv}.{axis}), {footprint}, 1.0)");
            }
            let margin = self.declare_temporary("float", &format!("0.5 * {footprint}"));
            self.write_line(&format!(
                "{uv}.{axis} = clamp({uv}.{axis}, {margin}, 1.0 - {margin});"
            ));
        }
        Ok(match level {
            SampleLevel::Auto => format!("texture({texture}, {uv})"),
            SampleLevel::Zero => format!("textureLod({texture}, {uv}, 0.0)"),
            SampleLevel::Exact(lod) => {
                format!("textureLod({texture}, {uv}, {})", self.format_expression(lod)?)
            }
            SampleLevel::Bias(bias) => {
                format!("texture({texture}, {uv}, {})", self.format_expression(bias)?)
            }
            SampleLevel::Gradient { x, y } => {
                let x = self.format_expression(x)?;
                format!("textureGrad({texture}, {uv}, {x}, {})", self.format_expression(y)?)
            }
        })
    }
}
