//! Type names, literals and constant values.

use naga::{
    ArraySize, Expression, Handle, Literal, Module, Scalar, ScalarKind, Type, TypeInner, VectorSize,
};

/// The text of a construct, or the reason that Godot's language cannot express it.
pub(super) type Translation<T = String> = Result<T, String>;

pub(super) fn create_unsupported_error<T>(construct: &dyn std::fmt::Debug) -> Translation<T> {
    Err(format!("Godot's shading language has no equivalent of {construct:?}"))
}

/// Returns the name of the scalar type of `kind`, or of its vector of `size`.
pub(super) fn format_numeric_type(kind: ScalarKind, size: Option<VectorSize>) -> String {
    let [scalar_name, prefix] = match kind {
        ScalarKind::Sint | ScalarKind::AbstractInt => ["int", "i"],
        ScalarKind::Uint => ["uint", "u"],
        ScalarKind::Float | ScalarKind::AbstractFloat => ["float", ""],
        ScalarKind::Bool => ["bool", "b"],
    };
    size.map_or(scalar_name.into(), |size| format!("{prefix}vec{}", size as u8))
}

/// Godot has only square matrices, so others are padded with zeros. Returns the padded size.
pub(super) fn get_padded_size(columns: VectorSize, rows: VectorSize) -> VectorSize {
    columns.max(rows)
}

/// Returns the float `vector`, truncated or padded with zeros from `size` to `new_size`.
pub(super) fn resize_vector(vector: String, size: VectorSize, new_size: VectorSize) -> String {
    match (new_size as usize).checked_sub(size as usize) {
        Some(0) => vector,
        Some(count) => format!("vec{}({vector}{})", new_size as u8, ", 0.0".repeat(count)),
        None => format!("({vector}).{}", &"xyzw"[..new_size as usize]),
    }
}

pub(super) fn format_type(module: &Module, ty: Handle<Type>) -> Translation {
    match &module.types[ty].inner {
        TypeInner::Struct { .. } => Ok(format!("Struct{}", ty.index())),
        inner => format_anonymous_type(module, inner),
    }
}

/// Returns the name of a type that is not a struct. For a pointer, that is the type that it points to.
pub(super) fn format_anonymous_type(module: &Module, inner: &TypeInner) -> Translation {
    Ok(match *inner {
        TypeInner::Scalar(scalar) => format_numeric_type(scalar.kind, None),
        TypeInner::Vector { size, scalar } => format_numeric_type(scalar.kind, Some(size)),
        TypeInner::Matrix { columns, rows, .. } => {
            format!("mat{}", get_padded_size(columns, rows) as u8)
        }
        TypeInner::Array { base, size: ArraySize::Constant(length), .. }
            if !matches!(module.types[base].inner, TypeInner::Array { .. }) =>
        {
            format!("{}[{length}]", format_type(module, base)?)
        }
        TypeInner::Array { .. } => return create_unsupported_error(&"an array of arrays"),
        TypeInner::Pointer { base, .. } => format_type(module, base)?,
        _ => return create_unsupported_error(inner),
    })
}

/// Returns the declarations of all structs. Members are named by their index.
pub(super) fn declare_structs(module: &Module) -> Translation {
    let mut text = String::new();
    for (handle, ty) in module.types.iter() {
        if let TypeInner::Struct { members, .. } = &ty.inner {
            text += &format!("struct {} {{", format_type(module, handle)?);
            for (index, member) in members.iter().enumerate() {
                text += &format!(" {} m{index};", format_type(module, member.ty)?);
            }
            text += " };\n";
        }
    }
    Ok(text)
}

pub(super) fn format_literal(literal: Literal) -> Translation {
    Ok(match literal {
        Literal::Bool(value) => value.to_string(),
        Literal::U32(value) => format!("{value}u"),
        Literal::I32(i32::MIN) => "(-2147483647 - 1)".into(),
        Literal::I32(value @ ..0) => format!("({value})"),
        Literal::I32(value) => value.to_string(),
        // Godot prints a float with a fixed number of decimals, which would turn 1e-30 into 0.
        Literal::F32(value) if value != 0.0 && !(1e-4..1e9).contains(&value.abs()) => {
            format!("uintBitsToFloat({}u)", value.to_bits())
        }
        Literal::F32(value) if value.is_sign_negative() => format!("({value:?})"),
        Literal::F32(value) => format!("{value:?}"),
        _ => return create_unsupported_error(&literal),
    })
}

/// Returns the value of type `ty` that has `components`.
pub(super) fn format_constructor(
    module: &Module,
    ty: Handle<Type>,
    mut components: Vec<String>,
) -> Translation {
    if let TypeInner::Matrix { columns, rows, .. } = module.types[ty].inner {
        let size = get_padded_size(columns, rows);
        components =
            components.into_iter().map(|column| resize_vector(column, rows, size)).collect();
        components.resize(size as usize, format!("vec{}(0.0)", size as u8));
    }
    Ok(format!("{}({})", format_type(module, ty)?, components.join(", ")))
}

fn format_zero_scalar(scalar: Scalar) -> Translation {
    Literal::zero(scalar).map_or_else(|| create_unsupported_error(&scalar), format_literal)
}

pub(super) fn format_zero_value(module: &Module, ty: Handle<Type>) -> Translation {
    let components = match &module.types[ty].inner {
        TypeInner::Scalar(scalar) => return format_zero_scalar(*scalar),
        TypeInner::Vector { scalar, .. } => vec![format_zero_scalar(*scalar)?],
        TypeInner::Matrix { .. } => return Ok(format!("{}(0.0)", format_type(module, ty)?)),
        TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
            vec![format_zero_value(module, *base)?; length.get() as usize]
        }
        TypeInner::Struct { members, .. } => members
            .iter()
            .map(|member| format_zero_value(module, member.ty))
            .collect::<Translation<_>>()?,
        other => return create_unsupported_error(other),
    };
    format_constructor(module, ty, components)
}

/// Returns the scalar kind of the global `expression`, which is a scalar.
fn get_global_scalar_kind(module: &Module, expression: Handle<Expression>) -> Option<ScalarKind> {
    match module.global_expressions[expression] {
        Expression::Literal(literal) => Some(literal.scalar_kind()),
        Expression::Constant(constant) => {
            module.types[module.constants[constant].ty].inner.scalar_kind()
        }
        Expression::ZeroValue(ty) => module.types[ty].inner.scalar_kind(),
        _ => None,
    }
}

/// Returns the value of the global `expression`, which naga has evaluated.
pub(super) fn format_global_expression(
    module: &Module,
    expression: Handle<Expression>,
) -> Translation {
    match module.global_expressions[expression] {
        Expression::Literal(literal) => format_literal(literal),
        Expression::Constant(constant) => {
            format_global_expression(module, module.constants[constant].init)
        }
        Expression::ZeroValue(ty) => format_zero_value(module, ty),
        Expression::Compose { ty, ref components } => {
            let components =
                components.iter().map(|&component| format_global_expression(module, component));
            format_constructor(module, ty, components.collect::<Translation<_>>()?)
        }
        Expression::Splat { size, value }
            if let Some(kind) = get_global_scalar_kind(module, value) =>
        {
            let value = format_global_expression(module, value)?;
            Ok(format!("{}({value})", format_numeric_type(kind, Some(size))))
        }
        ref other => create_unsupported_error(other),
    }
}
